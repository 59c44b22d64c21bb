"""Every change to a mark is kept, overrides end with their answer, and a lost file comes back."""

import json
import shutil
import subprocess

import pytest

from autograder.results import account, gradebook
from tests.grading.handing_in import COST, WRONG, folder_of, rows
from tests.grading.small_course import SMALL, not_running, small_course  # noqa: F401
from tests.results.helpers import add, feedback, graded, notebook, run, saved, table, totals, under

FILES = {"ann/lab.ipynb": notebook, "bob/lab.ipynb": lambda: notebook(**{COST: WRONG})}
GRADE_FILES = ("marks.csv", "totals.csv", "grades.csv", "feedback/ann/small-lab.html")


@pytest.fixture
def out(once, tmp_path):
    """Ann has 8 + 2 + 2.5, and Bob 3 + 1 + 1."""

    def make(folder):
        out = graded(folder, {name: content() for name, content in FILES.items()})
        marks = ["ann,the_cost,2,Good.,Kim", "ann,the_advice,2.5,,Kim"]
        assert add(out, *marks, "bob,the_cost,1,,Lee", "bob,the_advice,1,,Lee") == 0

    return shutil.copytree(once("history", make), tmp_path, dirs_exist_ok=True) / "out"


def regrade(out, files=None):
    source = folder_of(out.parent / "later", files) if files else out.parent / "download.zip"
    with not_running():
        return run("grade", source, "--out", out)


def in_formgrader(out, student, cell, points=None, comment=None):
    with gradebook.opened(out / "course") as book:
        if points is not None:
            book.find_grade(cell, SMALL, SMALL, student).manual_score = points
        if comment is not None:
            book.find_comment(cell, SMALL, SMALL, student).manual_comment = comment
        book.db.commit()


def test_the_history_answers_a_regrade_request_and_only_grows(out, capsys):
    before = (out / "history.jsonl").read_bytes()
    add(out, "ann,the_cost,1,Says too little.,Lee", replace=True)
    in_formgrader(out, "ann", "the_cost", 1.5, "Second opinion.")
    run("drop", out, "--student", "ann", "--item", "the_advice", "--reason", "Illness")
    capsys.readouterr()
    assert run("marks", out, "--history", "ann") == 0
    said = capsys.readouterr().out
    expected = [
        "ann, small-lab: 9.5 of 10",
        "the_cost: no mark -> 2, by Kim (added.csv, line 2)",
        "the_cost: 2 -> 1, by Lee",
        "Says too little.",
        "the_cost: 1 -> 1.5, by formgrader",
        "Second opinion.",
        "Dropped: the_advice in small-lab, for ann. The reason: Illness",
    ]
    places = [said.index(words) for words in expected]
    assert places == sorted(places) and "bob" not in said
    history = (out / "history.jsonl").read_bytes()
    assert history.startswith(before)
    assert all(json.loads(line)["time"] for line in history.splitlines())


def test_an_earlier_copy_of_the_gradebook_undoes_nothing(out):
    earlier = (out / "course/gradebook.db").read_bytes()
    add(out, "ann,the_cost,1,,Lee", replace=True)
    (out / "course/gradebook.db").write_bytes(earlier)
    assert totals(out)["ann"] == "11.5"
    with gradebook.opened(out / "course") as book:
        assert book.find_grade("the_cost", SMALL, SMALL, "ann").score == 1


def test_what_formgrader_saves_during_a_command_is_kept(out):
    with account.opened(out) as results:
        marks = account.Account(results)
        in_formgrader(out, "ann", "the_cost", 0.5, "Later.")
        marks.write_gradebook()
    assert totals(out)["ann"] == "11" and "Later." in feedback(out, "ann")


def test_an_override_needs_a_reason_and_the_export_lists_it(out, capsys):
    assert add(out, f"bob,{COST},3,,") == 0
    assert f"{COST} was overridden with no reason" in capsys.readouterr().out
    assert list(table(out, "totals")["bob"].values())[2:] == ["8", "13", "0", "", "needs-attention"]
    assert add(out, f"bob,{COST},3,One slip.,Kim") == 0
    assert (totals(out)["bob"], table(out, "totals")["bob"]["status"]) == ("8", "graded")
    assert under(capsys.readouterr().out, "Overrides") == [
        f"bob, {SMALL}, {COST}: 3 in place of 0, by added: One slip."
    ]


def test_an_override_in_formgrader_is_not_final_until_it_has_a_reason(out):
    in_formgrader(out, "bob", f"check_{COST}", 3)
    assert (totals(out)["bob"], table(out, "totals")["bob"]["status"]) == ("8", "needs-attention")
    in_formgrader(out, "bob", COST, comment="One slip.")
    assert (totals(out)["bob"], table(out, "totals")["bob"]["status"]) == ("8", "graded")


def test_an_override_ends_with_its_answer_and_an_old_file_does_not_bring_it_back(out, capsys):
    add(out, f"bob,{COST},3,One slip.,Kim")
    old = shutil.copy(out / "marks.csv", out.parent / "old.csv")
    regrade(out, {"bob/lab.ipynb": notebook()})
    assert under(capsys.readouterr().out, "Overrides that ended") == [
        f"bob, {SMALL}, {COST}: 5 counts, and not the 3 for an earlier answer"
    ]
    run("marks", out, "--add", old, "--replace")
    assert list(table(out, "totals")["bob"].values())[2:] == ["10", "13", "0", "", "graded"]
    assert "One slip" not in feedback(out, "bob")


