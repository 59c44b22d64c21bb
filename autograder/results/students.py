"""Who a student is, and how a learning platform knows one submission of theirs."""

import hashlib
import re
from dataclasses import dataclass

CANVAS, MOODLE = "canvas", "moodle"
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Student:
    """One person or team, the same in every lab."""

    name: str
    platform: str = ""
    """`canvas`, `moodle`, or empty for a student known by a folder's name."""
    platform_id: str = ""
    """The id in their first download. Moodle gives another for each assignment: see `Origin`."""

    @property
    def label(self) -> str:
        """The `student` of the grade files. The platform's id keeps namesakes apart."""
        return f"{self.name}_{self.platform_id}" if self.platform else self.name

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
    """Canvas's user id or anonymous id, or Moodle's participant id or group id.

    Only Moodle's worksheet can tell a group from a participant.
    """
    anonymous: bool = False
    """Whether `id` is one of Canvas's anonymous ids."""
    attachment_id: str = ""
    """Canvas's id of the file that was graded, or of the zip that held it."""
    attachment: str = ""
    """That file's own name."""


def safe_name(name: str) -> str:
    """A name that every system allows for a file. Different names stay different."""
    safe = re.sub(r"[^\w .@-]", "_", name)[:60].strip(" .-@")
    if safe == name and not WINDOWS_DEVICE.fullmatch(safe):
        return safe
    return f"{safe.replace('.', '_')}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"
