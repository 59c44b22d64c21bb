"""Prepared orders, a gate's config, an edited card, a release and a course folder, as stored."""

import os
import shutil
import tomllib
from unittest import mock

import pandas as pd
import pytest
from traitlets.config.loader import PyFileConfigLoader

from autograder.cli import main as autograder
from labkit import audit, card, orders
from labkit.cli import main
from tests.promises.samples import FORMAT_1, FORMAT_2

PREDICTIONS = [str(FORMAT_1 / "simulated-predictions.csv"), "--label", "cancelled"]
PREDICTIONS += ["--score", "score", "--slice", "plan"]


def test_prepared_orders_open_whole(tmp_path, monkeypatch):
    stored = pd.read_parquet(shutil.copy(FORMAT_1 / "simulated-orders.parquet", tmp_path))
    (tmp_path / "simulated-orders.parquet").rename(tmp_path / "orders.parquet")
    monkeypatch.setenv("LABKIT_DATA", str(tmp_path))
    data = orders.load()
    loaded = pd.concat([data.train, data.valid, data.test], ignore_index=True)
    pd.testing.assert_frame_equal(loaded[stored.columns], stored)


def test_a_gates_config_means_the_same(capsys):
    rules = audit.Rules.from_toml(FORMAT_1 / "gate.toml")
    assert rules == audit.Rules(
        threshold=0.1, min_auc=0.6, min_recall=0.3, min_precision=0.05, max_gap=0.25, min_n=50
    )
    assert main(["gate", *PREDICTIONS, "--config", str(FORMAT_1 / "gate.toml")]) == 1
    assert "student" in capsys.readouterr().out


@pytest.mark.parametrize("samples", [FORMAT_1, FORMAT_2], ids=lambda folder: folder.name)
def test_an_edited_card_is_read_and_never_overwritten(samples, tmp_path):
    path = shutil.copy(samples / "MODEL_CARD.md", tmp_path)
    assert card.save(path, card.render("new", {})).name == "MODEL_CARD.new.md"
    text = (tmp_path / "MODEL_CARD.md").read_text("utf-8")
    assert text == (samples / "MODEL_CARD.md").read_text("utf-8")
    rows = card.rows_in(text)
    assert list(rows) == list(card.ROWS) and rows["Not for"] == "Setting prices."


def test_a_generated_gate_config_keeps_each_rule_that_it_names(capsys):
    stored = tomllib.loads((FORMAT_2 / "gate.toml").read_text("utf-8"))["gate"]
    rules = audit.Rules.from_toml(FORMAT_2 / "gate.toml")
    assert {name: getattr(rules, name) for name in stored} == stored
    assert main(["gate", *PREDICTIONS, "--config", str(FORMAT_2 / "gate.toml")]) in (0, 1)
    assert "student" in capsys.readouterr().out


@pytest.mark.slow
def test_a_release_is_brought_up_to_date_and_keeps_what_is_not_ours(tmp_path):
    shutil.unpack_archive(FORMAT_2 / "release.zip", tmp_path)
    (tmp_path / "SYLLABUS.md").write_text("Our own.")
    assert autograder(["release", str(tmp_path), "--lab", "lab"]) == 0
    assert (tmp_path / "SYLLABUS.md").read_text() == "Our own."
    assert not (tmp_path / "labkit/cells.py").exists()
    assert (tmp_path / "labkit/work/cells.py").exists()
    assert [path.name for path in tmp_path.glob("week-04/*.ipynb")] == ["lab.ipynb"]


def test_a_course_folders_config_still_loads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FORMAT_2 / "nbgrader_config.txt", "nbgrader_config.py")
    assert autograder(["course", "."]) == 0
    with mock.patch.dict(os.environ):  # the config may pass the seed on in it
        config = PyFileConfigLoader("nbgrader_config.py").load_config()
    assert config.Exchange.root == "exchange" and "Autograde" in config
