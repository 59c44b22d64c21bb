"""`autograder marks --add`: files as people save them, conflicts, and answers that changed."""

import shutil

import openpyxl
import pytest
from nbgrader.api import Gradebook

from autograder.results import account
from autograder.results.by_hand import adding
from tests.by_hand.made_up import graded, marks, notebook, page_data, rows
from tests.grading.small_course import SMALL, small_course  # noqa: F401

HEADER = "student,lab,item,points,comment,marker"
ONE, TWO = "Sample 01", "Sámple 02"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    graded(folder, {name: notebook(SMALL, the_cost=f"From {name}.") for name in (ONE, TWO)})
    return folder


@pytest.fixture
def results(original, tmp_path):
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    return tmp_path / "results"


def add(results, *lines, options=(), header=HEADER):
    path = results.parent / "added.csv"
    path.write_text("\n".join([header, *lines]), encoding="utf-8")
    return marks(results, "--add", path, *options)


def entry(results, student=ONE, item="the_cost"):
    with account.opened(results) as opened:
        marked = {r.student.label: found for r, found in account.Account(opened).counted()}
    return next(each for each in marked[student] if each.name == item)


def formgrader(results):
    return Gradebook(f"sqlite:///{results}/course/gradebook.db")


def handed_out(results):
    """The first student's row, as a page would save it, with gaps for the points and criteria."""
    marks(results, "--out", results.parent / "pages", "--names")
    question, _ = page_data(results.parent / "pages" / "marker-1.html")["questions"]
    [answer] = [each for each in question["answers"] if each["student"] == ONE]
    return f"{ONE},{SMALL},the_cost,{{}},,Ann,{{}},{answer['version']},{question['guide']}"


def add_saved(results, line, *options):
    return add(results, line, options=options, header=f"{HEADER},criteria,version,guide")


def resubmit(results):
    graded(results.parent, {ONE: notebook(SMALL, the_cost="A better answer.")})


def test_marks_reach_the_gradebook_and_the_files_with_their_marker(results):
    code, said = add(
        results, f"{ONE},{SMALL},the_cost,2,Good.,Ann", f'{TWO},{SMALL},the_cost,"0,5",,Ann'
    )
    assert code == 0 and "Ann 1.25 (n = 2)" in said and "Still to mark: 2." in said
    with formgrader(results) as book:
        grade = book.find_grade("the_cost", SMALL, SMALL, ONE)
        assert (grade.score, grade.needs_manual_grade) == (2, False)
        assert book.find_comment("the_cost", SMALL, SMALL, ONE).comment == "Good."
    final = [row for row in rows(results / "marks.csv") if row["item"] == "the_cost"]
    assert {(row["points"], row["marker"]) for row in final} == {("2", "Ann"), ("0.5", "Ann")}


def test_a_different_mark_is_listed_and_left_out_unless_it_may_replace(results):
    first, second = f"{ONE},{SMALL},the_cost,2,Good.,Ann", f"{ONE},{SMALL},the_cost,1,,Bo"
    _, said = add(results, first, first, second)
    assert "taken in: 1. Already there: 1." in said
    assert '2 "Good." from Ann, then 1 from Bo (added.csv, line 4)' in said.split("Conflicts")[1]
    assert (entry(results).points, entry(results).marker) == (2, "Ann")
    assert "Replaced" in add(results, second, options=["--replace"])[1]
    replaced = entry(results)
    assert (replaced.points, replaced.marker, replaced.comment) == (1, "Bo", "")


def test_a_change_in_formgrader_wins_over_the_same_file_added_again(results):
    line = handed_out(results).format(2, "1+2")
    add_saved(results, line)
    assert entry(results).criteria[1] == "Says that a miss is the expensive mistake."
    with formgrader(results) as book:
        book.find_grade("the_cost", SMALL, SMALL, ONE).manual_score = 1.5
        book.db.commit()
    _, said = add_saved(results, line)
    assert "Conflicts" in said and "formgrader 1.50 (n = 1)" in said
    assert (entry(results).points, entry(results).criteria) == (1.5, ())


def test_ticks_for_other_criteria_give_their_points_and_name_no_criterion(results):
    add_saved(results, handed_out(results).format(1, "2") + "0")
    assert (entry(results).points, entry(results).criteria) == (1, ())


def test_points_typed_over_the_ticks_keep_them(results):
    add_saved(results, handed_out(results).format(0.5, "1+2"))
    assert (entry(results).points, len(entry(results).criteria)) == (0.5, 2)


@pytest.mark.parametrize("from_a_page", [True, False])
def test_a_mark_for_an_answer_that_changed_meanwhile_is_flagged(results, from_a_page):
    line = handed_out(results).format(1, "1")
    resubmit(results)
    for _ in range(2):  # adding it again does not clear the flag
        _, said = add_saved(results, line if from_a_page else line.rpartition(",")[0])
        assert "The answer has changed" in said
        assert (entry(results).points, entry(results).waiting) == (1, True)


