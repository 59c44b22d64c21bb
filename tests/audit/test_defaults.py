"""Simulated files that lead a newcomer, with few options, towards a wrong verdict."""

import json

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy.special import expit, logit

from labkit import audit
from labkit.audit.example import subscribers
from labkit.cli import main
from labkit.errors import InputError

COSTS = "--miss-cost 4 --alarm-cost 1"


@pytest.fixture
def rng():
    return np.random.default_rng(3)


@pytest.fixture
def command(tmp_path, capsys, monkeypatch):
    """Run a command on a table, and give its exit code and its words. No page is drawn."""
    monkeypatch.setattr("labkit.audit.report.page.as_html", lambda evaluation: "")
    monkeypatch.chdir(tmp_path)

    def command(name, frame, options=""):
        frame.to_csv("p.csv", index=False)
        out = "--out ." * (name == "evaluate")
        code = main(f"{name} p.csv --label y --score p {out} {options}".split())
        return code, " ".join("".join(capsys.readouterr()).split())

    return command


def calibrated(rng, n, level=-2.0, spread=1.5, **columns):
    p = expit(rng.normal(level, spread, n))
    split = np.resize(["validation", "test"], n)
    return pd.DataFrame({"y": rng.random(n) < p, "p": p, "split": split, **columns})


def shuffled(rng, frame, where):
    return frame.assign(p=np.where(where, rng.permutation(frame.p), frame.p))


@pytest.mark.parametrize("unseen", [["validation", "test"], ["test", "test"]])
def test_training_rows_are_found_and_set_aside(command, rng, unseen):
    y, part = rng.random(4_000) < 0.2, rng.choice(["train", *unseen], 4_000, p=[0.7, 0.15, 0.15])
    p = np.where(part == "train", 0.05 + 0.9 * y, 0.4 * rng.random(4_000))
    frame = pd.DataFrame({"y": y, "p": p, "part": part})
    _, said = command("evaluate", frame, "--miss-cost 5 --alarm-cost 1")
    assert "Column 'part' was taken as the split" in said and not said.startswith("Act")
    assert command("evaluate", frame, f"{COSTS} --split none")[1].startswith("Act")


def test_a_scorecard_is_read_the_way_that_works(command, rng):
    frame = calibrated(rng, 12_000).assign(points=lambda f: (600 - 40 * logit(f.p)).round())
    frame["p"] = expit(0.5 * (logit(frame.p) + rng.normal(0, 1.5, 12_000)))
    _, said = command("evaluate", frame, f"--baseline points {COSTS}")
    assert said.startswith("Don't act") and "it flags its lowest values" in said
    code, said = command("gate", frame, "--config gate.toml")
    assert code == 1 and "the baseline costs" in said


def test_the_config_holds_the_slices_and_asks_for_evidence(command, rng):
    region = rng.choice(["north", "south", "islands"], 12_000, p=[0.45, 0.4, 0.15])
    sound = calibrated(rng, 12_000, region=region)
    islands = shuffled(rng, sound, region == "islands")
    command("evaluate", islands, f"--slice region {COSTS}")
    code, said = command("gate", islands, "--config gate.toml")
    assert code == 1 and "BLOCKED - region = islands" in said
    assert command("gate", sound, "--config gate.toml")[0] == 0
    tiny = sound.head(20).assign(split="test", region="north")
    code, said = command("gate", tiny, "--config gate.toml")
    assert code == 1 and "not enough evidence" in said


def test_the_config_blocks_the_example_s_weak_slice(command):
    frame = subscribers().rename(columns={"cancelled": "y", "score": "p"})
    _, said = command("evaluate", frame, "--slice plan --time renewal_date --capacity 10%")
    assert "ranks worse where plan is 'student'" in said
    assert "BLOCKED - plan = student" in command("gate", frame, "--config gate.toml")[1]


def test_a_gap_in_a_slice_that_ranks_worse_is_not_put_down_to_its_positive_rate(command, tmp_path):
    frame = subscribers(6_000).rename(columns={"cancelled": "y", "score": "p"})
    _, said = command("evaluate", frame, "--slice plan --miss-cost 40 --alarm-cost 5")
    assert "Misses are more common" in said and "lower where plan is 'student'" not in said
    assert audit.Rules.from_toml(tmp_path / "gate.toml").max_gap == 0.1


