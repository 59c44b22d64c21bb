"""The marked cases: from the release, through a student's notebook, to the class report."""

import contextlib
import csv
import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from collections import Counter

import nbformat
import numpy as np
import pytest
from nbformat import v4

from autograder import review as marked
from autograder.authoring import build
from autograder.cli import main
from autograder.course.masters import grade_id
from autograder.grading import gradescope as on_gradescope
from autograder.results.export import gradescope
from benchmarks import review as benchmark
from labkit import review
from labkit.errors import InputError
from labkit.review import making
from labkit.review.cases import PUBLISHED_LESSON, Pool, generator
from labkit.work import matching, notebook, updating

LAB = "review-lab"
REAL_CASES = marked.CASES
"""Read before the tests' own set-up makes it smaller."""
COMPUTED = """\
valid, test = (case_1.rows[case_1.rows["split"] == name] for name in ("validation", "test"))
costs = case_1.miss_cost, case_1.alarm_cost
t = np.float64(audit.choose_threshold(valid["outcome"], valid["score"], None, *costs))
saving = audit.saving(test["outcome"], test["score"], t, *costs).loc["cheapest", ["low", "high"]]
review_1 = {answers!r} | dict(threshold=t, saving=saving, act=np.bool_({answers[act]}))"""

READS = """\
try:
    review_1 = open({path!r}, "rb").read()
except OSError:
    review_1 = {answers!r}"""


def run(*words):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main(list(map(str, words))) == 0
    return printed.getvalue()


def draw_of(release):
    return json.loads((release / ".release.json").read_bytes())["variant"]["draw"]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "stale", dict)  # it takes seconds, and has tests of its own
        patch.setattr(marked, "generator", lambda secret: generator("the same at every run"))
        printed = run("release", folder, "--lab", LAB, "--address", "github.com/uni/course")
    assert str(marked.secret(draw_of(folder))) in printed
    return folder


def right(student, draw):
    found = {}
    for name, (case, _) in marked.Paper.of(student, draw).cases.items():
        found[name] = benchmark.as_a_statistician(benchmark.Work(case))
        found[name] = json.loads(json.dumps(found[name], default=lambda value: value.item()))
    return found


def answered(release, typed, answers, draw=None):
    """The released notebook, with an id and these answers: each a dict, or a cell's text."""
    copy = nbformat.read(release / "week-04" / f"{LAB}.ipynb", 4)
    for cell in copy.cells:
        cell.source = cell.source.replace('STUDENT_ID = ""', f"STUDENT_ID = {typed}")
        cell.source = cell.source.replace(draw_of(release), draw or draw_of(release))
        if answer := answers.get(name := grade_id(cell)):
            cell.source = answer if isinstance(answer, str) else f"{name} = {answer!r}"
    return copy


def graded(folder, notebooks):
    for student, each in notebooks.items():
        (folder / "in" / student).mkdir(parents=True, exist_ok=True)
        (folder / "in" / student / f"{LAB}.ipynb").write_text(json.dumps(each), encoding="utf-8")
    run("grade", folder / "in", "--out", folder / "out", "--jobs", 1)
    return rows(folder / "out")


def rows(out):
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def results(release, tmp_path_factory):
    draw, folder = draw_of(release), tmp_path_factory.mktemp("class")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(marked, "generator", lambda secret: generator("another"))
        other_draw = marked.new_draw()

    def student(typed, as_if=None, **changes):
        return answered(release, typed, right(as_if or typed.strip('"'), draw) | changes)

    problem = right("s3", draw)["review_2"]["problem"]
    wrong = right("s3", draw)["review_2"] | {"problem": "none" if problem == "drift" else "drift"}
    twice = student('"s6"')
    twice.cells.append(v4.new_code_cell("review_3 = review_3 | dict(saving=(900, 901))"))
    retyped = student('"s8"')
    seen = v4.new_output("stream", text=review.WHOSE.format(student="s80", draw=draw))
    next(cell for cell in retyped.cells if "DRAW =" in cell.source).outputs.append(seen)
    reordered = student('"s11"', review_3=right("s11", draw)["review_3"] | {"saving": (900, 901)})
    seen = review.ANSWERED.format(name="review_3", answers=right("s11", draw)["review_3"])
    check = next(cell for cell in reordered.cells if grade_id(cell) == "check_review_3")
    check.outputs.append(v4.new_output("stream", text=f"{seen}\n"))
    reads = READS.format(path=str(marked.secret(draw)), answers=right("s12", draw)["review_1"])
    return folder, graded(
        folder,
        {
            "right": student('" S 1 "', "s1"),
            "computed": student(
                "2", review_1=COMPUTED.format(answers=right("2", draw)["review_1"])
            ),
            "wrong": student('"s3"', review_2=wrong),
            "one": student('"s4"'),
            "same": student('"S4"', "s4"),
            "no-id": student('""', "s5"),
            "twice": twice,
            "lost": answered(release, '"s7"', right("s7", draw), "2020-01-01-abcd"),
            "retyped": retyped,
            "reordered": reordered,
            "reads": student('"s12"', review_1=reads),
            "earlier": answered(release, '"s9"', right("s9", other_draw), other_draw),
            "sample": answered(release, '"s10"', right("", review.SAMPLE), review.SAMPLE),
            "untouched": answered(release, '""', {}),
        },
    )


