"""A rate in each slice, with its uncertainty.

A z value says how far a result lies from what chance gives, in standard errors. Each is worked out
from the rows. If rows come in groups, such as weeks, it is worked out from the groups too, and the
weaker evidence counts.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaincinv, ndtri, rel_entr, stdtr, stdtrit

from labkit.audit.arrays import Floats, divide, with_odds

Z = float(ndtri(0.975))


def _lower_end(hits: np.ndarray, trials: np.ndarray) -> Floats:
    """Of Wilson's interval, which gives 4 caught of 4 as 0.51 to 1, where resampling says 1."""
    # The smaller root of (hits - trials p)^2 = Z^2 trials p (1 - p), in a form exact at 0 hits.
    rate = divide(hits, trials)
    return 2 * hits * rate / (2 * hits + Z**2 + Z * np.sqrt(Z**2 + 4 * hits * (1 - rate)))


def z_needed(chance: float, tests: int) -> float:
    """The z value that any of `tests` tests passes with at most this chance (Bonferroni)."""
    return float(-ndtri(chance / max(tests, 1)))


@dataclass(frozen=True)
class GroupCounts:
    """Hits and trials for each pair of a slice and a group that has rows."""

    slice: np.ndarray
    group: np.ndarray
    hits: np.ndarray
    trials: np.ndarray


@dataclass(frozen=True)
class Rate:
    """Hits out of trials, for each slice."""

    hits: np.ndarray
    trials: np.ndarray
    by_group: GroupCounts | None = None
    odds: Floats | float = 1.0
    """How much more a hit weighs than another trial, in a file that was sampled by class."""

    @property
    def value(self) -> Floats:
        return with_odds(divide(self.hits, self.trials), self.odds)

    @property
    def elsewhere(self) -> Floats:
        """The rate in all the other slices together."""
        rate = divide(self.hits.sum() - self.hits, self.trials.sum() - self.trials)
        return with_odds(rate, self.odds)

    def opposite(self) -> "Rate":
        """One minus the rate."""
        counts = self.by_group
        by_group = counts and replace(counts, hits=counts.trials - counts.hits)
        return Rate(self.trials - self.hits, self.trials, by_group, 1 / self.odds)

    def columns(self, name: str) -> dict[str, Floats]:
        """Columns `name`, `name_low` and `name_high`: the rate and its 95% Wilson interval."""
        worth = self._worth(0.025)
        hits, trials = self.hits * worth, self.trials * worth
        ends = [_lower_end(hits, trials), 1 - _lower_end(trials - hits, trials)]
        low, high = with_odds(ends, self.odds)
        return {name: self.value, f"{name}_low": low, f"{name}_high": high}

    def bounds(self, tail: float) -> Floats:
        """Exact (Clopper-Pearson) bounds, each of which is wrong with a chance of `tail`."""
        worth = self._worth(tail)
        hits, others = self.hits * worth, (self.trials - self.hits) * worth
        low = np.where(hits > 0, betaincinv(hits, others + 1, tail), 0)
        high = np.where(others > 0, betaincinv(hits + 1, others, 1 - tail), 1)
        return with_odds([low, high], self.odds)

    def z_over(self, limit: float | Floats) -> Floats:
        """The evidence that each slice's rate is above `limit`. It is 0 if there is none."""
        limit = with_odds(limit, 1 / self.odds)
        # Half a hit less, because counts are whole.
        hits = np.maximum(self.hits - 0.5, self.trials * limit)
        return self._weaker(_deviance(hits, self.trials, limit), limit, share=0)

    def z_over_elsewhere(self) -> Floats:
        """The evidence that each slice's rate is above that of the other slices together."""
        total, all_trials = self.hits.sum(), self.trials.sum()
        pooled, others = divide(total, all_trials), all_trials - self.trials
        hits = np.maximum(self.hits - 0.5, self.trials * pooled)
        deviance = _deviance(hits, self.trials, pooled) + _deviance(total - hits, others, pooled)
        return self._weaker(deviance, pooled, share=divide(self.trials, all_trials))

    def _weaker(self, deviance: Floats, rate: Floats, share: Floats | float) -> Floats:
        """The z value of the rows, or if it is lower, that of Student's t test on the groups."""
        z = np.sqrt(np.fmax(deviance, 0))
        if (cells := self.by_group) is None:
            return z
        # A group gives the excess of its cell, less the slice's `share` of its whole excess. So
        # between slices, a week that is bad for all of them adds no noise.
        excess = cells.hits - cells.trials * np.broadcast_to(rate, z.shape)[cells.slice]
        whole, groups = np.bincount(cells.group, excess), len(np.unique(cells.group))
        squares = np.bincount(cells.slice, excess**2, len(z)) + share**2 * (whole**2).sum()
        squares -= 2 * share * np.bincount(cells.slice, excess * whole[cells.group], len(z))
        total = self.hits - self.trials * rate
        t = divide(total, np.sqrt(np.maximum(groups * squares - total**2, 0) / max(groups - 1, 1)))
        return np.fmin(z, np.maximum(-ndtri(stdtr(groups - 1, -t)), 0))

    def _worth(self, tail: float) -> Floats | float:
        """How many independent trials one trial is worth (Korn and Graubard's method)."""
        if (cells := self.by_group) is None:
            return 1.0
        rate, size = divide(self.hits, self.trials), len(self.hits)
        groups = np.maximum(np.bincount(cells.slice[cells.trials > 0], minlength=size), 2)
        excess = cells.hits - cells.trials * rate[cells.slice]
        squares = np.bincount(cells.slice, excess**2, size)
        worth = divide(self.trials * rate * (1 - rate), squares * groups / (groups - 1))
        few = stdtrit(np.maximum(self.trials, 2) - 1, tail) / stdtrit(groups - 1, tail)
        return np.fmin(np.fmin(worth, 1) * few**2, 1)


def _deviance(hits: Floats, trials: np.ndarray, rate: float | Floats) -> Floats:
    hits = np.clip(hits, 0, trials)
    return 2 * (rel_entr(hits, trials * rate) + rel_entr(trials - hits, trials * (1 - rate)))
