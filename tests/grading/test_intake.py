import io
import re
import zipfile
from pathlib import Path

import pytest
from nbformat import v4

import autograder
from autograder.checks.answers import model_answer
from autograder.course.labs import generated, labs
from autograder.course.masters import master
from autograder.demo.sample_class import answered
from autograder.grading.intake import download, notebooks, writing
from autograder.grading.intake.matching import labs_in
from autograder.grading.intake.rebuild import rebuild
from autograder.grading.intake.students import hand_ins
from autograder.grading.intake.submissions import submissions
from autograder.students import Origin, Student
from labkit.errors import InputError
from labkit.work import cells
from tests.grading.handing_in import (
    COST,
    WRONG,
    as_bytes,
    cost,
    folder_of,
    place,
    stripped,
    worked,
    zip_of,
)


def owners(source):
    with download.opened(source) as files:
        return [(h.student.label, [f.name for f in h.files], h.late) for h in hand_ins(files)]


def handed_in(tmp_path, files):
    with download.opened(folder_of(tmp_path / "in" / "sample1", files).parent) as found:
        return submissions(*hand_ins(found))


def rebuilt(notebook, lab="lab"):
    return rebuild(notebooks.read(as_bytes(notebook)), master(lab))


@pytest.mark.parametrize("pack", [zip_of, folder_of])
@pytest.mark.parametrize(
    ("name", "student", "file", "late"),
    [
        ("sampleone_12_345_lab_2_3_b.ipynb", "sampleone_12", "lab_2_3_b.ipynb", False),
        ("sampleone_LATE_12_345_lab.ipynb", "sampleone_12", "lab.ipynb", True),
        ("sampleone_12_345_LATE_lab.ipynb", "sampleone_12", "LATE_lab.ipynb", False),
        ("team_1_1001_501_lab.ipynb", "team_1_1001", "lab.ipynb", False),
        ("team_1_LATE_1001_501_lab.ipynb", "team_1_1001", "lab.ipynb", True),
        ("sampleone_1001_501_20251234_lab.ipynb", "sampleone_1001", "20251234_lab.ipynb", False),
        ("LATE_anon_x7Yz_345_lab.ipynb", "anon_x7Yz", "lab.ipynb", True),
        ("sampleone_LATE_12_text.html", "sampleone_12", "text.html", True),
        ("export/sampleone_12_345_lab.ipynb", "sampleone_12", "lab.ipynb", False),
        ("Zoe\u0301 Sample_7_assignsubmission_file_/lab.ipynb", "Zoé Sample_7", "lab.ipynb", False),
        ("A Sample_7_assignsubmission_file/w/lab.ipynb", "A Sample_7", "w/lab.ipynb", False),
        ("A Sample_7_assignsubmission_file_my_lab.ipynb", "A Sample_7", "my_lab.ipynb", False),
        ("all/Participant_7_assignsubmission_file_/a.ipynb", "Participant_7", "a.ipynb", False),
        ("sample1/lab_2024_01_final.ipynb", "sample1", "lab_2024_01_final.ipynb", False),
        ("sample1/week-04/lab.ipynb", "sample1", "week-04/lab.ipynb", False),
        ("submitted/sample1/lab/lab.ipynb", "sample1", "lab/lab.ipynb", False),
        ("sample1.ipynb", "sample1", "sample1.ipynb", False),
    ],
)
def test_whose_file_it_is(tmp_path, pack, name, student, file, late):
    clutter = {"__MACOSX/._lab.ipynb": "", ".DS_Store": ""}
    assert owners(pack(tmp_path / "in", {name: "{}"} | clutter)) == [(student, [file], late)]


@pytest.mark.parametrize(
    "names",
    [
        ["sampleone_1_5_lab.ipynb", "sampleone_2_6_lab.ipynb"],
        ["Sample_1_assignsubmission_file_/lab.ipynb", "Sample_2_assignsubmission_file_/lab.ipynb"],
        ["class/sample1/lab.ipynb", "class/sample2/lab.ipynb"],
        [
            "submitted/sample1/lab/lab.ipynb",
            "submitted/sample2/lab/lab.ipynb",
            "source/lab/lab.ipynb",
        ],
        ["a,b/lab.ipynb", "a;b/lab.ipynb"],
        ["sample_2025_01_lab.ipynb", "other_2025_01_lab.ipynb"],
    ],
)
def test_two_students_stay_two(tmp_path, names):
    with download.opened(zip_of(tmp_path / "in.zip", dict.fromkeys(names, "{}"))) as files:
        assert [len(h.files) for h in hand_ins(files)] == [1, 1]
        assert len({h.student.key for h in hand_ins(files)}) == 2


