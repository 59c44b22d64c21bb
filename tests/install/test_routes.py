"""Each way to get the course, really installed, doing its main job."""

import csv
import json
import re
import shutil
import sys

import nbformat
import pytest

from autograder.authoring import build
from autograder.checks.answers import model_answer
from autograder.cli import main
from autograder.course.labs import labs
from labkit import course
from labkit.work import cells
from tests.grading.handing_in import answer_name
from tests.grading.outputs import notices, outputs_of, trouble
from tests.install.environments import COLAB, COLAB_PINS, commit, environment, run, uv

pytestmark = pytest.mark.slow
LAB = "credit-lab"
"""The quickest lab."""
ANY_REVIEW = 'threshold=0.2, saving=(1, 2), calibrated=True, problem="none", act=True'

# Needs nothing of ours, as on Colab before the set-up cell has run.
RUN_ALL = """\
import sys, nbclient, nbformat
notebook = nbformat.read(sys.argv[1], 4)
nbclient.execute(notebook, kernel_name="python3", allow_errors=True, timeout=900)
nbformat.write(notebook, "ran.json")"""


def solve(path, lab):
    """Do the lab in a student's notebook."""
    mine = nbformat.read(path, 4)
    for cell in mine.cells:
        if labs()[lab].is_review:  # the model answers are for other cases than a release's
            cell.source = re.sub(r"(?s)threshold=\.\.\.,.*act=\.\.\.,", ANY_REVIEW, cell.source)
        elif answer_name(cell) in labs()[lab].exercises:
            cell.source = model_answer(lab, answer_name(cell))
        elif answer_name(cell):
            cell.source = cell.source.replace(cells.NO_ANSWER, "A sample answer.")
        cell.source = cell.source.replace('STUDENT_ID = ""', 'STUDENT_ID = "sample-01"')
    nbformat.write(mine, path)
    return path


def clone(repository, folder):
    run("git", "clone", repository.as_uri(), folder)
    return folder


def wheel(repository, folder):
    uv("build", "--wheel", "--out-dir", folder, repository)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def whole_course(once):
    def publish(folder):
        ignored = shutil.ignore_patterns(".git", ".venv", ".*_cache", "*.parquet", "download")
        shutil.copytree(course.ROOT, folder, ignore=ignored, dirs_exist_ok=True)
        commit(folder)

    return once("published-course", publish)


@pytest.fixture(scope="module")
def release(once):
    def publish(folder):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(build, "stale", dict)
            options = ["--personal", "--address", folder.as_uri(), *(f"--lab={n}" for n in labs())]
            assert main(["release", str(folder), *options]) == 0
        commit(folder)

    return once("published-release", publish)


def assert_grades(labkit, autograder, folder):
    (folder / "class" / "sample01").mkdir(parents=True)
    run(*labkit, "lab", "--no-open", cwd=folder)
    shutil.move(solve(folder / f"my-{LAB}.ipynb", LAB), folder / "class" / "sample01")
    run(*autograder, "grade", "class", "--out", "results", "--jobs", "1", cwd=folder)
    with open(folder / "results" / "grades.csv", encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["status"], float(row["score"])) == ("graded", sum(labs()[LAB].exercises.values()))


def assert_a_student_can_finish(labkit, folder):
    folder.mkdir(exist_ok=True)
    assert f"my-{LAB}.ipynb: new" in run(*labkit, "lab", "--no-open", cwd=folder)
    solve(folder / f"my-{LAB}.ipynb", LAB)
    assert run(*labkit, "check", f"my-{LAB}.ipynb", cwd=folder).endswith("Ready to hand in.\n")
    assert (folder / "week-04" / "README.md").exists()


def test_the_course_from_a_fresh_clone(whole_course, tmp_path):
    start, folder = [sys.executable, "start.py"], clone(whole_course, tmp_path / "clone")
    assert_grades([*start, "labkit"], [*start, "autograder"], folder)
    shutil.rmtree(folder / ".venv")


def test_the_course_from_its_wheel_and_from_a_git_url(whole_course, tmp_path):
    programs, pins = environment(tmp_path / "env"), whole_course / "requirements" / "run.txt"
    routes = {
        "wheel": wheel(whole_course, tmp_path / "dist"),
        "git": f"git+{whole_course.as_uri()}",
    }
    for route, requirement in routes.items():
        uv("pip", "uninstall", "--python", programs.parent, "model-evaluation-course")
        uv("pip", "install", "--python", programs.parent, "--constraint", pins, requirement)
        assert_grades([programs / "labkit"], [programs / "autograder"], tmp_path / route)


def test_the_release_from_a_fresh_clone(release, tmp_path):
    folder = clone(release, tmp_path / "clone")
    assert_a_student_can_finish([sys.executable, "start.py", "labkit"], folder)
    installed = {path.name for path in folder.glob(".venv/**/site-packages/*")}
    assert "jupyterlab" in installed and not {"nbgrader", "uv"} & installed
    shutil.rmtree(folder / ".venv")


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="Colab's versions have no wheels for it")
def test_the_release_on_colabs_versions_from_a_git_url_and_from_its_wheel(release, tmp_path):
    programs = environment(tmp_path / "env", "--requirement", COLAB_PINS)
    python = programs / "python"

    def installed():
        found = json.loads(run(python, "-m", "pip", "list", "--format", "json"))
        return {each["name"].lower().replace("_", "-"): each["version"] for each in found}

    before = installed()
    # The first notebook's set-up cell installs the release. For the others it does nothing.
    for name in sorted(labs(), key=lambda name: name != LAB):
        lab, folder = labs()[name], tmp_path / name
        folder.mkdir()
        path = solve(shutil.copy(release / lab.week / f"{name}.ipynb", folder), name)
        unattended = {} if name == LAB else {"LABKIT_UNATTENDED": "1"}
        run(python, "-c", RUN_ALL, path, cwd=folder, **unattended)
        ran = nbformat.read(folder / "ran.json", 4)
        set_up = next(cell for cell in ran.cells if cell.id == cells.SET_UP)
        outputs = outputs_of(ran)[len(set_up.outputs) :]
        assert bool(set_up.outputs) == (name == LAB)
        assert trouble(outputs) == [], name
        assert notices(outputs).count("passed") == len(lab.exercises)
        assert ("finished" in notices(outputs)) == (name == LAB)
        charts = [output for output in outputs if "image/png" in output.get("data", {})]
        assert all(chart.metadata["image/png"]["alt"] for chart in charts)
        assert charts or 'alt="Chart: ' in str(outputs)  # a review's is inside its feedback
    after = installed()
    assert COLAB.items() <= before.items() <= after.items()
    assert "model-evaluation-course" in after and not {"nbgrader", "jupyterlab"} & set(after)

    run(python, "-m", "pip", "uninstall", "--yes", "model-evaluation-course")
    run(python, "-m", "pip", "install", wheel(release, tmp_path / "dist"))
    assert installed() == after
    assert_a_student_can_finish([programs / "labkit"], tmp_path / "from-wheel")
