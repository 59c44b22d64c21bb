"""Explain a mark: each answer, the table or chart that shows the truth, and what to reread."""

import base64
import html
import io
import re
import textwrap
import tomllib
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from labkit import audit, plots
from labkit.checks.notices import Notice
from labkit.review.answers import Answers
from labkit.review.cases import PUBLISHED_LESSON, SOURCE, THRESHOLDS, Case
from labkit.review.checking import POINTS, Finding, findings
from labkit.review.making import Key, roc_auc

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
LESSON = "../week-04/README.md"
"""From a copy of the notebook in the course's top folder, or in the week's."""
if PUBLISHED_LESSON.exists():  # on Colab, no lesson lies beside the notebook
    LESSON = PUBLISHED_LESSON.read_text(encoding="utf-8")


class Feedback:
    """It displays as the explanation."""

    def __init__(self, case: Case, key: Key, answers: Answers) -> None:
        self.findings = findings(case, key, answers)
        self.points = sum(finding.points for finding in self.findings.values())
        self.max_points = sum(POINTS.values())
        self.problem = key.problem
        self._case, self._key, self._given = case, key, answers.given
        self._valid, self._test = case.splits

    @property
    def imagined(self) -> str:
        """The student's problem, if it is not there: an entry of `imagined` in `feedback.toml`."""
        said, where = self._given.get("problem", "none"), self._given.get("where")
        if said == "none" or self.findings["problem"].is_full or (said != "drift" and not where):
            return ""
        return "decoy" if where == self._key.decoy else said

    @property
    def mistake(self) -> str:
        """A label for the answer that lost most points. Empty if none did."""
        worst = max(self.findings.values(), key=lambda f: POINTS[f.answer] - f.points)
        if worst.is_full:
            return ""
        if worst.answer == "problem" and worst.label != "unreadable":
            return f"missed {self.problem}" if self.problem != "none" else "imagined a problem"
        return f"{worst.answer}: {worst.label}"

    def explanation(self, with_table: bool = True) -> str:
        paragraphs = [self._paragraph(finding) for finding in self.findings.values()]
        if self.imagined != "decoy":
            paragraphs.append(WORDS["imagined"]["decoy"].format(**self._figures))
        if with_table and (table := self._table()) is not None:
            caption, figures = table
            text = figures.rename_axis(None).to_string(float_format="{:.2f}".format)
            paragraphs += [caption, textwrap.indent(text, "    ")]
        if with_table and (headings := self.lessons()):
            paragraphs.append(f"Reread in the lesson: {'; '.join(headings)}.")
        return "\n\n".join(paragraphs)

    def lessons(self) -> list[str]:
        """The headings to reread."""
        topics = [self.problem, self.imagined] * (not self.findings["problem"].is_full)
        topics += [name for name, finding in self.findings.items() if not finding.is_full]
        return list(dict.fromkeys(WORDS["lessons"][t] for t in topics if t in WORDS["lessons"]))

    def __repr__(self) -> str:
        return str(self._notice(with_table=True))

    def _repr_html_(self) -> str:
        chart = self.chart()
        page = self._notice(with_table=chart is None)._repr_mimebundle_()["text/html"]
        if chart:
            picture = io.BytesIO()
            plots.stamp(chart, SOURCE).savefig(picture, format="png", dpi=144)
            page += (
                f'<p><img width="{chart.get_figwidth() * 90:.0f}" '
                f'alt="Chart: {html.escape(str(chart.get_label()))}" '
                f'src="data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"></p>'
            )
        links = [f'<a href="{LESSON}#{_anchor(name)}">{name}</a>' for name in self.lessons()]
        return page + (f"<p>Reread in the lesson: {'; '.join(links)}.</p>" if links else "")

    def _notice(self, with_table: bool) -> Notice:
        kind = "passed" if self.points == self.max_points else "partial"
        title = f"{self._case.name}: {self.points} of {self.max_points} points"
        return Notice(kind, title, self.explanation(with_table))

    def _paragraph(self, finding: Finding) -> str:
        name, words = finding.answer, WORDS[finding.answer]
        texts = [words.get("always", ""), words.get(finding.label, "")]
        if finding.label == "unreadable":
            texts = ["{fault}"]
        elif finding.label == "no threshold":
            texts = texts[1:]
        if name == "problem" and self.imagined:
            texts.insert(0, WORDS["imagined"][self.imagined])
        verdict = "Right" if finding.is_full else "Partly right" if finding.points else "Not right"
        if finding.counted_in:
            verdict = "Counted once"
            texts.append(
                f"This is the same mistake as in `{finding.counted_in}`, so it costs no more."
            )
        text = " ".join(filter(None, texts)).format(**self._figures | finding.figures)
        names = "`problem` and `where`" if name == "problem" else f"`{name}`"
        return f"{verdict}: {names}, {finding.points} of {POINTS[name]}. {text}"

    @cached_property
    def _figures(self) -> dict[str, Any]:
        brief, valid, said = self._case.brief, self._valid, self._given.get("where")
        figures: dict[str, Any] = {"row": brief.row, "moment": brief.moment}
        figures |= {"where": self._key.where, "said": said}
        figures |= {"rate": valid.positive.mean(), "test_rate": self._test.positive.mean()}
        figures |= {"mean_score": valid.score.mean(), "test_score": self._test.score.mean()}
        figures |= {"cheaper": self._test.cheaper, "decoy": self._key.decoy}
        figures["recall"] = valid.recall(valid.cheapest)
        for name in (name for name in ("where", "said", "decoy") if figures[name] in brief.values):
            part = valid.only(figures[name])
            figures |= {f"{name}_auc": roc_auc(part), f"{name}_rate": part.positive.mean()}
            figures[f"{name}_recall"] = part.recall(valid.cheapest)
        return figures

    @cached_property
    def _topic(self) -> str:
        """What to show: the truth about the most important mistake, or else about the case."""
        truth = {"none": "slice", "leak": ""}.get(self.problem, self.problem)
        if not self.findings["problem"].is_full:
            if self.problem in ("slice", "drift"):
                return truth
            return {"decoy": "slice", "leak": ""}.get(self.imagined, self.imagined)
        wrong = (name for name in ("calibrated", "threshold") if not self.findings[name].is_full)
        return next(wrong, truth if self.findings["saving"].is_full else "saving")

    def _evidence(self) -> tuple[str, pd.DataFrame]:
        """A caption, and the library's table for the topic."""
        case, threshold = self._case, self._valid.cheapest
        if self.findings["threshold"].label == "right" or self._topic == "saving":
            threshold = self._given.get("threshold", threshold)
        rows, costs = case.new_rows(), (case.miss_cost, case.alarm_cost)
        if self._topic != "drift":
            rows = rows[rows["split"] == ("test" if self._topic == "saving" else "validation")]
        y, scores, at = rows["outcome"], rows["score"], f"at a threshold of {threshold:g}"
        if self._topic == "slice":
            places = self._key.where, self._given.get("where"), self._key.decoy
            column = next(case.brief.values[p] for p in places if p in case.brief.values)
            table = audit.by_slice(y, scores, rows[column], threshold, *costs)
            return f"Each {column} on validation, {at}", table
        if self._topic == "drift":
            table = audit.by_period(y, scores, rows["date"], threshold, *costs)
            table["saving"] = table[f"cost_{self._test.cheaper}"] - table["cost"]
            return f"The saving against flagging {self._test.cheaper}, {at}", table
        if self._topic == "saving":
            table = audit.saving(y, scores, threshold, *costs).loc[["nobody", "everybody"]]
            return f"The model against each policy on test, {at}", table
        if self._topic == "calibrated":
            return "Scores and observed rates on validation", audit.reliability(y, scores, bins=5)
        table = audit.cost_curve(y, scores, THRESHOLDS, *costs)
        return "The cost of each threshold on validation", table

    def _table(self) -> tuple[str, pd.DataFrame] | None:
        if not self._topic:
            return None
        caption, table = self._evidence()
        shown = table.iloc[99:900:100] if self._topic == "threshold" else table
        return f"{caption}:", shown[WORDS["columns"][self._topic]]

    def chart(self) -> Figure | None:
        if self._topic in ("", "saving"):
            return None
        (title, table), valid, row = self._evidence(), self._valid, self._case.brief.row
        if self._topic == "slice":
            return plots.slice_overview(table, valid.break_even, title, row, "positive")
        if self._topic == "calibrated":
            return plots.reliability({"Validation": table}, "Positive rate in the bin")
        if self._topic == "drift":
            saving = table["saving"].to_timestamp()
            both = pd.DataFrame({"validation": saving[:6], "test": saving[6:]})
            return plots.lines(both, "Month", f"Saving per {row} (euros)", title, (0, "no saving"))
        ends = valid.cost(1), valid.cost(0)
        theirs = round(self._given.get("threshold", 0), 3)
        return plots.cost_curve(table["cost"], *ends, theirs, row, title)


def _anchor(heading: str) -> str:
    return "-".join(re.findall(r"\w+", heading.lower()))
