"""Tell which of the students in a results folder each hand-in of a download belongs to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from autograder.grading.intake.students import HandIn
from autograder.results.records import Results
from autograder.students import CANVAS, MOODLE, Student

BLIND = "Participant"
"""Everyone's name in Moodle's blind marking."""


class Roster:
    def __init__(self, results: Results, download: Sequence[HandIn]) -> None:
        self.keys: dict[Student, str] = {}
        self.labs: dict[Student, set[str]] = defaultdict(set)
        self.aliases: dict[Student, Student] = {}
        for record in results:
            self.keys[record.student] = record.key
            self.labs[record.student] |= {record.lab} - {""}
            self.aliases[replace(record.student, platform_id=record.origin.id)] = record.student
        self.namesakes: dict[str, list[Student]] = defaultdict(list)
        for student in self.keys:
            if student.platform == MOODLE:
                self.namesakes[student.name].append(student)
        self.by_label = {student.label: key for student, key in self.keys.items()}
        self.taken = {key.casefold() for key in self.keys.values()}
        self.in_download = Counter(hand_in.student.name for hand_in in download)

    def identify(self, hand_in: HandIn, labs: Collection[str]) -> tuple[Student, str]:
        """The student who handed in these labs, and their key."""
        student = self._known(hand_in, labs)
        key = self.by_label.get(student.label)
        if not key and student.platform == CANVAS:
            # Format 1 read the group `team_1` as a user called `team` with the id 1.
            name, _, number = student.name.rpartition("_")
            key = self.keys.pop(Student(name, CANVAS, number), None)
        if not key:
            key = student.key
            while key.casefold() in self.taken:
                key += "_"  # Windows and macOS ignore letter case in folder names
            self.taken.add(key.casefold())
        return student, key

    def _known(self, hand_in: HandIn, labs: Collection[str]) -> Student:
        student = hand_in.student
        if not student.platform and Student(hand_in.origin.name) in self.keys:
            return Student(hand_in.origin.name)  # this very spelling has been seen before
        if student in self.keys or student in self.aliases:
            return self.aliases.get(student, student)
        # Moodle gives a person another id in each assignment, so only their name can join them.
        if student.platform == MOODLE and student.name != BLIND:
            earlier = self.namesakes.get(student.name, [])
            is_unique = len(earlier) == self.in_download[student.name] == 1
            if is_unique and self.labs[earlier[0]].isdisjoint(labs):
                return earlier[0]
        return student
