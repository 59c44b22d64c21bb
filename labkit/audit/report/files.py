"""Write an evaluation's report and its card."""

from pathlib import Path

from labkit.audit.evaluation import Evaluation
from labkit.audit.report.model_card import model_card
from labkit.audit.report.record import as_json
from labkit.card import save


def write_report(evaluation: Evaluation, folder: str | Path, card: bool = True) -> list[Path]:
    """Write `report.html`, `report.json` and the card, and return their paths in that order.

    An edited `MODEL_CARD.md` is kept, and the new card is written beside it.
    """
    from labkit.audit.report.page import as_html  # matplotlib is slow to import

    folder = Path(folder).expanduser()
    texts = {"report.html": as_html(evaluation), "report.json": as_json(evaluation)}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    cards = [save(folder / "MODEL_CARD.md", model_card(evaluation))] if card else []
    return [*(folder / name for name in texts), *cards]
