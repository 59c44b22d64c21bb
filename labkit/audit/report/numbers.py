"""How figures and lists are written."""

import math

ALTERNATIVES = {
    "nobody": "flagging nobody",
    "everybody": "flagging everybody",
    "baseline": "the baseline",
}


def percent(rate: float) -> str:
    if math.isnan(rate):
        return "undefined"
    return f"{100 * rate:.2g}%" if 0 < rate < 0.001 else f"{rate:.1%}"


def amount(value: float) -> str:
    """A cost or a score, whatever its scale."""
    if math.isnan(value):
        return "undefined"
    if 0 < abs(value) < 0.01:
        return f"{value:.3g}"
    return f"{value:,.3f}" if abs(value) < 100 else f"{value:,.1f}"


def multiple(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:.2f}"


def count(n: int, thing: str) -> str:
    return f"{n:,} {thing}" + ("" if n == 1 else "es" if thing.endswith("s") else "s")


def some(items: list[str], most: int) -> str:
    """A list such as "a, b and c", or "a, b and 3 more"."""
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
