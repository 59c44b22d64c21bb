import dataclasses
import shutil

import pytest

from autograder.course.marks import Concern
from autograder.course.masters import master
from autograder.results import account, gradebook
from autograder.results.records import Findings, Results
from tests.grading.handing_in import COST, WRONG, worked
from tests.grading.small_course import SECOND, SMALL, not_running, small_course  # noqa: F401
from tests.results.helpers import feedback, give, graded, notebook, run, saved, table, totals

CLASS = {
    "sampleann_1_11_lab.ipynb": notebook,
    "samplebob_LATE_2_12_lab.ipynb": lambda: notebook(**{COST: WRONG}),
    "samplecy_3_13_small-lab.ipynb": lambda: "",
}
ANN, BOB, CY = "sampleann_1", "samplebob_2", "samplecy_3"
HEADER = ["student", "lab", "change", "reason"]


@pytest.fixture
def out(once, tmp_path):
    def make(folder):
        out = graded(folder, {name: content() for name, content in CLASS.items()})
        give(out, ANN, the_cost=2, the_advice=2.5)

    return shutil.copytree(once("account", make) / "out", tmp_path / "out")


def adjust(out, *lines, **how):
    (out / "adjustments.csv").write_bytes(saved([HEADER, *lines], **how))


def doubt(out, key, cause):
    results = Results(out)
    [record] = results.of(key)
    results.save(
        dataclasses.replace(record, grading=Findings(concerns=[Concern(cause, "", cause)]))
    )


def test_totals_are_the_sum_of_the_marks_and_an_unmarked_answer_has_no_points(out):
    assert totals(out) == {ANN: "12.5", BOB: "3", CY: ""}
    marks = table(out, "marks")
    assert list(marks[ANN, "the_advice"].values())[3:] == ["2.5", "3", "", "M", ""]
    assert list(marks[BOB, "the_advice"].values())[3:] == ["", "3", "", "", ""]
    assert list(marks[BOB, COST].values())[3:] == ["0", "5", "0", "", ""]


def test_after_an_override_every_file_agrees_or_says_that_its_mark_is_automatic(out):
    give(out, BOB, comment="A fair reading.", **{COST: 5})
    assert totals(out)[BOB] == "8"
    assert list(table(out, "marks")[BOB, COST].values())[3:] == [
        "5",
        "5",
        "0",
        "M",
        "A fair reading.",
    ]
    assert (
        "automatic. The final one, in marks.csv, is 5" in table(out, "scores")[BOB, COST]["message"]
    )
    assert "automatic, and the total in totals.csv is 8 of 13" in table(out, "grades")[BOB]["note"]
    told = feedback(out, BOB)
    assert "Marked by hand: 5 of 5 The reasonA fair reading." in told
    assert "Wrong" not in told


def test_a_lab_with_no_exercises_shows_its_mark_and_never_0_of_0(tmp_path, monkeypatch):
    monkeypatch.delenv("LABKIT_LABS")
    questions = master("project").lab.questions
    out = graded(tmp_path, {"ann/p.ipynb": worked("project", **dict.fromkeys(questions, "Mine."))})
    most = f"{sum(questions.values()):g}"
    assert list(table(out, "grades", "project")["ann"].values())[2:4] == ["", most]
    give(out, "ann", "project", **dict.fromkeys(questions, 0.5))
    assert totals(out, "project") == {"ann": f"{len(questions) / 2:g}"}
    assert table(out, "grades", "project")["ann"]["score"] == f"{len(questions) / 2:g}"


def test_a_mark_changed_in_formgrader_is_no_longer_the_markers(out):
    give(out, ANN, criteria=["Gives the cost."], the_cost=1)
    with gradebook.opened(out / "course") as book:
        book.find_grade("the_cost", SMALL, SMALL, ANN).manual_score = 0.5
        book.db.commit()
    assert totals(out)[ANN] == "11"
    assert table(out, "marks")[ANN, "the_cost"]["marker"] == "formgrader"
    assert "did not say which ones you met" in feedback(out, ANN)


