"""Sort one student's files into a submission for each lab, and account for all the rest."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import jupytext

from autograder.course.labs import labs
from autograder.course.marks import Concern
from autograder.course.masters import matcher, rebuilt
from autograder.grading.intake import belongings
from autograder.grading.intake.belongings import Belonging
from autograder.grading.intake.download import File, Unreadable, unzipped
from autograder.grading.intake.students import HandIn, named_lab
from autograder.results import answers
from labkit.errors import InputError
from labkit.text import text_of
from labkit.work.notebook import parse
from labkit.work.rebuild import Rebuilt
from labkit.work.updating import BACKUPS

MOST_NOTEBOOKS = 50
SCRIPT_BYTES = 1_000_000
PROMPT = re.compile(r"^# In\[[ \d]*\]:$", re.MULTILINE)
TIMESTAMP = "timestamp.txt"


@dataclass
class Submission:
    lab: str
    """Empty if it cannot be told."""
    file: File | None = None
    """The notebook that counts, or else the first file that could not be graded."""
    content: bytes = b""
    """The notebook as handed in. Empty if there is none that can be graded."""
    files: list[Belonging] = field(default_factory=list)
    timestamp: File | None = None
    notes: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)


@dataclass(eq=False)
class _Copy:
    lab: str
    file: File
    content: bytes
    also: list[str]
    is_script: bool

    @cached_property
    def rebuilt(self) -> Rebuilt:
        """Only needed to choose between copies. The one that counts is rebuilt to be marked."""
        return rebuilt(self.content, self.lab)

    @cached_property
    def work(self) -> dict[str, str]:
        return self.rebuilt.work()

    @property
    def is_untouched(self) -> bool:
        return answers.is_untouched(self.rebuilt)

    @property
    def is_ours(self) -> bool:
        """Whether it is the course's own solution, handed in with the rest of a clone."""
        return self.file.parts[-2:-1] == ("solutions",) and b"BEGIN SOLUTION" in self.content

    @property
    def is_backup(self) -> bool:
        return BACKUPS in self.file.parts[:-1]

    def covers(self, other: "_Copy") -> bool:
        """Whether the other adds nothing, as this one's backup, its export or its module."""
        if other.is_backup and not self.is_backup:
            return other.work.keys() <= self.work.keys()
        if self.is_script or not other.is_script:
            return False
        return not (set(other.work) - set(self.work)) & set(labs()[self.lab].exercises)


@dataclass
class _Sorted:
    """One student's files, by what they turned out to be."""

    copies: dict[str, list[_Copy]] = field(default_factory=lambda: defaultdict(list))
    unreadable: dict[str, list[tuple[File, str]]] = field(default_factory=lambda: defaultdict(list))
    """By the lab that each was probably meant to be, with what is wrong."""
    others: list[File] = field(default_factory=list)


def submissions(hand_in: HandIn) -> list[Submission]:
    found = _sorted(hand_in.files)
    # A backup alone does not hand in a lab, unless there is nothing else.
    meant = [lab for lab, copies in found.copies.items() if not all(c.is_backup for c in copies)]
    chosen = [_chosen(lab, found) for lab in sorted({*(meant or found.copies), *found.unreadable})]
    if not chosen:
        first = next(iter(found.others), None)
        chosen = [
            Submission(
                "", first, concerns=[Concern("no-notebook", "", "no notebook was handed in")]
            )
        ]
    homes = [belongings.folder_of(each.file) for each in chosen if each.content and each.file]
    for submission in chosen:
        _add_files(submission, found, homes)
        submission.concerns += hand_in.concerns
    return chosen


