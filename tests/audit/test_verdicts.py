"""The conclusions that the report and the gate draw."""

import numpy as np
import pandas as pd
import pytest

from labkit import audit, credit
from labkit.audit.report import charts
from labkit.audit.report.findings import findings
from labkit.audit.report.slice_findings import weak_slices
from labkit.cli import main
from labkit.errors import InputError
from tests.audit import cases


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(frame, *terms, cross=(), **columns):
        frame.to_parquet(tmp_path / "p.parquet")
        columns = {"split": "split" if "split" in frame else None} | columns
        rows = audit.read_predictions(tmp_path / "p.parquet", "y", "score", **columns)
        return audit.evaluate(rows, *terms, *(None, 10, 1)[len(terms) :], cross=cross)

    return evaluate


def weak(evaluation):
    return {(each.kind, each.where) for each in weak_slices(evaluation)}


def dated(frame, days):
    return frame.assign(day=pd.Timestamp("2024-01-02") + pd.to_timedelta(frame.index % days, "D"))


VERDICTS = {
    "sound": (cases.sound(), {}, "Act: on test the model saves", 0),
    "mostly positive": (cases.sound(mean=-1.1, spread=0.65), {}, "flagging everybody", None),
    "a rule": (cases.rule_is_enough(), {"baseline": "rule"}, "Don't act", 1),
    "constant": (cases.sound().assign(score=0.3), {}, "the same decisions as", 1),
    "reversed": (cases.sound().eval("score = 1 - score"), {}, "point the wrong way", None),
    "tiny": (cases.sound(60), {}, "Can't tell: with only", None),
    "one week": (dated(cases.sound(), 5), {"time": "day"}, "one week says nothing", 0),
    "many weeks": (dated(cases.sound(), 140), {"time": "day"}, "from 21 weeks", 0),
    "groups": (cases.sound().eval("shop = index // 100"), {"group": "shop"}, "from 60 groups", 0),
}


@pytest.mark.parametrize("name", VERDICTS)
def test_the_opening_sentence_and_the_gate_agree(evaluate, tmp_path, name):
    frame, columns, expected, exit_code = VERDICTS[name]
    evaluation = evaluate(frame, **columns)
    sentence = audit.summary(evaluation)[0]
    assert expected in sentence
    assert exit_code == 0 or not sentence.startswith("Act")
    config = audit.write_gate_config(evaluation, tmp_path)
    gate = ["gate", str(tmp_path / "p.parquet"), "--label", "y", "--score", "score"]
    assert exit_code in (main([*gate, "--config", str(config)]), None)


def test_an_edited_gate_config_is_kept(evaluate, tmp_path):
    first, second = (evaluate(cases.sound(400), None, cost) for cost in (10, 3))
    path = audit.write_gate_config(first, tmp_path)
    assert audit.write_gate_config(second, tmp_path) == path
    path.write_text(edited := path.read_text().replace("min_recall = 0", "min_recall = 0.5"))
    assert audit.Rules.from_toml(audit.write_gate_config(first, tmp_path)).miss_cost == 10
    assert path.read_text() == edited and "miss_cost = 3" in edited


def test_a_threshold_that_only_fits_its_own_rows_is_no_reason_to_act(evaluate):
    rng = np.random.default_rng(0)
    files = (
        pd.DataFrame({"y": rng.random(600) < 1 / 11, "score": rng.random(600)}) for _ in range(300)
    )
    flattered = next(
        f
        for f in files
        if audit.saving(f.y, f.score, audit.choose_round_threshold(f.y, f.score)).low.min() > 0
    )
    sentence = audit.summary(evaluate(flattered))[0]
    assert sentence.startswith("Can't tell") and "the same rows chose the threshold" in sentence
    assert audit.summary(evaluate(cases.sound().drop(columns="split")))[0].startswith("Act")


def test_a_slice_that_loses_money_is_named(evaluate):
    found = weak(evaluate(cases.overrated_group(), slices=["group"]))
    assert ("flagging loses", "group is 'c'") in found
    assert {where for _, where in found} == {"group is 'c'"}


