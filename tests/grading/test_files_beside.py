"""What is handed in beside a notebook reaches its code, the results and the right marker."""

import io
from unittest import mock

import pytest

from autograder.grading.intake import belongings
from autograder.grading.pipeline import grade
from autograder.grading.runner import Result, Runner
from autograder.results.records import Results
from tests.grading.handing_in import WRONG, worked, zip_of
from tests.grading.small_course import SECOND, SMALL, small_course  # noqa: F401


def graded(tmp_path, files):
    """The results, and the files that reached the runner for each lab."""
    reached = {}

    def mark(runner, rebuilt, files):
        reached[rebuilt.edition.lab] = dict(files)
        return Result({}, [], [])

    with mock.patch.object(Runner, "mark", mark):
        grade(zip_of(tmp_path / "in.zip", files), tmp_path / "out")
    return Results(tmp_path / "out"), reached


def test_every_file_arrives_as_bytes_and_is_kept(tmp_path):
    beside = {"costs.json": b"{}", "data/x.bin": b"\xff\x00", "helpers.py": b"# caf\xe9\n"}
    files = {f"s/work/{name}": content for name, content in beside.items()}
    results, reached = graded(tmp_path, files | {"s/work/a.ipynb": worked(SMALL), "s/b.txt": "b"})
    assert reached == {SMALL: beside | {"b.txt": b"b"}}
    [record] = results
    kept = {f"s/{kept.name}": results.file(record, kept).read_bytes() for kept in record.files}
    assert kept == files | {"s/b.txt": b"b"}


@pytest.mark.parametrize(
    ("names", "source"),
    [
        (["helpers-1.py"], "helpers-1.py"),
        (["helpers (1).py"], "helpers (1).py"),
        (["helpers-2.py", "helpers-10.py"], "helpers-10.py"),
        (["helpers-1.py", "helpers.py"], "helpers.py"),
    ],
)
def test_a_renamed_module_is_there_under_both_names(tmp_path, names, source):
    files = {f"sample_101_50{i}_{name}": name for i, name in enumerate(names)}
    _, reached = graded(tmp_path, files | {"sample_101_600_a-1.ipynb": worked(SMALL)})
    assert reached[SMALL] == {name: name.encode() for name in names} | {
        "helpers.py": source.encode()
    }


def test_a_zip_is_unpacked_in_its_place_and_is_the_attachment(tmp_path):
    inner = zip_of(io.BytesIO(), {"w/a.ipynb": worked(SMALL), "w/figs/t.csv": "t"}).getvalue()
    results, reached = graded(tmp_path, {"s_101_501_w.zip": inner, "s_101_502_helpers.py": "h"})
    assert reached[SMALL] == {"figs/t.csv": b"t", "helpers.py": b"h"}
    assert [(r.origin.attachment_id, r.origin.attachment) for r in results] == [("501", "w.zip")]


def test_a_file_and_a_folder_never_share_a_path(tmp_path):
    _, reached = graded(tmp_path, {"s/a.ipynb": worked(SMALL), "s/x": "1", "s/x/y": "2"})
    assert reached[SMALL] == {"x": b"1"}


def test_a_file_that_is_left_out_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(belongings, "MOST_BYTES", 100)
    files = {"s/a.ipynb": worked(SMALL), "s/big.pdf": "x" * 200, "s/helpers.py": "h"}
    results, reached = graded(tmp_path, files)
    [record] = results
    assert list(reached[SMALL]) == ["helpers.py"]
    assert record.status == "needs-attention" and "beside a notebook: big.pdf" in record.note


@pytest.mark.parametrize("as_zip", [False, True])
def test_data_past_the_limit_is_named_and_flags_nobody(tmp_path, monkeypatch, as_zip):
    monkeypatch.setattr(belongings, "MOST_BYTES", 100)
    data = {"orders.csv": "x" * 60, "places.csv": "x" * 90}
    data = {"olist.zip": zip_of(io.BytesIO(), data).getvalue()} if as_zip else data
    files = {"a.ipynb": worked(SMALL), "deep/er/notes.txt": "y" * 70} | data
    results, _ = graded(tmp_path, {"s/work.zip": zip_of(io.BytesIO(), files).getvalue()})
    [record] = results
    assert record.status == "graded" and "left out, past the limit" in record.note
    assert [kept.name for kept in record.files] == ["work.zip/deep/er/notes.txt"]


def test_the_backups_of_an_update_flag_nobody_and_hand_in_no_lab(tmp_path):
    files = {
        "s/my-small-lab.ipynb": worked(SMALL, the_cost="Second thoughts."),
        "s/my-backups/my-small-lab-1.ipynb": worked(SMALL, the_cost="A.", cost_per_order=WRONG),
        "s/my-backups/my-second-lab-1.ipynb": worked(SECOND),
    }
    [record] = graded(tmp_path, files)[0]
    assert (record.file, record.status) == ("my-small-lab.ipynb", "graded")
    assert [kept.for_marker for kept in record.files] == [False, False]


def test_work_that_only_a_backup_has_goes_to_a_person(tmp_path):
    files = {
        "s/my-small-lab.ipynb": worked(SMALL, the_cost="New."),
        "s/my-backups/my-small-lab-1.ipynb": worked(SMALL, the_cost="A.", the_advice="Lost."),
    }
    [record] = graded(tmp_path, files)[0]
    assert [concern.code for concern in record.concerns] == ["backup", "other-answers"]


def test_what_cannot_be_graded_is_kept(tmp_path):
    files = {"a/small-lab.ipynb": b"<<<<<<< HEAD", "b/lab.pdf": b"%PDF", "c/work.zip": b"cut"}
    results, _ = graded(tmp_path, files)
    kept = {f"{r.key}/{k.name}": results.file(r, k).read_bytes() for r in results for k in r.files}
    assert kept == files


def test_another_lab_is_beside_the_notebook_but_is_no_written_answer(tmp_path):
    results, reached = graded(tmp_path, {"s/a.ipynb": worked(SMALL), "s/b.ipynb": worked(SECOND)})
    assert (list(reached[SMALL]), list(reached[SECOND])) == (["b.ipynb"], ["a.ipynb"])
    assert not any({"the_cost", "model_card"} & record.answers.keys() for record in results)


def test_each_of_nbgraders_assignments_has_its_own_files(tmp_path):
    files = {}
    for day, lab in enumerate((SECOND, SMALL), start=1):
        folder = f"submitted/s/{lab}"
        files |= {f"{folder}/{lab}.ipynb": worked(lab), f"{folder}/{day}.txt": ""}
        files[f"{folder}/timestamp.txt"] = f"2025-03-0{day} 10:00:00.5 UTC"
    results, _ = graded(tmp_path, files)
    assert [([k.paths for k in r.files], r.origin.time[:10]) for r in results] == [
        ([["1.txt"]], "2025-03-01"),
        ([["2.txt"]], "2025-03-02"),
    ]
