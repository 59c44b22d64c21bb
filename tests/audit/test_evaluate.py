import base64
import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy.special import expit

from labkit import audit, models
from labkit.audit.report.findings import findings
from labkit.cli import main


def run(frame, folder, options):
    frame.to_csv(folder / "p.csv", index=False)
    assert main(["evaluate", str(folder / "p.csv"), "--out", str(folder), *options.split()]) == 0
    text = (folder / "report.json").read_text(encoding="utf-8")
    return json.loads(text, parse_constant=pytest.fail)


@pytest.mark.slow
def test_olist_gives_the_lesson_s_figures(real_orders, tmp_path):
    valid, test = models.scored(real_orders)
    report = run(
        pd.concat([valid.assign(split="validation"), test.assign(split="test")]),
        tmp_path,
        "--label late --score score --baseline baseline_score --split split --time purchased_at "
        "--slice same_state --slice customer_state --miss-cost 10 --alarm-cost 1",
    )

    def check(found, tolerance=0.005, **expected):
        assert {key: found[key] for key in expected} == pytest.approx(expected, abs=tolerance)

    assert report["decision"]["threshold"] == 0.48
    valid, test = report["parts"]["validation"], report["parts"]["test"]
    check(valid["overall"], n=13_801, cost=0.669, cost_nobody=1.184, cost_everybody=0.882)
    check(valid["overall"], precision=0.216, recall=0.682, mean_score=0.468, roc_auc=0.733)
    check(test["overall"], n=25_352, cost=0.551, cost_nobody=0.440, precision=0.070, roc_auc=0.687)
    curve = {row["threshold"]: row for row in report["cost_curve"]}
    check(curve[0.5], flagged=0.3305, precision=0.2304, recall=0.6432)
    check(curve[0.7], flagged=0.0846, precision=0.3656, recall=0.2613)
    slices = {row["slice"]: row for table in valid["slices"].values() for row in table}
    check(slices["True"], n=5_237, recall=0.148)
    check(slices["False"], n=8_564, recall=0.781)
    check(slices["SP"], n=5_973, recall=0.196)
    check(slices["RJ"], n=1_671, recall=0.991)
    check(valid["lift"]["model"], 0.04, estimate=2.34)
    check(valid["lift"]["baseline"], 0.04, estimate=1.57)
    check(test["lift"]["baseline"], 0.04, estimate=1.10)
    check(test["lift"]["model"], 0.04, estimate=1.87)
    months = pd.DataFrame(report["periods"])
    assert list(months.n) == [7_003, 6_798, 6_749, 6_096, 6_156, 6_351]
    assert list(months.cost) == pytest.approx([0.922, 0.409, 0.588, 0.277, 0.585, 0.740], abs=0.005)
    assert list(months.lift) == pytest.approx([1.94, 3.54, 2.06, 5.15, 2.25, 1.25], abs=0.04)
    headlines = [finding["headline"] for finding in report["findings"]]
    assert headlines[0] == "The decision costs more than doing nothing."
    assert "The scores are not probabilities." in headlines
    assert report["verdict"]["action"] == "don't act"
    assert "all of the loss is where same_state is 'False'" in report["verdict"]["sentence"]
    check(report["saving"], 0.006, saving=-0.111, low=-0.224, high=0)
    check(test["overall"], brier=0.245, false_positive_rate=0.463)
    gate = f"gate {tmp_path / 'p.csv'} --label late --score score --config {tmp_path / 'gate.toml'}"
    assert main(gate.split()) == 1