def _sorted(handed_in: Sequence[File]) -> _Sorted:
    found, files, read = _Sorted(), [], 0
    for file in (file for file in handed_in if file.opener):
        try:
            inside = unzipped(file) if file.name.lower().endswith(".zip") else [file]
        except Unreadable as error:
            found.unreadable[""].append((file, f"{file.name} {error}"))
            continue
        if inside != [file] and not any(f.name.lower().endswith((".ipynb", ".py")) for f in inside):
            found.others.append(file)  # data, which their code may read without unpacking it
        files += inside
    # `nbgrader collect` gives each assignment a folder, so there a stray notebook is plain to see.
    collected = {file.parts[0] for file in files if file.parts[1:] == (TIMESTAMP,)} & set(labs())
    for file in files:
        content, asked = b"", file.parts[0] if file.parts[0] in collected else ""
        try:
            if is_script := not _is_notebook(file):
                found.others.append(file)
                if not (content := _script_as_notebook(file)):
                    continue
            if (read := read + 1) > MOST_NOTEBOOKS:
                if read == MOST_NOTEBOOKS + 1:
                    limit = f"only the first {MOST_NOTEBOOKS} notebooks were read"
                    found.unreadable[""].append((file, limit))
                continue
            notebook = parse(content := content or file.read(), file.name)
            if not (held := matcher().labs_in(notebook)):
                raise Unreadable("is none of this course's labs" if notebook.cells else "is empty")
            if asked and asked not in held:
                raise Unreadable(f"is {min(held)}, and was handed in for {asked}")
            code = "\n".join(cell.source for cell in notebook.cells if cell.is_code)
            also = [lab for lab in matcher().labs_answered(code) if lab not in held]
            for lab in held:
                found.copies[lab].append(_Copy(lab, file, content, also, is_script))
        except (Unreadable, InputError) as error:
            why = f"{file.name} {error}" if isinstance(error, Unreadable) else str(error)
            found.unreadable[asked or _meant_for(file, content)].append((file, why))
    return found


def _is_notebook(file: File) -> bool:
    """By its ending or, since browsers save `lab.ipynb.txt` and `lab.json`, by how it starts."""
    if file.name.lower().endswith(".ipynb"):
        return True
    start = file.read(2_000).removeprefix(b"\xef\xbb\xbf").lstrip()
    return start.startswith(b"{") and bool(re.search(rb'"(cells|nbformat)"\s*:', start))


def _script_as_notebook(file: File) -> bytes:
    """A lab that an editor exported as Python. Empty for a module with few of its exercises."""
    content = file.read(SCRIPT_BYTES) if file.name.lower().endswith(".py") else b""
    if not matcher().labs_answered(text := text_of(content)):
        return b""
    if len(content) > SCRIPT_BYTES:
        raise Unreadable(f"is over the limit of {SCRIPT_BYTES:,} bytes for a script")
    try:
        notebook = jupytext.reads(PROMPT.sub("", text), fmt="py")
    except Exception as error:  # its header is YAML, and its cell marks hold JSON
        raise Unreadable("is a script whose cells cannot be told apart") from error
    for number, cell in enumerate(notebook.cells):
        cell.id = f"script-{number}"  # not random, or every run would see a new submission
    return json.dumps(notebook, default=str).encode()


def _meant_for(file: File, content: bytes) -> str:
    """The lab that a file which cannot be graded was probably meant to be."""
    for name in labs():
        if re.search(rb'"lab":\s*"%s"' % re.escape(name.encode()), content):
            return name
    return named_lab(file.name)


