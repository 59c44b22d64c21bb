import json

import pytest

from autograder.course import masters
from autograder.grading.judge import Limits
from autograder.grading.runner import Runner


@pytest.fixture(scope="module")
def limits():
    return Limits(seconds=2)


@pytest.fixture(scope="module")
def mark(limits):
    """Mark a notebook of the lab that it names, with these files beside it."""
    runner = Runner(limits, seed="a seed for tests")

    def marked(notebook, files=None):
        lab = notebook.metadata.labkit.lab
        rebuilt = masters.rebuilt(json.dumps(notebook).encode(), lab)
        return runner.mark(rebuilt, {name: text.encode() for name, text in (files or {}).items()})

    yield marked
    runner.close()