def test_a_changed_answer_is_handed_out_again_and_its_new_mark_is_no_conflict(results):
    old = handed_out(results).format(1, "1")
    add_saved(results, old)
    resubmit(results)
    _, said = add_saved(results, handed_out(results).format(2, "1+2"))
    assert "Replaced" in said
    assert "has a newer mark" in add_saved(results, old, "--replace")[1]
    assert (entry(results).points, entry(results).waiting) == (2, False)


def test_an_exercise_is_overridden_and_the_override_taken_back(results):
    add(results, f"{ONE},{SMALL},cost_per_order,4,Right but for a typing error.,Ann")
    overridden = entry(results, item="cost_per_order")
    assert (overridden.points, overridden.automatic, overridden.by_hand) == (4, 0, True)
    add(results, f"{ONE},{SMALL},cost_per_order,automatic,,Ann", options=["--replace"])
    restored = entry(results, item="cost_per_order")
    assert (restored.points, restored.by_hand, restored.comment) == (0, False, "")


def test_the_marks_of_another_copy_of_the_results_can_be_added(results, original, tmp_path):
    other = shutil.copytree(original / "results", tmp_path / "other")
    add(other, f"{TWO},{SMALL},the_cost,1,- Say why.,Bo")
    assert "taken in: 1." in marks(results, "--add", other / "marks.csv")[1]
    assert (entry(results, TWO).comment, entry(results, TWO).marker) == ("- Say why.", "Bo")


def test_a_partner_s_mark_is_the_mark_of_the_work_that_they_share(results):
    (results / "pairs.csv").write_text(f"student,partner\n{ONE},Sample 09\n")
    _, said = add(results, f"Sample 09,{SMALL},the_cost,1,,Ann", f"{ONE},{SMALL},the_cost,2,,Bo")
    assert entry(results).points == 1 and "Conflicts" in said


def test_bad_rows_are_named_and_the_good_one_is_taken(results):
    faults = {
        f"{ONE},{SMALL},the_cost,30,,": "the_cost has 2 points, not 30",
        f"{ONE},{SMALL},the_cost,-1,,": "'-1' is not a mark",
        f"{ONE},{SMALL},the_cost,nan,,": "'nan' is not a mark",
        f"{ONE},{SMALL},the_cost,01. Mai,,": "'01. Mai' is not a mark",
        f"{ONE},{SMALL},the_cost,1,5,,Ann": "A value seems to be split",
        f"{ONE},{SMALL},the_cost,1,5": "A value seems to be split",
        f"{ONE},{SMALL},the_price,1,,": "'the_price' is no item here",
        f"{ONE},no-lab,the_cost,1,,": "'no-lab' is no lab here",
        f"{ONE},second-lab,model_card,1,,": f"{ONE} has no graded notebook of second-lab",
        f"Sample 03,{SMALL},the_cost,1,,": "No student here is called 'Sample 03'",
    }
    code, said = add(results, *faults, "SA\u0301MPLE 02,,The cost,1,,")
    assert code == 2
    for line, message in enumerate(faults.values(), start=2):
        assert f"added.csv, line {line}: {message}" in said
    assert entry(results).points is None
    assert (entry(results, TWO).points, entry(results, TWO).marker) == (1, "added")


QUOTED = f'{TWO},lab,why,1.5,"Très bien, oui",Ann'
REORDERED = (
    "Marks\n\nItem|Points |Student|Comment|Lab|Marker|x\n||\nwhy|1,50|{}|Très bien, oui|lab|Ann"
)


@pytest.mark.parametrize(
    ("text", "saved_as", "encoding"),
    [
        (f"{HEADER}\r\n{QUOTED}\r\n", "utf-8-sig", None),
        (f"{HEADER.replace(',', ';')}\n{TWO};lab;why;1,5;Très bien, oui;Ann", "cp1252", None),
        (REORDERED.format(TWO).replace("|", "\t"), "utf-16", None),
        (f"{HEADER}\n{HEADER}\n{QUOTED}", "mac-roman", "mac-roman"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text, saved_as, encoding):
    (tmp_path / "a.csv").write_bytes(text.encode(saved_as))
    file = adding.read(tmp_path / "a.csv", encoding)
    [row] = file.rows
    assert not file.faults
    assert (row.student, row.lab, row.item, row.points) == (TWO, "lab", "why", 1.5)
    assert (row.comment, row.marker) == ("Très bien, oui", "Ann")


def test_a_workbook_is_read_and_another_table_is_refused(results):
    book = openpyxl.Workbook()
    for row in (HEADER.split(","), [ONE, SMALL, "the_cost", 1.5, None, "Ann"]):
        book.active.append(row)
    book.save(results.parent / "marks.xlsx")
    assert marks(results, "--add", results.parent / "marks.xlsx")[0] == 0
    assert entry(results).points == 1.5
    code, said = marks(results, "--add", results / "scores.csv")
    assert code == 2 and "scores.csv needs a header with the columns student, item, points" in said
