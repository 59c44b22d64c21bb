"""The late-delivery model that the labs evaluate, and the rule that it has to beat."""

from collections.abc import Sequence

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from labkit.orders import Orders

NUMBERS = [
    "distance_km",
    "same_state",
    "promised_days",
    "price",
    "freight",
    "weight_g",
    "n_items",
    "freight_ratio",
]
CATEGORIES = ["customer_state", "seller_state"]


def late_model(balanced: bool = True, extra: Sequence[str] = ()) -> Pipeline:
    """An unfitted logistic regression on what is known at purchase.

    `balanced` weights the rare late orders so that they count as much as all the others.
    `extra` names more columns of numbers to learn from.
    """
    numbers = [*NUMBERS, *extra]
    features = ColumnTransformer(
        [
            ("numbers", make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
            ("categories", OneHotEncoder(handle_unknown="ignore"), CATEGORIES),
        ]
    )
    model = LogisticRegression(max_iter=2000, class_weight="balanced" if balanced else None)
    return Pipeline([("features", features), ("model", model)])


def scored(orders: Orders, balanced: bool = True) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Copies of validation and test with the model's `score` and the rule's `baseline_score`.

    Both learn from train alone. The rule scores an order by the late rate of its customer's state.
    """
    train, features = orders.train, NUMBERS + CATEGORIES
    model = late_model(balanced).fit(train[features], train["late"])
    state_rate = train.groupby("customer_state")["late"].mean()
    valid, test = (
        frame.assign(
            score=model.predict_proba(frame[features])[:, 1],
            baseline_score=frame["customer_state"].map(state_rate).fillna(train["late"].mean()),
        )
        for frame in (orders.valid, orders.test)
    )
    return valid, test