@pytest.mark.parametrize(
    ("names", "students"),
    [
        ("team_1_11_51_a team_2_12_52_a red_13_53_a", "red_13 team_1_11 team_2_12"),
        ("team_1_1001_51_a sample_1_52_a", "sample_1 team_1_1001"),
        ("one_11_51_2025_a two_12_52_a", "one_11 two_12"),
        ("one_11_51_2025_a one_11_52_b", "one_11"),
    ],
)
def test_the_rest_of_a_download_tells_a_numbered_team_from_a_numbered_file(
    tmp_path, names, students
):
    source = zip_of(tmp_path / "in.zip", {f"{name}.ipynb": "{}" for name in names.split()})
    assert [who for who, *_ in owners(source)] == students.split()


@pytest.mark.parametrize(
    ("name", "origin", "attachment"),
    [
        ("sample_12_345_a.zip", Origin("canvas", "sample", "12"), ("345", "a.zip")),
        ("anon_x7Yz_345_a.ipynb", Origin("canvas", "anon", "x7Yz", True), ("345", "a.ipynb")),
        ("Red_5_assignsubmission_file/a.ipynb", Origin("moodle", "Red", "5"), ("", "")),
    ],
)
def test_the_platforms_own_names_are_kept(tmp_path, name, origin, attachment):
    with download.opened(zip_of(tmp_path / "in.zip", {name: "{}"})) as files:
        [hand_in] = hand_ins(files)
    assert (hand_in.origin, hand_in.files[0].attachment) == (origin, attachment)


@pytest.mark.parametrize("name", ["..", "a/b", "=1+1", "CON", "x" * 300, "<b>", "[a]*"])
def test_a_key_is_a_safe_folder_name(name):
    key = Student(name).key
    assert key != name and len(key) < 70 and not set(key) & set("/\\.<>*[]=")


def test_a_zipped_folder_of_loose_files_is_a_class(tmp_path):
    files = {f"week 4/{name}.ipynb": "{}" for name in ("sample1", "sample2", "sample3")}
    assert [who for who, *_ in owners(zip_of(tmp_path / "in.zip", files))] == [
        "sample1",
        "sample2",
        "sample3",
    ]


def test_a_student_who_handed_in_only_clutter_is_not_lost(tmp_path):
    files = {"sample1/lab.ipynb": "{}", "sample1/.git/HEAD": "", "sample2/._lab.ipynb": ""}
    found = owners(zip_of(tmp_path / "in.zip", files))
    assert found == [("sample1", ["lab.ipynb"], False), ("sample2", [], False)]


def test_an_empty_folder_is_a_student_who_handed_in_nothing(tmp_path):
    (folder_of(tmp_path, {"sample1/lab.ipynb": "{}"}) / "sample2").mkdir()
    assert owners(tmp_path)[1] == ("sample2", [], False)


@pytest.mark.parametrize("name", ["../lab.ipynb", "a/../../x", "/tmp/x", "C:\\x", "a\\..\\..\\x"])
def test_a_zip_that_names_a_path_outside_itself_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="outside itself"):
        owners(zip_of(tmp_path / "in.zip", {name: "x"}))


def test_a_huge_zip_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr("sample1/lab.ipynb", "x")
        archive.getinfo("sample1/lab.ipynb").file_size = 9 * 2**30
    with pytest.raises(InputError, match="more than 8 GB"):
        owners(tmp_path / "in.zip")


def test_one_students_bad_zip_is_their_problem_alone(tmp_path):
    bad = zip_of(io.BytesIO(), {"../lab.ipynb": worked()}).getvalue()
    [found] = handed_in(tmp_path, {"work.zip": bad})
    assert not found.content and "outside itself" in found.concerns[0].words


def test_a_file_past_the_limit_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "FILE_BYTES", 1000)
    [found] = handed_in(tmp_path, {"lab.ipynb": worked()})
    assert not found.content and "over the limit" in found.concerns[0].words


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "in" / "sample1").mkdir(parents=True)
    (tmp_path / "in" / "sample1" / "lab.ipynb").symlink_to(labs()["lab"].solved_path)
    [found] = handed_in(tmp_path, {})
    assert not found.content and "link" in found.concerns[0].words


@pytest.mark.parametrize("lab", labs())
def test_a_lab_is_told_by_its_content_alone(lab):
    for notebook in (answered(lab, {}), labs()[lab].solved()):
        assert labs_in(notebooks.read(as_bytes(stripped(notebook)))) == [lab]


