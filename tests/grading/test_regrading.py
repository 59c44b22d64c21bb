"""Later runs into the same folder: what is marked again, and what is kept."""

import dataclasses
import os
import shutil
import signal
import subprocess
import sys
import time
import types
from unittest import mock

import pytest

from autograder.cli import main
from autograder.course.labs import labs
from autograder.course.marks import Concern
from autograder.course.masters import master
from autograder.demo import sample_class
from autograder.grading import pipeline
from autograder.grading.judge import Limits
from autograder.grading.pipeline import grade
from autograder.grading.runner import Runner
from autograder.results.records import Results
from labkit.errors import InputError
from labkit.work import matching
from tests.grading import small_course as course
from tests.grading.handing_in import COST, WRONG, folder_of, grades, place, rows, worked
from tests.grading.processes import survivors
from tests.grading.small_course import (  # noqa: F401
    SECOND,
    SMALL,
    not_running,
    quickly_graded,
    small_course,
    total,
)
from tests.results.helpers import labs_in


def test_nothing_is_marked_twice_and_no_original_is_altered(graded):
    source, out = graded
    before = {path: path.read_bytes() for path in source.rglob("*.*")}
    tally = quickly_graded(source, out)
    assert (tally.marked, tally.unchanged, tally.changes) == (0, 2, [])
    assert total(out) == (9, 1)
    assert {path: path.read_bytes() for path in source.rglob("*.*")} == before


def test_a_notebook_is_rebuilt_once(tmp_path, monkeypatch):
    counted = mock.Mock(wraps=matching.rebuild)
    monkeypatch.setattr(matching, "rebuild", counted)
    quickly_graded(folder_of(tmp_path / "in", {"s/a.ipynb": worked(SMALL)}), tmp_path / "out")
    assert counted.call_count == 1


def test_again_marks_everything_and_keeps_the_marks_by_hand(graded, capsys):
    source, out = graded
    with not_running():
        assert main(["grade", str(source), "--out", str(out), "--again"]) == 0
    assert "Marked 2 now; 0 unchanged" in capsys.readouterr().out
    assert total(out) == (9, 1)


def test_a_doubtful_mark_is_never_kept(graded):
    def doubting(runner, rebuilt, files):
        return dataclasses.replace(
            course.by_text(runner, rebuilt, files),
            concerns=[Concern("refused", "numba", "no numba")],
        )

    source, out = graded
    with mock.patch.object(Runner, "mark", doubting):
        grade(source, out, again=True)
    assert grades(out)["sample1", SMALL]["status"] == "needs-attention"
    assert quickly_graded(source, out).marked == 2
    assert grades(out)["sample1", SMALL]["status"] == "graded"


@pytest.mark.parametrize("change", ["code", "new file", "library", "lab", "limit", "seed", "file"])
def test_whatever_could_change_a_mark_has_it_marked_again(graded, tmp_path, monkeypatch, change):
    (source, out), options = graded, {}
    package = folder_of(tmp_path / "package", {"deep/er/check.py": "a = 1"})
    monkeypatch.setattr(pipeline, "PACKAGES", [types.SimpleNamespace(__path__=[package])])
    monkeypatch.syspath_prepend(tmp_path)
    quickly_graded(source, out)
    folder_of(package, {"__pycache__/check.pyc": "no change"})
    assert quickly_graded(source, out).marked == 0
    match change:
        case "code":
            folder_of(package, {"deep/er/check.py": "a = 2"})
        case "new file":
            folder_of(package, {"cases/lab.jsonl": ""})
        case "library":
            (tmp_path / "numba-0.61.dist-info").mkdir()
        case "lab":
            monkeypatch.setitem(master(SMALL).solved.cells[0], "source", "Another text.")
        case "limit":
            options = {"limits": Limits(seconds=20)}
        case "seed":
            Results(out).store(Results(out).course / "secret-seed.txt", b"another")
        case "file":
            folder_of(source, {"sample1/costs.json": "{}", "sample2/data/costs.json": "{}"})
    assert quickly_graded(source, out, **options).marked == 2


def test_the_fingerprint_covers_all_of_our_code_that_grading_loads():
    ours = [m for name, m in sys.modules.items() if name.split(".")[0] in ("autograder", "labkit")]
    covered = pipeline.code_digests()
    assert len(ours) > 20 and any(name.endswith(".jsonl") for name in covered)
    for stem in (module.__name__.replace(".", "/") for module in ours if module.__file__):
        assert {f"{stem}.py", f"{stem}/__init__.py"} & covered.keys()


def test_the_secret_seed_is_made_once_and_reaches_the_runner(tmp_path):
    source, seeds = folder_of(tmp_path / "in", {"s/a.ipynb": worked(SMALL)}), []

    def mark(runner, rebuilt, files):
        seeds.append(runner.seed)
        return course.by_text(runner, rebuilt, files)

    with mock.patch.object(Runner, "mark", mark):
        for out in ("one", "one", "two"):
            grade(source, tmp_path / out, again=True)
    assert main(["course", str(tmp_path / "three/course")]) == 0
    kept = [(tmp_path / o / "course/secret-seed.txt").read_text() for o in ("one", "two", "three")]
    assert seeds == [kept[0].strip(), kept[0].strip(), kept[1].strip()]
    assert len(set(kept)) == 3 and len(seeds[0]) >= 32


