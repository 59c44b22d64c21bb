"""Prepared orders, a gate's config, an edited card and a report, as 005ef18 stored them."""

import json
import shutil

import pandas as pd
import pytest

from labkit import audit, card, orders
from labkit.cli import main
from tests.promises.samples import SAMPLES

PREDICTIONS = [str(SAMPLES / "simulated-predictions.csv"), "--label", "cancelled"]
PREDICTIONS += ["--score", "score", "--slice", "plan"]


def test_prepared_orders_open_whole(tmp_path, monkeypatch):
    stored = pd.read_parquet(shutil.copy(SAMPLES / "simulated-orders.parquet", tmp_path))
    (tmp_path / "simulated-orders.parquet").rename(tmp_path / "orders.parquet")
    monkeypatch.setenv("LABKIT_DATA", str(tmp_path))
    data = orders.load()
    loaded = pd.concat([data.train, data.valid, data.test], ignore_index=True)
    pd.testing.assert_frame_equal(loaded[stored.columns], stored)


def test_a_gates_config_means_the_same(capsys):
    rules = audit.Rules.from_toml(SAMPLES / "gate.toml")
    assert rules == audit.Rules(
        threshold=0.1, min_auc=0.6, min_recall=0.3, min_precision=0.05, max_gap=0.25, min_n=50
    )
    assert main(["gate", *PREDICTIONS, "--config", str(SAMPLES / "gate.toml")]) == 1
    assert "student" in capsys.readouterr().out


def test_an_edited_card_is_read_and_never_overwritten(tmp_path):
    path = shutil.copy(SAMPLES / "MODEL_CARD.md", tmp_path)
    assert card.save(path, card.render("new", {})).name == "MODEL_CARD.new.md"
    text = (tmp_path / "MODEL_CARD.md").read_text("utf-8")
    assert text == (SAMPLES / "MODEL_CARD.md").read_text("utf-8")
    rows = card.rows_in(text)
    assert list(rows) == list(card.ROWS) and rows["Not for"] == "Setting prices."


def assert_holds(new, old, where="report"):
    """All of the old report's keys, with the same figures. Its sentences may be reworded."""
    if isinstance(old, dict):
        assert old.keys() <= new.keys(), where
        for key in old.keys() - {"findings"}:
            assert_holds(new[key], old[key], f"{where}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), where
        for number, pair in enumerate(zip(new, old, strict=True)):
            assert_holds(*pair, f"{where}[{number}]")
    elif isinstance(old, str) and " " in old:
        assert isinstance(new, str), where
    else:
        assert new == pytest.approx(old), where


def test_a_program_that_reads_report_json_finds_the_same(tmp_path):
    shutil.copy(SAMPLES / "report.json", tmp_path)
    assert main(["evaluate", *PREDICTIONS, "--out", str(tmp_path)]) == 0
    new, old = (json.loads((folder / "report.json").read_bytes()) for folder in (tmp_path, SAMPLES))
    assert_holds(new, old)
