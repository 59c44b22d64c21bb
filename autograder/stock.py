"""What a course directory's `nbgrader_config.py` changes: `autograde` marks through our judge."""

import atexit
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, from_dict, v4
from nbgrader import preprocessors
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateAssignment
from traitlets import Bool, Float, Int
from traitlets.config import Config

from autograder.course.labs import check_id, labs
from autograder.course.masters import ClearSolutions, grade_id
from autograder.grading.judge import Limits
from autograder.grading.notebook import marked, received
from autograder.grading.runner import Runner
from autograder.results.course_directory import secret_seed
from autograder.results.records import Record, Results
from labkit.card import plain
from labkit.errors import InputError

CONSENT = "run `autograder course . --unconfined` in the course directory"


class Judge(preprocessors.Execute):
    """In place of nbgrader's kernel, in which a student's code could give itself any mark."""

    unconfined = Bool(False, help="Run students' code even if it cannot be confined.", config=True)
    seconds = Float(Limits.seconds, help="As `autograder grade --time-limit`.", config=True)
    megabytes = Int(Limits.megabytes, help="As `autograder grade --memory-limit`.", config=True)

    def preprocess(self, nb: NotebookNode, resources: Any, *_: Any) -> tuple[NotebookNode, Any]:
        lab, student = (resources["nbgrader"][key] for key in ("assignment", "student"))
        if lab not in labs():
            if not self.unconfined:
                raise InputError(
                    f"{lab} is not a lab, so it would run unconfined. To agree, {CONSENT}."
                )
            return super().preprocess(nb, resources)
        course = self.parent.parent.coursedir
        submitted = Path(course.format_path(course.submitted_directory, student, lab))
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            results = Results(Path(folder))
            record = received(submitted, results, [lab]).get(lab)
            if not record or not record.digest:
                raise InputError(f"{submitted} has no notebook of {lab}.")
            done = marked(record, results, self.runner(Path(course.root)))
        if done.record.marks is None:
            raise InputError(f"{student}, {lab}: {done.record.note}")
        if done.record.concerns:
            self.log.warning("%s needs attention, and is flagged: %s", student, done.record.note)
            with Gradebook(course.db_url, course.course_id) as book:
                book.find_submission_notebook(lab, lab, student).flagged = True
                book.db.commit()
        return _with_points(from_dict(done.notebook), done.record), resources

    def runner(self, course: Path) -> Runner:
        limits = Limits(self.seconds, self.megabytes, self.unconfined)
        return _runner(course, limits, secret_seed(course))


@cache
def _runner(course: Path, limits: Limits, seed: str) -> Runner:
    is_in_results = Results(course.parent).records.is_dir()
    runner = Runner(limits, [course.parent if is_in_results else course], seed)
    atexit.register(runner.close)
    return runner


def _with_points(notebook: NotebookNode, record: Record) -> NotebookNode:
    """nbgrader takes the result of a check's cell as its points. No output here is a student's."""
    practice, marks = labs()[record.lab].practice, record.marks or {}
    points = {check_id(name): 0 if name in practice else m.points for name, m in marks.items()}
    for cell in notebook.cells:
        if (earned := points.get(grade_id(cell))) is not None:
            cell.outputs.append(v4.new_output("execute_result", {"text/plain": f"{earned:g}"}))
    if record.concerns:
        notebook.cells.insert(0, v4.new_markdown_cell(f"**For the marker:** {plain(record.note)}"))
    return notebook


def configure(config: Config) -> None:
    def stop_if_unconfined(**_: object) -> None:
        """nbgrader goes on to the next student after any error but this one."""
        try:
            judge = Judge(config=config)
            if warning := judge.runner(Path.cwd()).warning(CONSENT):
                judge.log.warning(warning)
        except InputError as error:
            raise SystemExit(str(error)) from error

    config.GenerateAssignment.preprocessors = [
        ClearSolutions if step is preprocessors.ClearSolutions else step
        for step in GenerateAssignment.preprocessors.default()
    ]
    config.Autograde.pre_convert_hook = stop_if_unconfined
    config.Autograde.autograde_preprocessors = [
        Judge if step is preprocessors.Execute else step
        for step in Autograde.autograde_preprocessors.default()
    ]
    config.GenerateFeedback.preprocessors.prepend([preprocessors.ClearHiddenTests])
