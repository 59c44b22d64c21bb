import io
import zipfile

import pytest
from nbformat import v4

from autograder.checks.answers import model_answer
from autograder.course.labs import labs
from autograder.course.masters import master
from autograder.demo.sample_class import answered
from autograder.grading.intake import download, notebooks
from autograder.grading.intake.matching import labs_in
from autograder.grading.intake.rebuild import rebuild
from autograder.grading.intake.students import Student, hand_ins
from autograder.grading.intake.submissions import submissions
from labkit.errors import InputError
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
    assert not found.content and "outside itself" in found.concerns[0]


def test_a_file_past_the_limit_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "FILE_BYTES", 1000)
    [found] = handed_in(tmp_path, {"lab.ipynb": worked()})
    assert not found.content and "over the limit" in found.concerns[0]


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "in" / "sample1").mkdir(parents=True)
    (tmp_path / "in" / "sample1" / "lab.ipynb").symlink_to(labs()["lab"].solved_path)
    [found] = handed_in(tmp_path, {})
    assert not found.content and "link" in found.concerns[0]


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


def test_an_untouched_notebook_beside_a_pdf_goes_to_a_person(tmp_path):
    [found] = handed_in(tmp_path, {"lab.ipynb": answered("lab", {}), "my-lab.pdf": "%PDF"})
    assert found.concerns == ["lab.ipynb is untouched, but the work may be in my-lab.pdf"]


def test_two_different_attempts_go_to_a_person(tmp_path):
    [found] = handed_in(tmp_path, {"a.ipynb": worked(), "b.ipynb": cost(WRONG)})
    assert found.concerns == [f"graded b.ipynb, but a.ipynb has other answers to {COST}"]


@pytest.mark.parametrize(
    "cells",
    [
        [None, 3],
        [{"source": {"a": 1}, "metadata": 5, "id": []}],
        [{"cell_type": "code", "source": "x = \ud800"}],
    ],
)
def test_malformed_cells_do_no_harm(cells):
    notebook = worked()
    malformed = {**notebook, "cells": [*notebook.cells, *cells]}
    assert rebuilt(malformed).work() == rebuilt(worked()).work()


def test_written_answers_are_found_without_metadata():
    answers = {name: f"My answer to {name}." for name in labs()["lab"].questions}
    assert rebuilt(stripped(answered("lab", answers))).work() == answers


@pytest.mark.parametrize("cell", [v4.new_markdown_cell("Because."), v4.new_code_cell("# Because.")])
def test_an_answer_below_its_untouched_cell_counts(cell):
    question, notebook = next(iter(labs()["lab"].questions)), answered("lab", {})
    notebook.cells.insert(place(notebook, question) + 1, cell)
    assert rebuilt(notebook).work() == {question: cell.source}


def test_formgrader_gets_no_markup_of_a_students():
    question = next(iter(labs()["lab"].questions))
    notebook = answered("lab", {question: "<script>x</script> if a < b ![c](attachment:gone.png)"})
    output = v4.new_output("display_data", {"text/html": "<script>", "image/png": '"><script>'})
    notebook.cells[place(notebook, COST)].outputs = [output]
    shown = rebuilt(notebook).notebook(outputs=True)
    assert "<script" not in as_bytes(shown).decode()
    assert shown.cells[place(notebook, question)].source.endswith("if a < b ![c](missing)")
