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


@pytest.mark.parametrize(
    "written",
    [
        f"{card.prompt('Not for')}\n\nSellers.\n\n{card.prompt('Data')}\n",
        "**Not for.** Sellers.\n\n**Data.**",
        "- **not for**: Sellers.\n- **Data**:",
        "# Model card: x\n\n## Not for\n\nSellers.\n\n## Data\n\n*To do: Where from?*\n<!-- x -->",
        "Not for: Sellers.\nData:",
    ],
)
def test_rows_are_found_however_they_are_headed(written):
    assert card.rows_in(written) == {"Not for": "Sellers.", "Data": ""}


def test_a_sentence_that_starts_with_a_rows_name_starts_no_row():
    text = "Data from 2019.\nModel drift is likely.\n*Model* users, or any automatic\ndecision."
    assert card.rows_in(f"**Not for.** {text}") == {"Not for": text}


def test_a_draft_becomes_the_one_card(tmp_path):
    path = tmp_path / "MODEL_CARD.md"
    draft = card.draft(path, card.render("x", {"Data": "9 rows.\n\n*To do: Where from?*"}))
    assert draft.save(tmp_path, {"Data": r"From C:\1.", "Not for": "Sellers.", "Split": ""})
    rows = {"Data": "9 rows.\n\nFrom C:\\1.", "Not for": "Sellers."}
    assert path.read_text(encoding="utf-8").startswith(card.render("x", rows))
    path.write_text("mine", encoding="utf-8")
    assert not card.draft(path, draft.text).save(tmp_path, rows)
    assert [file.read_text(encoding="utf-8") for file in tmp_path.iterdir()] == ["mine"]
