"""What a student sees of the tutor."""

import re

import numpy as np
import pytest

from labkit.checks import Tutor
from labkit.checks import tutor as module
from labkit.checks.notices import MIME
from labkit.errors import InputError
from tests.checks.answering import notebook

STUCK = "def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1): raise NotImplementedError()"


@pytest.fixture
def shown(monkeypatch):
    notices = []
    monkeypatch.setattr(module, "display", notices.append)
    return notices


def test_a_hint_cell_gives_nothing_away_until_a_hint_is_opened(shown):
    tutor = Tutor("lab", {})
    tutor.hints("flag_top")
    bundle = shown[0]._repr_mimebundle_()
    closed = re.findall("<details(?![^>]*open).*?</details>", bundle["text/html"], re.DOTALL)
    assert len(closed) == len(tutor.exercises["flag_top"].hints) and shown[0].body == ""


def test_a_checks_data_names_its_outcome(shown):
    Tutor("lab", notebook("lab", STUCK)).check("cost_per_order")
    data = shown[0]._repr_mimebundle_()[MIME]
    assert data["kind"] == "not-attempted"


def test_progress_counts_and_lists(shown):
    Tutor("lab", notebook("lab", "del flag_top")).progress()
    assert shown[0].title == "10 of 11 exercises pass"
    assert "Not attempted  flag_top" in shown[0].body


def test_a_cell_waits_for_its_exercise(shown):
    tutor = Tutor("lab", notebook("lab", STUCK))
    assert tutor.ready("flag_top")
    assert not tutor.ready("flag_top", "cost_per_order")
    assert [notice.title for notice in shown] == ["This cell waits for `cost_per_order` to pass"]


def test_being_stuck_does_not_block_an_exercise_that_builds_on_it(shown):
    namespace = notebook("lab", STUCK)
    tutor = Tutor("lab", namespace)
    assert tutor.ready("cheapest_threshold")
    assert namespace["cheapest_threshold"]([0, 1], np.array([0.2, 0.6]), [0.1, 0.5]) == 0.5
    assert tutor.verdict("cost_per_order").outcome == "not-attempted"


def test_what_a_student_prints_stays_text(shown):
    cell = "def flag_top(scores, share): print('<script>x</script>')"
    Tutor("lab", notebook("lab", cell)).check("flag_top")
    bundle = shown[0]._repr_mimebundle_()
    assert "<script>x</script>" in bundle["text/plain"]
    assert "&lt;script&gt;" in bundle["text/html"]
    assert "<script>" not in bundle["text/html"]


def test_a_misspelt_name_lists_the_right_ones():
    with pytest.raises(InputError, match="cost_per_order"):
        Tutor("lab", {}).check("cost")
    with pytest.raises(InputError, match="credit-lab"):
        Tutor("credit", {})
