import pytest

from autograder import marking


@pytest.fixture
def no_shrinking(monkeypatch):
    """Shrinking only chooses the input that a message shows, and takes many calls."""
    monkeypatch.setattr(marking, "MOST_TRIALS", 0)
