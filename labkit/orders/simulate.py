"""Simulated orders with the columns of the real ones and the same story. See datasets/."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, ndtr

from labkit.orders.table import EDGES, distance_km, labelled

SEED, SELLERS_SEED = 3, 4  # two seeds, so that the other columns do not depend on the sellers
ORDERS_PER_SELLER = 30
TURNS_A_YEAR = 0.55

# A state's rough centre of population, its weight among customers and among sellers, and how much
# more often than its distance explains a parcel to it is late (in log-odds).
STATES = pd.DataFrame(
    [
        ("SP", -23.2, -47.1, 42, 71, -0.2),
        ("RJ", -22.7, -43.2, 13, 4, 1.1),
        ("MG", -19.9, -44.2, 12, 8, 0.0),
        ("RS", -29.8, -51.7, 5.5, 2, 0.1),
        ("PR", -24.9, -50.6, 5, 8, -0.1),
        ("SC", -27.2, -49.3, 3.5, 4, 0.3),
        ("BA", -12.9, -39.3, 3.5, 0.6, 0.6),
        ("DF", -15.8, -47.9, 2, 0.8, -0.1),
        ("ES", -20.1, -40.4, 2, 0.3, 0.6),
        ("GO", -16.6, -49.3, 2, 0.5, 0.1),
        ("PE", -8.2, -35.6, 2, 0.4, 0.2),
        ("CE", -4.2, -38.9, 2, 0.1, 0.6),
        ("PA", -2.2, -49.0, 1.5, 0, 0.5),
        ("MT", -14.9, -55.9, 1, 0.1, 0.0),
        ("MA", -3.5, -44.7, 1, 0.4, 0.9),
        ("MS", -21.0, -54.5, 0.8, 0.1, 0.4),
        ("AL", -9.6, -36.0, 0.8, 0, 1.0),
        ("AM", -3.1, -60.1, 0.2, 0, -0.5),
    ],
    columns=["state", "lat", "lng", "customers", "sellers", "trouble"],
)

# From the first day of each spell: the strain on parcels that cross a state line and on those that
# don't (in log-odds of being late), the length of the promise against the usual one, and how much
# slower than others the seller of a late order is (in standard deviations).
SPELLS = pd.DataFrame(
    [
        ("2017-01-01", -0.4, -0.2, 1.0, 1.7),
        ("2017-11-20", 1.1, 0.8, 1.0, 1.0),  # Black Friday
        ("2017-12-18", 0.3, 0.1, 1.1, 1.4),
        ("2018-02-12", 1.7, 1.3, 1.0, 0.5),
        ("2018-03-26", 0.6, 0.0, 0.97, 0.5),
        ("2018-04-09", -0.5, -0.7, 1.1, 0.6),
        ("2018-05-07", -1.0, 0.0, 0.9, 2.0),
        ("2018-05-14", 1.25, 0.3, 0.87, 2.0),
        ("2018-05-21", 0.0, 0.0, 1.1, 2.0),
        ("2018-05-28", -0.6, -0.8, 1.45, 2.0),
        ("2018-06-18", -1.2, -1.4, 1.15, 2.0),
        ("2018-07-09", -1.1, 0.1, 0.88, 2.0),
        ("2018-07-30", -0.5, 1.45, 0.7, 2.0),
        ("2018-08-13", -1.5, -0.9, 0.75, 2.0),
    ],
    columns=["start", "far", "near", "promise", "blame"],
).astype({"start": "datetime64[ns]"})


def simulate() -> pd.DataFrame:
    """About 96,000 orders, the same ones every time."""
    rng = np.random.default_rng(SEED)
    days = pd.date_range(EDGES[0], EDGES[-1], inclusive="left")
    # The shop grows for a year, then levels off.
    day = days.repeat(rng.poisson(np.interp(np.arange(len(days)), [0, 380], [32, 214])))
    n = len(day)
    spell = SPELLS.iloc[SPELLS["start"].searchsorted(day, side="right") - 1].reset_index()
    customer, seller = (
        STATES.sample(n, replace=True, weights=role, random_state=rng).reset_index()
        for role in ("customers", "sellers")
    )
    near = customer["state"] == seller["state"]
    km = distance_km(*(s[["lat", "lng"]] + rng.normal(0, 0.8, (n, 2)) for s in (customer, seller)))
    usual_promise = np.where(near, 16, 21) + km / 150
    promised_days = np.ceil(usual_promise * spell["promise"] * rng.lognormal(0, 0.25, n))

    # One draw per week makes the orders of a week share their fate.
    week = (day - EDGES[0] + pd.Timedelta(days=6)).days // 7
    log_odds = (
        np.where(near, spell["near"] - 0.7, spell["far"])
        + rng.normal(0, 0.2, week.max() + 1)[week]
        + customer["trouble"] * np.clip(0.7 + spell["far"] / 2, 0, None)
        + km / 1200
        - promised_days / 10
        - 1.05
    )
    late = rng.random(n) < expit(log_odds)
    days_taken = np.where(
        late,
        promised_days + rng.geometric(1 / (6 + km / 130)),
        np.ceil(np.minimum(promised_days, usual_promise * rng.beta(3, 4, n))),
    )

    n_items = rng.geometric(0.88, n)
    weight_g = n_items * rng.lognormal(6.7, 1.2, n).round(-1).clip(50, 30_000)
    freight = (n_items * (9 + km / 110) + weight_g / 500) * rng.lognormal(0, 0.2, n)
    facts = {
        "order_id": [f"simulated-{i:06}" for i in range(n)],
        "purchased_at": day + pd.to_timedelta(rng.integers(0, 86_400, n), unit="s"),
        "promised_on": day + pd.to_timedelta(promised_days.to_numpy(int), unit="D"),
        "delivered_at": day
        + pd.to_timedelta(days_taken.astype(int), unit="D")
        + pd.to_timedelta(rng.integers(8 * 3600, 22 * 3600, n), unit="s"),
        "distance_km": np.where(rng.random(n) < 0.005, np.nan, km),
        "price": (n_items * rng.lognormal(4.3, 0.9, n)).round(2),
        "freight": freight.round(2),
        "weight_g": np.where(rng.random(n) < 0.0002, np.nan, weight_g),
        "n_items": n_items,
        "customer_state": customer["state"],
        "seller_state": seller["state"],
    }
    table = pd.DataFrame(facts)
    return labelled(table.assign(**_sellers(table, late, spell["blame"].to_numpy())))


def _sellers(
    facts: pd.DataFrame, late: NDArray[np.bool_], blame: NDArray[np.float64]
) -> dict[str, ArrayLike]:
    """Who sold each order, and when they handed it over, drawn to fit how the order turned out."""
    rng, n = np.random.default_rng(SELLERS_SEED), len(facts)
    slowness = rng.normal(late * blame, 1)
    # A state's sellers share a wheel, each with a part as wide as their sales, and an order's
    # slowness picks a place on it. The wheel turns, so a seller is slow for some months only.
    years = (facts["purchased_at"] - EDGES[0]).dt.days.to_numpy() / 365
    place = (ndtr(slowness) - TURNS_A_YEAR * years) % 1
    seller = np.zeros(n, dtype=int)
    for rows in facts.groupby("seller_state").indices.values():
        sales = rng.lognormal(0, 1.6, len(rows) // ORDERS_PER_SELLER + 1)
        seller[rows] = seller.max() + 1 + (sales.cumsum() / sales.sum()).searchsorted(place[rows])
    dispatch = pd.to_timedelta(rng.lognormal(1 + 0.9 * slowness, 0.2), unit="D")
    journey = facts["delivered_at"] - facts["purchased_at"]
    return {
        "seller_id": [f"simulated-seller-{number:04}" for number in seller],
        "handed_at": facts["purchased_at"] + np.minimum(dispatch, 0.8 * journey).dt.floor("s"),
    }
