"""The table of orders, real or simulated: its columns, its label and its split."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from labkit import personal

COLUMNS = {
    "order_id": "str",
    "purchased_at": "datetime64[ns]",
    "promised_on": "datetime64[ns]",
    "delivered_at": "datetime64[ns]",
    "late": "int64",
    "days_late": "int64",
    "distance_km": "float64",
    "same_state": "bool",
    "promised_days": "int64",
    "price": "float64",
    "freight": "float64",
    "weight_g": "float64",
    "n_items": "int64",
    "freight_ratio": "float64",
    "customer_state": "str",
    "seller_state": "str",
    "seller_id": "str",
    "handed_at": "datetime64[ns]",
}
SELLER_COLUMNS = ["seller_id", "handed_at"]
"""Only the repair lab needs these, and orders prepared by the first release lack them."""

EDGES = pd.to_datetime(["2017-01-01", "2018-03-01", "2018-05-01", "2018-09-01"])
"""Train, validation and test each run from one edge up to the next, by purchase time."""

EARTH_RADIUS_KM = 6371


@dataclass(frozen=True, eq=False)
class Orders:
    """Orders split by purchase time: to February 2018, March and April, May to August."""

    train: pd.DataFrame
    valid: pd.DataFrame
    test: pd.DataFrame
    simulated: bool
    student: str = ""
    """Whose sample `valid` and `test` are. Empty if they are whole."""

    @property
    def has_sellers(self) -> bool:
        """Whether the columns `seller_id` and `handed_at` are there."""
        return set(SELLER_COLUMNS) <= set(self.train)

    @property
    def source(self) -> str:
        """One line for the foot of a chart or a model card."""
        origin = (
            "Simulated orders, not real data"
            if self.simulated
            else "Brazilian E-Commerce Public Dataset by Olist, CC BY-NC-SA 4.0"
        )
        return personal.source(origin, self.student)

    def __repr__(self) -> str:
        sizes = f"{len(self.train):,} train, {len(self.valid):,} valid, {len(self.test):,} test"
        return f"Orders({sizes}; {self.source})"


def labelled(facts: pd.DataFrame) -> pd.DataFrame:
    """The finished table: what is recorded of each order, plus the columns that follow from it."""
    # The promise is a day, so a parcel that comes on that evening is on time.
    days_late = (facts["delivered_at"].dt.normalize() - facts["promised_on"]).dt.days
    table = facts.assign(
        late=days_late > 0,
        days_late=days_late,
        same_state=facts["customer_state"] == facts["seller_state"],
        promised_days=(facts["promised_on"] - facts["purchased_at"].dt.normalize()).dt.days,
        freight_ratio=facts["freight"] / facts["price"],
    )
    table = table[list(COLUMNS)].astype(COLUMNS)
    return table.sort_values(["purchased_at", "order_id"], ignore_index=True)


def split(table: pd.DataFrame, simulated: bool, student: str = "") -> Orders:
    """Cut the finished table at the `EDGES`. Train stays whole, so everyone has the same model."""
    train, valid, test = (
        table[table["purchased_at"].between(start, end, inclusive="left")].reset_index(drop=True)
        for start, end in zip(EDGES[:-1], EDGES[1:], strict=True)
    )
    valid, test = personal.sample(valid, student), personal.sample(test, student)
    return Orders(train, valid, test, simulated, student)


def distance_km(a: ArrayLike, b: ArrayLike) -> NDArray[np.float64]:
    """The haversine distance between places, each a row of latitude and longitude in degrees."""
    (lat_a, lng_a), (lat_b, lng_b) = (np.radians(np.asarray(p, dtype=float)).T for p in (a, b))
    across = np.cos(lat_a) * np.cos(lat_b) * np.sin((lng_b - lng_a) / 2) ** 2
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.sin((lat_b - lat_a) / 2) ** 2 + across))
