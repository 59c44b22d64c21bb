"""What the slices show, in words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from labkit.audit.costs import LEAST_GROUPS
from labkit.audit.evaluation import Evaluation
from labkit.audit.report.phrases import amount, count, multiple, percent, some
from labkit.audit.slices import slice_name
from labkit.audit.weaknesses import ALARMS, FEW, FLAGS_LACK, FLAGS_LOSE, MISSES, RANKING, Weakness

_MOST_NAMED = 3
_ELSEWHERE = "{reference} in the other slices"
# For each kind: its headline, what is measured, and what that is compared with.
_WORDS = {
    RANKING: ("The model ranks worse", "ROC AUC", _ELSEWHERE),
    ALARMS: ("False alarms are more common", "the false positive rate", _ELSEWHERE),
    MISSES: ("Misses are more common", "the share of positives missed", _ELSEWHERE),
    FLAGS_LOSE: (
        "Flagging loses money",
        "the cost per row of the false alarms",
        "{reference} for the misses that flagging avoids",
    ),
    FLAGS_LACK: (
        "Not flagging loses money",
        "the cost per row of the misses",
        "{reference} for the false alarms that would avoid them",
    ),
}


@dataclass(frozen=True)
class Finding:
    topic: str
    """The section of the report: decision, ranking, slices, reliability or periods."""
    headline: str
    detail: str

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}"


def named(evaluation: Evaluation) -> list[Weakness]:
    return [weakness for weakness in evaluation.weaknesses if not weakness.excused]


def discovered(evaluation: Evaluation) -> list[Weakness]:
    """What the search confirmed, less what the named slices show already."""
    already = {weakness.conditions for weakness in named(evaluation)}
    found = evaluation.discovery.found if evaluation.discovery else []
    return [each for each in found if each.conditions not in already]


def weak_slices(evaluation: Evaluation) -> list[Weakness]:
    return named(evaluation) + discovered(evaluation)


def slice_findings(evaluation: Evaluation) -> Iterator[Finding]:
    """The clearest first."""
    final, search = evaluation.parts[-1], evaluation.discovery
    yield from _told(named(evaluation), f"On {final.name}")
    if search:
        opening = f"The search found it on {search.searched_on}. On {search.confirmed_on}"
        yield from _told(discovered(evaluation), opening)
    if small := _too_small(evaluation):
        detail = f"On {final.name}, these have under {FEW} positives or negatives: {small}."
        detail += " The gate blocks them. Collect more rows, or join small slices."
        yield Finding("slices", "Some slices are too small to judge.", detail)


def _by_fault(weak: Iterable[Weakness]) -> Iterable[list[Weakness]]:
    """Slices of one column with one fault are told together."""
    together: dict[tuple[str, str], list[Weakness]] = {}
    for each in weak:
        together.setdefault((each.column, each.kind), []).append(each)
    return together.values()


def _told(weak: list[Weakness], opening: str) -> Iterable[Finding]:
    said: dict[frozenset, tuple[str, str]] = {}
    for first, *others in _by_fault(weak):
        fault = _WORDS[first.kind][0]
        headline, detail = f"{fault} where {first.where}.", f"{opening}, {_figures(first)}."
        if first.conditions in said:
            headline, earlier = said[first.conditions]
            detail = f"{earlier} {fault} there too: {_figures(first, with_n=False)}."
        if others:
            also = [f"where {w.where} ({_written(w, w.value)}, n = {w.n:,})" for w in others]
            detail += f" {fault} also {some(also, _MOST_NAMED, 'in {} more')}."
        said[first.conditions] = headline, detail
    return (Finding("slices", *words) for words in said.values())


def _written(weakness: Weakness, value: float) -> str:
    return {RANKING: multiple, ALARMS: percent, MISSES: percent}.get(weakness.kind, amount)(value)


def _figures(weakness: Weakness, with_n: bool = True) -> str:
    _, measure, against = _WORDS[weakness.kind]
    value, reference = (_written(weakness, v) for v in (weakness.value, weakness.reference))
    against = against.format(reference=reference)
    there = f" there (n = {weakness.n:,})" * with_n
    return f"{measure}{there} is {value}, against {against}"


def _too_small(evaluation: Evaluation) -> str:
    judged, parts = {(w.column, w.place) for w in weak_slices(evaluation)}, []
    for column, slices in evaluation.parts[-1].slices.items():
        few = np.flatnonzero(np.minimum(slices.positives, slices.negatives) < FEW)
        if small := [f"'{slice_name(slices.names[i])}'" for i in few if (column, i) not in judged]:
            which = some(small, _MOST_NAMED)
            parts.append(f"{len(small):,} of {len(slices.names):,} in {column} ({which})")
    return "; ".join(parts)


def explained_gaps(evaluation: Evaluation) -> Iterator[str]:
    """The gaps in either error that follow from the slices' positive rates, with that cause."""
    for first, *others in _by_fault(each for each in evaluation.weaknesses if each.excused):
        rate = first.slices.rate("positive_rate")
        here, there = (percent(each[first.place]) for each in (rate.value, rate.elsewhere))
        gap, cause = "The false positive rate is higher", "more common"
        values = np.array([first.value, first.reference])
        if first.kind == MISSES:
            gap, cause, values = "Recall is lower", "rarer", 1 - values
        also = some([f"where {each.where}" for each in others], _MOST_NAMED, "in {} more slices")
        yield (
            f"{gap} where {first.where}: {' against '.join(map(percent, values))} in the other "
            f"slices. This follows from the positive rates. Positives are {cause} there ({here} "
            f"against {there}), and a sound model with one threshold then gives such a gap, so it "
            "is not by itself a failure. It can still matter to the people in that slice."
            + f" The same holds {also}."
            * bool(others)
        )


def remarks(evaluation: Evaluation) -> Iterator[str]:
    """How to read the slices: what looks like a failure and is not, and what was not tested."""
    final, unit = evaluation.parts[-1], evaluation.unit
    yield from explained_gaps(evaluation)
    found = evaluation.weaknesses + discovered(evaluation)
    told = {name for weakness in found for name, _ in weakness.conditions}
    if sound := [name for name in final.rows.slices if name not in told]:
        yield (
            f"By {some(sound)}, no slice is clearly served worse than the others on {final.name}. "
            "A wide interval can still hide a weak one."
        )
    columns = list(dict.fromkeys(weakness.column for weakness in named(evaluation)))
    if len(columns) > 1 and len(final.slices) == len(final.rows.slices.columns):
        yield (
            f"Slices of both {columns[0]} and {columns[1]} are weak. To see whether they are the "
            "same rows, name the two columns after --cross."
        )
    if (final.slices or evaluation.discovery) and 0 < (n := final.priced.groups) < LEAST_GROUPS:
        yield (
            f"With only {count(n, unit)} on {final.name}, slices are compared row by row. "
            f"What they show may not hold in other {unit}s."
        )
    if search := evaluation.discovery:
        confirmed = {each.where for each in search.found}
        repeated = len(confirmed - {each.where for each in discovered(evaluation)})
        if search.columns:
            yield (
                f"The search tried {count(len(search.columns), 'column')}, alone and in pairs, on "
                f"{search.searched_on}. It put forward {count(search.candidates, 'slice')}, and "
                f"{search.confirmed_on} confirmed {len(confirmed) or 'none'}"
                + (f", {repeated} of them named already." if repeated else ".")
            )
        else:
            yield "The search had no column to try."
        for reason in dict.fromkeys(search.left_out.values()):
            names = [name for name, why in search.left_out.items() if why == reason]
            yield f"Left out of the search {reason}: {some(names)}."
