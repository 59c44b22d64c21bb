"""A small, seeded run of benchmarks/audit_verdicts.py."""

import runpy
from types import SimpleNamespace

import pytest

from labkit import course

sim = SimpleNamespace(**runpy.run_path(str(course.ROOT / "benchmarks" / "audit_verdicts.py")))


@pytest.mark.parametrize("options", sim.FILES.values(), ids=sim.FILES)
def test_equal_slices_are_rarely_named(options):
    assert sim.share(lambda rng: sim.named(sim.equal(rng, **options)), 60) <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize("options", sim.FILES.values(), ids=sim.FILES)
def test_a_gate_that_is_just_met_rarely_blocks(options):
    assert sim.share(lambda rng: sim.blocks(sim.equal(rng, **options)), 150) <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize("wrong", ["report_names_a_slice", "search_finds_a_slice", "acts_on_noise"])
def test_whole_reports_are_rarely_wrong(wrong):
    assert sim.share(getattr(sim, wrong), 40) <= 0.05


@pytest.mark.parametrize(
    "fault", [("recall", 0.5), ("false positive rate", 0.31), ("ROC AUC", 0.74)]
)
def test_a_planted_fault_is_found(fault):
    assert sim.share(lambda rng: 0 in sim.named(sim.planted(rng, 1_000, *fault)), 20) >= 0.9
    assert sim.share(lambda rng: sim.blocks(sim.planted(rng, 1_000, *fault)), 10) >= 0.9
