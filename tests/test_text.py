"""Bytes become the text that was saved, or the caller is told that it was a guess."""

import pytest

from labkit import text
from labkit.errors import InputError

WESTERN = ["José", "Zoë", "São Paulo", "Ærø Søren", "O’Brien", "€5", "Straße", "é"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("above", ["", "Student,ID\r\n" + "Sample,1\r\n" * 300])
def test_short_and_long_files_open(encoding, above):
    for name in WESTERN:
        found = text.decode((above + name).encode(encoding))
        assert (found.text, bool(found.note)) == (above + name, encoding == "cp1252")


def test_a_guess_is_said_until_the_encoding_is_given():
    saved = "Student;ID\nИванов;1\n".encode("cp1251")
    assert "--encoding" in text.decode(saved).note
    told = text.decode(saved, "CP1251")
    assert "Иванов" in told.text and not told.note


def test_a_byte_order_mark_goes_before_a_given_encoding():
    assert text.decode("Иванов".encode("utf-8-sig"), "cp1251").text == "Иванов"


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_empty(content, encoding):
    assert text.decode(content, encoding).text == ""


@pytest.mark.parametrize("encoding", ["utf-8", "x"])
def test_a_given_encoding_is_never_replaced_in_silence(encoding):
    assert "--encoding" in text.decode("José Sample, São Paulo".encode("cp1252"), encoding).note


def test_what_is_not_text_is_refused():
    with pytest.raises(InputError, match="is not text"):
        text.decode(bytes(range(256)) * 4)


@pytest.mark.parametrize("separator", text.SEPARATORS)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_the_header_decides_the_separator(separator, ending):
    content = 'Title\n\nName|ID\n"a,\nb"|1\n|\nc|2'.replace("|", separator).replace("\n", ending)
    table = text.read_csv(content.encode(), "f.csv", lambda row, below: "ID" in row)
    assert (table.separator, table.header) == (separator, ["Name", "ID"])
    assert list(table.rows()) == [(4, [f"a,{ending}b", "1"]), (7, ["c", "2"])]
    assert text.read_csv(content.encode(), "f.csv", lambda row, below: 0) is None
