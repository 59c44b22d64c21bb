"""A whole term on each platform, by the commands of the instructor's guide."""

import contextlib
import io
import json
import zipfile
from datetime import datetime

import nbformat
import pytest

from tests.grading.handing_in import COST, WRONG, worked
from tests.grading.small_course import SECOND, SMALL, not_running, small_course  # noqa: F401
from tests.platforms.sites import Blackboard, Brightspace, Canvas, Moodle
from tests.results.helpers import feedback, notebook, run, saved, table, under, words

MARKS = {"Marker 1": (2, 3), "Marker 2": (1, 2), "Marker 3": (0.5, 1)}
"""What each marker gives the two questions of their one submission."""


@pytest.fixture(params=["quickly", pytest.param("really", marks=pytest.mark.slow)])
def term(request, tmp_path, capsys):
    with not_running() if request.param == "quickly" else contextlib.nullcontext():
        yield Term(tmp_path, capsys)


class Term:
    def __init__(self, folder, capsys):
        self.folder, self.out, self.capsys = folder, folder / "results", capsys

    def command(self, *words):
        self.capsys.readouterr()
        run(*words)
        return "".join(self.capsys.readouterr())

    def grade(self, platform, *options):
        download = platform.download(self.folder / "submissions.zip")
        return self.command("grade", download, "--out", self.out, "--jobs", 1, *options)

    def add(self, student, marker, *options, lab=SMALL, **points):
        header = ["student", "lab", "item", "points", "comment", "marker"]
        rows = [[student, lab, item, n, f"From *{marker}*", marker] for item, n in points.items()]
        (self.folder / "given.csv").write_bytes(saved([header, *rows]))
        return self.command("marks", self.out, "--add", self.folder / "given.csv", *options)

    def mark_and_remark(self, platform, students, resubmit):
        """Totals: 13; 10 after a resubmission; and 8.55 after a conflict and a late penalty."""
        first, second, third = students
        self.grade(platform)
        self.command("marks", self.out, "--out", self.folder / "marking", "--markers", 3)
        assert len(list((self.folder / "marking").glob("*.html"))) >= 3
        for student, (marker, (cost, advice)) in zip(students, MARKS.items(), strict=True):
            self.add(student, marker, the_cost=cost, the_advice=advice)

        assert third in self.add(third, "Marker 1", the_cost=2)
        assert table(self.out, "marks")[third, "the_cost"]["points"] == "0.5"

        resubmit(notebook(the_advice="No. I have changed my mind."))
        assert f"{second}, {SMALL}: 3 -> 8" in self.grade(platform)
        assert table(self.out, "totals")[second]["unmarked"] == "1"
        self.add(second, "Marker 2", "--replace", the_advice=1)

        rows = [["student", "lab", "change", "reason"], [third, SMALL, "-10%", "Two days late"]]
        (self.out / "adjustments.csv").write_bytes(saved(rows))

    def export(self, sheet, *options):
        (self.folder / "sheet.csv").write_bytes(sheet)
        files = "--sheet", self.folder / "sheet.csv", "--feedback", self.folder / "feedback.zip"
        said = self.command("export", self.out, *files, *options)
        assert "INCOMPLETE" not in said
        return said, (self.out / "upload.csv").read_bytes(), self.folder / "feedback.zip"


def test_a_term_on_canvas(term):
    names = {100 + n: f"Sample, {name}" for n, name in enumerate("ABCDEF", 1)}
    canvas = Canvas(names, {"Quiz (1)": {101: "4"}, f"{SMALL} (2)": {105: "EX"}}, maximum=13)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("work/my-lab.ipynb", json.dumps(notebook(the_cost="Four or so.")))
    canvas.submit(101, "my-lab.ipynb", notebook(), group="Team_1")
    canvas.submit(102, "my-lab.ipynb", notebook(**{COST: WRONG}))
    canvas.submit(103, "work.zip", packed.getvalue(), late=True)
    canvas.submit(105, "my-lab.ipynb", notebook(the_cost="", the_advice=""))
    term.mark_and_remark(
        canvas,
        ["Team_1_101", "sampleb_102", "samplec_103"],
        resubmit=lambda new: canvas.submit(102, "my-lab-2.ipynb", new),
    )
    (term.out / "pairs.csv").write_text('student,partner\nTeam_1_101,"Sample, D"\n')
    sheet = canvas.sheet()
    canvas.grades["Quiz (1)"][101] = "5"  # after the sheet was exported

    said, upload, pages = term.export(sheet)
    canvas.upload(upload)
    canvas.upload_feedback(pages)

    expected = {101: "13", 102: "10", 103: "8.55", 104: "13", 105: "EX", 106: ""}
    assert canvas.grades == {"Quiz (1)": {101: "5"}, f"{SMALL} (2)": expected}
    assert under(said, "excused") == ["samplee_105: 'EX'"]
    assert under(said, "NOT in the zip") == [f"Sample, D, {SMALL}"]
    assert set(canvas.feedback) == {101, 102, 103, 105}
    name, content = canvas.feedback[102]
    returned = nbformat.reads(content.decode(), as_version=4)
    nbformat.validate(returned)
    told = words(returned.cells[0].source)
    assert name == "my-lab-2.ipynb"
    assert all(part in told for part in ("10 of 13", "changed my mind", "From *Marker 2*"))
    with zipfile.ZipFile(io.BytesIO(canvas.feedback[103][1])) as archive:
        assert "Two days late" in words(archive.read("feedback.html"))


