"""Write a self-contained page for each marker, with the answers that wait for a mark."""

import base64
import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from tqdm import tqdm

from autograder.course.guides import Guide, guides
from autograder.course.labs import labs
from autograder.results.account import Account
from autograder.results.by_hand import sharing, versions
from autograder.results.by_hand.shown import Gatherer, Shown
from autograder.results.rendering import rendered
from labkit.files import write

SOURCE = Path(__file__).with_name("page")


@dataclass(frozen=True)
class Page:
    path: Path
    answers: dict[str, int]
    """How many it holds of each question, by `lab: question`."""


def write_pages(
    account: Account,
    folder: Path,
    markers: int = 1,
    only: Collection[str] = (),
    with_names: bool = False,
) -> list[Page]:
    """The pages of `only` these labs, or of all. A marker who would have no answer gets none."""
    chosen = account.roster.chosen(only)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        gatherer = Gatherer(account.results, with_names, pool)
        waiting = _waiting(account, gatherer, chosen)
    everything = [shown.data for found in waiting.values() for shown in found]
    common = {
        # The browser keeps marks under this name, so a newer page finds those of an older one.
        "course": hashlib.sha256(os.fsencode(account.results.root)).hexdigest()[:12],
        "waiting": sorted(answer["id"] for answer in everything),
    }
    shares = sharing.shared_out([[s.words for s in found] for found in waiting.values()], markers)
    pages = []
    for number, share in enumerate(filter(any, shares), start=1):
        questions = [
            _question(guide, [found[i].data for i in order])
            for (guide, found), order in zip(waiting.items(), share, strict=True)
            if order
        ]
        path = folder / f"marker-{number}.html"
        write(path, _html({**common, "number": number, **_contents(questions, gatherer)}).encode())
        pages.append(Page(path, {f"{q['lab']}: {q['item']}": len(q["answers"]) for q in questions}))
    versions.remember(account.results, {answer["id"]: answer["version"] for answer in everything})
    return pages


def _waiting(
    account: Account, gatherer: Gatherer, only: Collection[str]
) -> dict[Guide, list[Shown]]:
    found = defaultdict(list)
    for record, entries in tqdm(list(account.counted()), "Reading", disable=None, leave=False):
        questions = guides(record.lab) if record.lab in only and record.lab in labs() else {}
        if wanted := [entry for entry in entries if entry.waiting and entry.name in questions]:
            for shown in gatherer.answers(record, wanted):
                found[questions[shown.item]].append(shown)
            wait(list(gatherer.charts.values())[-100:-50])  # or full-size charts fill the memory
    return {
        g: found[g] for lab in labs() if lab in only for g in guides(lab).values() if g in found
    }


def _question(guide: Guide, answers: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "lab": guide.lab,
        "item": guide.name,
        "points": guide.points,
        "question": rendered(guide.question),
        "modelAnswer": rendered(guide.model_answer),
        "note": rendered(guide.note),
        "criteria": [{"points": c.points, "text": rendered(c.text)} for c in guide.criteria],
        "answers": answers,
    }


def _contents(questions: list[dict[str, Any]], gatherer: Gatherer) -> dict[str, Any]:
    answers = [answer for question in questions for answer in question["answers"]]
    files = (file["digest"] for answer in answers for file in answer["files"])
    return {
        "questions": questions,
        "charts": {c: gatherer.charts[c].result() for answer in answers for c in answer["charts"]},
        "files": {digest: gatherer.files.get(digest) for digest in files},
    }


def _html(data: dict[str, Any]) -> str:
    def source(name: str) -> str:
        return (SOURCE / name).read_text(encoding="utf-8")

    script = "\n".join(map(source, ("marks.js", "view.js", "keys.js")))
    return jinja2.Template(source("page.html")).render(
        number=data["number"],
        style=source("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )
