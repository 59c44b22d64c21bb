"""Olist's six tables: how to read them from a zip or a folder, and make one row per order."""

import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from labkit.audit.reading.columns import Request, read_delimited
from labkit.errors import InputError
from labkit.orders.table import EDGES, distance_km, labelled, split


@dataclass(frozen=True)
class Table:
    name: str
    blob_id: str
    """Git's id for the file at the commit that we download from."""
    columns: dict[str, str]
    """The columns that we need, with their kinds: text, number or time."""

    @property
    def file(self) -> str:
        return f"olist_{self.name}_dataset.csv"


TABLES = (
    Table(
        "orders",
        "8133513ba3bcf576837c47aedd7fd81c5bb110fc",
        {
            "order_id": "text",
            "customer_id": "text",
            "order_purchase_timestamp": "time",
            "order_delivered_carrier_date": "time",
            "order_delivered_customer_date": "time",
            "order_estimated_delivery_date": "time",
        },
    ),
    Table(
        "order_items",
        "dbdec13793b96ea5c00441f70d129d471c29bfda",
        {
            "order_id": "text",
            "order_item_id": "number",
            "product_id": "text",
            "seller_id": "text",
            "price": "number",
            "freight_value": "number",
        },
    ),
    Table(
        "customers",
        "1e7c3f923dede48035a8637dd28c357e154e5e75",
        {"customer_id": "text", "customer_zip_code_prefix": "number", "customer_state": "text"},
    ),
    Table(
        "sellers",
        "2569f1ebddc19018c38dd0ecf6386985ac96bc44",
        {"seller_id": "text", "seller_zip_code_prefix": "number", "seller_state": "text"},
    ),
    Table(
        "products",
        "e5bd67eb7de63126b6b92aded29221303b124ed0",
        {"product_id": "text", "product_weight_g": "number"},
    ),
    Table(
        "geolocation",
        "6d0de13e907ff7a8235ae6b35d7d15c6feaadeca",
        {
            "geolocation_zip_code_prefix": "number",
            "geolocation_lat": "number",
            "geolocation_lng": "number",
            "geolocation_city": "text",
            "geolocation_state": "text",
        },
    ),
)
MAY_BE_EMPTY = (
    "order_delivered_carrier_date",
    "order_delivered_customer_date",
    "product_weight_g",
    "geolocation_city",
)
MAX_TABLE_MB = 200  # the largest real one has about 60

# How we recognise Olist's data in files whose bytes differ from the pinned ones.
SPLIT_SIZES = (57_051, 13_801, 25_352)
TRAIN_DISTANCES = 56_754


def read(source: Path) -> dict[str, pd.DataFrame]:
    """The six tables by name, from a zip or a folder, at its top or one folder down."""
    if not source.exists():
        raise InputError(f"{source} does not exist.")
    if source.is_dir():
        return _tables(source, [*source.glob("*/*"), *source.glob("*")])
    try:
        with zipfile.ZipFile(source) as archive:
            return _tables(source, [zipfile.Path(archive, name) for name in archive.namelist()])
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"{source} cannot be read as a zip ({error}). "
            "Give the whole zip from Kaggle, or the folder that holds its CSV files."
        ) from error


def _tables(source: Path, paths: Iterable[Path | zipfile.Path]) -> dict[str, pd.DataFrame]:
    files = {path.name.lower(): path for path in paths if path.is_file()}
    if missing := [table.file for table in TABLES if table.file not in files]:
        raise InputError(f"{source} lacks {', '.join(missing)}.")
    return {table.name: _read(table, files[table.file]) for table in TABLES}


def _read(table: Table, path: Path | zipfile.Path) -> pd.DataFrame:
    with path.open("rb") as file:
        content = file.read(int(MAX_TABLE_MB * 1e6))
        if file.read(1):
            raise InputError(f"{table.file} is over {MAX_TABLE_MB} MB, so it is not Olist's.")
    text = read_delimited(table.file, content, Request(list(table.columns))).columns
    return pd.DataFrame({name: _typed(text[name], name, table) for name in table.columns})


def _typed(text: pd.Series, name: str, table: Table) -> pd.Series:
    kind, empty = table.columns[name], text == ""
    if kind == "number":
        # A spreadsheet may have written decimal commas. None of Olist's numbers groups thousands.
        plain = text.str.replace(",", ".")
        values = plain.where(plain.str.fullmatch(r"-?\d+(\.\d+)?([eE][-+]?\d+)?")).astype(float)
        expected = "a number such as 12.5"
    elif kind == "time":
        # Only year-first dates: the others could be read in two ways, and have lost their seconds.
        values = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
        values, expected = values.dt.tz_localize(None), "a time such as 2018-03-31 14:05:00"
    else:
        values, expected = text.mask(empty), "a value"
    if len(bad := text[values.isna() & ~(empty & (name in MAY_BE_EMPTY))]):
        found = f"holds {bad.iloc[0][:40]!r}" if bad.iloc[0] else "is empty"
        raise InputError(
            f"{table.file}, line {bad.index[0]:,}: {name} {found} where {expected} should be. "
            "Use Olist's files just as they were downloaded."
        )
    return values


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
