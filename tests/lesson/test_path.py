"""The core path: every page gives the same one, and it needs no optional part."""

import re

import pytest
from findings.links import minutes, parts_of

from autograder.course.labs import labs
from labkit import course

CORE = {"credit-lab": [1, 4, 6], "repair-lab": [1]}


def read(path):
    return (course.ROOT / path).read_text(encoding="utf-8")


@pytest.mark.parametrize("lab", CORE)
def test_every_page_names_the_parts_that_the_lab_does_not_call_optional(lab):
    headings = parts_of(lab, 1, 9)
    assert [int(text[0]) for text in headings if "Optional:" not in text] == CORE[lab]
    source = "\n".join(cell.source for cell in labs()[lab].source.cells)
    found = [re.findall(r"^\| (\d)\. .*\*\*core\*\*", source, re.MULTILINE)]
    found.append(re.findall(rf"\| Meeting \d \| `{lab}` \| (\d) \|", read("docs/teaching.md")))
    for page in "README.md", "week-04/README.md", "solutions/slides/meeting-1.md":
        parts = re.search(rf"^\|.*{lab}\.ipynb[)`][,| ]*([^|]*)", read(page), re.MULTILINE)[1]
        found.append(re.findall(r"\d", parts))
    assert found == [[str(number) for number in CORE[lab]]] * 5


def test_the_core_path_takes_about_seven_hours():
    steps = re.findall(r"^\| \d \|.*\| (\d+) \|", read("week-04/README.md"), re.MULTILINE)
    assert len(steps) == 4 and sum(map(int, steps)) == pytest.approx(7 * 60, abs=15)
    assert int(steps[0]) == minutes("lab")


@pytest.mark.parametrize("lab", ["credit-lab", pytest.param("repair-lab", marks=pytest.mark.slow)])
def test_the_core_parts_run_and_ask_for_nothing_from_the_optional_ones(lab):
    namespace, optional, done = {"__name__": "__main__"}, False, set()
    for cell in labs()[lab].source.cells:
        if cell.cell_type == "markdown":
            for heading in re.findall(r"^## .*", cell.source, re.MULTILINE):
                optional = "Optional:" in heading
        elif not optional:
            done.add(cell.metadata.get("exercise"))
            for needed in re.findall(r"tutor\.ready\((.*?)\)", cell.source):
                assert set(re.findall(r"\w+", needed)) <= done
            exec(cell.source, namespace)
            namespace["show"] = lambda *things: None
    assert len(done) > 1


def test_the_labs_come_in_the_order_of_the_path():
    path = read("week-04/README.md").split("## Your path")[1].split("\n## ")[0]
    assert list(labs()) == re.findall(r"\(([\w-]+)\.ipynb\)", path)


@pytest.mark.parametrize(
    ("lab", "following"),
    [
        ("lab", "credit-lab.ipynb"),
        ("credit-lab", "repair-lab.ipynb"),
        ("repair-lab", "review-lab.ipynb"),
        ("review-lab", "README.md#your-path"),
        ("drift-lab", "project.ipynb"),
    ],
)
def test_a_lab_ends_by_saying_what_to_open_next(lab, following):
    ending = labs()[lab].source.cells[-1].source
    assert "(README.md#your-path)" in ending and f"({following})" in ending
