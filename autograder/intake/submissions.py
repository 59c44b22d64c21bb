"""Sort one student's files into a submission for each lab, and account for all the rest."""

import contextlib
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.intake import matching, notebooks
from autograder.intake.download import File, Unreadable, unzipped
from autograder.intake.rebuild import rebuild
from autograder.intake.students import HandIn
from autograder.labs import labs
from autograder.masters import master

MOST_NOTEBOOKS = 50
COMPANION_BYTES = 200_000
MOST_COMPANIONS = 20


@dataclass
class Submission:
    lab: str
    """Empty if it cannot be told."""
    file: str = ""
    content: bytes = b""
    """The notebook as handed in. Empty if there is none that can be graded."""
    companions: dict[str, str] = field(default_factory=dict)
    """The Python modules, Markdown files and nbgrader timestamp that came with it, by name."""
    notes: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Copy:
    file: File
    content: bytes
    work: dict[str, str]
    also: list[str]


def submissions(hand_in: HandIn) -> list[Submission]:
    copies: dict[str, list[_Copy]] = defaultdict(list)
    troubles: dict[str, list[str]] = defaultdict(list)
    others, files = [], []
    for file in hand_in.files:
        try:
            files += unzipped(file) if file.name.lower().endswith(".zip") else [file]
        except Unreadable as error:
            troubles[""].append(f"{file.name} {error}")
    for file in (file for file in files if file.opener):
        content = b""
        try:
            if not _is_notebook(file):
                others.append(file)
                continue
            if sum(map(len, copies.values())) >= MOST_NOTEBOOKS:
                troubles[""].append(f"only the first {MOST_NOTEBOOKS} notebooks were read")
                break
            notebook = notebooks.read(content := file.read())
            if not (lab := matching.lab_of(notebook)):
                raise Unreadable("is none of this course's labs" if notebook.cells else "is empty")
            work = rebuild(notebook, master(lab)).work()
            copies[lab].append(_Copy(file, content, work, matching.other_labs(notebook, lab)))
        except Unreadable as error:
            troubles[_meant_for(file, content)].append(f"{file.name} {error}")

    found = [
        _chosen(lab, copies.get(lab, []), troubles.get(lab, []), others)
        for lab in sorted({*copies, *troubles})
    ]
    if not found:
        found = [Submission("", concerns=["no notebook was handed in"])]
    if names := [file.name for file in others if file.parts[-1] != "timestamp.txt"]:
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        for submission in found:
            submission.notes.append(f"other files: {', '.join(names[:5])}{more}")
    return found


def _is_notebook(file: File) -> bool:
    """By its ending or, since browsers save `lab.ipynb.txt` and `lab.json`, by how it starts."""
    if file.name.lower().endswith(".ipynb"):
        return True
    start = file.read(2_000).removeprefix(b"\xef\xbb\xbf").lstrip()
    return start.startswith(b"{") and bool(re.search(rb'"(cells|nbformat)"\s*:', start))


def _meant_for(file: File, content: bytes) -> str:
    """The lab that a file which cannot be graded was probably meant to be."""
    for name in labs():
        if re.search(rb'"lab":\s*"%s"' % re.escape(name.encode()), content):
            return name
    stem = re.sub(r"^my-|[ -]*(\(\d+\)|\d+|copy\d*)$", "", PurePosixPath(file.name).stem.lower())
    return stem if stem in labs() else ""


def _chosen(lab: str, copies: list[_Copy], troubles: list[str], others: list[File]) -> Submission:
    if not copies or troubles and not any(copy.work for copy in copies):
        # An untouched copy beside a broken one would give a 0 that was not earned.
        return Submission(lab, concerns=troubles + [f"{c.file.name} is untouched" for c in copies])
    *rest, best = sorted(copies, key=lambda copy: len(copy.work))
    chosen = Submission(lab, best.file.name, best.content, _companions(best.file, others))
    chosen.concerns += troubles
    chosen.concerns += [f"{best.file.name} also holds answers to {name}" for name in best.also]
    for copy in rest:
        if differing := sorted(
            name for name, text in copy.work.items() if best.work.get(name) != text
        ):
            chosen.concerns.append(
                f"graded {best.file.name}, but {copy.file.name} has other answers to "
                + ", ".join(differing)
            )
        else:
            why = "adds nothing" if copy.work else "is untouched"
            chosen.repairs.append(f"graded {best.file.name}; {copy.file.name} {why}")
    if best.file.parts[-1] not in (f"{lab}.ipynb", f"my-{lab}.ipynb") and not rest:
        chosen.notes.append(f"handed in as {best.file.name}")
    return chosen


def _companions(notebook: File, others: list[File]) -> dict[str, str]:
    found: dict[str, str] = {}
    for file in others:
        name = file.parts[-1]
        wanted = re.fullmatch(r"\w{1,60}\.py|.*\.md|timestamp\.txt", name) and name != "README.md"
        if wanted and file.parts[:-1] == notebook.parts[:-1] and len(found) < MOST_COMPANIONS:
            with contextlib.suppress(Unreadable):
                found[name] = file.read(COMPANION_BYTES).decode("utf-8-sig", "replace")
    return found
