"""The week's charts, drawn from the audit's tables."""

import pandas as pd
from matplotlib.figure import Figure

from labkit import plots
from labkit.audit.calibration import is_miscalibrated
from labkit.audit.evaluation import Evaluation, Part
from labkit.audit.reading.predictions import Predictions
from labkit.audit.report.findings import miscalibrated_slices
from labkit.audit.slices import slice_name

MOST_BARS = 15


def short(name: object, width: int = 28) -> str:
    text = slice_name(name)
    # The middle goes, because long names often differ only at their ends.
    return text if len(text) <= width else f"{text[: width // 2]}…{text[-(width // 2 - 1) :]}"


def trade(evaluation: Evaluation) -> Figure:
    title = f"What does a higher threshold buy and lose on {evaluation.parts[0].name}?"
    return plots.threshold_trade(evaluation.curve, title)


def costs(evaluation: Evaluation) -> Figure:
    part = evaluation.parts[0]
    nobody, everybody = part.overall[["cost_nobody", "cost_everybody"]]
    title = f"Which threshold costs least on {part.name}?"
    chosen = evaluation.decision.threshold
    return plots.cost_curve(evaluation.curve["cost"], nobody, everybody, chosen, "row", title)


def reliability(evaluation: Evaluation) -> list[Figure]:
    """A chart for each part. If the first looks right overall, also its two furthest slices."""
    tables = {p.name: p.reliability for p in evaluation.parts if p.reliability is not None}
    studied = evaluation.parts[0]
    if studied.reliability is not None and not is_miscalibrated(studied.reliability):
        astray = list(miscalibrated_slices(studied).items())[:2]
        tables |= {short(name, 40): table for name, table in astray}
    return [plots.reliability({k: v}, "Share that were positive") for k, v in tables.items()]


def profile(rows: Predictions, threshold: float) -> Figure | None:
    """Missed against caught positives, on up to three of the numeric columns to show."""
    # Whole numbers that never repeat are ids.
    columns = [k for k, v in rows.amounts.items() if not v.is_unique or (v % 1 > 0).any()][:3]
    positives, flagged = rows.amounts[rows.y == 1], rows.scores[rows.y == 1] >= threshold
    if not columns or flagged.nunique() < 2:
        return None
    groups = {"missed": positives[~flagged], "caught": positives[flagged]}
    title = "How do the missed differ from the caught?"
    figure = plots.mistake_profile(groups, {name: short(name) for name in columns}, title)
    figure.set_figwidth(max(figure.get_figwidth(), 6))
    return figure


def recall(table: pd.DataFrame, overall: float, rows: str) -> Figure:
    """Recall with its interval for each slice of a `by_slice` table, or for its largest ones."""
    which = f"slices of {short(table.index.name, 40)}"
    if len(table) > MOST_BARS:
        table = table.nlargest(MOST_BARS, "positives").sort_values("recall")
        which = f"of the {MOST_BARS} largest {which}"
    return plots.slices(
        table.rename(index=short, columns={"recall_low": "low", "recall_high": "high"}),
        label="Recall: positives caught",
        overall=None if pd.isna(overall) else overall,
        title=f"Which {which} are missed on {rows}?",
    )


def lift(part: Part) -> Figure | None:
    names = {"a": "model", "b": "baseline"}
    return _spread(part, names, "Lift", None, f"How far could the lift on {part.name} move?")


def gain(part: Part) -> Figure | None:
    title = "Does the model beat the baseline on the same resamples?"
    return _spread(part, {"gain": "gain"}, "Gain in lift", (0, "no gain"), title)


def _spread(
    part: Part, names: dict[str, str], label: str, mark: tuple[float, str] | None, title: str
) -> Figure | None:
    drawn = {key: name for key, name in names.items() if len(part.lift.draws.get(key, ()))}
    if not drawn:
        return None
    table = part.lift.summary()
    samples = {name: part.lift.draws[key] for key, name in drawn.items()}
    ranges = {name: (table.loc[key, "low"], table.loc[key, "high"]) for key, name in drawn.items()}
    return plots.bootstrap(samples, ranges, label, mark, title)


def periods(table: pd.DataFrame, break_even: float) -> Figure:
    period = table.index.name
    if period == "week":
        table = table.set_axis(table.index.start_time)
    title = f"Does flagging pay, {period} by {period}?"
    figure = plots.months(table, break_even, "positive_rate", "row", title)
    for axes in figure.axes:
        axes.set_ylim(top=1.35 * axes.get_ylim()[1])  # room for the legend, whatever the data
    return figure
