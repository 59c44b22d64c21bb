"""The card's rows that figures can fill. The rows that take judgement stay with the author."""

from collections.abc import Iterable

from labkit import card
from labkit.audit.evaluation import Evaluation
from labkit.audit.report import phrases
from labkit.audit.report.findings import FEW, findings
from labkit.audit.slices import slice_name


def model_card(evaluation: Evaluation) -> str:
    """The card as Markdown, with the figures filled in and the other rows left to do."""
    rows, parts, found = evaluation.rows, evaluation.parts, findings(evaluation)

    def about(*topics: str) -> list[str]:
        return [str(finding) for finding in found if finding.topic in topics]

    facts = {
        "What it predicts": [f"Column {rows.y.name}, from the score in column {rows.scores.name}."],
        "Data": [f"{rows.source}: {phrases.count(len(rows.y), 'row')} evaluated.", *rows.notes],
        "Split": phrases.split(evaluation),
        "Model": about("reliability"),
        "Performance": [phrases.performance(parts[-1]), *about("ranking")],
        "Where it fails": [*about("slices"), *_lowest_recalls(evaluation)],
        "Decision": [phrases.policy(evaluation.decision), *map(phrases.cost, parts)]
        + about("decision"),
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


def _lowest_recalls(evaluation: Evaluation) -> Iterable[str]:
    final = evaluation.parts[-1]
    for column, table in final.slices.items():
        judged = table[table["positives"] >= FEW]
        if len(judged) > 1:
            row = judged.iloc[judged["recall"].argmin()]
            yield (
                f"Lowest recall on {final.name} by {column}, among slices with {FEW} positives or "
                f"more: {slice_name(row.name)} ({phrases.size(row)}), at "
                f"{phrases.rate(row, 'recall')}."
            )
