"""The thin-file credit example: simulated loan applicants, and three models of who repays."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from labkit import personal

SOURCE = "Simulated loan applicants, not real data"
SIGNALS = ["bureau_score", "income_stability", "cash_flow"]


def applicants() -> pd.DataFrame:
    """40,000 simulated applicants, the same ones every time."""
    rng, n = np.random.default_rng(42), 40_000
    informal = rng.random(n) < 0.15
    bureau, stability, cash_flow = rng.standard_normal((3, n))
    log_odds = np.where(
        informal,
        0.3 * bureau + 0.2 * stability + 1.8 * cash_flow + 0.6,
        1.6 * bureau + 1.2 * stability + 0.2 * cash_flow + 1.4,
    )
    repaid = rng.random(n) < expit(log_odds)
    # The bureau knows little of an informal trader, so the score on file is low and noisy.
    thin_file = 0.5 * bureau - 0.8 + rng.standard_normal(n)
    return pd.DataFrame(
        {
            "segment": np.where(informal, "informal", "formal"),
            "bureau_score": np.where(informal, thin_file, bureau),
            "income_stability": stability,
            "cash_flow": cash_flow,
            "repaid": repaid.astype("int64"),
        }
    )


def load(student: personal.StudentId = None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Train (70%) and test (30%), each with the same mix of segments.

    A student's id gives that student's own sample of test.
    """
    everyone = applicants()
    train, test = train_test_split(
        everyone, test_size=0.3, random_state=0, stratify=everyone["segment"]
    )
    return train.reset_index(drop=True), personal.sample(test.reset_index(drop=True), student)


def baseline(train: pd.DataFrame, test: pd.DataFrame) -> NDArray[np.float64]:
    """Each test applicant's chance of repaying, from bureau score and income stability."""
    usual = ["bureau_score", "income_stability"]
    return LogisticRegression().fit(train[usual], train["repaid"]).predict_proba(test[usual])[:, 1]


def with_cash_flow(train: pd.DataFrame, test: pd.DataFrame) -> NDArray[np.float64]:
    """The same from all three signals, weighted alike for everyone."""
    model = LogisticRegression().fit(train[SIGNALS], train["repaid"])
    return model.predict_proba(test[SIGNALS])[:, 1]


def context_aware(train: pd.DataFrame, test: pd.DataFrame) -> NDArray[np.float64]:
    """The same from all three signals, with weights that may differ between the segments."""
    model = LogisticRegression(max_iter=1000).fit(_design(train), train["repaid"])
    return model.predict_proba(_design(test))[:, 1]


def _design(frame: pd.DataFrame) -> NDArray[np.float64]:
    signals = frame[SIGNALS].to_numpy()
    informal = frame[["segment"]].to_numpy() == "informal"
    return np.hstack([signals, informal, signals * informal])