@pytest.mark.parametrize("in_groups", [False, True])
def test_a_term_on_moodle(term, in_groups):
    teams = ["Red", "Blue", "Green", "Red", "Blue", "Grey"]
    students = {n: (f"Sample {'ABCDEF'[n - 1]}", team) for n, team in enumerate(teams, 1)}
    # Each group's id is the participant id of a student in another group.
    groups = {"Red": 2, "Blue": 3, "Green": 6, "Grey": 1} if in_groups else {}
    moodle = Moodle(students, groups, maximum=13, locked={5}, comments={1: "- see me"})
    moodle.submit(1, notebook())
    moodle.submit(2, notebook(**{COST: WRONG}))
    moodle.submit(3, notebook(the_cost="Four or so."), late=True)
    labels = (
        ["Red_2", "Blue_3", "Green_6"]
        if in_groups
        else [f"Sample {n}" for n in ("A_1", "B_2", "C_3")]
    )
    term.mark_and_remark(moodle, labels, resubmit=lambda new: moodle.submit(2, new))
    if not in_groups:
        (term.out / "pairs.csv").write_text("student,partner\nSample A,Sample D\nSample E,2\n")

    said, upload, pages = term.export(moodle.sheet())
    taken = moodle.upload(upload)
    moodle.upload_feedback(pages)

    assert moodle.grades == {1: 13, 2: 10, 3: 8.55, 4: 13}
    assert f"for {taken} of the sheet's 6 students" in said
    assert "Sample E" in under(said, "locked")[0]
    assert "2 days late" in under(said, "Late, says")[0]
    assert moodle.comments[1] == "- see me"
    assert moodle.comments[3].endswith("the_cost 0.5/2, the_advice 1/3, adjusted by -10%")
    for participant, grade in moodle.grades.items():
        assert f"{grade:g} of 13 points" in words(moodle.feedback[participant])
    assert 6 not in moodle.feedback


def test_two_copies_of_the_results_end_with_both_sets_of_marks(tmp_path, capsys):
    canvas = Canvas({1: "Sample, A", 2: "Sample, B"}, {f"{SMALL} (2)": {}}, maximum=13)
    for user in canvas.students:
        canvas.submit(user, "my-lab.ipynb", notebook(the_cost=f"It is {user}."))
    copies = {"samplea_1": Term(tmp_path / "a", capsys), "sampleb_2": Term(tmp_path / "b", capsys)}
    for student, copy in copies.items():
        copy.folder.mkdir()
        with not_running():
            copy.grade(canvas)
        copy.add(student, "M", the_cost=2, the_advice=3)
        (tmp_path / "sheet.csv").write_bytes(canvas.sheet())
        copy.command("export", copy.out, "--sheet", tmp_path / "sheet.csv")
        canvas.upload((copy.out / "upload.csv").read_bytes())
    assert canvas.grades[f"{SMALL} (2)"] == {1: "13", 2: "13"}
    copy.command("marks", copy.out, "--add", copies["samplea_1"].out / "marks.csv")
    assert [row["total"] for row in table(copy.out, "totals").values()] == ["13", "13"]


DUE, IN_TIME, LATER, LATE = (
    datetime(2026, 10, *at) for at in [(1, 23, 59), (1, 9, 5), (1, 13, 0), (3, 0, 30)]
)


