"""What each platform gives out, and does with an upload. None of it is the grader's code.

Canvas and Moodle follow their published source. Blackboard and Brightspace follow their makers'
help pages, and the tools that other people wrote for their downloads.

Each takes a file as the platform would, and fails where the platform would refuse it.
"""

import csv
import io
import re
import zipfile
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath

from tests.grading.handing_in import zip_of
from tests.results.helpers import saved


@dataclass
class Canvas:
    students: dict[int, str]
    """`Last, First` by user id."""
    grades: dict[str, dict[int, str]]
    """By the column's title, then by user id."""
    maximum: int
    attachments: dict[tuple[int, int], tuple[str, str, object]] = field(default_factory=dict)
    """The start of its name in a download, its own name, and its content."""
    feedback: dict[int, tuple[str, bytes]] = field(default_factory=dict)
    serial: int = 500

    def submit(self, user, name, content, late=False, group=None):
        self.serial += 1
        self.attachments = {ids: old for ids, old in self.attachments.items() if ids[0] != user}
        start = group or re.sub(r"\W", "", self.students[user]).lower()
        self.attachments[user, self.serial] = (start + "_LATE" * late, name, content)

    def download(self, path):
        files = {
            f"{start}_{user}_{attachment}_{name}": content
            for (user, attachment), (start, name, content) in self.attachments.items()
        }
        return zip_of(path, files)

    def sheet(self):
        return saved(
            [
                ["Student", "ID", "SIS Login ID", "Section", *self.grades],
                ["    Points Possible", "", "", "", *[f"{self.maximum}.00"] * len(self.grades)],
                *(
                    [name, user, f"s{user}", "A", *(c.get(user, "") for c in self.grades.values())]
                    for user, name in self.students.items()
                ),
            ]
        )

    def upload(self, content):
        """Every assignment column in the file is imported."""
        text = content.decode("utf-8-sig")
        separator = ";" if ";" in text.splitlines()[0] else ","
        for row in csv.DictReader(io.StringIO(text), delimiter=separator):
            for title in set(row) & set(self.grades) if row["ID"] else ():
                self.grades[title][int(row["ID"])] = row[title]

    def upload_feedback(self, path):
        self.feedback = {}
        with zipfile.ZipFile(path) as archive:
            for entry in archive.namelist():
                name = PurePosixPath(entry)
                numbers = [int(part) for part in name.name.split("_") if part.isdigit()]
                _, own_name, _ = self.attachments[numbers[0], numbers[1]]
                assert name.suffix == PurePosixPath(own_name).suffix
                assert numbers[0] not in self.feedback
                self.feedback[numbers[0]] = own_name, archive.read(entry)


@dataclass
class Moodle:
    students: dict[int, tuple[str, str]]
    """The name and the group, by participant id."""
    groups: dict[str, int]
    """Each group's id. Empty unless students submit in groups."""
    maximum: int
    locked: set[int] = field(default_factory=set)
    grades: dict[int, float] = field(default_factory=dict)
    comments: dict[int, str] = field(default_factory=dict)
    files: dict[str, object] = field(default_factory=dict)
    late: set[int] = field(default_factory=set)
    feedback: dict[int, bytes] = field(default_factory=dict)

    def submit(self, participant, content, late=False):
        name, group = self.students[participant]
        owner = f"{group}_{self.groups[group]}" if self.groups else f"{name}_{participant}"
        self.files[f"{owner}_assignsubmission_file/my-lab.ipynb"] = content
        self.late |= {participant} if late else set()

    def download(self, path):
        return zip_of(path, self.files)

    def sheet(self):
        rows = [
            {
                "Identifier": f"Participant {number}",
                "Full name": name,
                "Email address": f"s{number}@example.org",
                "Status": "Submitted for grading" + " - 2 days late" * (number in self.late),
                **({"Group": group} if self.groups else {}),
                "Grade": f"{self.grades[number]:.2f}" if number in self.grades else "",
                "Maximum Grade": f"{self.maximum}.00",
                "Grade can be changed": "No" if number in self.locked else "Yes",
                "Last modified (submission)": "Monday, 2 March 2026, 9:00 AM",
                "Last modified (grade)": "-",
                "Feedback comments": self.comments.get(number, ""),
            }
            for number, (name, group) in self.students.items()
        ]
        return saved([list(rows[0]), *(row.values() for row in rows)], encoding="utf-8-sig")

    def upload(self, content):
        """Returns how many grades it took."""
        taken = 0
        for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig"))):
            assert {"Identifier", "Grade", "Last modified (grade)"} <= set(row)
            number = int(row["Identifier"].removeprefix("Participant "))
            if row["Grade"] and number not in self.locked and float(row["Grade"]) <= self.maximum:
                self.grades[number] = float(row["Grade"])
                self.comments[number] = row["Feedback comments"]
                taken += 1
        return taken

    def upload_feedback(self, path):
        with zipfile.ZipFile(path) as archive:
            for entry in archive.namelist():
                assert not any(part[0] in ".~" for part in entry.split("/"))
                _, number, *plugin = entry.split("/")[0].split("_")
                assert plugin == ["assignsubmission", "file", ""]
                for participant, (_, group) in self.students.items():
                    if int(number) == (self.groups.get(group) if self.groups else participant):
                        self.feedback[participant] = archive.read(entry)