def test_points_lowered_below_a_mark_by_hand_need_attention_and_cannot_be_settled(out, capsys):
    [record] = Results(out).of(ANN)
    Results(out).save(dataclasses.replace(record, questions=record.questions | {"the_cost": 0.5}))
    assert totals(out)[ANN] == "10.5"
    assert "the_cost was given 2 of 0.5" in capsys.readouterr().out
    assert table(out, "totals")[ANN]["status"] == "needs-attention"
    assert run("settle", out, "--student", ANN, "--reason", "Seen") == 2


@pytest.mark.parametrize(
    ("change", "total"),
    [
        *[("-3", "9.5"), ("\u22123", "9.5"), ("\u2013 3 points", "9.5"), ("'-3", "9.5")],
        *[("-10%", "11.25"), ("-10,00\u00a0%", "11.25"), ("-0,5", "12"), ("-.5", "12")],
        *[("+2", "14.5"), ("2", "14.5"), ("0", "12.5"), ("-13", "0")],
    ],
)
def test_an_adjustment_as_people_type_it(out, change, total):
    adjust(out, [ANN, SMALL, change, "Two days <late>"])
    assert totals(out)[ANN] == total
    assert "The reason: Two days <late>" in feedback(out, ANN)


@pytest.mark.parametrize(
    "content",
    [
        "Reason;Change;Student\r\n;;\r\nTrès tard;-1,5;Sample, Ann\r\n".encode("cp1252"),
        "Week 4\n\nstudent\tLab\tchange\treason\n1\tSmall Lab\t-1.5\tTrès tard\n".encode("utf-16"),
        "student, lab, change, reason,,\nAnn Sample, , -1.5, Très tard, très\n".encode("utf-8-sig"),
    ],
)
def test_adjustments_however_they_were_saved(out, content):
    (out / "Adjustments.CSV").write_bytes(content)
    assert totals(out)[ANN] == "11"
    assert "Très tard" in feedback(out, ANN)


def test_adjustments_add_up_in_any_order_and_nbgrader_agrees(out):
    adjust(
        out, [ANN, SMALL, "-2.5", "a"], [ANN, SMALL, "-20%", "b"], ["everyone", SMALL, "+1", "c"]
    )
    assert totals(out) == {ANN: "8.5", BOB: "4", CY: ""}
    with gradebook.opened(out / "course") as book:
        theirs = book.find_submission(SMALL, ANN)
        assert theirs.score - theirs.late_submission_penalty == 8.5


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("nobody,small-lab,-3,late", "No student here is called 'nobody'"),
        ("1,lab-9,-3,late", "'lab-9' is no lab"),
        ("1,small-lab,half,late", "not like -3"),
        ("1,small-lab,,late", "not like -3"),
        ("1,small-lab,-3,", "Give a reason"),
        ("1,small-lab,-3,5,late", "more cells than the header"),
        ("1,small-lab,-150%,late", "more than all 13 points"),
        ("2,small-lab,-1,late", "repeats an earlier row"),
    ],
)
def test_a_bad_adjustment_names_its_line_and_stops_the_export(out, line, cause, capsys):
    (out / "adjustments.csv").write_text(f"{','.join(HEADER)}\n2,small-lab,-1,late\n{line}\n")
    assert run("export", out) == 2
    said = capsys.readouterr().err
    assert "adjustments.csv, line 3" in said
    assert cause in said


def test_grading_goes_on_and_tells_of_adjustments_that_it_cannot_read(out, capsys):
    (out / "Adjustments.xlsx").write_bytes(b"PK, and a workbook")
    graded(out.parent, {"dee/lab.ipynb": notebook()})
    with not_running():
        assert run("grade", out.parent / "download.zip", "--out", out) == 0
    assert "Adjustments.xlsx is not read" in capsys.readouterr().out
    assert "Adjustments.xlsx is not read" in (out / "class-report.html").read_text("utf-8")


def test_an_extension_may_come_before_the_work(out, capsys):
    adjust(out, ["Dee Sample", SMALL, "0", "extension"])
    assert totals(out)[ANN] == "12.5"
    assert "Dee Sample has handed in nothing" in capsys.readouterr().out


