"""What the build accepts from a lab's author, and what it refuses."""

import json
import re
import sys
import types
from dataclasses import replace

import pytest

from autograder import marking
from autograder.checks import compiling
from autograder.checks.answers import specs, stub
from autograder.checks.spec import Mistake
from labkit import course
from labkit.checks import Tutor
from labkit.checks.exercises import load_exercises
from labkit.errors import InputError
from tests.checks.answering import notebook


def built(monkeypatch, name="monthly_report", lab="lab", **changes):
    """What students get of one exercise, if its Spec has these changes."""
    changed = {name: replace(specs(lab)[name], **changes)}
    monkeypatch.setattr(compiling, "specs", lambda lab: changed)
    return json.loads(compiling.visible_checks(lab))


@pytest.mark.parametrize(
    "new",
    [
        "len(renamed)",
        "len(part.query('late > @renamed'))",
        "len(unset) + (unset := 0)",
        "len(part",
    ],
)
def test_a_mistake_whose_edit_does_not_fit_stops_the_build(monkeypatch, new):
    with pytest.raises(InputError, match="'stale' does not fit the model answer of monthly_report"):
        built(monkeypatch, mistakes=[Mistake("stale", {"len(part)": new}, "")])


def test_a_reader_that_students_would_not_have_stops_the_build(monkeypatch):
    with pytest.raises(InputError, match="labkit/checks/labs/"):
        built(monkeypatch, reader=lambda call: {})


def printed(path):
    """A file's text, as the authoring guide gives it."""
    guide = (course.ROOT / "docs" / "authoring.md").read_text(encoding="utf-8")
    return guide.split(f"`{path}`:\n\n```python\n")[1].split("```")[0]


def from_guide(path, monkeypatch):
    module = types.ModuleType(path.removesuffix(".py").replace("/", "."))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(printed(path), vars(module))
    return module


@pytest.fixture
def errors_lab(tmp_path, monkeypatch):
    """The lab of the authoring guide, as it is printed there, in a folder of its own."""
    source = printed("solutions/errors-lab.py")
    # Code that students are given below their answer must not look like an attempt.
    given = "error = \\1\n    ### END SOLUTION\n    return error"
    source = re.sub("return (.*)\n    ### END SOLUTION", given, source)
    (tmp_path / "errors-lab.py").write_text(source, encoding="utf-8")
    monkeypatch.setenv("LABKIT_LABS", str(tmp_path))
    from_guide("autograder/checks/errors_lab.py", monkeypatch)
    (tmp_path / "errors-lab.jsonl").write_text(compiling.visible_checks("errors-lab"))
    return "errors-lab"


def test_the_guides_new_lab_is_checked_and_marked(errors_lab):
    assert marking.mark(errors_lab, "mean_error", notebook(errors_lab), "a secret").points == 5
    untouched = Tutor(errors_lab, notebook(errors_lab, stub(errors_lab, "mean_error")))
    assert untouched.verdict("mean_error").outcome == "not-attempted"
    assert [m.label for m in load_exercises(errors_lab)["mean_error"].mistakes] == ["signs kept"]


def test_the_guides_reader_reaches_students_by_its_address(monkeypatch):
    reader = from_guide("labkit/checks/labs/errors_lab.py", monkeypatch).names
    gate = built(monkeypatch, "evaluation_gate", "credit-lab", reader=reader, mistakes=[])
    assert gate["reader"] == "labkit.checks.labs.errors_lab:names"
    assert gate["cases"][1]["expected"][0] == {"the names": []}
