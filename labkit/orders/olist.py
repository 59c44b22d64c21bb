"""Olist's six tables: which they are, and how to read them from a zip or a folder."""

import zipfile
import zlib
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from labkit.errors import InputError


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
MAX_TABLE_MB = 200  # the largest real one has about 60
REMEDY = "Use Olist's files just as they were downloaded, not as a spreadsheet saves them."

File = Path | zipfile.Path


def read(source: Path) -> dict[str, pd.DataFrame]:
    """The six tables by name, from a zip or a folder, at its top or one folder down."""
    if not source.exists():
        raise InputError(f"{source} does not exist.")
    with ExitStack() as stack:
        try:
            top = source if source.is_dir() else stack.enter_context(zipfile.ZipFile(source))
            files = _files(top)
            if missing := [table.file for table in TABLES if table.file not in files]:
                raise InputError(f"{source} lacks {', '.join(missing)}.")
            return {table.name: _read(table, files[table.file]) for table in TABLES}
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(
                f"{source} cannot be read as a zip ({error}). "
                "Give the whole zip from Kaggle, or the folder that holds its CSV files."
            ) from error


def _files(top: Path | zipfile.ZipFile) -> dict[str, File]:
    found: list[tuple[File, int]]
    if isinstance(top, Path):
        paths = [*top.glob("*/*"), *top.glob("*")]
        found = [(path, path.stat().st_size) for path in paths if path.is_file()]
    else:
        found = [(zipfile.Path(top, entry.filename), entry.file_size) for entry in top.infolist()]
    wanted = {table.file for table in TABLES}
    for file, size in found:
        if file.name.lower() in wanted and size > MAX_TABLE_MB * 1e6:
            raise InputError(f"{file.name} is over {MAX_TABLE_MB} MB, so it is not Olist's.")
    return {file.name.lower(): file for file, _ in found}


def _read(table: Table, file: File) -> pd.DataFrame:
    try:
        with file.open("rb") as stream:
            frame = pd.read_csv(stream, encoding="utf-8-sig", low_memory=False)
    except ValueError as error:
        reason = str(error).strip()
        raise InputError(
            f"{table.file} is not a CSV table in UTF-8 ({reason}). {REMEDY}"
        ) from error
    frame = frame.rename(columns=lambda name: name.strip().lower()).dropna(how="all")
    if missing := [column for column in table.columns if column not in frame]:
        raise InputError(
            f"{table.file} lacks the column {', '.join(missing)}. Its first line should hold "
            f"the names, with commas between them. {REMEDY}"
        )
    return pd.DataFrame({c: _typed(frame[c], kind, table) for c, kind in table.columns.items()})


def _typed(values: pd.Series, kind: str, table: Table) -> pd.Series:
    if kind == "text":
        return values
    if kind == "number":
        typed, example = pd.to_numeric(values, errors="coerce"), "12.5"
    else:
        typed = pd.to_datetime(values, format="ISO8601", errors="coerce", utc=True)
        typed, example = typed.dt.tz_localize(None), "2018-03-31 14:05:00"
    if len(unread := values[typed.isna() & values.notna()]):
        raise InputError(
            f"{table.file}: {values.name} holds {unread.iloc[0]!r} where a {kind} such as "
            f"{example} should be. {REMEDY}"
        )
    return typed
