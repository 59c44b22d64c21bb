import csv
import shutil
import zipfile

import pytest

from tests.grading.handing_in import COST, WRONG, worked
from tests.grading.small_course import SECOND, SMALL, small_course  # noqa: F401
from tests.results.helpers import give, graded, notebook, run, saved, table, under

TITLE = "Week 4 (77)"
ENGLISH = (
    "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified (grade),"
    "Feedback comments"
)
GERMAN = "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Änderbar,Zuletzt geändert,Kommentar"


def canvas(most=13):
    return [
        ["Student", "ID", "SIS Login ID", "Section", TITLE, "Current Score"],
        ["Points Possible", "", "", "", f"{most:g}", "(read only)"],
        ["Échantillon, Zoé", "1", "zoe1", "A; B", "", ""],
        ["Échantillon, Zoé", "2", "zoe2", "A", "", ""],
        ["Sample, Broken", "3", "broken", "A", "", ""],
        ["Sample, Absent", "4", "absent", "A", "EX", ""],
        ["Sample, Folder", "5", "folder", "A", "", ""],
    ]


def moodle(*students, header=ENGLISH, word="Participant "):
    students = students or [(8, "Zoé Sample"), (9, "Absent Sample")]
    body = [[f"{word}{i}", name, "Submitted", "", "13", "Yes", "-", ""] for i, name in students]
    return [header.split(","), *body]


def folder(name, number):
    return f"{name}_{number}_assignsubmission_file/lab.ipynb"


@pytest.fixture
def out(once, tmp_path):
    def make(place):
        files = {
            "samplezoe_1_11_lab.ipynb": notebook(),
            "samplezoe_LATE_2_12_lab.ipynb": notebook(**{COST: WRONG}),
            "samplebroken_3_13_lab.ipynb": "",
            folder("Zoé Sample", 8): notebook(),
            "folder/lab.ipynb": notebook(),
            "=1+1/lab.ipynb": notebook(),
        }
        give(graded(place, files), "samplezoe_1", the_cost=0.5, the_advice=1)

    return shutil.copytree(once("sheets", make) / "out", tmp_path / "out")


def export(out, content, *options, separator=",", partial=True):
    """Only `samplezoe_1` has all their marks."""
    options += ("--partial",) * partial
    (out / "sheet.csv").write_bytes(content := saved(content) if type(content) is list else content)
    (out / "upload.csv").unlink(missing_ok=True)
    if run("export", out, "--sheet", out / "sheet.csv", *options) != 0:
        assert not (out / "upload.csv").exists()
        return None
    assert (out / "sheet.csv").read_bytes() == content
    with (out / "upload.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"separator": ";", "encoding": "utf-8-sig"},
        {"separator": ";", "encoding": "cp1252", "above": "sep=;\r\n", "gap": ";;;;;\r\n"},
        {"separator": "\t", "encoding": "utf-16"},
        {"separator": "|"},
        {"above": "Week 4,,,,,\n\n", "gap": "\n", "ending": "\n"},
        {"ending": "\r"},
    ],
)
def test_a_canvas_sheet_however_it_was_saved_gives_one_that_canvas_reads(out, how):
    separator, grade = (";", "9,5") if how.get("separator") == ";" else (",", "9.5")
    expected = canvas()
    expected[2][4], expected[3][4], expected[6][4] = grade, "3", "8"
    assert export(out, saved(canvas(), **how), separator=separator) == expected


def test_names_in_another_alphabet_are_never_garbled(out, capsys):
    sheet = [row for row in canvas() if "É" not in row[0]] + [["Образец, Зоя", "1", *[""] * 4]]
    export(out, saved(sheet, encoding="cp1251"))
    assert "--encoding" in capsys.readouterr().out
    filled = export(out, saved(sheet, encoding="cp1251"), "--encoding", "cp1251")
    assert filled[-1][::4] == ["Образец, Зоя", "9.5"]


