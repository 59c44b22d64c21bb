"""The pages in docs/ agree with the course, and the authoring page's example works."""

import re
import shutil
import sys

import pytest

from autograder.authoring import release
from autograder.course.labs import labs
from labkit.course import ROOT
from tests.grading.handing_in import rows
from tests.install.environments import run


def read(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_every_link_leads_somewhere():
    links = [
        (page.name, link)
        for page in (ROOT / "docs").glob("*.md")
        for link in re.findall(r"\]\(([\w./-]+)[#)]", read(page.name))
    ]
    assert links and [pair for pair in links if not (ROOT / "docs" / pair[1]).exists()] == []


def test_the_plan_has_each_part_once_with_the_labs_own_minutes():
    plan = re.findall(r"\| `([\w-]+)` \| (\d)(?: to (\d))? \| (\d+) \|", read("teaching.md"))
    left = {}
    for name in {row[0] for row in plan}:
        text = "\n".join(cell.source for cell in labs()[name].source.cells)
        parts = re.findall(r"^## (?:(\d)\. )?.*\((\d+) minutes\)", text, re.MULTILINE)
        for part, minutes in parts:
            left[name, int(part or 0)] = left.get((name, int(part or 0)), 0) + int(minutes)
    for name, first, last, minutes in plan:
        parts = range(int(first), int(last or first) + 1)
        assert sum(left.pop((name, part)) for part in parts) == int(minutes), (name, parts)
    assert plan and left == {}


def test_the_plan_for_credit_takes_the_hours_that_it_says(tmp_path, monkeypatch):
    guide = read("instructors.md")
    for source in (ROOT / "solutions").glob("*lab.py"):
        shutil.copy(source, tmp_path)
    (tmp_path / "counted.toml").write_text(re.search(r"```toml\n(.*?)```", guide, re.S)[1])
    monkeypatch.setenv("LABKIT_LABS", str(tmp_path))
    plan = re.findall(r"\| `([\w-]+)`.*\| (\d+)% \|.*\| ([\d.]+) \|", guide)
    for name, _, hours in plan:
        lab = labs()[name]
        counted = [question for question in lab.questions if question not in lab.practice]
        seconds = sum(180 if question == "model_card" else 45 for question in counted)
        assert 200 * seconds / 3600 == float(hours), name
    assert sum(int(row[1]) for row in plan) == 100 and sum(float(row[2]) for row in plan) <= 20


@pytest.mark.slow
def test_the_example_week_goes_with_its_data_from_source_to_mark(tmp_path):
    # A course with no other lab, which is much quicker to build.
    for package in ("labkit", "autograder", "requirements"):
        shutil.copytree(ROOT / package, tmp_path / package)
    for name in ("pyproject.toml", *release.COPIED):
        shutil.copy(ROOT / name, tmp_path / name)
    for name, text in re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", read("authoring.md"), re.S):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")

    def command(*args, cwd=tmp_path, code=0):
        return run(sys.executable, "-m", *args, cwd=cwd, code=code, PYTHONPATH=str(cwd))

    command("autograder", "build")
    said = command("autograder", "release", "out", "--personal")
    assert "errors-lab (with simulated-deliveries.csv; a sample for each student)" in said

    out, mine = tmp_path / "out", tmp_path / "out/my-errors-lab.ipynb"
    command("labkit", "lab", "--no-open", cwd=out)
    given = mine.read_text(encoding="utf-8")
    answers = {"wrong": "np.mean(actual - promised)", "right": "abs(actual - promised).mean()"}
    for student, answer in answers.items():
        work = given.replace("raise NotImplementedError()", f"return {answer}")
        mine.write_text(work.replace('ID = \\"\\"', f'ID = \\"{student}\\"'), encoding="utf-8")
        (tmp_path / "class" / student).mkdir(parents=True)
        shutil.copy(mine, tmp_path / "class" / student)
    assert "Every cell ran." in command("labkit", "check", mine.name, cwd=out)
    assert (out / "simulated-deliveries.csv").exists()

    command("autograder", "grade", "class", "--out", "results", "--jobs", "1")
    right, wrong = rows(tmp_path / "results/scores.csv")
    assert (float(right["points"]), float(wrong["points"])) == (5, 0)
    assert "cancel out" in wrong["message"]
    assert [row["status"] for row in rows(tmp_path / "results/grades.csv")] == ["graded"] * 2
