"""Keep a student's name from the marker: a code in its place, and blanks where they wrote it."""

import base64
import hashlib
import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from autograder.course.labs import labs
from autograder.results.records import Record

BLANK = "▒▒▒"
LONGEST_NAME = 5  # words
WORD = re.compile(r"[^\W_]+")
ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]*\w")
HOME_FOLDER = re.compile(r"(\b(?:Users|home)[\\/]+)[^\\/\n]+")


def code(key: str) -> str:
    """The same in every copy of the results, so that no file of marks can lose its students."""
    return "S-" + base64.b32encode(hashlib.sha256(key.encode()).digest())[:8].decode()


def answer_id(record: Record, item: str) -> str:
    return f"{code(record.key)} {record.lab} {item}"


class Blanker:
    """Blanks one student's name and ids, and any email address or home folder."""

    def __init__(self, record: Record) -> None:
        names = [_words(name) for name in (record.student.name, record.origin.name)]
        # Canvas gives Ann Lee as `leeann`, so joined words are compared, with either name first.
        whole = {"".join(name) for name in names}
        turned = {name[i:] + name[:i] for name in whole for i in range(2, len(name) - 1)}
        turned |= {"".join(name[i:] + name[:i]) for name in names for i in range(len(name))}
        parts = {word for name in names for word in name if word.isalpha()}
        # A student called Paulo or Will must still be able to write São Paulo and "will".
        spellings = (turned | parts) - _vocabulary(record.lab)
        self.names = {name for name in spellings if len(name) > 2 or not name.isascii()}
        self.starts = {name[:end] for name in self.names for end in range(1, len(name) + 1)}
        ids = [re.escape(each.strip()) for each in (record.sample_id, record.student.platform_id)]
        # A short id would blank figures.
        wanted = "|".join(each for each in ids if len(each) > 4) or "(?!)"
        self.ids = re.compile(rf"(?<![^\W_])(?<!\d\.)(?:{wanted})(?![^\W_])", re.IGNORECASE)

    def __call__(self, text: str) -> str:
        text = HOME_FOLDER.sub(rf"\1{BLANK}", ADDRESS.sub(BLANK, self.ids.sub(BLANK, text)))
        for start, end in reversed(list(self._names_in(text))):
            text = text[:start] + BLANK + text[end:]
        return text

    def _names_in(self, text: str) -> Iterator[tuple[int, int]]:
        found = list(WORD.finditer(text))
        words, done = [_plain(match[0]) for match in found], 0
        for first, word in enumerate(words):
            if first < done or word not in self.starts:
                continue
            for end in range(min(first + LONGEST_NAME, len(words)), first, -1):
                if "".join(words[first:end]) in self.names:
                    yield found[first].start(), found[end - 1].end()
                    done = end
                    break


def _words(text: str) -> list[str]:
    return [_plain(word) for word in WORD.findall(text)]


def _plain(word: str) -> str:
    """In lower case, without accents."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def _vocabulary(lab: str) -> frozenset[str]:
    return frozenset(word for cell in labs()[lab].source.cells for word in _words(cell.source))
