import pytest

from labkit import card, course
from labkit.errors import InputError


def test_the_template_is_the_empty_card():
    template = (course.ROOT / "week-04" / "MODEL_CARD.md").read_text(encoding="utf-8")
    assert template == card.render("your model", {})


def test_rows_left_out_or_blank_show_their_question():
    text = card.render("churn", {"Data": "1,000 accounts.", "Model": "  "})
    assert "## Data\n\n1,000 accounts.\n" in text
    assert text.count("To do") == 10
    assert card.ROWS["Model"] in text


def test_a_misspelt_row_is_not_lost_silently():
    with pytest.raises(InputError, match="no row 'Perfomance'"):
        card.render("churn", {"Perfomance": "Lift 2."})


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_an_untouched_card_is_replaced(tmp_path, newline):
    path = card.save(tmp_path / "new folder" / "MODEL_CARD.md", "São Paulo\n")
    path.write_bytes(newline.join([*path.read_bytes().splitlines(), b""]))
    assert card.save(path, "second\n") == path
    assert path.read_text(encoding="utf-8").startswith("second\n")


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace(b"first", b"mine"),
        lambda text: text + b"a line at the end\n",
        lambda text: b"all my own",
        lambda text: b"S\xe3o Paulo " + text,
    ],
)
def test_an_edited_card_is_kept_and_so_is_an_edited_successor(tmp_path, edit):
    kept = {}
    for name in ["MODEL_CARD.md", "MODEL_CARD.new.md", "MODEL_CARD.new2.md"]:
        path = card.save(tmp_path / "MODEL_CARD.md", "first\n")
        assert path.name == name
        kept[path] = edit(path.read_bytes())
        path.write_bytes(kept[path])
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == kept


def test_plain_leaves_no_markup():
    assert card.plain("<b>[x](y)\n# *z*") == r"\<b\>\[x\](y) \# \*z\*"
