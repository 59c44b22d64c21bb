"""Links from the lesson to a numbered part of a lab, made from the lab's own headings."""

import re

from autograder.course.labs import labs


def slug(heading: str) -> str:
    """A heading's anchor, as GitHub and the site write it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def part_link(lab: str, number: int, words: str) -> str:
    cells = labs()[lab].source.cells
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    (heading,) = re.findall(rf"^## ({number}\. .*)", text, re.MULTILINE)
    return f"[{words}]({lab}.ipynb#{slug(heading)})"


def in_lab(lab: str, number: int) -> str:
    """The line that opens each move or part of the lesson."""
    words = f"{'move' if lab == 'lab' else 'part'} {number} of the {lab.replace('-', ' ')}"
    return f"*First do {part_link(lab, number, words)}.*"
