"""A small, seeded run of benchmarks/audit_verdicts.py."""

import pytest

from benchmarks import audit_verdicts as sim

SOUND = {name: draw for name, draw in sim.SOUND.items() if "50 slices" not in name}


@pytest.mark.parametrize("name", SOUND | sim.UNEQUAL_RATES)
def test_a_sound_model_is_rarely_accused(name):
    assert sim.share_of(sim.named, (SOUND | sim.UNEQUAL_RATES)[name], 60) <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize("name", SOUND)
def test_a_sound_model_is_rarely_blocked(name):
    assert sim.share_of(sim.blocks, SOUND[name], 100) <= 0.05


@pytest.mark.parametrize("name", sim.UNFIT)
def test_a_model_that_flags_everybody_or_lacks_evidence_never_passes(name):
    assert sim.share_of(sim.blocks, sim.UNFIT[name], 10) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "wrong", ["report_names_a_slice", "its_config_blocks", "search_finds_a_slice", "acts_on_noise"]
)
def test_whole_reports_are_rarely_wrong(wrong):
    assert sim.share(getattr(sim, wrong), 40) <= 0.05


@pytest.mark.parametrize(
    "fault", [("recall", 0.5), ("false positive rate", 0.33), ("ROC AUC", 0.55)]
)
def test_a_planted_fault_is_found(fault):
    assert sim.share(lambda rng: 0 in sim.named(sim.planted(rng, 1_000, *fault)), 20) >= 0.9
    if fault[0] != "false positive rate":
        assert sim.share(lambda rng: sim.blocks(sim.planted(rng, 1_000, *fault)), 10) >= 0.9
