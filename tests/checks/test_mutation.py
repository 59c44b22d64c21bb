"""A mechanical change to a model answer loses points, unless it changes nothing that is asked."""

import pytest

from autograder import marking
from autograder.checks.answers import model_answer
from tests.checks.answering import EXERCISES, notebook
from tests.checks.mutants import mutants

# By exercise: a part of each surviving change, and why that mutant is a right answer.
EQUIVALENT = {
    ("credit-lab", "slice_report"): {"('ALL', frame)]": "rows may come in any order"},
    ("credit-lab", "add_interactions"): {
        "-> ['income_stability',": "columns may come in any order",
        "'cash_flow', 'income_stability']": "columns may come in any order",
    },
    ("credit-lab", "evaluation_gate"): {
        "9 -> 8": "either number of places removes only floating-point noise",
        "9 -> 10": "either number of places removes only floating-point noise",
    },
    ("drift-lab", "block_bootstrap"): {"size=len(members))": "replace=True is the default"},
    ("drift-lab", "drift_alarm"): {") ^ (": "no rate is both below and above its range"},
    ("lab", "paired_bootstrap"): {"size=len(y))": "replace=True is the default"},
}


@pytest.mark.parametrize(("lab", "name"), EXERCISES)
def test_every_mutant_that_behaves_differently_is_caught(lab, name):
    changes = list(mutants(model_answer(lab, name)))
    marks = [marking.mark(lab, name, notebook(lab, source)) for _, source in changes]
    survivors = [c for (c, _), m in zip(changes, marks, strict=True) if m.points == m.max_points]
    explained = EQUIVALENT.get((lab, name), {})
    print(f"{lab} {name}: {len(changes)} mutants, {len(survivors)} equivalent")
    assert changes
    assert [change for change in survivors if not any(p in change for p in explained)] == []
    assert len(survivors) == len(explained)
