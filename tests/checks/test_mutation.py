"""A mechanical change to a model answer loses points, unless it changes nothing that is asked.

`corpus/<lab>/equivalent-mutants.toml` says why each surviving change is a right answer.
"""

import tomllib

import pytest

from autograder.checks.answers import model_answer
from labkit.checks.exercises import load_exercises
from tests.checks.answering import CORPUS, EXERCISES, SEEDS, is_caught, solved_cases
from tests.checks.mutants import mutants


def equivalent(lab, name):
    path = CORPUS / lab / "equivalent-mutants.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")).get(name, {}) if path.exists() else {}


@pytest.mark.slow
@pytest.mark.parametrize(("lab", "name"), EXERCISES)
def test_every_mutant_that_behaves_differently_is_caught_under_each_seed(lab, name):
    changes, explained = list(mutants(model_answer(lab, name))), equivalent(lab, name)
    assert changes
    shown = load_exercises(lab)[name].cases
    unseen = [(c, source) for c, source in changes if not is_caught(lab, name, [source], shown)]
    for seed in SEEDS:
        hidden = solved_cases(lab, name, seed)
        survivors = [c for c, source in unseen if not is_caught(lab, name, [source], hidden)]
        assert [change for change in survivors if not any(p in change for p in explained)] == []
        assert len(survivors) == len(explained)
    print(f"{lab} {name}: {len(changes)} mutants, {len(explained)} equivalent")
