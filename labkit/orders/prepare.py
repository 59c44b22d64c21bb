"""From Olist's six tables to one row per order."""

import pandas as pd

from labkit.errors import InputError
from labkit.orders.table import EDGES, distance_km, labelled, split

# How we recognise Olist's data in files whose bytes differ from the pinned ones.
SPLIT_SIZES = (57_051, 13_801, 25_352)
TRAIN_DISTANCES = 56_754


def prepare(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The delivered orders of the study period, with what was known of each at purchase."""
    orders = tables["orders"].rename(
        columns={
            "order_purchase_timestamp": "purchased_at",
            "order_estimated_delivery_date": "promised_on",
            "order_delivered_customer_date": "delivered_at",
        }
    )
    in_period = orders["purchased_at"].between(EDGES[0], EDGES[-1], inclusive="left")
    orders = orders[in_period].dropna(subset=["delivered_at", "promised_on"])
    orders = _join(orders, baskets(tables), "order_id", "order_items")
    orders = _join(orders, tables["customers"], "customer_id", "customers")
    orders = _join(orders, tables["sellers"], "seller_id", "sellers")
    place = points(tables["geolocation"]).groupby("zip")[["lat", "lng"]].median()
    ends = (place.reindex(orders[f"{end}_zip_code_prefix"]) for end in ("seller", "customer"))
    handed_at = orders["order_delivered_carrier_date"].fillna(orders["delivered_at"])
    return labelled(
        orders.assign(
            promised_on=orders["promised_on"].dt.normalize(),
            distance_km=distance_km(*ends),
            handed_at=handed_at.clip(lower=orders["purchased_at"]),
        )
    )


def baskets(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Each order's totals, and the seller of its first item."""
    if tables["order_items"].duplicated(["order_id", "order_item_id"]).any():
        raise InputError("olist_order_items_dataset.csv lists an item twice.")
    items = _join(tables["order_items"], tables["products"], "product_id", "products")
    by_order = items.sort_values(["order_id", "order_item_id"]).groupby("order_id")
    totals = {
        "price": by_order["price"].sum(),
        "freight": by_order["freight_value"].sum(),
        "weight_g": by_order["product_weight_g"].sum(min_count=1),
        "n_items": by_order.size(),
        "seller_id": by_order["seller_id"].first(),
    }
    return pd.DataFrame(totals).reset_index()


def points(geolocation: pd.DataFrame) -> pd.DataFrame:
    """The distinct points that lie in Brazil."""
    found = geolocation.drop_duplicates()
    found = found.set_axis(["zip", "lat", "lng", "city", "state"], axis="columns")
    return found[found["lat"].between(-34, 6) & found["lng"].between(-74, -34)]


def verify(table: pd.DataFrame) -> None:
    """Refuse a table that is not the whole of Olist's data."""
    orders = split(table, simulated=False)
    sizes = (len(orders.train), len(orders.valid), len(orders.test))
    if sizes != SPLIT_SIZES:
        raise InputError(
            f"These tables give {sizes} orders for train, validation and test, where Olist's give "
            f"{SPLIT_SIZES}. Was olist_orders_dataset.csv cut short or filtered?"
        )
    if (known := orders.train["distance_km"].count()) < TRAIN_DISTANCES:
        raise InputError(
            f"These tables give a distance for {known:,} orders of train, where Olist's give "
            f"{TRAIN_DISTANCES:,}. Was olist_geolocation_dataset.csv cut short or filtered?"
        )


def _join(left: pd.DataFrame, right: pd.DataFrame, key: str, name: str) -> pd.DataFrame:
    file = f"olist_{name}_dataset.csv"
    if right[key].duplicated().any():
        raise InputError(f"{file} lists a {key} twice.")
    if absent := (~left[key].isin(right[key])).sum():
        raise InputError(f"{file} lacks the {key} of {absent:,} rows. Was it cut short?")
    return left.merge(right, on=key)
