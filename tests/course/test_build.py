"""An instructor changes a clone of the course, and takes corrections, as the guide says."""

import shutil
import sys
from pathlib import Path

import pytest

from labkit.course import ROOT
from labkit.work import notebook
from tests.grading.handing_in import rows
from tests.install.environments import run

pytestmark = pytest.mark.slow
SMALL = next(Path(__file__).parents[1].rglob("small-lab.py"))
SOURCE, BUILT = "solutions/small-lab.py", "week-04/small-lab.ipynb"


def command(clone, *args, code=0):
    return run(sys.executable, "-m", *args, cwd=clone, code=code, PYTHONPATH=str(clone))


def git(clone, *args, code=0):
    person = ("-c", "user.name=Sample", "-c", "user.email=sample@example.org")
    return run("git", *person, *args, cwd=clone, code=code)


def edit(path, old, new):
    assert old in (text := path.read_text(encoding="utf-8"))
    path.write_text(text.replace(old, new), encoding="utf-8")


def build_and_commit(clone):
    said = command(clone, "autograder", "build")
    git(clone, "add", "--all")
    git(clone, "commit", "--message", "Change the lab")
    return said


@pytest.fixture(scope="module")
def original(once):
    """The course with one small lab, which is quick to build."""

    def make(folder):
        for package in ("labkit", "autograder"):
            shutil.copytree(ROOT / package, folder / package)
        for name in (".gitattributes", ".gitignore"):
            shutil.copy(ROOT / name, folder)
        (folder / "solutions").mkdir()
        shutil.copy(SMALL, folder / SOURCE)
        git(folder, "init", "--initial-branch", "main")
        build_and_commit(folder)

    return once("small-clone", make)


def clone_of(source, folder):
    git(source, "clone", "--origin", "upstream", source, folder)
    return folder


def test_an_exercise_is_removed_after_a_student_has_started(original, tmp_path):
    mine = clone_of(original, tmp_path / "mine")
    started = tmp_path / "class" / "sample" / "my-small-lab.ipynb"
    started.parent.mkdir(parents=True)
    shutil.copy(mine / BUILT, started)
    answer = "return alarm_cost / (miss_cost + alarm_cost * (not pay_every_flag))"
    edit(started, "raise NotImplementedError()", answer)

    text = (mine / SOURCE).read_text(encoding="utf-8")
    task, use = text.index("# %% [markdown]\n# ### Exercise"), text.index("# %%\nif tutor")
    edit(mine / SOURCE, text[task:use], "")
    said = command(mine, "autograder", "build", code=2)
    assert "small-lab.py does not run" in said and 'tutor.ready("cost_per_order")' in said
    assert git(mine, "status", "--short").split() == ["M", SOURCE]

    edit(mine / SOURCE, text[use : text.index("# %% [markdown]", use)], "")
    build_and_commit(mine)
    command(mine, "autograder", "grade", tmp_path / "class", "--out", "results", "--jobs", "1")
    [score], [grade] = (rows(mine / "results" / name) for name in ("scores.csv", "grades.csv"))
    assert (float(score["points"]), grade["status"]) == (3, "graded")
    command(mine, "labkit", "update", started)
    updated = "\n".join(cell.source for cell in notebook.read(started).cells)
    assert updated.count(answer) == 2 and '("cost_per_order")' not in updated


def test_a_correction_to_a_cell_that_one_has_changed_too_takes_one_build(original, tmp_path):
    upstream = clone_of(original, tmp_path / "upstream")
    mine = clone_of(upstream, tmp_path / "mine")
    edit(upstream / SOURCE, "also works when", "must also work when")
    edit(mine / SOURCE, "Return the cost of all", "Give the price of all")
    assert not any("Running" in build_and_commit(clone) for clone in (upstream, mine))
    editions = [(clone / BUILT).read_bytes() for clone in (original, upstream, mine)]

    assert "CONFLICT" in git(mine, "pull", "--no-rebase", "upstream", "main", code=1)
    command(mine, "autograder", "build")
    git(mine, "commit", "--all", "--message", "Take the corrections")
    assert git(mine, "status", "--short") == ""
    merged = "\n".join(cell.source for cell in notebook.read(mine / BUILT).cells)
    assert "must also work when" in merged and "Give the price of all" in merged

    # An untouched copy of any edition has nothing of the student's that an update would keep.
    for number, content in enumerate(editions):
        (mine / f"my-{number}.ipynb").write_bytes(content.replace(b'"id": "', b'"id": "x'))
    command(mine, "labkit", "update")
    for copy in (notebook.read(mine / f"my-{number}.ipynb") for number in range(3)):
        assert "\n".join(cell.source for cell in copy.cells) == merged