@pytest.mark.parametrize(("row", "total"), [("automatic,", "5"), ("3,One slip.", "8")])
def test_a_person_decides_when_the_new_answer_earns_less_than_the_override(out, row, total, capsys):
    add(out, f"bob,{COST},3,One slip.,Kim")
    regrade(out, {"bob/lab.ipynb": notebook(**{COST: WRONG.replace("4.2", "4.3")})})
    [line] = under(capsys.readouterr().out, "Needs your attention")
    assert line.startswith("bob") and f"{COST} was overridden to 3" in line
    assert add(out, f"bob,{COST},{row},Kim", replace=True) == 0
    assert (totals(out)["bob"], table(out, "totals")["bob"]["status"]) == (total, "graded")


def edited(out, path):
    """marks.csv, with other points for one exercise and a comment on another."""
    marks = table(out, "marks")
    marks["bob", COST] |= {"points": "4", "comment": "Nearly."}
    marks["ann", COST] |= {"comment": "Neat."}
    path.write_bytes(saved([rows(out / "marks.csv")[0], *(row.values() for row in marks.values())]))
    return path


@pytest.mark.parametrize("in_place", [False, True])
def test_what_is_typed_in_marks_csv_is_taken_and_confirms_no_changed_answer(out, in_place, capsys):
    regrade(out, {"ann/lab.ipynb": notebook(the_cost="Another answer.")})
    waiting = table(out, "totals")["ann"]["unmarked"]
    path = edited(out, out / "marks.csv" if in_place else out.parent / "copy.csv")
    assert run("marks", out, "--add", path, "--replace") == 0
    assert "rows that repeat the automatic mark are skipped (2)" in capsys.readouterr().out
    assert totals(out) == {"ann": "12.5", "bob": "9"}
    assert "Neat." in feedback(out, "ann") and table(out, "marks")["ann", COST]["marker"] == ""
    assert table(out, "totals")["ann"]["unmarked"] == waiting != "0"


def test_a_grade_file_that_was_typed_in_is_kept_and_said(out, capsys):
    typed = edited(out, out / "marks.csv").read_bytes()
    totals(out)
    [kept] = out.glob("set-aside/*/marks.csv")
    assert kept.read_bytes() == typed and str(kept) in capsys.readouterr().out


def test_a_returned_total_that_changes_is_said_until_it_is_returned_again(out, capsys):
    export = ("export", out, "--feedback", out.parent / "feedback.zip")
    said = f"ann, {SMALL}: 12.5 of 13 was returned, and it is now 11.5 of 13."
    run(*export)
    (out / "adjustments.csv").write_text("student,change,reason\nann,-1,Copied\n")
    for command, is_said in ((export[:2], True), (export, True), (export, False)):
        capsys.readouterr()
        run(*command)
        assert (said in capsys.readouterr().out) == is_said


LOSSES = {
    "deleted": lambda path: shutil.rmtree(path) if path.is_dir() else path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
}
PARTS = "course/gradebook.db course/secret-seed.txt decisions.json history.jsonl"
PARTS += " records/ann/small-lab.json records/ann/*.ipynb"


@pytest.mark.parametrize(
    ("part", "loss"),
    [
        *((part, loss) for part in PARTS.split() for loss in LOSSES),
        *((part, "deleted") for part in ("course", "records", "records/bob", "pairs.csv")),
        *(("adjustments.csv", loss) for loss in ("deleted", "emptied")),
    ],
)
def test_a_lost_part_is_restored_and_said(out, part, loss, capsys):
    (out / "adjustments.csv").write_text("student,change,reason\nann,-1,Copied\n")
    (out / "pairs.csv").write_text("student,partner\nann,cy\n")
    run("drop", out, "--item", "the_advice", "--reason", "Unclear")
    kept = [out / name for name in (*GRADE_FILES, "course/secret-seed.txt", "history.jsonl")]
    before = [path.read_bytes() for path in kept]
    LOSSES[loss](next(out.glob(part)))
    capsys.readouterr()
    assert regrade(out) == 0
    said = capsys.readouterr().out
    assert "Restored: " in said and "Marked 0 now" in said
    assert [path.read_bytes() for path in kept] == before
    assert (out / "course/autograded/ann/small-lab/small-lab.ipynb").exists()
    with gradebook.opened(out / "course") as book:
        theirs = book.find_submission(SMALL, "ann")
        assert theirs.score - theirs.late_submission_penalty == 9
        assert book.find_comment("the_cost", SMALL, SMALL, "ann").comment == "Good."


def test_a_lost_backup_is_made_again(out):
    shutil.rmtree(out / ".backup")
    before = totals(out)
    shutil.rmtree(out / "records")
    (out / "history.jsonl").unlink()
    assert totals(out) == before == {"ann": "12.5", "bob": "5"}


@pytest.mark.parametrize("rules", [None, "*.pyc\n"])
def test_git_stages_neither_results_nor_marking_pages(out, rules):
    top, pages = out.parent, out.parent / "pages"
    if rules:
        folder_of(top, {"out/.gitignore": rules, "pages/.gitignore": rules, "pages/mine.txt": ""})
    regrade(out, {"cy/lab.ipynb": notebook()})
    assert run("marks", out, "--out", pages) == 0 and list(pages.glob("*.html"))
    subprocess.run(["git", "init", "-q"], cwd=top, check=True)
    subprocess.run(["git", "add", "-A"], cwd=top, check=True)
    staged = subprocess.check_output(["git", "ls-files", "out", "pages"], cwd=top, text=True)
    theirs = ["out/.gitignore", "pages/.gitignore", "pages/mine.txt"]
    assert staged.split() == (theirs if rules else [])
