import shutil

import pytest

from tests.grading.handing_in import folder_of, worked
from tests.grading.small_course import SMALL, quickly_graded
from tests.results.helpers import give


@pytest.fixture
def graded(once, tmp_path):
    """A download and its results. Both samples have 8 of 8, and sample1 has 1 point by hand."""

    def make(folder):
        notebook = worked(SMALL, the_cost="Because.")
        folder_of(folder / "in", {"sample1/lab.ipynb": notebook, "sample2/lab.ipynb": notebook})
        quickly_graded(folder / "in", folder / "out")
        give(folder / "out", "sample1", the_cost=1)

    shutil.copytree(once("two-graded", make), tmp_path, dirs_exist_ok=True)
    return tmp_path / "in", tmp_path / "out"
