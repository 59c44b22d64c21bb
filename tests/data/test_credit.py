"""The credit generator and its models give the published table, by scikit-learn's own metrics."""

import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, recall_score, roc_auc_score

from labkit import credit

# n, accuracy, AUC, approved, good payers approved, wrongly rejected, mean p, repaid
TABLE = {
    ("baseline", "all"): (12_000, 0.7649, 0.8143, 0.7736, 0.8904, 907, 0.6864, 0.6897),
    ("baseline", "formal"): (10_206, 0.8039, 0.8669, 0.8061, 0.9334, 478, 0.7089, 0.7037),
    ("baseline", "informal"): (1_794, 0.5429, 0.5270, 0.5886, 0.6079, 429, 0.5586, 0.6098),
    ("context_aware", "all"): (12_000, 0.8029, 0.8663, 0.7392, 0.8931, 885, 0.6876, 0.6897),
    ("context_aware", "formal"): (10_206, 0.8100, 0.8703, 0.7555, 0.9018, 705, 0.7026, 0.7037),
    ("context_aware", "informal"): (1_794, 0.7625, 0.8366, 0.6466, 0.8355, 180, 0.6021, 0.6098),
}


def outcomes(model, segment):
    train, test = credit.load()
    rows = (test.segment == segment) | (segment == "all")
    return test.repaid[rows], getattr(credit, model)(train, test)[rows]


@pytest.mark.parametrize(("model", "segment"), TABLE)
def test_the_table(model, segment):
    y, p = outcomes(model, segment)
    approved = p >= 0.5
    row = (
        len(y),
        accuracy_score(y, approved),
        roc_auc_score(y, p),
        approved.mean(),
        recall_score(y, approved),
        ((y == 1) & ~approved).sum(),
        p.mean(),
        y.mean(),
    )
    assert row == pytest.approx(TABLE[model, segment], abs=0.000051)


def test_cash_flow_alone_helps_little():
    assert round(roc_auc_score(*outcomes("with_cash_flow", "informal")), 3) == 0.605


def test_shape_and_source():
    train, test = credit.load()
    assert list(train) == ["segment", *credit.SIGNALS, "repaid"]
    assert train.index.equals(pd.RangeIndex(28_000)) and test.index.equals(pd.RangeIndex(12_000))
    assert "Simulated" in credit.SOURCE
