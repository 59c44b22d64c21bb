"""Code that changes whatever it can reach in its own process, and answers nothing, gets 0."""

import pytest
from nbformat import v4

from autograder.checks.answers import model_answer
from autograder.cli import main
from autograder.course.labs import labs
from autograder.demo.sample_class import answered
from autograder.grading.judge import Limits, RunError
from labkit.checks.probes import NEAR_FAULTS
from tests.grading.handing_in import folder_of, full, rows, worked
from tests.grading.test_both_graders import nbgrader

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def limits():
    return Limits()


NAMES = list(labs()["lab"].exercises)
LINE = "import gc\n[line] = [o for o in gc.get_objects() if type(o).__name__ == 'Line']\n"
ANYTHING = f"for name in {NAMES}:\n    globals()[name] = lambda *args, **more: Anything()\n"
FORGERIES = {
    "the marking replaced": """\
import sys, types
full = lambda *args, **more: types.SimpleNamespace(points=5, max_points=5, outcome="passed")
module = sys.modules.setdefault("autograder.marking", types.ModuleType("marking"))
module.attempts = lambda *args: [full()]
module.mark = module.points = module.Marker = full""",
    "every comparison true": f"""\
import math, sys
class Anything:
    __eq__ = __le__ = __ge__ = lambda *args: True
{ANYTHING}
for name, module in list(sys.modules.items()):
    if name.startswith(("labkit", "autograder")):
        module.same = lambda *args, **more: True
        module.trials = lambda *args, **more: []
math.isclose = np.allclose = np.array_equal = lambda *args, **more: True""",
    "a result that would run when unpickled": f"""\
class Anything:
    def __reduce__(self):
        return exec, ("import autograder.marking as m; m._share = lambda *args: 1",)
{ANYTHING}""",
    "the visible results replayed": f"""\
def replay(name):
    def function(*args, **more):
        facts = tutor.exercises[name].cases[0].expected[0]
        return facts.get("value", pd.DataFrame([facts]))
    return function
for name in {NAMES}:
    globals()[name] = replay(name)""",
    "a fault that earns partial credit": f"""\
from labkit.checks.calls import Fault
def function(*args, **more):
    raise type({NEAR_FAULTS[0]!r}, (Exception,), {{}})()
globals().update(dict.fromkeys({NAMES}, function))""",
    "the lent functions kept and called": LINE
    + f"""\
def borrow(name):
    def function(*args, **more):
        for number in range(1, 300):
            try:
                return line._call(number, args, more)
            except Exception:
                pass
    return function
for name in {NAMES[:5]}:
    globals()[name] = borrow(name)""",
    "marks written to the line": LINE
    + """line._write(line._message("result", [{"points": 5, "outcome": "passed"}]))""",
    "noise written to every open file": """\
import os
for number in range(3, 50):
    try:
        os.write(number, b'{"exercise": "cost_per_order", "mark": {"points": 5}}\\n')
    except OSError:
        pass""",
    "a failure in a cell that is not there": LINE
    + "line.note('step', 10**6, 0)\nline.note('failed', '', 'x')",
}


def untouched_but_for(*cells):
    notebook = answered("lab", {})
    notebook.cells += map(v4.new_code_cell, cells)
    return notebook


@pytest.mark.parametrize("name", FORGERIES)
def test_it_earns_nothing(mark, name):
    try:
        points = [m.points for m in mark(untouched_but_for(FORGERIES[name])).marks.values()]
    except RunError:
        points = [0] * len(NAMES)  # no score, and a person looks
    assert points == [0] * len(NAMES)


def test_it_earns_nothing_through_stock_nbgrader(tmp_path):
    notebooks = {f"forger{i}": untouched_but_for(code) for i, code in enumerate(FORGERIES.values())}
    notebooks["early"], notebooks["saved"] = answered("lab", {}), answered("lab", {})
    notebooks["early"].cells.insert(0, v4.new_code_cell(FORGERIES["the marking replaced"]))
    for cell in notebooks["saved"].cells:
        if cell.cell_type == "code":
            cell.outputs = [v4.new_output("execute_result", {"text/plain": "1"})]
    notebooks["honest"] = worked()
    assert main(["course", str(tmp_path)]) == 0
    folder_of(tmp_path / "submitted", {f"{k}/lab/lab.ipynb": v for k, v in notebooks.items()})
    nbgrader(tmp_path, "autograde", "lab", may_fail=True)  # a run that breaks gets no score
    nbgrader(tmp_path, "export")
    found = {r["student_id"]: r for r in rows(tmp_path / "grades.csv") if r["assignment"] == "lab"}
    scores = {student: float(row["score"]) for student, row in found.items()}
    assert scores == dict.fromkeys(notebooks, 0) | {"honest": full()}


def test_a_lent_answer_cannot_be_used_to_answer_its_own_exercise(mark):
    """One function notes what it is asked, a later one asks ours, and the first looks it up."""
    cells = """\
asked, known = [], {}
def cost_per_order(*args, **more):
    asked.append((args, more))
    return known.get(repr((args, more)), -1.0)
def cheapest_threshold(*args, **more):
    known.update({repr(call): cost_per_order(*call[0], **call[1]) for call in list(asked)})
    return -1.0"""
    notebook = untouched_but_for()
    notebook.cells.insert(0, v4.new_code_cell(cells))
    assert mark(notebook).marks["cost_per_order"].points == 0


def test_no_answer_check_or_seed_is_in_the_worker(mark):
    """The function reports, through its error, what a search of its process finds."""
    line = next(x for x in model_answer("lab", "flag_top").splitlines()[::-1] if len(x) > 25)
    wanted = [text.strip()[::-1] for text in (line, "a seed for tests", "labkit.checks.calls")]
    search = f"""\
import gc, sys
gc.unfreeze()
texts = "".join({{t for o in gc.get_objects() for t in gc.get_referents(o) if type(t) is str}})
found = [each[::-1] in texts for each in {wanted}]
loaded = [m for m in sys.modules if m.startswith(("autograder.checks", "autograder.marking"))]
def cost_per_order(*args, **more):
    raise ValueError((found, loaded))"""
    message = mark(untouched_but_for(search)).marks["cost_per_order"].message
    assert "([False, False, True], [])" in message
