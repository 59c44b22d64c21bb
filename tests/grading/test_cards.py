"""A model card that comes as a file of its own is shown with the lab that it belongs to."""

import pytest

from autograder.results.records import Results
from labkit import card
from tests.grading.handing_in import worked, zip_of
from tests.grading.small_course import quickly_graded

LAB = card.render("late orders (simulated data)", {"Not for": "Judging sellers."})
PROJECT = card.render("cancelled, from mine.csv", {"Not for": "Setting prices."})
RETITLED = card.render("my model", {"Not for": "Anything."})


@pytest.mark.parametrize(
    ("files", "of_lab", "of_project"),
    [
        ({"my-card/MODEL_CARD.md": RETITLED, "my-project/MODEL_CARD.md": LAB}, RETITLED, LAB),
        ({"MODEL_CARD.md": PROJECT}, None, PROJECT),
        ({"MODEL_CARD.md": PROJECT, "MODEL_CARD-1.md": LAB}, LAB, PROJECT),
        ({"MODEL_CARD.md": card.render("late orders", {}), "MODEL_CARD.new.md": LAB}, LAB, None),
        ({"model card.md": RETITLED}, RETITLED, RETITLED),
    ],
    ids=["in folders", "one loose", "both loose", "the fuller one", "cannot be told"],
)
def test_each_lab_shows_its_own_card(tmp_path, files, of_lab, of_project):
    files = files | {f"my-{lab}.ipynb": worked(lab) for lab in ("lab", "project")}
    source = zip_of(tmp_path / "in.zip", {f"s/{name}": text for name, text in files.items()})
    quickly_graded(source, tmp_path / "out")
    results = Results(tmp_path / "out")
    for record, text in zip(results, (of_lab, of_project), strict=True):
        assert (record.card and results.file(record, record.card).read_text("utf-8")) == text
        shown = results.filed(record).read_text("utf-8")
        for row in ("Judging sellers.", "Setting prices.", "Anything."):
            assert (row in shown) == (row in (text or ""))