@pytest.mark.parametrize("lab", labs())
def test_a_sound_notebook_needs_no_repair(lab):
    assert rebuilt(answered(lab, {}), lab).work() == {}
    for notebook in (answered(lab, {}), labs()[lab].solved()):
        assert rebuilt(notebook, lab).repairs == []


@pytest.mark.parametrize("lab", ["lab", "credit-lab"])
def test_a_function_that_two_labs_have_is_told_by_its_arguments(lab):
    notebook = v4.new_notebook(cells=[v4.new_code_cell(model_answer(lab, "slice_report"))])
    assert labs_in(notebooks.read(as_bytes(notebook))) == [lab]


def test_a_project_that_reuses_a_whole_lab_is_still_the_project():
    notebook = answered("project", {})
    notebook.cells += [v4.new_code_cell(model_answer("lab", n)) for n in labs()["lab"].exercises]
    assert labs_in(notebooks.read(as_bytes(stripped(notebook)))) == ["project"]


def test_two_different_attempts_go_to_a_person(tmp_path):
    [found] = handed_in(tmp_path, {"a.ipynb": worked(), "b.ipynb": cost(WRONG)})
    assert found.concerns == [f"graded b.ipynb, but a.ipynb has other answers to {COST}"]


@pytest.mark.parametrize(
    "odd",
    [
        [None, 3],
        [{"source": {"a": 1}, "metadata": 5, "id": []}],
        [{"cell_type": "code", "source": "x = \ud800"}],
    ],
)
def test_malformed_cells_do_no_harm(odd):
    notebook = worked()
    malformed = {**notebook, "cells": [*notebook.cells, *odd]}
    assert rebuilt(malformed).work() == rebuilt(worked()).work()


def test_written_answers_are_found_without_metadata():
    answers = {name: f"My answer to {name}." for name in labs()["lab"].questions}
    assert rebuilt(stripped(answered("lab", answers))).work() == answers


@pytest.mark.parametrize("cell", [v4.new_markdown_cell("Because."), v4.new_code_cell("# Because.")])
def test_an_answer_below_its_untouched_cell_counts(cell):
    question, notebook = next(iter(labs()["lab"].questions)), answered("lab", {})
    notebook.cells.insert(place(notebook, question) + 1, cell)
    assert rebuilt(notebook).work() == {question: cell.source}


@pytest.mark.parametrize("lab", labs())
def test_no_cell_of_a_release_is_the_students_own(lab):
    """Wherever it was published, with its set-up cell and the cell for a personal sample."""
    notebook = answered(lab, {})
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = cell.source.replace("](../", "](https://example.org/course/")
    added = (generated(cells.SET_UP, requirement="labkit"), generated(cells.ID, typed='"s 123"'))
    notebook.cells[:0] = added
    for copy in (rebuilt(notebook, lab), rebuilt(stripped(notebook), lab)):
        assert not any(slot.changed or slot.restored for slot in copy.slots)
        assert (copy.sample_id, writing.digests(copy, [], None)) == ("s 123", {})


def test_code_that_was_added_to_a_check_stays_whole():
    notebook, own = worked(), "if True:\n    x = 1\nelse:\n    x = 2"
    notebook.cells[place(notebook, f"check_{COST}")].source += f"\n{own}"
    assert [slot.cell.source for slot in rebuilt(notebook).slots if not slot.ours] == [own]


def test_an_answer_that_became_raw_keeps_its_text_and_says_so():
    notebook = cost(WRONG)
    notebook.cells[place(notebook, COST)].cell_type = "raw"
    [slot] = [slot for slot in rebuilt(notebook).slots if slot.retyped]
    assert (slot.name, slot.cell.source, slot.cell.is_code) == (COST, WRONG, True)


def test_a_deleted_cell_is_marked_as_restored():
    notebook = worked()
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    notebook.cells.remove(first)
    assert [s.cell.source for s in rebuilt(notebook).slots if s.restored] == [first.source]


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        ("grading/intake", "grading.judge"),
        ("grading", "authoring"),
        ("results", "grading"),
        ("course", "grading"),
    ],
)
def test_imports_go_one_way(package, forbidden):
    above, _, name = f"autograder.{forbidden}".rpartition(".")
    imports = re.compile(rf"(from|import) {above}\.{name}\b|from {above} import .*\b{name}\b")
    files = list((Path(autograder.__path__[0]) / package).rglob("*.py"))
    assert files and [f.name for f in files if imports.search(f.read_text("utf-8"))] == []