def test_what_was_settled_comes_back_when_its_cause_changes(out):
    doubt(out, BOB, "two attempts")
    assert run("settle", out, "--student", "2", "--reason", "The second counts.") == 0
    assert table(out, "grades")[BOB]["status"] == "graded"
    assert "The second counts." in feedback(out, BOB)
    assert "two attempts" not in feedback(out, BOB)
    doubt(out, BOB, "a missing library")
    totals(out)
    assert table(out, "grades")[BOB]["status"] == "needs-attention"


def test_work_that_cannot_be_graded_is_settled_with_points_until_other_work_comes(out, capsys):
    assert run("settle", out, "--student", CY, "--reason", "Seen") == 2
    assert "--points" in capsys.readouterr().err
    assert run("settle", out, "--student", CY, "--points", 14, "--reason", "Read on paper") == 2
    assert run("settle", out, "--student", CY, "--points", 7, "--reason", "Read on paper") == 0
    graded(out.parent, {"samplecy_3_13_small-lab.ipynb": ""})
    assert totals(out)[CY] == "7"
    graded(out.parent, {"samplecy_3_14_small-lab.ipynb": "{"})
    assert (totals(out)[CY], table(out, "totals")[CY]["status"]) == ("", "needs-attention")


def test_a_file_of_no_known_lab_can_be_settled_for_one(out):
    graded(out.parent, {"dee/essay.pdf": "%PDF"})
    assert run("settle", out, "--student", "dee", "--points", 6, "--reason", "A PDF") == 0
    assert totals(out)["dee"] == "6"
    assert run("settle", out, "--student", "dee", "--undo") == 0
    assert "dee" not in totals(out)


def test_a_dropped_exercise_leaves_total_and_maximum_until_it_is_undone(out):
    assert run("drop", out, "--item", COST, "--reason", "It was unclear.") == 0
    assert totals(out) == {ANN: "7.5", BOB: "3", CY: ""}
    assert table(out, "totals")[ANN]["max_total"] == "8"
    assert (ANN, COST) not in table(out, "marks")
    assert "It was unclear." in feedback(out, ANN)
    assert run("drop", out, "--item", COST, "--undo") == 0
    assert totals(out)[ANN] == "12.5"


def test_a_dropped_student_stays_dropped_and_loses_nothing(out):
    assert run("drop", out, "--student", "Ann Sample", "--reason", "Left the course") == 0
    graded(out.parent, {name: content() for name, content in CLASS.items()})
    assert ANN not in totals(out) | table(out, "grades")
    assert "Left the course" in feedback(out, ANN)
    assert run("drop", out, "--student", ANN, "--undo") == 0
    assert totals(out)[ANN] == "12.5"


@pytest.mark.parametrize("line", [f"{ANN},Dee Sample", "Dee Sample,Ann Sample"])
def test_one_submission_counts_for_a_pair(out, line):
    (out / "pairs.csv").write_text(f"student,partner\n{line}\n")
    adjust(out, [ANN, SMALL, "-1", "late"], ["Dee Sample", SMALL, "-2", "absent"])
    assert totals(out) == {ANN: "11.5", "Dee Sample": "9.5", BOB: "3", CY: ""}
    assert "You worked with sampleann" in feedback(out, "Dee Sample")
    assert "absent" not in feedback(out, ANN)
    assert run("drop", out, "--student", ANN, "--reason", "Left the course") == 0
    assert totals(out)["Dee Sample"] == "9.5"
    with account.opened(out) as results:
        assert ANN in [record.key for record, _ in account.Account(results).counted()]


def test_partners_who_both_hand_in_keep_their_own_marks_until_one_is_set_aside(out, capsys):
    (out / "pairs.csv").write_text(f"student;partner;lab\n{ANN};{BOB};{SMALL}\n")
    assert totals(out)[BOB] == "3"
    assert "each handed in small-lab" in capsys.readouterr().out
    assert run("drop", out, "--student", BOB, "--lab", SMALL, "--reason", "An old copy") == 0
    assert totals(out)[BOB] == "12.5"


def test_a_name_that_two_students_have_is_not_guessed_at(out, capsys):
    graded(out.parent, {"sampleann_9_19_lab.ipynb": worked(SECOND)})
    adjust(out, ["Ann Sample", SMALL, "-1", "late"])
    assert run("export", out) == 2
    assert "could be sampleann_1 or sampleann_9" in capsys.readouterr().err
