"""The pages in docs/ agree with the course, and the authoring page's example works."""

import csv
import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest

from autograder.course.labs import labs
from labkit.course import ROOT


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


@pytest.mark.slow
def test_the_example_week_is_built_released_and_graded(tmp_path):
    # A course with no other lab, which is much quicker to build.
    for package in ("labkit", "autograder"):
        shutil.copytree(ROOT / package, tmp_path / package)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "solutions").mkdir()
    for name, text in re.findall(
        r"`(\S+\.py)`:\n\n```python\n(.*?)```", read("authoring.md"), re.S
    ):
        (tmp_path / name).write_text(text, encoding="utf-8")

    def autograder(*args):
        env = {**os.environ, "PYTHONPATH": str(tmp_path)}
        subprocess.run(
            [sys.executable, "-m", "autograder", *args], cwd=tmp_path, env=env, check=True
        )

    autograder("build")
    autograder("release", "out")
    answers = {"right": "abs(actual - promised).mean()", "wrong": "np.mean(actual - promised)"}
    for student, answer in answers.items():
        notebook = nbformat.read(tmp_path / "out/week-05/errors-lab.ipynb", as_version=4)
        for cell in notebook.cells:
            cell.source = cell.source.replace("raise NotImplementedError()", f"return {answer}")
        (tmp_path / "class" / student).mkdir(parents=True)
        nbformat.write(notebook, tmp_path / "class" / student / "my-errors-lab.ipynb")
    autograder("grade", "class", "--out", "results", "--jobs", "1")
    with open(tmp_path / "results/scores.csv", encoding="utf-8-sig", newline="") as file:
        right, wrong = csv.DictReader(file)
    assert (float(right["points"]), float(wrong["points"])) == (5, 0)
    assert "cancel out" in wrong["message"]