def test_everyone_who_is_left_out_or_late_is_named(out, capsys):
    export(out, canvas() + [[f"Sample, {n}", str(n), *[""] * 4] for n in range(100, 144)])
    said = capsys.readouterr().out
    assert under(said, "could not be graded") == ["samplebroken_3"]
    assert under(said, "no points taken off") == ["samplezoe_2"]
    assert sorted(under(said, "no row of the sheet")) == ["=1+1", "Zoé Sample_8"]
    assert len(under(said, "no work of theirs")) == 45


@pytest.mark.parametrize(("cell", "title"), [("EX", "excused"), ("B+", "has text")])
def test_a_cell_that_is_no_number_stays(out, cell, title, capsys):
    sheet = canvas()
    sheet[2][4] = cell
    assert export(out, sheet)[2][4] == cell
    assert under(capsys.readouterr().out, title)[0].startswith("samplezoe_1")


def test_only_a_final_total_lowers_a_grade_and_it_says_so(out, capsys):
    sheet = canvas()
    sheet[2][4], sheet[3][4], sheet[6][4] = "12", "12", "7"
    assert [row[4] for row in export(out, sheet)[2:]] == ["9.5", "12", "", "EX", "8"]
    said = capsys.readouterr().out
    assert under(said, "LOWERED") == ["samplezoe_1: 12 -> 9.5"]
    assert under(said, "a higher grade") == ["samplezoe_2: 12 stays, and the total here is 3"]
    assert under(said, "Raised") == ["folder: 7 -> 8"]


def test_another_maximum_is_never_guessed_at(out, capsys):
    assert export(out, canvas(26)) is None
    assert "--points scaled" in capsys.readouterr().err
    assert export(out, canvas(26), "--points", "scaled")[6][4] == "16"
    assert export(out, canvas(26), "--points", "raw")[6][4] == "8"
    assert export(out, saved(canvas(26)).replace(b",26,", b",2.60E+01,")) is None


def test_an_item_dropped_for_one_student_costs_them_nothing(out, capsys):
    assert run("drop", out, "--student", "samplezoe_2", "--item", COST, "--reason", "Ill") == 0
    assert export(out, canvas())[3][4] == f"{3 / 8 * 13:.2f}"
    assert under(capsys.readouterr().out, "Scaled up") == ["samplezoe_2: 3 of 8"]


def test_of_two_assignments_the_instructor_chooses_and_the_other_is_not_uploaded(out, capsys):
    sheet = [[*row, "Quiz (78)" if row[0] == "Student" else "3"] for row in canvas()]
    assert export(out, sheet) is None
    assert "'Quiz (78)'" in capsys.readouterr().err
    assert export(out, sheet, "--column", "week 4")[6][4:] == ["8", ""]
    assert "leaves out 'Quiz (78)'" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "none of these: a Moodle"),
        (b"PK\x03\x04", "Save the sheet as CSV"),
        (b"Student,ID,Lab (1)\nSample,99,\n", "No graded student"),
        (b"Student,ID,Lab (1)\nSample, Zoe,1,5\n", "more cells than the header"),
        (b"Identifier,Full name,Grade,Scale\nParticipant 8,Zoe Sample,,a\n", "on a scale"),
    ],
)
def test_a_wrong_sheet_is_named_as_that(out, content, cause, capsys):
    assert export(out, content) is None
    assert cause in capsys.readouterr().err


def test_our_text_is_guarded_and_other_peoples_is_untouched(out):
    sheet = canvas()
    sheet[2][3] = "- extension to Friday"
    assert export(out, sheet)[2][3] == "- extension to Friday"
    assert "'=1+1" in table(out, "grades")


def test_no_export_replaces_a_file_of_the_instructors(out):
    assert export(out, canvas(), "--out", out / "marks.csv") is None
    graded(out.parent, {"folder/lab.ipynb": notebook()})
    before = (out.parent / "download.zip").read_bytes()
    assert run("export", out, "--feedback", out.parent / "download.zip") == 2
    assert (out.parent / "download.zip").read_bytes() == before


