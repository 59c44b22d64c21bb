"""What a cell's text shows: whether the course generated it, and what a student added to it.

Text is the evidence, because some editors drop a cell's metadata.
"""

import hashlib
import re
from string import Formatter

from labkit import card

SET_UP, ID, CHECK, HINT, HAND_IN = "set-up", "id", "check", "hint", "hand-in"
NO_ANSWER = "YOUR ANSWER HERE"
FOR_PRACTICE = "**For practice.** This does not count in your grade."

RESTARTED = 'print("Run the cells above first. Python forgets them each time it restarts.")'
_WITH_TUTOR = (
    """\
if "tutor" in globals():
    tutor.%s("{exercise}")
else:
    """
    + RESTARTED
)
# Python looks in the user's own site folder only if that existed when Python started.
_USER_SITE = """\
    site = importlib.import_module("site")
    site.addsitedir(site.getusersitepackages())
"""

TEMPLATES = {
    SET_UP: """\
# Run this cell first. It installs the course, unless the course is installed already.
import importlib.util

if not importlib.util.find_spec("labkit"):
    %pip install --quiet "{requirement}"
"""
    + _USER_SITE
    + """\
    importlib.invalidate_caches()
    importlib.import_module("labkit.orders.obtain").if_needed()
    print("The course is installed. You do not need to restart anything.")""",
    ID: """\
# Type your student id between the quotes. Then run this cell and the cells below it.
STUDENT_ID = {typed}

from labkit import personal

personal.use(STUDENT_ID)""",
    CHECK: _WITH_TUTOR % "check",
    HINT: "# Stuck? Run this cell. Then click a hint to open it.\n" + _WITH_TUTOR % "hints",
    HAND_IN: """\
from labkit.hand_in import hand_in

hand_in("{lab}")""",
}

# Version 1.0's hint cell, with or without the # that it told students to remove.
_FIRST_HINT = (
    r"#? *Stuck\? Remove the # below and run this cell\. Run it again for the next hint\.\s*"
    r'#? *tutor\.hint\("\w+"\)'
)


def _pattern(template: str) -> str:
    """The template as a regular expression that allows any spacing and either kind of quote."""
    parts = []
    for text, field, _, _ in Formatter().parse(template):
        parts.append(r"\s*".join(re.escape(word) for word in text.split()).replace('"', "[\"']"))
        parts.append(r"[^\n]*?\s*" if field else "")
    return "".join(parts)


_PATTERNS = [(name, re.compile(_pattern(text))) for name, text in TEMPLATES.items()]
_PATTERNS += [
    (HINT, re.compile(_FIRST_HINT)),
    (SET_UP, re.compile(_pattern(TEMPLATES[SET_UP].replace(_USER_SITE, "")))),  # version 1.1's
]


def id_from(source: str) -> str:
    """The id of a cell that has no name. Editing one cell of a lab thus moves no other id."""
    return _hashed(source, 8)


def check_id(exercise: str) -> str:
    """nbgrader's id for the test cell of an exercise. The answer's cell has the exercise's name."""
    return f"check_{exercise}"


def functions_in(source: str) -> set[str]:
    """The names after `def`, also where the cell has a syntax error."""
    return set(re.findall(r"^[ \t]*def[ \t]+(\w+)", source, re.MULTILINE))


def role(source: str) -> str:
    """Which of the `TEMPLATES` a code cell holds, if any. A student may have added to it."""
    return next((name for name, pattern in _PATTERNS if pattern.search(source)), "")


def own_part(source: str) -> str:
    """A code cell without what the course generated: empty, unless the student added to it."""
    for _, pattern in _PATTERNS:
        source = pattern.sub("", source)
    return source.strip("\n") if source.strip() else ""


def student_id(source: str) -> str:
    """The id that is typed in a code cell, with quotes or without. Empty if there is none."""
    typed = re.findall(r"""(?m)^ *STUDENT_ID *= *("[^"\n]+"|'[^'\n]+'|[^#\n]*)""", source)
    return re.sub("[\"'“”‘’]", "", typed[-1]).strip() if typed else ""


def written(source: str) -> str:
    """What a student wrote in an answer's cell. Empty if it holds only what they were given."""
    text = source.replace(NO_ANSWER, "").strip()
    return text if card.without_prompts(text).strip() else ""


def without_addresses(markdown: str) -> str:
    """The text without the targets of its links, which depend on where it was published."""
    return re.sub(r"\]\([^)\s]+\)", "]()", markdown)


def without_draw(code: str) -> str:
    """The code as it was before a release named its own cases for the review lab."""
    return re.sub(r'(?m)^DRAW = "[\w-]+"', 'DRAW = "sample"', code)


def digest(source: str) -> str:
    """The same for all copies of a cell, which may differ in spacing and by their release."""
    return _hashed(" ".join(without_addresses(without_draw(source)).split()), 12)


def line_digest(line: str, is_code: bool) -> str:
    """Less the spacing that means nothing. Indentation does."""
    return _hashed((without_draw(line) if is_code else without_addresses(line)).rstrip(), 8)


def line_digests(source: str, is_code: bool) -> list[str]:
    return [line_digest(line, is_code) for line in source.splitlines() if line.strip()]


def _hashed(text: str, length: int) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]
