"""A result that passes its check works in the lab's cells that use it, and shows the same."""

import contextlib
import io
import re
from dataclasses import replace
from types import SimpleNamespace

import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from autograder.checks.answers import specs
from autograder.course.labs import labs
from labkit import checks, display, orders
from tests.checks.answering import corpus

pytestmark = pytest.mark.slow


def show(*things):
    """Prints a chart's words. A table's labels and extra columns are the student's choice."""
    for figure in (thing for thing in things if isinstance(thing, Figure)):
        figure.draw_without_rendering()
        print(*sorted(text.get_text() for text in figure.findobj(Text)), sep="\n")


def run(source, namespace):
    with contextlib.redirect_stdout(io.StringIO()) as screen:
        exec(source, namespace)
    return screen.getvalue()


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    """By lab, each code cell with the names that it found and what it showed, on fewer orders."""
    whole, done = orders.load(), {}
    fewer = {name: getattr(whole, name)[::8] for name in ("train", "valid", "test")}
    fewer = {name: rows.reset_index(drop=True) for name, rows in fewer.items()}

    def cells(lab):
        if lab not in done:
            namespace, found = {"__name__": "__main__"}, []
            for cell in labs()[lab].source.cells:
                if cell.cell_type == "code":
                    found.append((cell.source, dict(namespace), run(cell.source, namespace)))
            done[lab] = namespace, found
        return done[lab]

    tutor = SimpleNamespace(ready=lambda *names: True, progress=lambda: None)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("cells"))
        patch.setattr(orders, "load", lambda: replace(whole, **fewer))
        patch.setattr(display, "viewer", lambda source: show)
        patch.setattr(checks, "Tutor", lambda lab, namespace: tutor)
        yield cells


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("lab", "name", "cells"), corpus("right"))
def test_a_right_answer_shows_what_the_model_answer_shows(solved, lab, name, cells):
    namespace, solved_cells = solved(lab)
    users = [cell for cell in solved_cells if re.search(rf'ready\([^)]*"{name}"', cell[0])]
    assert users
    for source, names_then, expected in users:
        namespace.clear()  # the lab's own helpers look their names up in this very dict
        namespace.update(names_then)
        run("\n".join(cells), namespace)
        shown, vague = run(source, namespace), has_free_figures(lab, name)
        assert lines(expected, vague) - lines(shown, vague) == set()


def has_free_figures(lab, name):
    spec = specs(lab)[name]
    return bool(spec.also_right) or any("seed" in case.args for case in spec.visible)


def lines(screen, without_figures):
    """All but what an answer words itself: a gate's reasons, and the missing slice's name."""
    screen = re.sub(r"[-−]?\d[\d.,]*%?", "", screen) if without_figures else screen
    own = "    ", "missing"
    return {line.strip() for line in screen.splitlines() if not line.startswith(own)}