@dataclass
class Blackboard:
    students: dict[int, str]
    """`Last, First` by the number in their username."""
    title: str
    maximum: int
    files: dict[str, object] = field(default_factory=dict)
    grades: dict[int, str] = field(default_factory=dict)

    def submit(self, user, name, content, at: datetime):
        start = f"{self.title}_s_{user}_attempt_{at:%Y-%m-%d-%H-%M-%S}"
        last, first = self.students[user].split(", ")
        receipt = f"Name: {first} {last} (s_{user})\nAssignment: {self.title}\n"
        self.files |= {f"{start}.txt": receipt, f"{start}_{name}": content}
        self.grades.setdefault(user, "Needs Grading")

    def download(self, path):
        return zip_of(path, self.files)

    def sheet(self):
        """Tabs and UTF-16, as in the .xls that it offers first."""
        header = ["Last Name", "First Name", "Username", "Student ID", "Availability"]
        header += [f"Total [Total Pts: up to {self.maximum} Score] |1", self._column]
        rows = [
            [*name.split(", "), f"s_{user}", "", "Yes", "", self.grades.get(user, "")]
            for user, name in self.students.items()
        ]
        return saved([header, *rows], "\t", "utf-16")

    def upload(self, content):
        for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")), delimiter="\t"):
            assert [title for title in row if "|" in title] == [self._column]
            self.grades[int(row["Username"].removeprefix("s_"))] = row[self._column]

    @property
    def _column(self):
        return f"{self.title} [Total Pts: {self.maximum} Score] |2"


@dataclass
class Brightspace:
    students: dict[int, str]
    """`Last, First` by user id, which its sheet does not have."""
    assignment: int
    maximum: int
    attempts: list[tuple[int, str, str, object]] = field(default_factory=list)
    grades: dict[int, str] = field(default_factory=dict)
    feedback: dict[int, bytes] = field(default_factory=dict)

    def submit(self, user, name, content, at: datetime):
        time = f"{at:%b} {at.day}, {at.year} {at.hour % 12 or 12}{at:%M %p}"
        self.attempts.append((user, time, name, content))

    def download(self, path):
        files = {f"{self._folder(user, at)}/{name}": c for user, at, name, c in self.attempts}
        return zip_of(path, files | {"index.html": "<html></html>"})

    def sheet(self):
        header = ["OrgDefinedId", "Username", "Last Name", "First Name", self._column]
        rows = [
            [f"#9{user}", f"#s{user}", *name.split(", "), self.grades.get(user, ""), "#"]
            for user, name in self.students.items()
        ]
        return saved([[*header, "End-of-Line Indicator"], *rows])

    def upload(self, content):
        for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig"))):
            assert list(row) == ["OrgDefinedId", "Username", self._column, "End-of-Line Indicator"]
            assert row["End-of-Line Indicator"] == "#"
            self.grades[int(row["Username"].removeprefix("#s"))] = row[self._column]

    def upload_feedback(self, path):
        with zipfile.ZipFile(path) as archive:
            for entry in archive.namelist():
                user, assignment = map(int, entry.split(" - ")[0].split("-"))
                assert assignment == self.assignment
                self.feedback[user] = archive.read(entry)

    def _folder(self, user, time):
        last, first = self.students[user].split(", ")
        return f"{user}-{self.assignment} - {first} {last} - {time}"

    @property
    def _column(self):
        return f"Week 4 Points Grade <Numeric MaxPoints:{self.maximum} Weight:10>"
