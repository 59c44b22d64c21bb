"""Who a student is, how a platform knows one submission of theirs, and how a name finds them."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from typing import Generic, TypeVar

WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)

Who = TypeVar("Who")


@dataclass(frozen=True)
class Student:
    """One person or team, the same in every lab."""

    name: str
    platform: str = ""
    """One of `autograder.platforms`, or empty for a student known by a folder's name."""
    platform_id: str = ""
    """The id in their first download. Moodle gives another for each assignment: see `Origin`."""

    @property
    def label(self) -> str:
        """The `student` of the grade files. The platform's id keeps namesakes apart."""
        return (
            self.name if self.platform_id in ("", self.name) else f"{self.name}_{self.platform_id}"
        )

    @property
    def key(self) -> str:
        """The label as a folder name on any system, and as nbgrader's student id."""
        return safe_name(self.label)


@dataclass(frozen=True)
class Origin:
    """What the download called one submission. Grades and feedback go back under these names."""

    platform: str = ""
    name: str = ""
    id: str = ""
    """Of a user, a participant or a group: see the platform's module."""
    anonymous: bool = False
    """Whether `id` is one of Canvas's anonymous ids."""
    attachment_id: str = ""
    """Canvas's id of the file that was graded, or of the zip that held it."""
    attachment: str = ""
    """What the name of the feedback is made from: that file's name, or Brightspace's folder."""
    assignment: str = ""
    """Its id or title, where the download gives one."""
    time: str = ""
    """When it was handed in, in ISO format. With no offset, that is by the platform's own clock.

    Empty if the download does not say. The times in a zip may be those of the download.
    """


class People(Generic[Who]):
    """An index of names and ids. What to do when several people have one is for the caller."""

    def __init__(self) -> None:
        self._exact: dict[str, set[Who]] = defaultdict(set)
        self._loose: dict[str, set[Who]] = defaultdict(set)

    def add(self, who: Who, *names: str) -> None:
        for name in filter(folded, names):
            self._exact[_first_name_first(name)].add(who)
            for spelling in spellings(name):
                self._loose[spelling].add(who)

    def called(self, name: str) -> set[Who]:
        """Those who spell it just so or, if nobody does, those who spell it in another way."""
        return self._exact.get(_first_name_first(name)) or {
            who for spelling in spellings(name) for who in self._loose.get(spelling, ())
        }


def folded(text: str) -> str:
    """Without case, accents, spaces and punctuation. Numbers stay apart: `1_2` is not `12`."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    return ".".join(
        re.sub(r"[\W_]", "", part) for part in re.split(r"(?<=\d)[\W_]+(?=\d)", letters)
    )


def spellings(name: str) -> set[str]:
    """A name with either end first: Canvas's `leeann` is `Ann Lee` and `Lee, Ann`."""
    words = re.split(r"[\s,_]+", name)
    orders = (words[at:] + words[:at] for at in range(len(words)))
    return {folded(" ".join(order)) for order in orders} - {""}


def _first_name_first(name: str) -> str:
    return " ".join(" ".join(reversed(unicodedata.normalize("NFC", name).split(","))).split())


def safe_name(name: str) -> str:
    """A name that every system allows for a file. Different names stay different."""
    safe = re.sub(r"[^\w .@-]", "_", name)[:60].strip(" .-@")
    if safe == name and not WINDOWS_DEVICE.fullmatch(safe):
        return safe
    return f"{safe.replace('.', '_')}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"