def test_anonymous_ids_are_named_as_the_cause(tmp_path, capsys):
    out = graded(tmp_path, {"anon_a1B2c_11_lab.ipynb": notebook()})
    assert export(out, canvas()) is None
    assert "no anonymous ids" in capsys.readouterr().err


@pytest.mark.parametrize(("header", "word"), [(ENGLISH, "Participant "), (GERMAN, "Teilnehmer/in")])
def test_a_moodle_worksheet_in_any_language_gets_grades_and_comments(out, header, word, capsys):
    sheet = moodle(header=header, word=word)
    filled = export(out, sheet)
    assert (filled[0], filled[1][3], filled[2]) == (sheet[0], "8", sheet[2])
    assert filled[1][-1].endswith("3/3, the_cost not marked yet, the_advice not marked yet")
    assert "INCOMPLETE" in capsys.readouterr().out


def test_our_comment_is_renewed_until_a_person_adds_to_it(out, capsys):
    sheet = moodle()
    sheet[1][-1] = "Marks by exercise: the_cost 0/2"
    assert "not marked yet" in export(out, sheet)[1][-1]
    sheet[1][-1] += ". See me."
    assert export(out, sheet)[1][-1] == sheet[1][-1]
    assert under(capsys.readouterr().out, "written by a person") == ["Zoé Sample_8"]


@pytest.mark.parametrize(
    ("column", "cell", "grade", "title"),
    [
        (5, "No", "", "locked"),
        (4, "5", "", "no grade above 5"),
        (2, "Submitted for grading - 2 days 3 hours late", "8", "Late, says"),
        (2, "Draft (not submitted)", "8", "INCOMPLETE"),
    ],
)
def test_what_moodle_would_skip_or_only_the_worksheet_knows(
    out, column, cell, grade, title, capsys
):
    sheet = moodle((8, "Zoé Sample"))
    sheet[1][column] = cell
    assert export(out, sheet, "--points", "raw")[1][3] == grade
    assert under(capsys.readouterr().out, title)[0].startswith("Zoé Sample_8")


def test_in_another_language_rows_that_differ_are_shown(tmp_path, capsys):
    students = [(n, f"Sample {name}") for n, name in enumerate("ABC", 1)]
    out = graded(tmp_path, {folder(name, n): notebook() for n, name in students})
    sheet = moodle(*students, header=GERMAN, word="Teilnehmer/in")
    sheet[1][2], sheet[2][5] = "Entwurf", "Nein"
    export(out, sheet)
    odd = ["Sample A_1: Status: Entwurf", "Sample B_2: Änderbar: Nein"]
    assert under(capsys.readouterr().out, "not in English") == odd


@pytest.mark.parametrize(("header", "title"), [(ENGLISH, "Group"), (GERMAN, "Gruppe")])
def test_a_groups_id_is_never_taken_for_a_participants(tmp_path, header, title):
    files = {folder("Red", 5): notebook(), folder("Blue", 6): notebook(**{COST: WRONG})}
    out = graded(tmp_path, files)
    sheet = moodle(*[(n, f"Sample {n}") for n in (5, 6, 7, 8)], header=header)
    assert export(out, sheet) is None
    for row, group in zip(sheet, [title, "Blue", "Red", "Red", "Green"], strict=True):
        row.insert(3, group)
    assert [row[4] for row in export(out, sheet)[1:]] == ["3", "8", "8", ""]
    (out / "pairs.csv").write_text("student,partner\nRed_5,Sample 7\n")
    (out / "adjustments.csv").write_text("student,change,reason\nSample 7,-2,absent\n")
    assert [row[4] for row in export(out, sheet)[1:]] == ["3", "8", "6", ""]


