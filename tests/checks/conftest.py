import pytest

from autograder.checks import shrinking


@pytest.fixture
def no_shrinking(monkeypatch):
    """Shrinking only chooses the input that a message shows, and takes many calls."""
    monkeypatch.setattr(shrinking, "MOST_TRIALS", 0)