@pytest.mark.parametrize("mean, threshold, costs", [(-2.7, 0.09, (10, 1)), (-0.5, 0.5, (1, 1))])
@pytest.mark.parametrize("swap", [False, True])
def test_gaps_that_follow_from_positive_rates_accuse_nobody(evaluate, mean, threshold, costs, swap):
    frame = cases.riskier_group(mean=mean)
    if swap:
        frame = frame.assign(y=1 - frame.y, score=1 - frame.score)
        threshold, costs = 1 - threshold, costs[::-1]
    evaluation = evaluate(frame, threshold, *costs, slices=["group"])
    riskier, safer = "ab" if swap else "ba"
    assert not weak(evaluation)
    assert {(each.kind, each.where) for each in evaluation.weaknesses} == {
        ("false alarms", f"group is '{riskier}'"),
        ("misses", f"group is '{safer}'"),
    }


def test_a_slightly_higher_positive_rate_does_not_excuse_scores_that_are_far_too_high(evaluate):
    frame = cases.riskier_group(60_000, extra=0.2)
    frame["score"] *= np.where(frame.group == "b", 3, 1)
    assert ("false alarms", "group is 'b'") in weak(evaluate(frame, 0.15, slices=["group"]))


def test_rare_positives_do_not_excuse_scores_that_are_too_low(evaluate):
    frame = cases.sound()
    frame["score"] /= np.where(frame.group == "a", 4, 1)
    assert ("misses", "group is 'a'") in weak(evaluate(frame, 0.09, slices=["group"]))


def test_a_small_weak_slice_is_charted_and_not_also_too_small(evaluate):
    frame = cases.sound(8_000)
    frame["group"] = np.where(frame.index < 200, "small", frame.index // 400)
    frame["score"] = frame.score.mask(frame.group == "small", 0.0)
    evaluation = evaluate(frame, slices=["group"])
    assert evaluation.parts[-1].slices["group"].table.positives["small"] < 30
    naming = [found.headline for found in findings(evaluation) if "'small'" in str(found)]
    assert naming and not any("too small" in headline for headline in naming)
    assert "small (n = 100): weak" in [
        t.get_text() for t in charts.slices(evaluation, "group").axes[0].texts
    ]


def test_crossing_names_the_corner_and_not_its_columns(evaluate):
    options = {"slices": ["group", "device"]}
    evaluation = evaluate(cases.weak_corner(), cross=[("Group", "device")], **options)
    assert {where for _, where in weak(evaluation)} == {"group is 'c' and device is 'phone'"}
    assert len(evaluation.parts[-1].slices["group × device"].table) == 12
    with pytest.raises(InputError, match="two different slice columns"):
        evaluate(cases.weak_corner(200), cross=[("group", "group")], **options)


@pytest.mark.parametrize("split", ["split", None])
def test_the_search_finds_the_corner_and_leaves_out_ids_and_leaks(evaluate, split):
    frame = (
        cases.weak_corner()
        .rename_axis("row")
        .reset_index()
        .drop(columns="split" * (not split) or [])
    )
    frame = frame.assign(
        customer=[f"c{row}" for row in frame.row],
        days_late=frame.y * 5 + frame.age % 3 - 3,
        reason=np.where(frame.y & (frame.row % 3 == 0), "lost", None),
    )
    evaluation = evaluate(frame, discover=True, split=split)
    assert {where for _, where in weak(evaluation)} == {"group is 'c' and device is 'phone'"}
    said = audit.summary(evaluation)
    assert "Left out of the search as ids, dates or free text: row and customer." in said
    assert (
        "Left out of the search for seeming to give away the label: days_late and reason." in said
    )


def test_the_search_reports_nothing_that_test_does_not_confirm(evaluate):
    frame = cases.sound()
    frame["score"] = frame.score.mask((frame.group == "a") & (frame.split == "validation"), 0.01)
    search = evaluate(frame, discover=True).discovery
    assert search.candidates and not search.found


@pytest.mark.parametrize("costs", [(), (1, 1)])
def test_the_search_finds_the_informal_traders(evaluate, costs):
    train, test = credit.load()
    frame = test.rename(columns={"repaid": "y"}).assign(score=credit.baseline(train, test))
    evaluation = evaluate(frame, None, *costs, discover=True)
    assert evaluation.discovery.found[0].where == "segment is 'informal'"
    assert ("ranking", "segment is 'informal'") in weak(evaluation)
