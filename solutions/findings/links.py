"""Links from the lesson to a numbered part of a lab, made from the lab's own headings."""

import re

from autograder.course.labs import labs


def slug(heading: str) -> str:
    """A heading's anchor, as GitHub and the site write it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def parts_of(lab: str, first: int, last: int) -> list[str]:
    """The headings of these parts. Part 0 is what comes before the first numbered one."""
    cells = labs()[lab].source.cells
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    found = re.findall(r"^## ((?:(\d)\. )?.*minutes\))", text, re.MULTILINE)
    return [heading for heading, number in found if first <= int(number or 0) <= last]


def minutes(lab: str) -> int:
    """How long a lab's parts on the core path take."""
    core = " ".join(heading for heading in parts_of(lab, 0, 9) if "Optional:" not in heading)
    return sum(map(int, re.findall(r"\((\d+) minutes\)", core)))


def part_link(lab: str, number: int, words: str) -> str:
    (heading,) = parts_of(lab, number, number)
    return f"[{words}]({lab}.ipynb#{slug(heading)})"


def in_lab(lab: str, number: int) -> str:
    """The line that opens each move or part of the lesson."""
    words = f"{'move' if lab == 'lab' else 'part'} {number} of the {lab.replace('-', ' ')}"
    (heading,) = parts_of(lab, number, number)
    optional = "Optional. " if "Optional:" in heading else ""
    return f"*{optional}First do {part_link(lab, number, words)}.*"