def test_the_search_reads_ids_as_a_named_slice_does(rng):
    frame = calibrated(rng, 20_000, store=rng.integers(1, 21, 20_000))
    frame = shuffled(rng, frame, frame.store == 17)
    search = audit.evaluate(frame, None, 4, 1, label="y", score="p", discover=True).discovery
    assert {found.where for found in search.found} == {"store is '17'"}


def test_measurements_become_bands_and_ids_do_not(command, rng, tmp_path):
    age, shop = rng.integers(18, 80, 8_000), rng.choice(rng.integers(100, 9_000, 15), 8_000)
    frame = shuffled(rng, calibrated(rng, 8_000, age=age, outlet=shop), age < 30)

    def sizes(options):
        _, said = command("evaluate", frame, f"--slice age --slice outlet {COSTS} {options}")
        tables = json.loads((tmp_path / "report.json").read_text())["parts"]["test"]["slices"]
        return [len(tables[name]) for name in ("age", "outlet")], said

    found, said = sizes("")
    assert found == [5, 15] and "where age is 'up to 30'" in said
    assert sizes("--ids age --bands outlet")[0] == [62, 5]


def test_no_costs_no_verdict(command, rng):
    frame = calibrated(rng, 6_000, -0.2, 0.7, group=rng.choice(["a", "b"], 6_000))
    frame["p"] = np.clip(np.round(10 * frame.p + 1.5 * (frame.group == "a")), 1, 10)
    _, said = command("evaluate", frame, "--slice group")
    assert said.startswith("No verdict") and "give --miss-cost and --alarm-cost" in said
    assert "clearly pays when a miss costs" in said
    assert "False alarms are more common where group is 'a'" in said


def test_both_gaps_of_the_true_chances_are_given_their_cause(command, rng):
    group = rng.choice(["a", "b"], 40_000)
    frame = calibrated(rng, 40_000, -2.7 + 0.6 * (group == "b"), 1.3, group=group)
    _, said = command("evaluate", frame, f"--slice group {COSTS}")
    assert "Recall is lower where group is 'a'" in said and "serves worse" not in said
    assert "The false positive rate is higher where group is 'b'" in said
    assert said.count("This follows from the positive rates") == 2
    assert command("gate", frame, "--config gate.toml")[0] == 0


def test_an_explained_gap_does_not_turn_off_the_rule_for_another(command, rng):
    group, shop = rng.choice(["a", "b"], 40_000), rng.choice(["x", "y", "z"], 40_000)
    frame = calibrated(rng, 40_000, -2.7 + 0.6 * (group == "b"), 1.3, group=group, shop=shop)
    frame["p"] /= np.where(shop == "z", 3, 1)
    command("evaluate", frame, f"--slice group --slice shop {COSTS}")
    assert "shop: the gap in recall" in command("gate", frame, "--config gate.toml")[1]


def test_one_threshold_is_shown_with_the_digits_that_it_needs(rng, tmp_path):
    frame = calibrated(rng, 6_000, 0, 2).assign(p=lambda f: expit(8 * logit(f.p)))
    evaluation = audit.evaluate(frame, miss_cost=1, alarm_cost=10, label="y", score="p")
    threshold = evaluation.decision.threshold
    assert 0.9999 < threshold < 1 and evaluation.curve["cost"].idxmin() == threshold
    page = BeautifulSoup(audit.write_report(evaluation, tmp_path)[0].read_bytes(), "html.parser")
    for words in (f"its score is {threshold} or more", f"At threshold {threshold}:"):
        assert words in page.get_text()
    scores = page.select("td[data-label=Score]")[10:]
    shown = [cell.get_text().split()[0] for cell in scores]
    assert all(float(score) >= threshold and len(score) >= len(str(threshold)) for score in shown)


def test_the_gate_asks_for_a_threshold_where_events_are_rare(command, rng):
    frame = calibrated(rng, 20_000, -5.6, 2.4, group=rng.choice(["a", "b"], 20_000))
    code, said = command("gate", frame, "--slice group")
    assert code == 2 and "Give one with --threshold" in said
    assert command("gate", frame, "--slice group --threshold 0.02")[0] == 0


