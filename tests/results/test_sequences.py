"""Whatever commands are run or killed, and whichever one file is lost or damaged in between,
no mark given by hand is lost, and no returned total changes unannounced."""

import contextlib
import random
from pathlib import Path
from unittest import mock

import pytest
from sqlalchemy.orm import Session

from autograder.results import gradebook
from autograder.results.history import History
from autograder.results.records import Results
from tests.grading.handing_in import COST, WRONG, folder_of
from tests.grading.small_course import SMALL, not_running, small_course  # noqa: F401
from tests.results.helpers import add, notebook, run, table

STUDENTS, QUESTIONS = ("ann", "bob"), ("the_cost", "the_advice")


class Killed(BaseException):
    pass


@contextlib.contextmanager
def killed_after(steps):
    """Nothing reaches the disk after so many writes, and the last append is torn."""
    left = [steps]

    def mortal(owner, name, is_write=lambda *_: True):
        def call(*arguments, **options):
            if is_write(*arguments):
                left[0] -= 1
                if left[0] == -1 and name == "open":
                    with real(*arguments) as file:
                        file.write(b'{"time": "20')
                if left[0] < 0:
                    raise Killed
            return real(*arguments, **options)

        real = getattr(owner, name)
        return mock.patch.object(owner, name, call)

    appending = mortal(Path, "open", lambda _, *mode: mode[:1] == ("ab",))
    with mortal(Path, "replace"), mortal(Session, "commit"), appending, contextlib.suppress(Killed):
        yield


class Term:
    def __init__(self, folder, seed, capsys):
        self.folder, self.out, self.capsys = folder, folder / "out", capsys
        self.random, self.given, self.returned, self.history = random.Random(seed), {}, {}, b""
        folder_of(folder / "in", {f"{name}/timestamp.txt": "2026-10-02 UTC" for name in STUDENTS})
        folder_of(folder / "in", {f"{name}/lab.ipynb": notebook() for name in STUDENTS})
        self.grade()
        add(self.out, *(f"{name},{item},1,,Kim" for name in STUDENTS for item in QUESTIONS))
        self.given = {(name, item): {1} for name in STUDENTS for item in QUESTIONS}
        self.give_back()

    def grade(self, *options):
        with not_running():
            assert run("grade", self.folder / "in", "--out", self.out, *options) == 0

    def choose_mark(self):
        """Until the command has ended, either the old mark or the new one may be there."""
        item = self.random.choice(STUDENTS), self.random.choice(QUESTIONS)
        self.given[item].add(points := self.random.randrange(9) / 4)
        return item, points

    def mark(self):
        item, points = self.choose_mark()
        assert add(self.out, f"{','.join(item)},{points},,Lee", replace=True) == 0
        self.given[item] = {points}

    def mark_in_formgrader(self):
        (name, question), points = self.choose_mark()
        with gradebook.opened(self.out / "course") as book:
            book.find_grade(question, SMALL, SMALL, name).manual_score = points
            book.db.commit()
            gradebook.collect(book, History(Results(self.out)), Results(self.out))
        self.given[name, question] = {points}

    def resubmit(self):
        answers = {self.random.choice([COST, *QUESTIONS]): WRONG + f"# {self.random.random()}"}
        name = self.random.choice(STUDENTS)
        folder_of(self.folder / "in", {f"{name}/lab.ipynb": notebook(**answers)})
        self.grade()

    def move_deadline(self):
        self.grade("--due", f"2026-09-{self.random.randint(28, 30)} UTC", "--late-penalty", "5%")

    def adjust(self):
        row = f"{self.random.choice(STUDENTS)},{self.random.randint(-3, 3)},A reason"
        (self.out / "adjustments.csv").write_text(f"student,change,reason\n{row}\n")

    def drop(self):
        what = ("drop", self.out, "--student", self.random.choice(STUDENTS), "--item", COST)
        assert run(*what, "--undo") == 0 or run(*what, "--reason", "Illness") == 0

    def give_back(self):
        self.check()
        assert run("export", self.out, "--feedback", self.folder / "back.zip", "--partial") == 0
        self.returned = self.totals()

    def totals(self):
        found = table(self.out, "totals").items()
        return {name: f"{row['total']} of {row['max_total']}" for name, row in found}

    def lose_a_file(self):
        files = sorted(p for p in self.out.rglob("*") if p.is_file() and "set-aside" not in p.parts)
        vital = [p for p in files if p.parent in (self.out, self.out / "course")]
        path = self.random.choice(self.random.choice([files, vital]))
        content = path.read_bytes()
        path.unlink()
        is_typed = path.name in ("adjustments.csv", "nbgrader_config.py")
        if rest := self.random.choice(
            [None, [b""], not is_typed and [content[: len(content) // 2]]]
        ):
            path.write_bytes(*rest)

    def step(self):
        commands = [
            self.mark,
            self.mark_in_formgrader,
            self.resubmit,
            self.move_deadline,
            self.drop,
        ]
        command = self.random.choice([*commands, self.adjust, self.give_back])
        if command in commands and self.random.random() < 0.4:
            with killed_after(self.random.randrange(self.random.choice([5, 25]))):
                command()
            self.grade()
            self.check()
        else:
            command()
            if command in (self.adjust, self.mark_in_formgrader):  # these write no totals
                self.check()
            before = self.totals()
            self.lose_a_file()
            self.check()
            assert self.totals() == before

    def check(self):
        self.capsys.readouterr()
        assert run("export", self.out) == 0
        said, marks, totals = self.capsys.readouterr().out, table(self.out, "marks"), self.totals()
        for item, possible in self.given.items():
            assert float(marks[item]["points"]) in possible
            self.given[item] = {float(marks[item]["points"])}
        for name, then in self.returned.items():
            change = f"{name}, {SMALL}: {then} was returned, and it is now {totals[name]}."
            assert (change in said) == (totals[name] != then)
        history = (self.out / "history.jsonl").read_bytes()
        assert history.startswith(self.history)
        self.history = history


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 8))]
)
def test_no_mark_is_lost_and_no_returned_total_changes_unannounced(seed, tmp_path, capsys):
    term = Term(tmp_path, seed, capsys)
    for _ in range(15):
        term.step()
