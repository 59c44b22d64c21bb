"""The card's rows that figures can fill. The rows that take judgement stay with the author."""

from collections.abc import Iterable

from labkit import card
from labkit.audit.evaluation import Evaluation
from labkit.audit.report import phrases
from labkit.audit.report.findings import findings
from labkit.audit.report.numbers import count
from labkit.audit.report.slice_findings import FEW, remarks
from labkit.audit.report.verdict import advice, other_costs
from labkit.audit.slices import slice_name


def model_card(evaluation: Evaluation) -> str:
    """The card as Markdown, with the figures filled in and the other rows left to do."""
    rows, parts, found = evaluation.rows, evaluation.parts, findings(evaluation)

    def about(*topics: str) -> list[str]:
        return [str(finding) for finding in found if finding.topic in topics]

    facts = {
        "What it predicts": [f"Column {rows.y.name}, from the score in column {rows.scores.name}."],
        "Data": [f"{rows.source}: {count(len(rows.y), 'row')} evaluated.", *rows.notes],
        "Split": phrases.split(evaluation),
        "Model": [*about("reliability"), *filter(None, [phrases.brier(parts[-1])])],
        "Performance": [phrases.performance(parts[-1]), *about("ranking")],
        "Where it fails": [*about("slices"), *_highest_errors(evaluation), *remarks(evaluation)],
        "Decision": [
            str(advice(evaluation)),
            phrases.policy(evaluation.decision),
            *map(phrases.cost, parts[:-1]),
            phrases.alternatives(evaluation),
            other_costs(evaluation),
            *about("decision"),
        ],
        "Before using it": about("periods"),
    }
    complete = ("Performance", "Where it fails", "Decision")
    filled = {
        name: _bullets(lines) + ("" if name in complete else f"\n\n*To do: {card.ROWS[name]}*")
        for name, lines in facts.items()
        if lines
    }
    return card.render(card.plain(f"{rows.y.name}, from {rows.source}"), filled)


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {card.plain(line)}" for line in lines)


def _highest_errors(evaluation: Evaluation) -> Iterable[str]:
    final = evaluation.parts[-1]
    for column, table in final.slices.items():
        for words, name, sign, cases in (
            ("Lowest recall", "recall", -1, table["positives"]),
            (
                "Highest false positive rate",
                "false_positive_rate",
                1,
                table["n"] - table["positives"],
            ),
        ):
            if len(judged := table[cases >= FEW]) > 1:
                row = judged.iloc[(sign * judged[name]).argmax()]
                yield (
                    f"{words} on {final.name} by {column}, among slices with {FEW} cases or more: "
                    f"{slice_name(row.name)} ({phrases.size(row)}), at {phrases.rate(row, name)}."
                )
