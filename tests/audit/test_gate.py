import numpy as np
import pandas as pd
import pytest

from labkit import audit, credit
from labkit.cli import main
from labkit.errors import InputError


@pytest.fixture(scope="module")
def applicants(tmp_path_factory):
    train, test = credit.load()
    path = tmp_path_factory.mktemp("gate") / "credit.csv"
    scores = {"baseline": credit.baseline(train, test), "fixed": credit.context_aware(train, test)}
    test.assign(**scores, points=scores["fixed"] * 1000).to_csv(path, index=False)
    return path


def run(path, score, *options):
    return main(
        ["gate", str(path), "--label", "repaid", "--score", score, "--slice", "segment", *options]
    )


def test_the_credit_baseline_is_blocked_on_three_counts(applicants, capsys):
    assert run(applicants, "baseline") == 1
    assert capsys.readouterr().out.partition("BLOCKED")[2].count("  - ") == 3
    assert run(applicants, "baseline", "--exact") == 1
    assert capsys.readouterr().out.splitlines()[-4:] == [
        "BLOCKED",
        "  - segment = informal (n = 1,794): ROC AUC 0.53 is below 0.7",
        "  - segment = informal (n = 1,794): recall 0.61 is below 0.75",
        "  - segment: the gap in recall, 0.33, is above 0.1 (formal 0.93, informal 0.61)",
    ]


def test_the_fixed_model_passes(applicants, capsys):
    assert run(applicants, "fixed") == 0
    assert capsys.readouterr().out.endswith("PASSED\n")


def test_scores_outside_0_to_1_need_a_threshold(applicants, capsys):
    assert run(applicants, "points") == 2
    assert "Column 'points' runs from" in capsys.readouterr().err
    assert run(applicants, "points", "--threshold", "500") == 0


@pytest.mark.parametrize("text", ["min_auc = 0.88", "\ufeff[gate]\r\nMin-AUC = 0.88\r\n"])
def test_flags_override_the_file_which_overrides_the_defaults(applicants, tmp_path, text):
    config = tmp_path / "gate.toml"
    config.write_bytes(text.encode())
    assert run(applicants, "fixed", "--config", str(config)) == 1
    assert run(applicants, "fixed", "--config", str(config), "--min-auc", "0.8") == 0


