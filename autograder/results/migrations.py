"""Bring a record that an earlier release wrote up to today's format, one version at a time."""

import hashlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nbgrader import utils

from labkit.errors import InputError

if TYPE_CHECKING:
    from autograder.results.records import Record

NO_CODE = "sentence"
"""The code of a concern that was stored as a sentence."""
REPLACED = "replaced-newer"
"""The code of the concern about a file that seemed older, which version 1.1 graded anyway."""
OLDER = "this file seems older than the one that it replaced; if so, grade the newer download again"
ABSENT = "this is the grade of an earlier download; the latest has no readable copy of this lab"
FLAGS = {"may_be_older": (REPLACED, OLDER), "not_in_latest": ("not-in-latest", ABSENT)}

Fields = dict[str, Any]
Keep = Callable[[str, str, bytes], str]
"""`Results.keep`."""


def _from_1(fields: Fields, keep: Keep) -> Fields:
    """Version 1 held the text of a few files inline, and one platform id for each student."""
    student, texts = fields["student"], fields.pop("companions")
    del fields["has_documents"]
    try:
        timestamp = utils.parse_utc(texts.pop("timestamp.txt").strip()).isoformat()
    except (KeyError, ValueError, OverflowError):
        timestamp = ""
    files = {
        name: {"name": name, "digest": keep(fields["key"], name, text.encode()), "paths": [name]}
        for name, text in texts.items()
    }
    origin = {
        "platform": student["platform"],
        "name": student["name"],
        "id": student["platform_id"],
        "anonymous": (student["platform"], student["name"]) == ("canvas", "anon"),
    }
    return fields | {
        "origin": origin,
        "files": list(files.values()),
        "card": files.get("MODEL_CARD.md"),
        "timestamp": timestamp,
        "untouched": "nothing was attempted" in fields["grading"]["notes"],
    }


def _from_2(fields: Fields, keep: Keep) -> Fields:
    """Version 2 held each concern as a sentence or a flag, and nbgrader's time by itself."""
    for found in (fields["intake"], fields["grading"]):
        found["concerns"] = [
            {"code": NO_CODE, "details": words, "words": words} for words in found["concerns"]
        ]
    for flag, (code, words) in FLAGS.items():
        if fields.pop(flag, False):
            fields["intake"]["concerns"].append({"code": code, "details": "", "words": words})
    if (time := fields.pop("timestamp")) and not fields["origin"]["platform"]:
        fields["origin"]["time"] = f"{time}+00:00"
    if not fields.pop("unlisted", False) and fields["marks"] is not None:
        fields["earlier_score"] = None
    fields.pop("never_had", None)
    return fields


STEPS = (_from_1, _from_2)
FORMAT = len(STEPS) + 1


def up_to_date(fields: Fields, path: Path, keep: Keep) -> Fields:
    version = fields.pop("format", 1)
    if version > FORMAT:
        raise InputError(
            f"{path} was written by a newer version of the course (format {version}; this version "
            f"reads up to {FORMAT}). Update the course, and run the command again."
        )
    for step in STEPS[version - 1 :]:
        fields = step(fields, keep)
    return fields


def settled_record(state: str, records: "Iterable[Record]") -> "Record | None":
    """The record that a settlement of format 1 is for. It hashed the sentences of the concerns."""
    for record in records:
        sentences = [each.words for each in record.concerns]
        work = [record.digest, sorted(kept.digest for kept in record.files), record.score]
        if hashlib.sha256(json.dumps([work, sorted(sentences)]).encode()).hexdigest()[:16] == state:
            return record
    return None
