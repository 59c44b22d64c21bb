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


def amounts(*values: float) -> list[str]:
    """A figure and its interval, with the same decimals, and enough that none reads as 0."""
    sizes = [abs(value) for value in values if abs(value) > 0] or [1]
    usual = 1 if max(sizes) >= 100 else max(3, 1 - math.floor(math.log10(max(sizes))))
    decimals = min(max(usual, -math.floor(math.log10(min(sizes)))), usual + 3)
    return ["undefined" if math.isnan(v) else f"{v + 0.0:,.{decimals}f}" for v in values]


def multiple(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:.2f}"


def count(n: int, thing: str) -> str:
    return f"{n:,} {thing}" + ("" if n == 1 else "es" if thing.endswith("s") else "s")


def some(items: list[str], most: int, more: str = "{} more") -> str:
    """A list such as "a, b and c", or "a, b and 3 more"."""
    if len(items) > most:
        items = [*items[:most], more.format(f"{len(items) - most:,}")]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
