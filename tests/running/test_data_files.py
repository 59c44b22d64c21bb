"""A week's data files lie beside the notebook on every route, though nobody hands them in."""

import json
import shutil
import sys
import zipfile

import pytest

from autograder.checks.compiling import visible_checks
from autograder.course.masters import master
from labkit import course
from tests.grading.handing_in import cost, cost_that, folder_of, grades, rows
from tests.grading.small_course import SMALL
from tests.install.environments import run
from tests.results.helpers import labs_in

READS = """
costs = pd.read_csv("costs.csv")
costs.rename(columns={"m": "miss"}, inplace=True)
"""
ANSWER = cost_that("miss_cost *= costs.miss[0] / pd.read_csv('costs.csv').m[0]")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs confinement")
def test_every_route_has_them(tmp_path, monkeypatch):
    clone = tmp_path / "clone"
    for package in ("labkit", "autograder"):
        shutil.copytree(course.ROOT / package, clone / package)
    shutil.copy(course.ROOT / "pyproject.toml", clone)
    source = (course.ROOT / f"tests/grading/small_labs/{SMALL}.py").read_text(encoding="utf-8")
    source = source.replace("\ny, flagged =", f"{READS}y, flagged =")
    folder_of(clone, {f"solutions/{SMALL}.py": source, "week-04/costs.csv": "m\n10\n"})
    monkeypatch.setattr(course, "ROOT", clone)
    with labs_in(clone / "solutions"):
        (clone / f"solutions/{SMALL}.jsonl").write_text(visible_checks(SMALL), encoding="utf-8")
        assert any("copy_data" in cell.source for cell in master(SMALL).released.cells)
        # A cell of their own at the top makes the worker run our cells, and not the server.
        notebooks = {"plain": cost(ANSWER, lab=SMALL), "own": cost(ANSWER, first=["1"], lab=SMALL)}
    monkeypatch.setenv("LABKIT_LABS", str(clone / "solutions"))

    def python(*words, cwd=tmp_path, packages=clone):
        run(sys.executable, "-m", *words, cwd=cwd, PYTHONPATH=str(packages))

    stock, there = tmp_path / "stock", tmp_path / "gradescope"
    python("autograder", "course", stock)
    folder_of(stock / "submitted", {f"{k}/{SMALL}/{SMALL}.ipynb": v for k, v in notebooks.items()})
    python("autograder", "grade", stock / "submitted", "--out", "out", "--jobs", "1")
    found = grades(tmp_path / "out").values()
    assert [(row["score"], row["status"]) for row in found] == [("8", "graded")] * 2

    python("nbgrader", "autograde", SMALL, cwd=stock)
    python("nbgrader", "export", cwd=stock)
    assert [float(row["score"]) for row in rows(stock / "grades.csv")] == [8, 8]

    python("autograder", "export", "--gradescope", "a.zip", "--lab", SMALL)
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(there / "source")
    folder_of(there, {"submission/mine.ipynb": notebooks["own"]})
    limits = "--megabytes", "512", "--minutes", "9"
    python("autograder.grading.gradescope", there, SMALL, *limits, packages=there / "source/course")
    assert json.loads((there / "results/results.json").read_bytes())["score"] == 8
