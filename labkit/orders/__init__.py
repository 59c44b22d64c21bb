"""The orders of the late-delivery example: Olist's if they are prepared, else simulated ones."""

from labkit.orders.store import folder, load, with_sellers
from labkit.orders.table import Orders

__all__ = ["Orders", "folder", "load", "with_sellers"]