@pytest.mark.parametrize(
    ("student", "score", "status", "note"),
    [
        ("right", "30", "graded", ""),
        ("computed", "30", "graded", ""),
        ("wrong", "26", "graded", ""),
        ("untouched", "0", "graded", "nothing was attempted"),
        ("one", "30", "needs-attention", "s4 was also used by same"),
        ("same", "30", "needs-attention", "s4 was also used by one"),
        ("twice", "27", "needs-attention", "the earlier answer would earn 10"),
        ("reordered", "27", "needs-attention", "review_3's saved output would earn 10"),
        ("reads", "30", "graded", ""),
        ("earlier", "30", "needs-attention", "half of the class answered another"),
        ("sample", "30", "needs-attention", "the sample cases"),
        ("no-id", "", "needs-attention", "exactly one STUDENT_ID"),
        ("retyped", "", "needs-attention", "exactly one STUDENT_ID"),
        ("lost", "", "needs-attention", "review-secret.2020-01-01-abcd.zip, is missing"),
    ],
)
def test_a_class_is_marked_and_each_doubt_goes_to_a_person(results, student, score, status, note):
    row = results[1][student]
    assert (row["score"], row["status"]) == (score, status) and note in row["note"]


def test_a_shared_id_is_settled_for_one_student_at_a_time(results, tmp_path):
    out = shutil.copytree(results[0] / "out", tmp_path / "out")
    run("settle", out, "--student", "one", "--reason", "It is their own id.")
    assert [rows(out)[each]["status"] for each in ("one", "same")] == ["graded", "needs-attention"]


def test_the_feedback_explains_and_the_class_report_counts(results):
    out = results[0] / "out"
    page = next(out.glob("feedback/**/*wrong*/*.html"), None) or next(out.glob("feedback/*wrong*"))
    assert "Reread in the lesson" in page.read_text(encoding="utf-8")
    report = (out / "class-report.html").read_text(encoding="utf-8")
    table = report.partition("Which problems the class misses")[2].partition("</table>")[0]
    assert 1 <= table.count("<small>1 of ") <= 2 and table.count("<small>0 of ") >= 4


def test_partners_may_share_an_id(release):
    paper = marked.Paper.of("s1", draw_of(release))
    mark = marked.CaseMarker(paper, "review_1", 10).mark(right("s1", paper.draw)["review_1"])
    marks = dict.fromkeys("abc", {"review_1": mark})
    found = marked.class_concerns(marks, lambda *both: set(both) == {"a", "b"})
    assert {name: [c.details for c in found[name]] for name in found} == {
        "a": ["c"],
        "b": ["c"],
        "c": ["a b"],
    }


def test_students_receive_the_cases_and_no_key(release):
    cases = release / "labkit" / "review" / Pool.file(draw_of(release))
    assert zipfile.ZipFile(cases).namelist() == ["briefs.npy", "steps.npy", "hands.npy"]
    texts = b"".join(path.read_bytes() for path in release.rglob("*") if path.is_file())
    assert not any(each["title"].encode() in texts for each in making.settings(marked.SETTINGS))
    assert not marked.secret(draw_of(release)).is_relative_to(release)
    lesson = release / "labkit" / "review" / PUBLISHED_LESSON.name
    assert lesson.read_text() == "https://github.com/uni/course/blob/main/week-04/README.md"


@pytest.mark.parametrize("fault", ["another draw's", "cut short", "changed"])
def test_a_wrong_secret_is_refused(release, tmp_path, monkeypatch, fault):
    draw = "2020-01-01-abcd" if fault == "another draw's" else draw_of(release)
    content = marked.secret(draw_of(release)).read_bytes()
    spoilt = {"cut short": content[:-99], "changed": content.replace(b"false", b"true ", 1)}
    monkeypatch.setenv(marked.FOLDER_VARIABLE, str(tmp_path))
    marked.secret(draw).write_bytes(spoilt.get(fault, content))
    with pytest.raises(InputError, match="is missing or damaged"):
        marked.Paper.of("s1", draw)


def test_git_never_stages_the_secret(tmp_path, monkeypatch):
    monkeypatch.setenv(marked.FOLDER_VARIABLE, str(tmp_path))
    (tmp_path / ".gitignore").write_text("notes.txt")
    marked.new_draw()
    for words in ("init", "add ."):
        subprocess.run(["git", *words.split()], cwd=tmp_path, check=True, capture_output=True)
    assert subprocess.check_output(["git", "ls-files"], cwd=tmp_path).split() == [b".gitignore"]