@pytest.mark.parametrize(
    "text, message",
    [
        ("min_acu = 0.9", "sets 'min_acu', but the rules are"),
        ("min_recall = 75", "from 0 to 1, not 75"),
        ("min_recall = nan", "from 0 to 1, not nan"),
        ('min_recall = "0.8"', "without quotes"),
        ("min_recall = 0,8", "not valid TOML"),
        ("min_n = 5\n[gate]\nmin_n = 9", "twice"),
        ("", "sets no rule"),
        ("exact = 1", "true or false"),
        ("min_n = 5\n[file]\nslices = 'a'", "must be a list"),
        ("min_n = 5\n[file]\nslices = [1]", "must be a list"),
    ],
)
def test_a_bad_rule_is_never_ignored(tmp_path, text, message):
    (tmp_path / "gate.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        audit.Rules.from_toml(tmp_path / "gate.toml")


def group(name, caught, missed, negatives):
    scores = [0.9] * caught + [0.4] * missed + [0.1] * negatives
    return pd.DataFrame({"y": np.array(scores) > 0.1, "score": scores, "region": name})


def verdict(*groups, **rules):
    frame = pd.concat(groups)
    return audit.gate(frame.y, frame.score, frame.region, audit.Rules.exact(threshold=0.5, **rules))


def test_a_small_slice_blocks_once_and_is_not_judged():
    found = verdict(group("a", 90, 10, 100), group(None, 0, 99, 100))
    assert found.reasons == [
        "region = (missing) (n = 199): not enough evidence, a slice needs 200 rows"
    ]
    assert not found


def test_an_undefined_metric_blocks_unless_its_rule_is_off():
    groups = group("a", 90, 10, 100), group("b", 0, 0, 300)
    assert verdict(*groups).reasons == [
        f"region = b (n = 300): not enough evidence, {metric} is undefined "
        "(no positives; nothing flagged)"
        for metric in ("ROC AUC", "recall")
    ]
    assert not verdict(*groups, min_auc=0, min_recall=0)  # the gap needs recall too
    assert verdict(*groups, min_auc=0, min_recall=0, max_gap=1)


def test_exactly_meeting_a_limit_passes():
    assert verdict(group("a", 80, 20, 100), group("b", 70, 30, 100), min_recall=0.7)


def test_a_near_miss_shows_enough_digits():
    assert "recall 0.7499 is below 0.75" in verdict(group("a", 7499, 2501, 1)).reasons[0]


def test_every_column_is_judged_and_only_test_rows_count(tmp_path, capsys):
    frame = pd.concat(
        [
            group("a", 0, 500, 500).assign(split="validation", shop="x"),
            group("a", 200, 0, 200).assign(split="test", shop=["x"] * 399 + ["y"]),
        ]
    )
    frame.to_parquet(tmp_path / "p.parquet")
    options = ["--label", "y", "--score", "score", "--slice", "region", "--split", "split"]
    assert main(["gate", str(tmp_path / "p.parquet"), *options]) == 0
    assert main(["gate", str(tmp_path / "p.parquet"), *options, "--slice", "shop"]) == 1
    assert "shop = y (n = 1)" in capsys.readouterr().out


@pytest.mark.parametrize(
    "thin, reason",
    [
        (group("b", 2, 0, 300), "30 positives, and it has 2"),
        (group("b", 300, 0, 29), "30 negatives, and it has 29"),
        (group("b", 90, 0, 90), "200 rows"),
    ],
)
def test_too_little_evidence_blocks_and_is_the_only_reason(thin, reason):
    frame = pd.concat([group("a", 190, 10, 300), thin])
    assert audit.gate(frame.y, frame.score, frame.region).reasons == [
        f"region = b (n = {len(thin)}): not enough evidence, a slice needs {reason}"
    ]


@pytest.mark.parametrize(
    "rule",
    [
        [],
        ["--exact", "--must-pay"],
        ["--exact", "--max-false-positive-rate", "0.6"],
        ["--max-flagged", "1", "--must-pay"],
    ],
)
def test_approving_everybody_fools_only_the_exact_rules(applicants, rule):
    costs = ["--miss-cost", "1", "--alarm-cost", "2"]
    assert run(applicants, "fixed", "--threshold", "0", "--exact") == 0
    assert run(applicants, "fixed", "--threshold", "0", *costs, *rule) == 1
    assert run(applicants, "fixed", *costs, *rule) == 0


def test_a_sound_model_may_flag_nearly_everybody_where_nearly_everybody_is_positive():
    frame = group("a", 9_500, 100, 400)
    assert audit.gate(frame.y, frame.score, frame.region)


def test_must_pay_assumes_no_costs(applicants, capsys):
    assert run(applicants, "fixed", "--must-pay") == 2
    assert "give --miss-cost and --alarm-cost" in capsys.readouterr().err


def test_a_config_can_ask_for_the_exact_rules(tmp_path):
    (tmp_path / "gate.toml").write_text("exact = true\nmin_n = 50", encoding="utf-8")
    assert audit.Rules.from_toml(tmp_path / "gate.toml") == audit.Rules.exact(min_n=50)


def test_the_exact_flag_overrides_a_config(applicants, tmp_path):
    (tmp_path / "gate.toml").write_text("confidence = 0.95\nmin_recall = 0.84", encoding="utf-8")
    config = "--config", str(tmp_path / "gate.toml")
    assert [run(applicants, "fixed", *config, *flag) for flag in ([], ["--exact"])] == [0, 1]


def test_a_config_that_names_no_slice_asks_for_them(applicants, tmp_path, capsys):
    config = tmp_path / "gate.toml"
    config.write_text("must_pay = true\nmiss_cost = 1\nalarm_cost = 1\n", encoding="utf-8")
    command = f"gate {applicants} --label repaid --score baseline --config {config}".split()
    assert main(command) == 2
    assert "No slice is named" in capsys.readouterr().err
    assert main([*command, "--slice", "segment"]) == 1
    config.write_text(config.read_text() + "[file]\nslices = []", encoding="utf-8")
    assert main(command) == 0


def test_the_gap_in_false_positives():
    flagged = pd.DataFrame({"y": False, "score": [0.6] * 60, "region": "b"})
    groups = group("a", 90, 10, 200), group("b", 90, 10, 140), flagged
    assert verdict(*groups)
    for confidence in (None, 0.95):
        assert verdict(*groups, max_false_positive_gap=0.1, confidence=confidence).reasons == [
            "region: the gap in false positive rate, 0.30, is above 0.1 (b 0.30, a 0.00)"
        ]


def test_with_confidence_only_a_clear_breach_blocks():
    near = group("a", 35, 15, 200)
    assert not verdict(near)
    found = verdict(near, confidence=0.95)
    assert found and str(found).startswith("CAN'T TELL") and str(found).endswith("PASSED")
    assert "recall 0.70 may be below 0.75" in found.undecided[0]
    assert not verdict(group("a", 3_500, 1_500, 200), confidence=0.95)
    assert not verdict(group("a", 950, 50, 200), confidence=0.95).undecided