def _chosen(lab: str, found: _Sorted) -> Submission:
    copies, unreadable = found.copies.get(lab, []), found.unreadable.get(lab, [])
    troubles = [Concern("unreadable", file.name, trouble) for file, trouble in unreadable]
    solutions = [copy.file.name for copy in copies if copy.is_ours]
    copies = [copy for copy in copies if not copy.is_ours] or copies
    copies = [copy for copy in copies if not any(other.covers(copy) for other in copies)]
    if not copies or troubles and not any(copy.work for copy in copies):
        # An untouched copy beside a broken one would give a 0 that was not earned.
        troubles += [
            Concern("untouched", copy.file.name, f"{copy.file.name} is untouched")
            for copy in copies
        ]
        return Submission(lab, unreadable[0][0], concerns=troubles)
    if len(copies) > 1:
        copies.sort(key=lambda copy: (len(copy.work), not copy.is_untouched))
    *rest, best = copies
    chosen = Submission(lab, best.file, best.content, concerns=troubles)
    if best.is_backup:
        words = f"graded the backup {best.file.name}, which has answers that no other copy has"
        chosen.concerns.append(Concern("backup", best.file.name, words))
    if solutions:
        words = f"{solutions[0]} is the course's own solution"
        chosen.concerns.append(Concern("our-solution", solutions[0], words))
    if best.is_script:
        chosen.repairs.append(f"read from the script {best.file.name}")
    chosen.concerns += [
        Concern("other-lab", name, f"{best.file.name} also holds answers to {name}")
        for name in best.also
    ]
    for copy in rest:
        if differing := sorted(
            name for name, text in copy.work.items() if best.work.get(name) != text
        ):
            words = (
                f"graded {best.file.name}, but {copy.file.name} has other answers to "
                + ", ".join(differing)
            )
            chosen.concerns.append(Concern("other-answers", copy.file.name, words))
        else:
            why = "is untouched" if copy.is_untouched else "adds nothing"
            chosen.repairs.append(f"graded {best.file.name}; {copy.file.name} {why}")
    if best.file.parts[-1] not in (f"{lab}.ipynb", f"my-{lab}.ipynb") and not (
        rest or best.is_script
    ):
        chosen.notes.append(f"handed in as {best.file.name}")
    return chosen


def _add_files(submission: Submission, found: _Sorted, homes: list[tuple[str, ...]]) -> None:
    """Give a submission all else that was handed in, but for what is in another lab's folder."""
    lab, notebook = submission.lab, submission.file if submission.content else None
    home = belongings.folder_of(submission.file) if submission.file else ()
    # Each file, and whether it may hold answers to this lab.
    files = {
        copy.file: name == lab
        and not (copy.file == notebook or copy.is_backup or copy.is_untouched)
        for name, copies in sorted(found.copies.items(), key=lambda item: item[0] == lab)
        for copy in copies
    }
    files |= {file: name in (lab, "") for name, bad in found.unreadable.items() for file, _ in bad}
    files |= dict.fromkeys(found.others, True)
    if notebook and notebook not in found.others:  # a script's comments may be answers
        del files[notebook]
    files = {
        file: for_marker
        for file, for_marker in files.items()
        if belongings.is_below(file, home) or not any(belongings.is_below(file, h) for h in homes)
    }
    stamps = [file for file in files if file.parts[-1] == TIMESTAMP]
    submission.timestamp = min(stamps, key=lambda f: belongings.folder_of(f) != home, default=None)
    kept, left_out = belongings.within_limits([file for file in files if file not in stamps])
    for file in kept:
        owners = belongings.labs_of_card(file)
        for_marker = files[file] and (owners is None or lab in (*owners, ""))
        submission.files.append(Belonging(file, (), for_marker, for_marker and bool(owners)))
    if notebook:
        submission.files = belongings.placed(notebook, submission.files)
    plain = set(found.others)
    if others := [file for file in kept if file in plain]:
        submission.notes.append(f"other files: {_listed(others)}")
    if left_out := [file for file in left_out if notebook or file in plain]:
        words = (
            f"left out, past the limit of {belongings.MOST_FILES} files or "
            f"{belongings.MOST_BYTES >> 20} MB beside a notebook: {_listed(left_out)}"
        )
        # Data matters only if code reads it, and the run says so if that may have cost points.
        if all(map(belongings.is_data, left_out)):
            submission.notes.append(words)
        else:
            submission.concerns.append(Concern("too-many-files", "", words))


def _listed(files: Sequence[File]) -> str:
    more = f" and {len(files) - 5} more" if len(files) > 5 else ""
    return ", ".join(file.name for file in files[:5]) + more
