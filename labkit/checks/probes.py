"""Judge a function by what it hands to a metric, whatever its random stream.

With the sizes that the cases use, a right answer trips one of the random conditions less than
once in a billion runs.
"""

import functools
import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from labkit.checks.calls import Caller, Fault
from labkit.checks.exercises import Facts
from labkit.checks.tables import columns_of, numbers
from labkit.checks.values import one_each

SOUND: Facts = {"resampling": "sound"}
MANY = 30
"""Resamples enough to judge how often each row is drawn."""
NEAR_FAULTS = ("one never drawn", "gain", "stratified", "uneven", "unpaired")
"""Found only in a function that does resample, with replacement and with its labels."""


def callback(function: Callable[..., Any]) -> Callable[..., Any]:
    """A lab's own function, to pass as an argument. Calling it is not passing work to labkit."""
    return functools.wraps(function)(lambda *args, **kwargs: function(*args, **kwargs))


class Recorder:
    """A metric whose value tells which labels and scores it was given. Scores must be distinct."""

    def __init__(self, call: Caller) -> None:
        self.call = call
        self.seen: dict[float, tuple[np.ndarray, np.ndarray]] = {}

    def metric(self, y: Any, scores: Any) -> float:
        labels, values = np.array(y, dtype=float).ravel(), np.array(scores, dtype=float).ravel()
        if len(labels) != len(values):
            sizes = f"{len(labels)} labels and {len(values)} scores"
            raise Fault("unequal", f"`metric` was given {sizes}. They should be the same rows.")
        if not set(labels.tolist()) <= {0, 1}:
            raise Fault(
                "swapped", "`metric` was given scores first. Call it as `metric(y, scores)`."
            )
        value = 1e6 * math.fsum(np.sin(997 * values * values + 3 * labels).tolist())
        self.seen[value] = labels, values
        return value

    def rows(self, results: list[float], argument: str, where: str) -> list[list[int]]:
        """For each result, which should have come from `argument`, the positions of its rows."""
        inputs = [self.seen[self._unrounded(value, where)] for value in results]
        labels, scores = (np.concatenate(part) for part in zip(*inputs, strict=True))
        rows = pd.Index(self.call.case.args[argument]).get_indexer(pd.Index(scores))
        if (rows < 0).any():
            raise Fault("other scores", f"{where} was not measured on `{argument}`.")
        if (np.array(self.call.case.args["y"])[rows] != labels).any():
            raise Fault(
                "labels apart",
                "`metric` was given one row's score with another row's label. "
                "Each score should stay with its own label.",
            )
        ends = np.cumsum([len(each) for each, _ in inputs])
        return [np.sort(resample).tolist() for resample in np.split(rows, ends[:-1])]

    def _unrounded(self, value: float, where: str) -> float:
        if value in self.seen:
            return value
        returned = np.array([math.inf, *self.seen])
        nearest = returned[np.argmin(np.abs(returned - value))]
        if not abs(nearest - value) <= 0.5:
            raise Fault("not the metric", f"{where} holds a value that `metric` never returned.")
        if abs(nearest - value) > 1e-7:
            self.call.slips["rounded"] = "Your values are rounded. Return them as they are."
        return nearest


def paired_resamples(call: Caller) -> Facts:
    recorder, y = Recorder(call), call.case.args["y"]

    def run(**changes: Any) -> Facts:
        facts = columns_of(call(metric=recorder.metric, **changes), ["a", "b", "gain"])
        if absent := [name for name in ("a", "b", "gain") if name not in facts]:
            raise Fault("wrong columns", f"Your table has no column `{absent[0]}`.")
        one_each(facts["a"], call.case.args["n_resamples"], "resample")
        return facts

    facts = run()
    drawn_a = recorder.rows(facts["a"], "scores_a", "Column `a`")
    drawn_b = recorder.rows(facts["b"], "scores_b", "Column `b`")
    _judge_draws(drawn_a, len(y), "row")
    if drawn_a != drawn_b:
        raise Fault(
            "unpaired",
            "`a` and `b` were measured on different rows. Use the same rows.",
        )
    if (
        len(drawn_a) >= MANY
        and len(y) > 9
        and len({sum(y[row] for row in rows) for rows in drawn_a}) == 1
    ):
        raise Fault(
            "stratified", "Every resample had the same number of positives. It should vary."
        )
    for a, b, gain in zip(facts["a"], facts["b"], facts["gain"], strict=True):
        if not abs(gain - (a - b)) <= 1:
            row = f"a = {a:,.0f} and b = {b:,.0f}"
            raise Fault("gain", f"With {row}, your gain is {gain:,.0f}. It should be {a - b:,.0f}.")
    if len(y) < 4:
        _judge_tiny(call, drawn_a, lambda result: columns_of(result, ["a"])["a"])
    _judge_seed(call, run, facts)
    return SOUND


