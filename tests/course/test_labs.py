"""What a lab's source says about what counts, and about its data."""

import os
import shutil
from pathlib import Path

import pytest

from autograder.course.labs import COUNTED, labs
from labkit import course
from labkit.errors import InputError
from labkit.work.cells import FOR_PRACTICE

SMALL = next(Path(__file__).parents[1].rglob("small-lab.py"))


@pytest.fixture
def source(tmp_path, monkeypatch):
    """The small lab's source, in a course of its own that is read on first use."""
    monkeypatch.setenv("LABKIT_LABS", str(tmp_path))
    monkeypatch.setattr(course, "ROOT", tmp_path)
    return Path(shutil.copy(SMALL, tmp_path))


def edit(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_an_optional_part_is_for_practice_and_says_so(source):
    edit(source, "# ### Exercise: `break", "# ## 2. Optional: more\n#\n# ### Exercise: `break")
    lab = labs()["small-lab"]
    assert lab.practice == ("break_even_precision", "the_advice")
    text = "".join(cell.source for cell in lab.solved().cells)
    assert text.count(FOR_PRACTICE) == 2 and "**3 points.**" not in text and "**5 points" in text


def test_the_instructors_list_says_what_counts(source):
    edit(source, "# ### Exercise: `break", "# ## Optional: more\n#\n# ### Exercise: `break")
    source.with_name(COUNTED).write_text('\ufeffsmall-lab = ["the_advice", "cost_per_order"]')
    assert labs()["small-lab"].practice == ("the_cost", "break_even_precision")


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ('small-lab = ["the_advise"]', "one or more of these: cost_per_order, the_cost"),
        ("small-lab = []", "one or more"),
        ('small = ["the_advice"]', "no lab called small. There are: small-lab"),
        ("small-lab = [the_advice]", "line 1.*Write each line as"),
    ],
)
def test_a_fault_in_that_list_is_named(typed, message, source):
    source.with_name(COUNTED).write_text(typed)
    with pytest.raises(InputError, match=message):
        labs()


def with_data(source, week="week-04", content="1"):
    for name in ("bikes.csv", "rides/2026.csv", "exam.csv", "MODEL_CARD.md"):
        (source.parent / week / name).parent.mkdir(parents=True, exist_ok=True)
        (source.parent / week / name).write_text(content)
    edit(source, "week-04", week)
    edit(
        source, "y, flagged =", 'a = "./bikes.csv", f"rides/{1}.csv", "MODEL_CARD.md"\ny, flagged ='
    )


def test_a_labs_data_is_what_its_code_names_and_its_first_cell_brings_it(source, monkeypatch):
    with_data(source)
    lab, home = labs()["small-lab"], source.parent / "home"
    assert list(lab.data) == ["bikes.csv", "rides/2026.csv"]
    first = next(cell.source for cell in lab.solved().cells if cell.cell_type == "code")
    home.mkdir()
    monkeypatch.chdir(home)
    exec(first, {})
    assert (home / "rides/2026.csv").read_text() == "1"

    (home / "bikes.csv").write_text("edited")
    exec(first, {})
    assert (home / "bikes.csv").read_text() == "edited"
    os.utime(home / "bikes.csv", (0, 0))  # the course's file is then the newer
    exec(first, {})
    assert sorted(path.read_text() for path in home.glob("*.csv")) == ["1", "edited"]
    assert (home / "bikes.csv").read_text() == "1"


def test_two_weeks_cannot_have_different_data_of_one_name(source):
    other = Path(shutil.copy(source, source.with_name("other-lab.py")))
    with_data(source)
    with_data(other, "week-05", "2")
    with pytest.raises(InputError, match="bikes.csv differ"):
        labs()
