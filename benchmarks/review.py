"""Is the review lab fair? Sound analyses, known wrong methods and guessers, on many cases.

    python -m benchmarks.review [--cases 1000]

Half of the cases have the settings of practice, and half those of the marked cases. No program
here understands a brief: `read_brief` looks its meaning up in the settings.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.calibration import calibration_curve
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import precision_recall_curve, roc_auc_score
from sklearn.model_selection import cross_val_predict

from autograder import review as marked
from labkit import audit, review
from labkit.metrics import lift
from labkit.review import answers, making
from labkit.review.cases import THRESHOLDS, Case, generator, standard_error
from labkit.review.checking import MIDDLE_ERRORS, POINTS, Finding, findings
from labkit.review.feedback import Feedback
from labkit.review.making import Key

Answers = dict[str, Any]
FULL = sum(POINTS.values())
SETTINGS = (making.settings(), making.settings(marked.SETTINGS))


@dataclass
class Work:
    """A case as a student has it."""

    case: Case

    def __post_init__(self) -> None:
        rows = self.case.rows
        self.valid, self.test = (rows[rows["split"] == name] for name in ("validation", "test"))
        self.columns = list(rows.columns[4:])
        self.costs = self.case.miss_cost, self.case.alarm_cost

    def read_brief(self) -> tuple[str | None, bool]:
        """The feature that is known too late, and whether the use needs probabilities."""
        brief = self.case.brief
        setting = next(s for group in SETTINGS for s in group if s["title"] == brief.title)
        late = [
            *setting["late"],
            *(setting["second"] if brief.moment == setting["moments"][0] else ()),
        ]
        leak = next((name for name in brief.features if name in late), None)
        return leak, brief.use == setting["probability"]

    def conclude(
        self, threshold: float, saving: Any, calibrated: bool, weak: str | None, loses: bool
    ) -> Answers:
        leak, needs_probabilities = self.read_brief()
        problem = "leak" if leak else "drift" if loses else "slice" if weak else "none"
        act = problem == "none" and (calibrated or not needs_probabilities)
        found = {"threshold": threshold, "saving": saving, "calibrated": calibrated}
        return found | {"problem": problem, "where": leak or weak, "act": act}

    def threshold(self, rows: pd.DataFrame, *costs: float) -> float:
        return min(audit.choose_threshold(rows["outcome"], rows["score"], None, *costs), 1)

    def saving(self, rows: pd.DataFrame, threshold: float, *costs: float) -> pd.DataFrame:
        return audit.saving(rows["outcome"], rows["score"], threshold, *costs or self.costs)

    @cached_property
    def slices(self) -> pd.DataFrame:
        y, scores = self.valid["outcome"], self.valid["score"]
        threshold = self.threshold(self.valid, *self.costs)
        return pd.concat(audit.by_slice(y, scores, self.valid[c], threshold) for c in self.columns)


def with_the_library(work: Work) -> Answers:
    threshold = work.threshold(work.valid, *work.costs)
    saving = work.saving(work.test, threshold).loc["cheapest"]
    bins = audit.reliability(work.valid["outcome"], work.valid["score"]).query("n >= 200")
    calibrated = (bins["mean_score"] - bins["observed_rate"]).abs().max() <= 0.05
    weak = next(iter(work.slices.query("roc_auc_low < 0.55").index), None)
    return work.conclude(threshold, saving, calibrated, weak, saving["high"] < 0)


def as_in_the_first_lab(work: Work) -> Answers:
    """A grid, a percentile bootstrap of 300 resamples rounded to cents, and scikit-learn."""
    miss, alarm = work.costs

    def cost(y: np.ndarray, flagged: Any) -> float:
        return float(miss * (y & ~flagged).mean() + alarm * (~y & flagged).mean())

    y, scores = work.valid["outcome"].to_numpy() == 1, work.valid["score"].to_numpy()
    threshold = min(np.arange(5, 96) / 100, key=lambda t: cost(y, scores >= t))
    observed, stated = calibration_curve(y, scores, n_bins=5, strategy="quantile")
    weak = None
    for column in work.columns:
        for value, part in work.valid.groupby(column):
            weak = value if roc_auc_score(part["outcome"], part["score"]) < 0.6 else weak
    y, flagged = work.test["outcome"].to_numpy() == 1, work.test["score"].to_numpy() >= threshold
    savings = [
        min(cost(y[i], np.False_), cost(y[i], np.True_)) - cost(y[i], flagged[i])
        for i in np.random.default_rng(0).integers(len(y), size=(300, len(y)))
    ]
    ends = np.percentile(savings, [2.5, 97.5]).round(2)
    calibrated = np.abs(observed - stated).max() < 0.05
    return work.conclude(threshold, ends, calibrated, weak, ends[1] < 0)


def as_a_statistician(work: Work) -> Answers:
    """Theory's threshold where it holds, a t interval from weeks, and lift on test's slices."""
    (miss, alarm), valid, test = work.costs, work.valid, work.test
    tenths = valid.groupby(pd.qcut(valid["score"].rank(method="first"), 10), observed=True)
    calibrated = (tenths["score"].mean() - tenths["outcome"].mean()).abs().mean() < 0.035
    gains = valid["outcome"] * (miss + alarm) - alarm
    best = gains.groupby(valid["score"]).sum()[::-1].cumsum().idxmax()
    threshold = alarm / (alarm + miss) if calibrated else best
    gains = test["outcome"] * (miss + alarm) - alarm
    saved = gains * (test["score"] > threshold) - gains * (gains.sum() > 0)
    weeks = saved.groupby(test["date"].dt.isocalendar()["week"]).mean()
    half = stats.t.ppf(0.975, len(weeks) - 1) * stats.sem(weeks)
    lifts = {
        value: lift(part["outcome"], part["score"])
        for column in work.columns
        for value, part in valid.groupby(column)
    }
    weak = next((value for value in lifts if lifts[value] < 1.25), None)
    ends = saved.mean() - half, saved.mean() + half
    return work.conclude(threshold, ends, calibrated, weak, saved.mean() < 0)


def with_the_library_by_weeks(work: Work) -> Answers:
    """As the first lab calls it. Only the interval differs from `with_the_library`."""
    found, test = with_the_library(work), work.test
    weeks = test["date"].dt.to_period("W")
    table = audit.saving(
        test["outcome"], test["score"], found["threshold"], *work.costs, groups=weeks
    )
    return found | {"saving": table.loc["cheapest"]}


SOUND = (with_the_library, with_the_library_by_weeks, as_in_the_first_lab, as_a_statistician)


def wrong_methods(work: Work, key: Key, right: Answers) -> dict[str, tuple[str, str, Answers]]:
    """Each method that this case can expose: the answer it spoils, its label, and its answers."""
    valid, test, chosen, (miss, alarm) = work.valid, work.test, right["threshold"], work.costs
    table = work.saving(test, chosen)
    low, high = table.loc["cheapest", ["low", "high"]]
    saving, half = (low + high) / 2, (high - low) / 2
    precision, recall, cuts = precision_recall_curve(valid["outcome"], valid["score"])
    f1 = cuts[np.argmax(precision * recall / (precision + recall + 1e-12))]

    def at(label: str, threshold: float) -> tuple[str, str, Answers]:
        ends = work.saving(test, threshold).loc["cheapest"]
        return "threshold", label, {"threshold": threshold, "saving": ends}

    def gives(label: str, ends: Any) -> tuple[str, str, Answers]:
        return "saving", label, {"saving": ends}

    def says(label: str, problem: str, where: str | None = None) -> tuple[str, str, Answers]:
        act = key.allows(problem, key.calibrated)
        return "problem", label, {"problem": problem, "where": where, "act": act}

    cheapest = table.loc["cheapest"]
    found = {
        "a threshold of 0.5": at("one half", 0.5),
        "the threshold with the best F1": at("best F1", f1),
        "the threshold with the best accuracy": at("best accuracy", work.threshold(valid, 1, 1)),
        "a threshold for the default costs": at("default costs", work.threshold(valid)),
        "a threshold for swapped costs": at("swapped costs", work.threshold(valid, alarm, miss)),
        "a saving on validation": gives("on validation", work.saving(valid, chosen).iloc[-1]),
        "a saving on all rows": gives("on all rows", work.saving(work.case.rows, chosen).iloc[-1]),
        "a saving at the default costs": gives(
            "default costs", work.saving(test, chosen, 10, 1).iloc[-1]
        ),
        "a saving with the wrong sign": gives("wrong sign", (-high, -low)),
        "a total saving": gives("a total", (low * len(test), high * len(test))),
        "a saving as a share": gives(
            "a share", np.array([low, high]) / cheapest["alternative_cost"]
        ),
        "one standard error": gives("too narrow", (saving - half / 1.96, saving + half / 1.96)),
    }
    if cheapest["against"] == "everybody":
        found["a saving against nobody"] = gives("other policy", table.loc["nobody"])
    if not key.calibrated:
        found["theory's threshold, uncalibrated"] = at("theory", alarm / (alarm + miss))
    if key.scores == "too extreme":
        agree = abs(valid["score"].mean() - valid["outcome"].mean()) < 0.05
        found["calibration by the mean alone"] = "calibrated", key.scores, {"calibrated": agree}
    if key.problem == "drift":
        found["a threshold from test"] = at("chosen on test", work.threshold(test, miss, alarm))
    if key.problem != "slice":
        found["blaming the lowest recall"] = says("decoy", "slice", work.slices["recall"].idxmin())
    if key.problem != "none":
        found[f"no check for {key.problem}"] = says(key.problem, "none")
    elif abs(valid["outcome"].mean() - test["outcome"].mean()) > 0.02:
        found["calling any change drift"] = says("drift", "drift")
    if key.problem == "none" and not key.calibrated:
        label = "needs probabilities" if key.needs_probabilities else "act on ranking"
        found["acting without reading the use"] = "act", label, {"act": key.needs_probabilities}
    return found


def marks(case: Case, key: Key, given: Answers) -> dict[str, Finding]:
    return findings(case, key, answers.read(case.brief, given))


def points(case: Case, key: Key, given: Answers) -> int:
    return sum(finding.points for finding in marks(case, key, given).values())


def guessers(made: list[tuple[Case, Key]]) -> dict[str, float]:
    """The share of the points for each way to guess. A case is never used to guess itself."""
    briefs, splits = [case.brief for case, _ in made], [case.splits for case, _ in made]
    titles = np.array([brief.title for brief in briefs])
    means = np.array([(valid.score.mean() + test.score.mean()) / 2 for valid, test in splits])
    seen = np.c_[pd.get_dummies(titles), means, [len(str(brief)) for brief in briefs]]
    costs = np.array([valid.costs(THRESHOLDS) for valid, _ in splits])
    good = costs <= making.NEAR_CHEAPEST * costs.min(axis=1, keepdims=True)
    saved = np.array([test.savings(valid.cheapest).mean() for valid, test in splits])
    forest = RandomForestClassifier(60, min_samples_leaf=8, random_state=0)
    calibrated = cross_val_predict(forest, seen, [key.calibrated for _, key in made], cv=3)
    problems = cross_val_predict(forest, seen, [key.problem for _, key in made], cv=3)

    def informed(i: int, problem: str) -> Answers:
        others = np.delete(np.arange(len(made)), i)
        near = others[np.argsort(abs(means[others] - means[i]))[: len(made) // 12]]
        alike = saved[others[(titles[others] == titles[i]) & (saved[others] > 0)]]
        saving = np.median(alike) if len(alike) else 0
        places = briefs[i].features if problem == "leak" else briefs[i].values
        return {
            "threshold": THRESHOLDS[good[near].sum(axis=0).argmax()],
            "saving": (0.87 * saving, 1.13 * saving),
            "calibrated": calibrated[i],
            "problem": problem,
            "where": next(iter(places)),
            "act": problem == "none" and calibrated[i],
        }

    usual = {"threshold": THRESHOLDS[good.sum(axis=0).argmax()], "calibrated": True, "act": True}
    # The one interval that is right most often, chosen with these very cases in view.
    at_usual = [test.savings(usual["threshold"]) for _, test in splits]
    middles, errors = np.array([(each.mean(), standard_error(each)) for each in at_usual]).T
    best = (abs(middles - middles[:, None]) <= MIDDLE_ERRORS * errors).sum(axis=1).argmax()
    usual["saving"] = middles[best] - 2.5 * errors[best], middles[best] + 2.5 * errors[best]
    ways: dict[str, Callable[[int], Answers]] = {
        "from length, setting and mean score": lambda i: informed(i, problems[i]),
        'the same, but always "none"': lambda i: informed(i, "none"),
        'one answer always: "none"': lambda i: usual | {"problem": "none"},
        'one answer always: "drift"': lambda i: usual | {"problem": "drift", "act": False},
        "flag nobody, and save nothing": lambda i: (
            informed(i, "none") | {"threshold": 1, "saving": (0, 0)}
        ),
    }
    return {
        name: float(np.mean([points(*made[i], way(i)) for i in range(len(made))]) / FULL)
        for name, way in ways.items()
    }


def cases(count: int) -> list[tuple[Case, Key]]:
    rng = generator("benchmark")
    groups = [SETTINGS[number % 2] for number in range(count)]
    return [making.make("", group[rng.randint(len(group))], rng) for group in groups]


def tried(made: list[tuple[Case, Key]]) -> tuple[pd.Series, pd.DataFrame]:
    """How often each sound analysis gets full marks, and how each wrong method fares."""
    full: Counter[str] = Counter()
    rows = []
    for case, key in made:
        work = Work(Case(case.name, case.brief, case.codes))  # so that no rows stay in memory
        sound = {analysis.__name__: analysis(work) for analysis in SOUND}
        full.update({name: points(case, key, given) == FULL for name, given in sound.items()})
        right = sound["with_the_library"]
        for method, (answer, label, given) in wrong_methods(work, key, right).items():
            told = Feedback(case, key, answers.read(case.brief, right | given))
            named = label in (told.findings[answer].label, told.imagined)
            others = any(not f.is_full for name, f in told.findings.items() if name != answer)
            lost = told.points < FULL
            rows.append((method, lost, named if lost else np.nan, others))
    table = pd.DataFrame(rows, columns=["method", "loses", "named", "twice"]).groupby("method")
    return pd.Series(full) / len(made), table.mean().assign(cases=table.size())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    made, seconds = cases(parser.parse_args().cases), []
    for number in range(100):
        began = time.process_time()
        case = review.practice(number)
        case._repr_html_(), case.rows
        seconds.append(time.process_time() - began)
    print(f"A case appears in {np.median(seconds):.2f} s, and in {max(seconds):.2f} s at worst.")
    acts = np.mean([key.allows(key.problem, key.calibrated) for _, key in made])
    print(f"Acting is right in {acts:.1%}.", dict(Counter(key.problem for _, key in made)))
    print("\nShare of the points, by guessing:", pd.Series(guessers(made)).to_string(), sep="\n")
    sound, wrong = tried(made)
    print("\nFull marks:", sound.to_string(), sep="\n")
    print("\nLoses points; if so, gets its own message; loses on another answer too:")
    print(wrong.astype(float).round(3).to_string())


if __name__ == "__main__":
    main()
