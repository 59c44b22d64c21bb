"""Sort one student's files into a submission for each lab, and account for all the rest."""

import contextlib
import re
from collections import defaultdict
from dataclasses import dataclass, field

from autograder.course.labs import labs
from autograder.course.masters import master
from autograder.grading.intake import matching, notebooks, scripts
from autograder.grading.intake.download import File, Unreadable, unzipped
from autograder.grading.intake.rebuild import rebuild
from autograder.grading.intake.students import HandIn, named_lab

MOST_NOTEBOOKS = 50
COMPANION_BYTES = 200_000
MOST_COMPANIONS = 20
DOCUMENT = re.compile(r"(?!README|timestamp).*\.(pdf|html?|docx?|odt|pages|rtf|txt|md)", re.I)


@dataclass
class Submission:
    lab: str
    """Empty if it cannot be told."""
    file: str = ""
    content: bytes = b""
    """The notebook as handed in. Empty if there is none that can be graded."""
    companions: dict[str, str] = field(default_factory=dict)
    """The Python modules, Markdown files and nbgrader timestamp that came with it, by name."""
    has_documents: bool = False
    """Whether a file came with it in which there may be written answers."""
    notes: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Copy:
    file: File
    content: bytes
    work: dict[str, str]
    also: list[str]
    is_script: bool

    @property
    def is_ours(self) -> bool:
        """Whether it is the course's own solution, handed in with the rest of a clone."""
        return self.file.parts[-2:-1] == ("solutions",) and b"BEGIN SOLUTION" in self.content

    def covers(self, other: "_Copy", lab: str) -> bool:
        """Whether the other is a script that adds nothing: this one's export, or its module."""
        extra = set(other.work) - set(self.work)
        return other.is_script and not self.is_script and not extra & set(labs()[lab].exercises)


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
            if is_script := not _is_notebook(file):
                others.append(file)
                if not (content := scripts.as_notebook(file)):
                    continue
            if sum(map(len, copies.values())) >= MOST_NOTEBOOKS:
                troubles[""].append(f"only the first {MOST_NOTEBOOKS} notebooks were read")
                break
            notebook = notebooks.read(content := content or file.read())
            if not (held := matching.labs_in(notebook)):
                raise Unreadable("is none of this course's labs" if notebook.cells else "is empty")
            for lab in held:
                work = rebuild(notebook, master(lab)).work()
                copies[lab].append(
                    _Copy(file, content, work, matching.other_labs(notebook), is_script)
                )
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
    return named_lab(file.name)


def _chosen(lab: str, copies: list[_Copy], troubles: list[str], others: list[File]) -> Submission:
    solutions = [copy.file.name for copy in copies if copy.is_ours]
    copies = [copy for copy in copies if not copy.is_ours] or copies
    copies = [copy for copy in copies if not any(other.covers(copy, lab) for other in copies)]
    if not copies or troubles and not any(copy.work for copy in copies):
        # An untouched copy beside a broken one would give a 0 that was not earned.
        return Submission(lab, concerns=troubles + [f"{c.file.name} is untouched" for c in copies])
    *rest, best = sorted(copies, key=lambda copy: len(copy.work))
    chosen = Submission(lab, best.file.name, best.content, _companions(best.file, others))
    documents = [file.name for file in others if DOCUMENT.fullmatch(file.parts[-1])]
    chosen.has_documents = bool(documents) or best.is_script
    chosen.concerns += troubles
    if solutions:
        chosen.concerns.append(f"{solutions[0]} is the course's own solution")
    if not best.work and (unread := [name for name in documents if not name.endswith(".md")]):
        chosen.concerns.append(f"{best.file.name} is untouched, but the work may be in {unread[0]}")
    if best.is_script:
        chosen.repairs.append(f"read from the script {best.file.name}")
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
    if best.file.parts[-1] not in (f"{lab}.ipynb", f"my-{lab}.ipynb") and not (
        rest or best.is_script
    ):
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
