"""Bytes become the text that was saved, or the caller is told that it was a guess."""

import pytest

from labkit import text
from labkit.errors import InputError

WESTERN = ["José", "Zoë", "São Paulo", "Ærø Søren", "O’Brien", "€5", "Straße", "é"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("above", ["", "Student,ID\r\n" + "Sample,1\r\n" * 300])
def test_short_and_long_files_open_and_are_written_back(encoding, above):
    for name in WESTERN:
        saved = (above + name).encode(encoding)
        found = text.decode(saved)
        assert (found.text, found.encode(found.text)) == (above + name, saved)
        assert bool(found.note) == (encoding == "cp1252")


def test_a_wrong_guess_is_said_and_loses_no_byte():
    saved = "Student;ID\nИванов;1\n".encode("cp1251")
    found = text.decode(saved)
    assert "'Èâàíîâ'" in found.note and "--encoding" in found.note
    assert found.encode(found.text) == saved
    told = text.decode(saved, "cp1251")
    assert "Иванов" in told.text and not told.note
    with pytest.raises(InputError, match="'山' cannot be written in cp1251"):
        told.encode("山")


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_empty(content, encoding):
    assert text.decode(content, encoding).text == ""


@pytest.mark.parametrize("encoding, message", [("utf-8", "another --enc"), ("x", "no encoding")])
def test_a_given_encoding_is_never_replaced(encoding, message):
    with pytest.raises(InputError, match=message):
        text.decode(b"Jos\xe9", encoding)


@pytest.mark.parametrize("separator", text.SEPARATORS)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_the_header_decides_the_separator(separator, ending):
    content = 'Title\n\nName|ID\n"a,\nb"|1\n|\nc|2'.replace("|", separator).replace("\n", ending)
    table = text.read_csv(content.encode(), "f.csv", lambda row, below: "ID" in row)
    assert (table.separator, table.header) == (separator, ["Name", "ID"])
    assert list(table.rows()) == [(4, [f"a,{ending}b", "1"]), (7, ["c", "2"])]
    assert text.read_csv(content.encode(), "f.csv", lambda row, below: 0) is None
