"""How text and numbers are written where a spreadsheet will read them."""

import re


def as_text(value: str) -> str:
    """With an apostrophe before whatever a spreadsheet would run as a formula."""
    is_formula = re.match(r"\s*[=+@-]|[\t\r]", value) and not re.fullmatch(r"[+-][\d.,]*", value)
    return f"'{value}" if is_formula else value


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2) + 0:g}"
