"""nbgrader's formgrader, with the marking guides, and with no silent failure to save a mark."""

import contextlib
import json
from collections.abc import Sequence
from pathlib import Path

from jupyterlab.labapp import LabApp
from nbgrader.server_extensions.formgrader import apihandlers, base, handlers
from tornado import web

from autograder.course.guides import Guide
from autograder.results import answers, gradebook
from autograder.results.history import History
from autograder.results.records import Results
from autograder.results.rendering import rendered
from labkit.errors import InputError

MODELS = "js/formgrade_models.js"
USE_GRADE = "The marks of this folder come from `autograder grade`. Run that command again."


class ScriptHandler(base.BaseHandler):
    """Formgrader's script for marks and comments, followed by ours."""

    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript; charset=utf-8")
        for path in (Path(handlers.static_path, MODELS), Path(__file__).with_name("marking.js")):
            self.write(path.read_bytes() + b"\n")


class GuidesHandler(base.BaseApiHandler):
    """The guides are not put in the notebooks, from which nbgrader makes feedback."""

    def initialize(self, results: Results) -> None:
        self.results = results

    @web.authenticated
    def get(self, submission: str) -> None:
        notebook = self.gradebook.find_submission_notebook_by_id(submission)
        [record] = (r for r in self.results.of(notebook.student.id) if r.lab == notebook.name)
        known = answers.of(self.results, record).guides(record.lab)
        self.write({name: rendered(_markdown(guide)) for name, guide in known.items()})


class AutogradeHandler(base.BaseApiHandler):
    @web.authenticated
    def post(self, lab: str, student: str) -> None:
        self.write(json.dumps({"success": False, "log": "", "error": USE_GRADE}))


class Recording(base.BaseApiHandler):
    """Each change goes into the history as it is saved, or it is not saved."""

    def initialize(self, results: Results) -> None:
        self.results = results

    def put(self, row: str) -> None:
        try:
            with self.results.locked():
                super().put(row)
                gradebook.collect(self.gradebook, History(self.results), self.results)
        except InputError as error:
            raise web.HTTPError(409, str(error)) from error


class GradeHandler(Recording, apihandlers.GradeHandler):
    pass


class CommentHandler(Recording, apihandlers.CommentHandler):
    pass


def serve(results: Results, options: Sequence[str]) -> None:
    """Until the server is stopped."""
    apihandlers.default_handlers[:0] = [  # the first route that matches is used
        (f"/formgrader/static/{MODELS}", ScriptHandler),
        ("/formgrader/api/grade/([^/]+)", GradeHandler, {"results": results}),
        ("/formgrader/api/comment/([^/]+)", CommentHandler, {"results": results}),
        ("/formgrader/api/guides/([^/]+)", GuidesHandler, {"results": results}),
        ("/formgrader/api/submission/([^/]+)/([^/]+)/autograde", AutogradeHandler),
    ]
    start = [
        "--LabApp.default_url=/formgrader/gradebook",
        f"--ServerApp.root_dir={results.course}",
        # nbgrader would put the folder's name in this URL, where `?` and `%` mean something else.
        f"--CourseDirectory.db_url=sqlite:///{gradebook.FILE}",
    ]
    with contextlib.chdir(results.course):  # nbgrader takes the current folder for the course
        LabApp.launch_instance([*start, *options])


def _markdown(guide: Guide) -> str:
    criteria = "\n".join(f"- **{each.points:g}:** {each.text}" for each in guide.criteria)
    return f"**Model answer.** {guide.model_answer}\n\n**Guide.** {guide.note}\n\n{criteria}"