def sound(n=4_000):
    """A calibrated model that serves both regions alike."""
    rng = np.random.default_rng(0)
    score = expit(rng.normal(-2.5, 1.5, n))
    columns = {
        "y": (rng.random(n) < score).astype(int),
        "score": score,
        "rule": rng.random(n),
        "region": rng.choice(["north", "south"], n, p=[0.7, 0.3]),
        "split": np.repeat(["validation", "test"], n // 2),
    }
    return pd.DataFrame(columns)


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(frame, split="split", **options):
        frame.to_parquet(tmp_path / "p.parquet")
        columns = {"baseline": "rule", "slices": ["region"], "split": split}
        rows = audit.read_predictions(tmp_path / "p.parquet", "y", "score", **columns)
        return audit.evaluate(rows, **{"miss_cost": 10, "alarm_cost": 1} | options)

    return evaluate


def test_a_sound_model_raises_no_finding(evaluate):
    assert findings(evaluate(sound())) == []


@pytest.mark.parametrize(
    "change, options, expected",
    [
        ({}, {"split": "none"}, "The cost is optimistic"),
        ({}, {"split": "none", "threshold": 0.2}, "may be optimistic"),
        ({}, {"threshold": 50}, "The threshold flags nobody"),
        ({}, {"threshold": 0.02, "miss_cost": 1}, "costs more than doing nothing"),
        ({}, {"threshold": 0.5, "miss_cost": 500}, "Flagging everybody does as well"),
        ({"score": lambda f: 1 - f.score}, {"miss_cost": 1}, "cheapest decision is to flag nobody"),
        ({"score": lambda f: 1 - f.score}, {}, "point the wrong way"),
        ({"score": lambda f: f.rule}, {}, "not clearly better than chance"),
        ({"score": lambda f: f.y}, {}, "almost perfect"),
        ({"score": lambda f: f.score.round()}, {}, "predict_proba"),
        ({"score": lambda f: f.score**0.4}, {}, "not probabilities. On validation the mean"),
        ({"score": lambda f: f.score * 100}, {}, "not probabilities. Column 'score' runs from"),
        (
            {"score": lambda f: f.score.mask(f.region == "south", f.score * 0.6)},
            {},
            "where region = south",
        ),
        ({"rule": lambda f: f.score}, {}, "does not clearly beat the baseline"),
        ({"rule": lambda f: f.y}, {}, "is worse than the baseline"),
        (
            {"score": lambda f: f.score.mask(f.region == "south", 0.01)},
            {},
            "Misses are more common",
        ),
        ({"region": lambda f: f.region.mask(f.index % 99 == 0, "isle")}, {}, "1 of 3 in region"),
        ({"y": lambda f: f.y.mask(f.index > 3_000, 0)}, {}, "The positive rate moved"),
    ],
)
def test_each_fault_is_put_in_words(evaluate, change, options, expected):
    assert expected in " ".join(audit.summary(evaluate(sound().assign(**change), **options)))


def test_test_labels_have_no_say_in_the_threshold(evaluate):
    frame = sound()
    flipped = frame.assign(y=frame.y.mask(frame.split == "test", 1 - frame.y))
    assert evaluate(flipped).decision == evaluate(frame).decision
    assert evaluate(flipped, split="none").decision.threshold != evaluate(frame).decision.threshold


def test_the_page_stands_alone_and_names_stay_text(tmp_path):
    name = "<b>$x^$ & 東京</b>"
    frame = sound(400).assign(region=[name, "[a](b)"] * 200).rename(columns={"y": "<i>y"})
    run(frame, tmp_path, "--label <i>y --score score --slice region --baseline rule --show rule")
    page = BeautifulSoup((tmp_path / "report.html").read_bytes(), "html.parser")
    assert name in page.get_text()
    assert not page.select("i, th b") and len(page.select("script")) == 1
    assert all(tag["href"].startswith(("#", "data:")) for tag in page.select("[href]"))
    pictures = [base64.b64decode(tag["src"].split(",")[1]) for tag in page.select("img[alt]")]
    assert len(pictures) == 7
    assert any(name in "".join(ElementTree.fromstring(svg).itertext()) for svg in pictures)
    assert r"Column \<i\>y" in (tmp_path / "MODEL_CARD.md").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    "y, score", [([1], [0.5]), ([0, 0], [0.1, 0.2]), ([1, 1], [3, 3]), ([0, 1], [0.5, 0.5])]
)
def test_tiny_and_one_class_files_get_a_report_that_says_why(tmp_path, y, score):
    frame = pd.DataFrame({"y": y, "s": score, "day": "2024-01-01"})
    report = run(frame, tmp_path, "--label y --score s --baseline s --time day --slice day")
    overall = report["parts"]["all"]["overall"]
    assert (overall["roc_auc"] is None) == (len(set(y)) == 1) == bool(overall["note"])
    assert report["findings"][0]["headline"] == "The evidence on all rows is thin."
    assert report["verdict"]["action"] == "can't tell"
    page = BeautifulSoup((tmp_path / "report.html").read_bytes(), "html.parser")
    assert "nan" not in page.get_text()


def test_the_card_has_the_figures_and_an_edited_one_is_kept(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("labkit.audit.report.page.as_html", lambda evaluation: "")
    options = "--label y --score score --split split"
    cost = run(sound(400), tmp_path, options)["parts"]["test"]["overall"]["cost"]
    card = tmp_path / "MODEL_CARD.md"
    text = card.read_text(encoding="utf-8")
    assert f"On test the cost per row is {cost:.3f}" in text
    assert "## Intended use\n\n*To do" in text
    card.write_text(edited := text.replace("To do", "Done", 1), encoding="utf-8")
    run(sound(400), tmp_path, options + " --miss-cost 3")
    assert card.read_text(encoding="utf-8") == edited
    assert "miss costs 3" in (tmp_path / "MODEL_CARD.new.md").read_text(encoding="utf-8")
    assert "has been edited, so it was kept" in capsys.readouterr().out


def test_bad_input_exits_2_and_writes_nothing(tmp_path, capsys):
    sound(20).assign(split="test").to_csv(tmp_path / "p.csv")
    options = ["--label", "y", "--score", "score", "--split", "split", "--out", str(tmp_path / "o")]
    assert main(["evaluate", str(tmp_path / "p.csv"), *options]) == 2
    assert "Column 'split' marks no row as validation" in capsys.readouterr().err
    assert not (tmp_path / "o").exists()