def test_two_moodle_assignments_add_up_by_name_and_namesakes_are_left_to_a_person(tmp_path, capsys):
    first = [(1, "Sample A"), (2, "Sample B"), (3, "Sample C"), (4, "Sample C")]
    graded(tmp_path, {folder(name, n): notebook() for n, name in first})
    second = {folder("Sample A", 2): worked(SECOND), folder("Sample C", 9): worked(SECOND)}
    out = graded(tmp_path, second)
    filled = export(out, moodle(*first), "--lab", SMALL, "--lab", SECOND, "--points", "raw")
    assert [row[3] for row in filled[1:]] == ["11", "8", "", ""]
    assert len(under(capsys.readouterr().out, "not clear which work")) == 2
    assert (
        run("export", out, "--feedback", tmp_path / "f.zip", "--lab", SMALL, "--lab", SECOND) == 2
    )
    assert run("export", out, "--feedback", tmp_path / "feedback.zip", "--lab", SECOND) == 0


def test_blind_marking_and_a_changed_name_are_matched_by_id(tmp_path):
    students = [(1, "Sample A"), (2, "Sample B"), (3, "Sample C")]
    blind = graded(tmp_path, {folder("Participant", n): notebook() for n, _ in students})
    assert [row[3] for row in export(blind, moodle(*students))[1:]] == ["8"] * 3
    shutil.rmtree(blind)
    named = graded(tmp_path, {folder(name, n): notebook() for n, name in students})
    assert [row[3] for row in export(named, moodle(*students[:2], (3, "New Name")))[1:]] == [
        "8"
    ] * 3


def names_in(path):
    with zipfile.ZipFile(path) as archive:
        return archive.namelist()


def marked(tmp_path, files):
    """The results, with every total final."""
    blank = {name: notebook(the_cost="", the_advice="") for name in files}
    return graded(tmp_path, blank)


def test_a_total_that_is_not_final_stays_out_of_both_files(out, capsys):
    sheet, feedback = canvas(), out / "feedback.zip"
    sheet[6][4] = "2"
    filled = export(out, sheet, "--feedback", feedback, partial=False)
    assert [row[4] for row in filled[2:]] == ["9.5", "", "", "EX", "2"]
    assert names_in(feedback) == ["samplezoe_1_11_feedback.ipynb"]
    waiting = under(capsys.readouterr().out, "NOT filled in: their total is not final")
    assert waiting == ["samplezoe_2: answers to mark: 2", "folder: answers to mark: 2"]
    export(out, sheet, "--feedback", feedback)
    assert "samplezoe_2_12_feedback.ipynb" in names_in(feedback)


def test_a_draft_is_not_final(tmp_path):
    out, sheet = marked(tmp_path, [folder("Zoé Sample", 8)]), moodle()
    sheet[1][2] = "Draft (not submitted)"
    assert export(out, sheet, "--feedback", out / "f.zip", partial=False)[1][3] == ""
    assert names_in(out / "f.zip") == []


def test_a_lab_is_not_counted_as_0_while_some_work_has_no_row(tmp_path, capsys):
    marked(tmp_path, [folder("Old Name", 1), folder("Sample B", 2)])
    second = worked(SECOND, model_card="")
    out = graded(tmp_path, {folder("New Name", 11): second, folder("Sample B", 12): second})
    sheet = moodle((11, "New Name"), (12, "Sample B"))
    options = "--lab", SMALL, "--lab", SECOND, "--points", "raw"
    assert [row[3] for row in export(out, sheet, *options, partial=False)[1:]] == ["", "11"]
    assert "may be that of Old Name_1" in capsys.readouterr().out
    (out / "pairs.csv").write_text("student,partner\nOld Name,New Name\n")
    assert [row[3] for row in export(out, sheet, *options, partial=False)[1:]] == ["11", "11"]


def test_one_labs_totals_never_replace_anothers_unasked(tmp_path, capsys):
    marked(tmp_path, [folder("Sample A", 1), "sampleb_2_12_lab.ipynb"])
    second = dict.fromkeys([folder("Sample A", 11), "sampleb_2_22_a.ipynb"], worked(SECOND))
    out, gradebook = graded(tmp_path, second), canvas(7)
    gradebook[0][4] = f"{SMALL} (77)"
    for sheet, column in ((gradebook, SMALL), (moodle((1, "Sample A")), "Grade")):
        options = "--lab", SECOND, "--points", "raw"
        assert export(out, sheet, *options) is None
        assert f"This sheet is of {SMALL}" in capsys.readouterr().err
        assert export(out, sheet, *options, "--column", column)