@pytest.mark.parametrize("threshold", [0, 0.2])
def test_the_card_names_no_slice_that_ties_or_differs_by_chance(rng, threshold):
    frame = calibrated(rng, 2_000, group=rng.choice(["a", "b"], 2_000))
    evaluation = audit.evaluate(frame, threshold, 4, 1, label="y", score="p", slices="group")
    failures = audit.model_card(evaluation).partition("## Where it fails")[2].partition("##")[0]
    assert failures.count("\n- ") == 1 and "By group, no slice is clearly served worse" in failures


def test_a_search_alone_gives_its_slices_a_table_and_a_rule(rng, tmp_path):
    frame = calibrated(rng, 6_000, region=rng.choice(["north", "south", "islands"], 6_000))
    frame = shuffled(rng, frame, frame.region == "islands")
    evaluation = audit.evaluate(frame, None, 4, 1, label="y", score="p", discover=True)
    page = audit.write_report(evaluation, tmp_path)[0].read_text(encoding="utf-8")
    assert "By region, from the search" in page and "No slice was named" not in page
    assert 'slices = ["region"]' in audit.write_gate_config(evaluation, tmp_path).read_text()


@pytest.mark.parametrize(
    "columns, options, way_forward",
    [
        ({"split": ["train", "test"] * 50}, "--split split", "mark half of the rows"),
        ({"split": [0, 1, 2, 3] * 25}, "--split split", "folds of cross-validation"),
        ({"p": [True, False] * 50}, "", "Save predict_proba"),
        ({}, "--capacity 10", "must be a share"),
        ({}, "--prevalence 3", "must be a share"),
        ({}, "--miss-cost prise", "no column 'prise'"),
        ({"price": -1}, "--miss-cost price --alarm-cost 1", "from 0 up"),
        ({"price": 0}, "--miss-cost 4 --alarm-cost price", "more than 0"),
    ],
)
def test_a_refusal_gives_the_way_forward(command, rng, columns, options, way_forward):
    code, said = command("evaluate", calibrated(rng, 100).assign(**columns), options)
    assert code == 2 and way_forward in said


def test_the_library_takes_what_the_command_takes(command, rng):
    frame = calibrated(rng, 2_000, group=rng.choice(["a", "b"], 2_000))
    words = frame.assign(y=np.where(frame.y, "Yes", "no"))
    _, said = command("evaluate", words, f"--slice group {COSTS}")
    evaluation = audit.evaluate(words, None, 4, 1, label="y", score="p", slices=["group"])
    assert all(paragraph in said for paragraph in audit.summary(evaluation))
    crossed = audit.evaluate(words, cross=[("group", "split")], label="y", score="p")
    assert "group × split" in crossed.parts[-1].slices
    assert list(audit.read_predictions(pd.DataFrame([[1, 0.5]]), 0, 1).scores) == [0.5]
    with pytest.raises(InputError, match="give that column's name"):
        audit.evaluate(frame, None, frame.p, 1, label="y", score="p")
    table = audit.by_slice(frame.y, frame.p, frame.group, 0.2)
    assert table.equals(audit.by_slice(words.y, frame[["p"]], {"group": frame.group}, 0.2))
    assert audit.reliability(words.y, frame.p, frame[["group"]]).equals(
        audit.reliability(frame.y, frame.p, frame.group)
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda f, other: audit.gate(f.y, f.p, other),
        lambda f, other: audit.gate(f.y, f.p, {"a": f.split, "b": other}),
        lambda f, other: audit.by_slice(f.y, f.p, other, 0.5),
        lambda f, other: audit.reliability(f.y, f.p, other),
        lambda f, other: audit.compare(f.y, f.p, other),
        lambda f, other: audit.saving(f.y, f.p, 0.5, groups=other),
        lambda f, other: audit.cost_curve(f.y, f.p, miss_cost=other),
        lambda f, other: audit.brier_score(f.y, other),
    ],
)
def test_the_same_index_in_another_order_is_refused(rng, call):
    frame = calibrated(rng, 50)
    with pytest.raises(InputError, match="same index in another order"):
        call(frame, frame.p.sort_values())