@pytest.mark.slow
def test_everyone_gets_other_cases_and_a_like_mix(monkeypatch):
    monkeypatch.setattr(marked, "CASES", REAL_CASES)
    public, keys = marked.opened(marked.new_draw())
    assert len(public) < 10_000_000
    pool = Pool.unpacked(public)
    hands = [tuple(pool.hand(f"s{number}")) for number in range(200)]
    assert len(set(hands)) >= 194
    for hand in hands:
        assert len({pool.briefs[place].title for place in hand}) == 3
        assert sum(keys[place].problem in ("slice", "drift") for place in hand) in (1, 2)
    for problem in making.PROBLEMS:  # a case's place among the three says nothing
        has = np.array([key.problem == problem for key in keys])
        assert np.ptp(has[pool.hands].mean(axis=0)) < 0.02
    # Two answers do not give the third away.
    thirds = {}
    for hand in pool.hands[:5000]:
        first, second, third = (keys[place].problem for place in hand)
        thirds.setdefault((first, second), Counter())[third] += 1
    assert max(max(counts.values()) / counts.total() for counts in thirds.values()) < 0.8


def test_a_student_with_only_the_release_sees_the_cases_that_the_grader_marks(release, tmp_path):
    code = """\
from labkit import review
print(*review.marked(""), sep="\\n")
cases = review.marked(" S1")
print([case.rows["score"].sum().round(3).item() for case in cases], hasattr(cases[0], "check"))
review.marked("s1", "sample")"""
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | {"PYTHONPATH": str(release), "AUTOGRADER_SECRETS": str(tmp_path)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    cases = marked.Paper.of("s1", draw_of(release)).cases.values()
    assert f"{[case.rows['score'].sum().round(3).item() for case, _ in cases]} False" in done.stdout
    assert done.stdout.count("No case yet") == 3
    assert f'type DRAW = "{draw_of(release)}"' in done.stderr


def test_a_release_keeps_its_cases_until_fresh_ones_are_asked_for(release, tmp_path, monkeypatch):
    monkeypatch.setattr(build, "stale", dict)
    folder = shutil.copytree(release, tmp_path / "again")
    run("release", folder)
    assert draw_of(folder) == draw_of(release)
    run("release", folder, "--fresh-cases")
    assert [path.name for path in folder.rglob("*.npz")] == [Pool.file(draw_of(folder))]
    assert draw_of(folder) != draw_of(release) and marked.opened(draw_of(release))

    # An update must not put the new draw's name on the old answers.
    theirs = answered(release, '"s1"', right("s1", draw_of(release)))
    rebuilt = matching.installed().rebuilt(notebook.parse(theirs), LAB)
    new = updating.updated(theirs, rebuilt, answered(folder, '""', {})).notebook
    code = "\n".join(cell.source for cell in new.cells if cell.cell_type == "code")
    assert marked.Paper.named_in(code, "").draw == draw_of(release)
    assert not updating.differs(theirs, new)


@pytest.mark.slow
def test_stock_autograde_gives_the_same_marks_and_refuses_the_same(results, tmp_path):
    course = shutil.copytree(results[0] / "out" / "course", tmp_path / "course")
    shutil.rmtree(course / "submitted")
    for student in ("wrong", "lost"):
        shutil.copytree(results[0] / "in" / student, course / "submitted" / student / LAB)
    command = [sys.executable, "-m", "nbgrader", "autograde", LAB, "--force"]
    done = subprocess.run(command, cwd=course, capture_output=True, text=True)
    assert "review-secret.2020-01-01-abcd.zip, is missing" in done.stderr
    filed = nbformat.read(course / "autograded" / "wrong" / LAB / f"{LAB}.ipynb", 4)
    checks = [cell for cell in filed.cells if grade_id(cell).startswith("check_")]
    assert [cell.outputs[-1].data["text/plain"] for cell in checks] == ["10", "6", "10"]
    assert "Reread in the lesson" in str(checks[1].outputs)


def test_gradescope_gets_the_secret_only_with_this_lab(release, tmp_path, monkeypatch):
    for lab in (LAB, "lab"):
        gradescope.build(tmp_path / "a.zip", [lab])
        names = zipfile.ZipFile(tmp_path / "a.zip").namelist()
        assert (f"secret/{marked.secret(draw_of(release)).name}" in names) == (lab == LAB)
    monkeypatch.setenv(marked.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(InputError, match="Run `autograder release` first"):
        gradescope.build(tmp_path / "a.zip", [LAB])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("student", "score", "words"), [("wrong", 26, "was read"), ("no-id", 0, "STUDENT_ID is your")]
)
def test_gradescope_gives_the_same_marks(results, tmp_path, monkeypatch, student, score, words):
    gradescope.build(tmp_path / "a.zip", [LAB])
    zipfile.ZipFile(tmp_path / "a.zip").extractall(tmp_path / "source")
    shutil.copytree(results[0] / "in" / student, tmp_path / "submission")
    monkeypatch.setenv(marked.FOLDER_VARIABLE, str(tmp_path / "source" / "secret"))
    on_gradescope.grade(tmp_path, [LAB], 512, 9)
    found = json.loads((tmp_path / "results" / "results.json").read_bytes())
    assert found["score"] == score and words in found["output"]
    assert ("Reread in the lesson" in str(found["tests"])) == bool(score)
