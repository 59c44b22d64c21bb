import dataclasses
import json
import os
import subprocess
import sys
import threading
import zipfile
from unittest import mock

import pytest

from autograder.cli import main
from autograder.course.labs import labs
from autograder.course.marks import Concern
from autograder.grading import gradescope
from autograder.grading.runner import RunError, Runner
from autograder.grading.worker import confinement
from tests.grading.handing_in import COST, WRONG, folder_of, worked
from tests.grading.small_course import SECOND, SMALL, by_text, small_course  # noqa: F401


def results_of(root):
    return json.loads((root / "results/results.json").read_bytes())


def graded(root, mark, minutes=9):
    folder_of(root / "submission", {"a.ipynb": worked(SMALL), "b.ipynb": worked(SECOND)})
    with mock.patch.object(Runner, "mark", mark):
        gradescope.grade(root, [SMALL, SECOND], megabytes=512, minutes=minutes)
    return results_of(root)


def built(path):
    assert main(["export", "--gradescope", str(path), "--lab", SMALL, "--lab", SECOND]) == 0
    return zipfile.ZipFile(path)


def test_students_see_nothing_of_a_mark_at_once(tmp_path):
    def doubting(*arguments):
        doubts = {
            "concerns": [Concern("defined-again", "", "the earlier one would earn 5")],
            "notes": ["x ran out of time"],
        }
        return dataclasses.replace(by_text(*arguments), **doubts)

    results = graded(tmp_path, doubting)
    assert "would earn" not in results["output"] and "ran out" not in results["output"]
    assert {test["visibility"] for test in results["tests"]} == {"after_published", "hidden"}
    assert {t["visibility"] for t in results["tests"] if "would earn" in t["output"]} == {"hidden"}


def test_a_kill_leaves_the_marks_so_far(tmp_path):
    def killed_in_the_second(runner, rebuilt, files):
        if rebuilt.edition.lab == SECOND:
            raise SystemExit
        return by_text(runner, rebuilt, files)

    with pytest.raises(SystemExit):
        graded(tmp_path, killed_in_the_second)
    results = results_of(tmp_path)
    assert results["score"] == 8 and f"{SECOND} was NOT graded: the grader" in results["output"]


def test_the_grader_stops_itself_before_gradescope_does(tmp_path, monkeypatch):
    def endless(runner, rebuilt, files):
        assert stopped.wait(60)
        raise RunError("stopped")

    stopped = threading.Event()
    monkeypatch.setattr(Runner, "stop", lambda runner: stopped.set())
    assert graded(tmp_path, endless, minutes=0)["output"].count("ran out of time") == 2


def test_it_grades_unconfined_only_with_consent(tmp_path, monkeypatch):
    monkeypatch.setattr(confinement, "methods", list)
    with pytest.raises(SystemExit, match="--unconfined"):
        graded(tmp_path, by_text)
    assert not (tmp_path / "results/results.json").exists()
    with mock.patch.object(Runner, "mark", by_text):
        gradescope.grade(tmp_path, [SMALL], 512, 9, unconfined=True)
    assert results_of(tmp_path)["score"] == 8


def test_the_zip_pins_all_that_it_installs_and_keeps_its_seed(tmp_path):
    with built(tmp_path / "a.zip") as archive:
        pins, seed = (
            archive.read("pins.txt").decode(),
            archive.read("secret/secret-seed.txt"),
        )
        assert b"nbgrader>=" in archive.read("requirements.txt")
        assert b"-r requirements.txt -c pins.txt" in archive.read("setup.sh")
    names = {pin.split("==")[0].lower() for pin in pins.split() if "==" in pin}
    assert len(names) == len(pins.split())
    assert {"nbgrader", "sqlalchemy", "joblib", "python-dateutil", "six"} <= names
    for name, is_same in (("a.zip", True), ("b.zip", False)):
        with built(tmp_path / name) as archive:
            assert (archive.read("secret/secret-seed.txt") == seed) == is_same


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Gradescope runs Linux")
def test_the_zip_grades_from_its_own_copy_of_the_course(tmp_path, monkeypatch):
    monkeypatch.delenv("LABKIT_LABS")
    path = tmp_path / "autograder.zip"
    assert main(["export", "--gradescope", str(path), "--lab", "lab", "--lab", "credit-lab"]) == 0
    with zipfile.ZipFile(path) as archive:
        archive.extractall(tmp_path / "source")
    subprocess.run(["bash", "-n", tmp_path / "source/setup.sh"], check=True)
    python = {"source/.venv/bin/python": f'#!/bin/sh\nexec "{sys.executable}" "$@"\n'}
    folder_of(tmp_path, python | {"submission/mine.ipynb": worked(**{COST: WRONG})})
    (tmp_path / "source/.venv/bin/python").chmod(0o755)
    environment = os.environ | {"AUTOGRADER_ROOT": str(tmp_path)}
    subprocess.run(["bash", "source/run_autograder"], cwd=tmp_path, env=environment, check=True)

    results = results_of(tmp_path)
    lab, credit = (
        sum(worth for name, worth in each.exercises.items() if name not in each.practice)
        for each in (labs()["lab"], labs()["credit-lab"])
    )
    assert results["score"] == lab - labs()["lab"].exercises[COST]
    assert sum(test["max_score"] for test in results["tests"]) == lab + credit
    assert {t["name"]: t["status"] for t in results["tests"]}[f"lab: {COST}"] == "failed"
    assert "credit-lab was NOT graded" in results["output"]