def test_another_lab_adds_rows(graded, tmp_path):
    _, out = graded
    tally = quickly_graded(folder_of(tmp_path / "later", {"sample1/x.ipynb": worked(SECOND)}), out)
    assert (tally.marked, tally.unchanged) == (1, 0)
    assert {key: (row["score"], row["status"]) for key, row in grades(out).items()} == {
        ("sample1", SECOND): ("3", "graded"),
        ("sample1", SMALL): ("8", "graded"),
        ("sample2", SMALL): ("8", "graded"),
    }


def test_exercises_and_points_can_change_under_marks_given_by_hand(graded, tmp_path):
    source, out = graded
    original = labs()[SMALL].path
    exercise = f'# %% exercise="{COST}" points=5\n{labs()[SMALL].solution(COST)}'

    def regraded(name, old, new):
        folder = shutil.copytree(original.parent, tmp_path / name)
        (folder / original.name).write_text(original.read_text("utf-8").replace(old, new), "utf-8")
        with labs_in(folder):
            quickly_graded(source, out)
        return [rows(out / "totals.csv")[0][column] for column in ("total", "max_total")]

    assert regraded("fewer", exercise, "") == ["4", "8"]
    assert regraded("higher", f'"{COST}" points=5', f'"{COST}" points=10') == ["14", "18"]
    with pytest.raises(InputError, match="marks given by hand"):
        regraded("renamed", 'question="the_cost"', 'question="the_price"')


def test_an_exercise_that_was_added_after_the_release_is_said(tmp_path):
    earlier = worked(SMALL)
    at = place(earlier, "break_even_precision")
    del earlier.cells[at - 1 : at + 3]
    quickly_graded(folder_of(tmp_path / "in", {"s/small-lab.ipynb": earlier}), tmp_path / "out")
    [record] = Results(tmp_path / "out")
    assert (record.score, record.status) == (5, "needs-attention")
    assert record.grading.repairs == []
    assert "never had break_even_precision" in record.note


def test_two_graders_do_not_share_a_folder(graded):
    source, out = graded
    with Results(out).locked(), pytest.raises(InputError, match="Another autograder"):
        grade(source, out)


def test_folders_that_would_be_overwritten_are_refused(graded, tmp_path, capsys):
    source, out = graded
    assert main(["grade", str(out / "course" / "submitted"), "--out", str(out)]) == 2
    mine = folder_of(tmp_path / "mine", {"grades.csv": "my own"})
    assert main(["grade", str(source), "--out", str(mine)]) == 2
    assert capsys.readouterr().err.count("another folder as --out") == 2
    assert (mine / "grades.csv").read_text(encoding="utf-8") == "my own"


@pytest.mark.parametrize("name", ["Week%204", "semana 4 #1 [é]"] + ["why?"] * (os.name != "nt"))
def test_the_results_stay_inside_a_folder_of_any_name(tmp_path, name):
    quickly_graded(folder_of(tmp_path / "in", {"s/a.ipynb": worked(SMALL)}), tmp_path / name)
    assert {path.name for path in tmp_path.iterdir()} == {"in", name}
    assert total(tmp_path / name) == (8, 0)


@pytest.mark.parametrize("step", ["take_in", "_file", "publish"])
def test_a_run_that_was_cut_short_still_lists_its_changes(graded, step):
    def cut_short(*arguments):
        real(*arguments)
        raise KeyboardInterrupt

    (source, out), real = graded, getattr(pipeline, step)
    wrong = worked(SMALL, **{COST: WRONG})
    folder_of(source, {"sample1/lab.ipynb": wrong, "sample2/lab.ipynb": wrong})
    with mock.patch.object(pipeline, step, cut_short), pytest.raises(KeyboardInterrupt):
        quickly_graded(source, out)
    assert quickly_graded(source, out).changes == [f"sample{n}, {SMALL}: 8 -> 3" for n in (1, 2)]
    assert quickly_graded(source, out).changes == []


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_a_killed_run_goes_on_to_the_same_grades(tmp_path):
    files = {f"s{seed}/lab.ipynb": sample_class.attempt(SMALL, seed) for seed in range(8)}
    files["z/lab.ipynb"] = worked(SMALL, **{COST: WRONG})
    for each in files.values():  # so that the signal comes while there is work left
        each.cells[place(each, COST)].source += "\nimport time\ntime.sleep(0.3)"
    source, out, scratch = folder_of(tmp_path / "in", files), tmp_path / "out", tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-m", "autograder", "grade", source, "--out", out, "--jobs", "1"]
    for ending, done in ((signal.SIGINT, 2), (signal.SIGKILL, 5)):
        with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as grader:
            while len(list(out.glob("course/submitted/*"))) < done and grader.poll() is None:
                time.sleep(0.01)
            grader.send_signal(ending)
        assert grader.returncode in (130, -signal.SIGKILL)
        assert survivors(str(scratch)) == []
        assert list(scratch.iterdir()) == []
        assert grades(out)["z", SMALL]["score"] == ""

    resumed = grade(source, out)
    assert resumed.unchanged >= 4 and resumed.marked >= 1
    whole = tmp_path / "whole"
    (whole / "records").mkdir(parents=True)
    (whole / "course").mkdir()
    shutil.copy(out / "course/secret-seed.txt", whole / "course")
    grade(source, whole, jobs=2)
    for name in ("grades.csv", "scores.csv", "totals.csv", "marks.csv"):
        assert (out / name).read_bytes() == (whole / name).read_bytes()