class Assignment:
    """One lab on one of the four platforms, for students who are numbered from 1."""

    def __init__(self, kind, lab, names):
        self.kind, self.lab = kind, lab
        number, most = {SMALL: (1, 13), SECOND: (2, 7)}[lab]
        self.start = 100 * number if kind is Moodle else 100
        names = {self.start + n: name for n, name in enumerate(names, 1)}
        if kind is Canvas:
            self.site = Canvas(names, {f"{lab} ({number})": {}}, most, serial=500 * number)
        elif kind is Moodle:
            students = {n: (" ".join(name.split(", ")[::-1]), "") for n, name in names.items()}
            self.site = Moodle(students, {}, most)
        else:
            self.site = kind(names, f"Lab_{number}" if kind is Blackboard else number, most)

    def submit(self, student, content, at=IN_TIME):
        user = self.start + student
        if self.kind is Moodle:
            self.site.submit(user, content, late=at > DUE)
        else:
            self.site.submit(user, "work.ipynb", content, at > DUE if self.kind is Canvas else at)

    def returned(self, term):
        """Export and upload. Gives what was said, and the grades that the platform then has."""
        said, upload, pages = term.export(self.site.sheet(), "--lab", self.lab)
        self.site.upload(upload)
        if self.kind is not Blackboard:
            self.site.upload_feedback(pages)
        [grades] = self.site.grades.values() if self.kind is Canvas else [self.site.grades]
        given = {n - self.start: g for n, g in grades.items() if g not in ("", "Needs Grading")}
        return said, {student: float(grade) for student, grade in given.items()}


@pytest.mark.parametrize("kind", [Canvas, Moodle, Blackboard, Brightspace])
def test_a_term_of_two_labs(kind, tmp_path, capsys):
    term, has_times = Term(tmp_path, capsys), kind in (Blackboard, Brightspace)
    names = ["Sample, Ann", "Sample, Bob", "Sample, Cy", "Sample, Dee"]
    first = Assignment(kind, SMALL, names)
    for student in (1, 2, 4):
        first.submit(student, notebook(the_cost=f"It is {student}.", **{COST: WRONG}))
    first.submit(3, notebook(), LATE)
    with not_running():
        said = term.grade(first.site, "--due", f"{DUE:%Y-%m-%d %H:%M}", "--late-penalty", "10%")
        policy = {Canvas: "Late Policies", Moodle: "Grade penalties"}.get(kind, "same clock")
        assert policy in said and ("NO penalty" in said) != has_times
        first.submit(2, notebook(), LATER)
        assert ": 3 -> 8" in term.grade(first.site)
    ann, bob, cy, dee = sorted(table(term.out, "totals"))

    said, grades = first.returned(term)
    assert (grades, len(under(said, "NOT filled in: their total is not final"))) == ({}, 4)
    assert "nothing to upload" in said and not getattr(first.site, "feedback", {})

    for student in (ann, bob, cy, dee):
        term.add(student, "M", the_cost=2, the_advice=3)
    returned = {1: 8, 2: 13, 3: 10.4 if has_times else 13, 4: 8}
    said, grades = first.returned(term)
    assert grades == returned
    if not has_times:
        assert under(said, "Late,")[0].startswith(cy)
        (term.out / "adjustments.csv").write_text(
            f"student,lab,change,reason\n{cy},{SMALL},-20%,Late"
        )
        returned[3] = 10.4
        assert first.returned(term)[1] == returned
    assert "-20%, which is -2.6 points" in feedback(term.out, cy)
    before = table(term.out, "totals")

    # Ann hands in a better first lab in place of the second, and Dee has changed her name.
    names[3] = "Example, Dee"
    second = Assignment(kind, SECOND, names)
    second.submit(1, notebook())
    for student in (2, 3, 4):
        second.submit(student, worked(SECOND, model_card=f"Card {student}."))
    for run_number in range(2):
        with not_running():
            said = term.grade(second.site)
        [stray] = under(said, "another lab")
        assert stray.startswith(ann) and stray.endswith(f".ipynb is {SMALL}")
        assert table(term.out, "totals") == before
        assert "Dee Example" in said or "exampledee" in said or run_number
    totals = table(term.out, "totals", SECOND)
    assert totals[ann]["status"] == "needs-attention"
    # Moodle's download has nothing that lasts from one assignment to the next but the name.
    assert set(totals) == {ann, bob, cy, "Dee Example_204" if kind is Moodle else dee}

    for student in set(totals) - {ann}:
        term.add(student, "M", lab=SECOND, model_card=4)
    assert second.returned(term)[1] == {2: 7, 3: 7, 4: 7}
    if kind is not Blackboard:
        assert "Card 4." in str(second.site.feedback[second.start + 4])
        assert second.start + 1 not in second.site.feedback
    again = Assignment(kind, SMALL, names)
    again.site.attachments = getattr(first.site, "attachments", {})
    assert again.returned(term)[1] == returned
