"""Mark one notebook that is on record. Every way to grade takes this step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nbformat import NotebookNode

from autograder.course import masters
from autograder.course.labs import labs
from autograder.course.marks import Concern
from autograder.grading.intake import download
from autograder.grading.intake.recording import take_in
from autograder.grading.intake.students import HandIn
from autograder.grading.judge import Result, RunError
from autograder.grading.runner import Runner
from autograder.results import answers, course_directory
from autograder.results.records import Findings, Record, Results
from autograder.students import Student
from labkit.work.cells import FOR_PRACTICE
from labkit.work.rebuild import Rebuilt


@dataclass(frozen=True)
class Marked:
    record: Record
    notebook: NotebookNode
    """To file in the course directory."""


def received(folder: Path, results: Results, chosen: Sequence[str]) -> dict[str, Record]:
    """Record one student's folder in empty `results`. What is of no lab has the empty name."""
    results.records.mkdir()
    with download.opened(folder) as files:
        take_in([HandIn(Student("student"), files)], results, chosen)
    return {record.lab: record for record in results}


def marked(record: Record, results: Results, runner: Runner) -> Marked:
    """The record with its marks, or with the reason why there are none."""
    rebuilt = masters.rebuilt(results.notebook(record).read_bytes(), record.lab)
    files = results.beside(record)
    record = replace(
        record,
        file=record.file or f"{record.lab}.ipynb",
        answers=answers.store(results, record, rebuilt).digests,
        questions=dict(labs()[record.lab].questions),
        practice=_practice(rebuilt),
        sample_id=rebuilt.sample_id,
    )
    try:
        result = runner.mark(rebuilt, files) if rebuilt.edition.exercises else Result({}, [], [])
        record = _with_result(record, rebuilt, result)
    except RunError as error:
        concern = Concern("not-graded", "", f"could not be graded: {error}")
        record = replace(record, grading=Findings(concerns=[concern]))
    return Marked(record, course_directory.autograded(rebuilt, files, record, results))


def _practice(rebuilt: Rebuilt) -> list[str]:
    """The exercises and questions above which the student's own notebook says so."""
    found, is_said = [], False
    for slot in rebuilt.slots:
        found += [slot.name] * bool(slot.name and is_said)
        is_said = not slot.name and (is_said or FOR_PRACTICE in slot.cell.source)
    return found


def _with_result(record: Record, rebuilt: Rebuilt, result: Result) -> Record:
    lab, notes, concerns = rebuilt.edition, [], []
    if rebuilt.has_conflict:
        concerns.append(Concern("conflict", "", "a cell holds git conflict markers (<<<<<<<)"))
    earned = any(mark.points for mark in result.marks.values())
    untouched = not earned and answers.is_untouched(rebuilt)
    if untouched:
        notes.append("nothing was attempted")
        if others := [kept.name for kept in record.files if kept.for_marker]:
            words = f"{record.file} is untouched, but the work may be in {others[0]}"
            concerns.append(Concern("work-elsewhere", others[0], words))
    elif not lab.exercises:
        notes.append("written answers only, for a person to mark")
    if exercises := [name for name in rebuilt.never_had if name in lab.exercises]:
        words = (
            f"their notebook never had {', '.join(exercises)}, and earns 0 for that: "
            "it may be from an earlier release"
        )
        concerns.append(Concern("never-had", " ".join(exercises), words))
    if questions := [name for name in rebuilt.never_had if name in lab.questions]:
        notes.append(f"their notebook never had the question {', '.join(questions)}")
    found = Findings(notes + result.notes, rebuilt.repairs, concerns + result.concerns)
    return replace(record, marks=result.marks, grading=found, untouched=untouched)