def test_canvas_may_copy_one_partners_grade_to_the_other(tmp_path, capsys):
    out = marked(tmp_path, ["red_1_11_lab.ipynb"])
    (out / "pairs.csv").write_text("student,partner\nred_1,zoe2\n")
    export(out, canvas())
    assert "whole group" not in capsys.readouterr().out
    (out / "adjustments.csv").write_text("student,change,reason\nzoe2,-2,absent\n")
    export(out, canvas())
    assert under(capsys.readouterr().out, "to the whole group") == ["red_1: 8; zoe2: 6"]


def test_a_member_of_a_moodle_group_never_gets_feedback_under_a_participant_id(tmp_path, capsys):
    out, sheet = marked(tmp_path, [folder("Red", 5)]), moodle((5, "Sample 5"), (6, "Sample 6"))
    for row, group in zip(sheet, ["Group", "Red", "Red"], strict=True):
        row.insert(3, group)
    (out / "pairs.csv").write_text("student,partner\nRed_5,Sample 6\n")
    (out / "adjustments.csv").write_text("student,change,reason\nSample 6,-2,absent\n")
    export(out, sheet, "--feedback", out / "f.zip")
    assert names_in(out / "f.zip") == [f"Red_5_assignsubmission_file_/{SMALL}-feedback.html"]
    said = capsys.readouterr().out
    assert under(said, "NOT in the zip") == [f"Sample 6, {SMALL}"]
    assert "worksheet FIRST" in said


def test_a_blackboard_column_must_hold_points(tmp_path, capsys):
    out = marked(tmp_path, ["Lab 4_zoe_attempt_2026-10-01-12-00-00_a.ipynb"])
    sheet = [["Username", "Lab 4 [Total Pts: 13 Score] |7", "Feedback to Learner"]]
    sheet.append(["zoe", "Needs Grading(5.00)", ""])
    _, [user, grade, comment] = export(out, sheet)
    assert (user, grade) == ("zoe", "8") and comment.startswith("Marks by exercise: ")
    sheet[0][1] = "Lab 4 [Total Pts: 13 Percentage] |7"
    assert export(out, sheet) is None
    assert "does not hold points" in capsys.readouterr().err


def test_brightspace_is_matched_by_name_and_namesakes_are_left_to_a_person(tmp_path, capsys):
    people = {1: "Ann Lee", 2: "Lee Ann", 3: "Bo Wu"}
    out = marked(
        tmp_path, [f"{n}-9 - {who} - Oct 1, 2026 100 PM/a.ipynb" for n, who in people.items()]
    )
    sheet = [["Username", "Last Name", "First Name", "Lab Points Grade", "End-of-Line Indicator"]]
    for user, name in enumerate(["Lee Ann", "Ann Lee", "Wu Bo", "Wu Bo"]):
        sheet.append([f"#{user}", *name.split(), "", "#"])
    assert [row[1] for row in export(out, sheet)[1:]] == ["8", "8", "", ""]
    assert under(capsys.readouterr().out, "several rows") == ["Bo Wu_3"]
    assert export(out, [[row[0], *row[3:]] for row in sheet]) is None
    assert "with Last Name and First Name" in capsys.readouterr().err


def test_a_comment_whose_letters_may_have_been_misread_is_not_uploaded(out, capsys):
    sheet = moodle((8, "Zoe Sample"))
    sheet[1][-1] = "Молодец"
    assert "Feedback comments" not in export(out, saved(sheet, encoding="cp1251"))[0]
    assert export(out, saved(sheet, encoding="cp1251"), "--encoding", "cp1251")[1][-1] == "Молодец"