def _judge_tiny(call: Caller, draws: list[list[int]], read: Callable[[Any], list[float]]) -> None:
    """With so few rows, some resamples must hold no positive, and a metric be undefined there."""
    y = call.case.args["y"]
    if all(any(y[row] for row in rows) for rows in draws):
        raise Fault("redrawn", "Every resample held a positive. With so few rows, some should not.")
    values = read(call(metric=lambda y, scores: 1.0 if np.any(y) else math.nan))
    if len(values) != len(draws):
        raise Fault("NaN dropped", "Where `metric` gave NaN, the resample is missing.")
    if not any(map(math.isnan, values)):
        raise Fault("NaN replaced", "Where `metric` gave NaN, your result has a number. Keep NaN.")


def block_resamples(call: Caller) -> Facts:
    recorder = Recorder(call)
    blocks, names = pd.factorize(np.array(call.case.args["blocks"], dtype=object), sort=True)

    def run(**changes: Any) -> list[float]:
        result = call(metric=recorder.metric, **changes)
        return one_each(result, call.case.args["n_resamples"], "resample")

    values, draws = run(), []
    drawn_rows = recorder.rows(values, "scores", "The result")
    for rows in drawn_rows:
        copies, times = np.bincount(rows, minlength=len(blocks)), np.zeros(len(names), dtype=int)
        times[blocks] = copies
        if (times[blocks] != copies).any():
            raise Fault("split", "A resample held part of a block. It should take whole blocks.")
        draws.append(np.repeat(np.arange(len(names)), times).tolist())
    _judge_draws(draws, len(names), "block")
    if len(blocks) < 4:
        _judge_tiny(call, drawn_rows, lambda result: numbers(result, "The result"))
    _judge_seed(call, run, values)
    return SOUND


def _judge_draws(draws: list[list[int]], count: int, unit: str) -> None:
    if sizes := {len(draw) for draw in draws} - {count}:
        kind = "too few" if min(sizes) < count else "too many"
        size = min(sizes) if kind == "too few" else max(sizes)
        raise Fault(kind, f"A resample held {size} {unit}s. It should hold {count}, like the data.")
    if all(len(set(draw)) == count for draw in draws):
        raise Fault("no repeats", f"Every resample held each {unit} once. Some should repeat.")
    if all(draw == draws[0] for draw in draws):
        raise Fault("all alike", f"All {len(draws)} resamples were the same. They should differ.")
    if len(draws) < MANY:
        return
    totals = Counter(drawn for draw in draws for drawn in draw)
    if never := [position for position in range(count) if position not in totals]:
        raise Fault(
            "one never drawn" if len(never) == 1 else "never drawn",
            f"In {len(draws)} resamples, the {unit} at position {never[0]} was never drawn. "
            f"Every {unit} should have the same chance.",
        )
    fair = totals.total() / count
    for times in (max(totals.values()), min(totals.values())):
        if _surprise(times, totals.total(), 1 / count) > 27:
            raise Fault(
                "uneven",
                f"One {unit} was drawn {times} times, where a fair draw gives about {fair:.0f}. "
                f"Every {unit} should have the same chance.",
            )


def _surprise(hits: int, tries: int, chance: float) -> float:
    """Chernoff's bound: a count this far out has a probability under e to the minus this."""
    pairs = (hits, tries * chance), (tries - hits, tries * (1 - chance))
    return sum(seen * math.log(seen / expected) for seen, expected in pairs if seen)


def _judge_seed(call: Caller, run: Any, first: object) -> None:
    if "seed" not in call.case.args:
        return
    if run() != first:
        raise Fault("unrepeatable", "Two calls with the same seed differed. They should be equal.")
    if run(seed=call.case.args["seed"] + 1234) == first:
        raise Fault("seed ignored", "Two different seeds gave the same result. They should differ.")
