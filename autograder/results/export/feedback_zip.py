"""Everyone's feedback in one zip, named as the platform that the work came from wants it."""

import html
import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

import nh3
from nbformat import v4

from autograder.course.labs import KERNEL
from autograder.platforms import PLATFORMS
from autograder.results.account import Account, Statement
from autograder.results.export.upload import Upload
from autograder.results.records import Results
from autograder.results.rendering import for_notebook
from autograder.results.reports import feedback
from autograder.results.reports.summary import section
from autograder.students import Origin
from labkit.errors import InputError
from labkit.files import replacing

SIGNATURE = b"autograder feedback"
NOT_FINAL = "NOT in the zip: their total is not final (--partial puts it in as it stands)"
NO_ADDRESS = (
    "NOT in the zip: the platform has no place for it, as for a partner who handed in nothing. "
    "Send them their page from feedback/"
)


def write_zip(
    account: Account, labs: list[str], path: Path, upload: Upload | None, partial: bool
) -> Iterator[str]:
    """Write the zip, and say who is not in it."""
    statements = [each for each in account if each.lab in (*labs, "")]
    platforms = {each.record.origin.platform for each in statements} - {""}
    _refuse_two_assignments(statements)
    files: dict[str, list[Statement]] = defaultdict(list)
    told: dict[str, list[str]] = defaultdict(list)
    for each in statements:
        who = ", ".join(filter(None, (each.student.label, each.lab)))
        is_final = each.is_final and not (upload and each.key in upload.waiting)
        if not (is_final or partial):
            told[NOT_FINAL].append(who)
        elif _ending(name := _name(each, platforms, upload)) not in FORMATS:
            told[NO_ADDRESS].append(who)
        else:
            files[name].append(each)
            told["In the zip because of --partial, but NOT FINAL"] += [] if is_final else [who]
    # Even with nothing in it, it replaces an earlier zip, which must not be uploaded again.
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = SIGNATURE
        for name, together in files.items():
            archive.writestr(name, FORMATS[_ending(name)](account.results, together))
    yield from (line for title in sorted(told) for line in section(title, told[title]))
    yield f"\nWrote {path}. Feedback files in it: {len(files)}."
    yield from (PLATFORMS[platform].feedback_advice for platform in sorted(platforms) if files)


def is_ours(path: Path) -> bool:
    """Whether this file may be replaced. The download is a zip too, and is often beside it."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == SIGNATURE
    except zipfile.BadZipFile:
        return path.stat().st_size == 0


def _name(statement: Statement, platforms: set[str], upload: Upload | None) -> str:
    """Empty if the platform could not deliver it."""
    origin, page = statement.record.origin, f"{statement.lab or 'your'}-feedback.html"
    if not any(PLATFORMS[platform].feedback_name for platform in platforms):
        return f"{statement.key}/{page}"
    if not statement.is_own:
        own_id = upload.ids.get((statement.key, statement.lab), "") if upload else ""
        origin = Origin(origin.platform, statement.student.name, own_id)
    named = PLATFORMS[origin.platform].feedback_name if origin.platform and origin.id else None
    return named(origin, page) if named else ""


def _refuse_two_assignments(statements: list[Statement]) -> None:
    """A zip goes to one assignment, where the names of another's files could reach other people."""
    ids: dict[str, set[object]] = defaultdict(set)
    keys: dict[str, set[object]] = defaultdict(set)
    for each in statements:
        if each.is_own and each.lab and (origin := each.record.origin).platform:
            ids[each.key].add((origin.id, origin.assignment))
            keys[origin.id].add(each.key)
    labs = sorted({each.lab for each in statements} - {""})
    if len(labs) > 1 and any(len(found) > 1 for found in (*ids.values(), *keys.values())):
        raise InputError(
            f"{' and '.join(labs)} came from different assignments, and each needs a feedback zip "
            "of its own. Give --feedback with one --lab at a time."
        )


def _ending(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _markdown(results: Results, statements: list[Statement]) -> str:
    return "\n\n".join(
        for_notebook(f"<h1>{html.escape(feedback.title(each))}</h1>{feedback.body(results, each)}")
        for each in statements
    )


def _notebook(results: Results, statements: list[Statement]) -> bytes:
    cells = [
        v4.new_markdown_cell(_markdown(results, [each]), id=f"feedback-{n}")
        for n, each in enumerate(statements)
    ]
    # With no kernel named, JupyterLab would cover the feedback with a question.
    return json.dumps(v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})).encode()


def _text(results: Results, statements: list[Statement], start: str = "") -> bytes:
    words = html.unescape(nh3.clean(_markdown(results, statements), tags=set()))
    lines = re.sub(r"\n\s*\n", "\n\n", words).splitlines()
    return "".join(f"{start}{line}\n" for line in lines).encode(errors="replace")


def _zipped(results: Results, statements: list[Statement]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("feedback.html", feedback.page(results, statements))
    return content.getvalue()


FORMATS: dict[str, Callable[[Results, list[Statement]], bytes]] = {
    ".html": feedback.page,
    ".htm": feedback.page,
    ".ipynb": _notebook,
    ".json": _notebook,
    ".zip": _zipped,
    ".md": lambda *given: _markdown(*given).encode(errors="replace"),
    ".txt": _text,
    ".py": lambda results, statements: _text(results, statements, start="# "),
}
