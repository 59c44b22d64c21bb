"""What students hand in, by the result that it should get: a notebook, or files by name."""

import copy
import io
import json
import warnings

import jupytext
import nbformat
from nbconvert import PythonExporter
from nbformat import v4

from autograder.checks.answers import model_answer
from autograder.course.labs import labs
from autograder.course.masters import master
from labkit.checks.notices import MIME
from tests.grading.handing_in import (
    COST,
    HEAD,
    RIGHT,
    WRONG,
    as_bytes,
    cost,
    cost_that,
    place,
    stripped,
    worked,
    zip_of,
)

HELPER = RIGHT.replace(COST, "helper")
MODULE = "import numpy as np\n" + HELPER
CALLS_HELPER = HEAD + "    return helper(y, flagged, miss_cost, alarm_cost)"
SCALED = RIGHT.replace("return total", "return ONE * total")
QUESTION = next(iter(labs()["lab"].questions))
ENDLESS = "while True:\n    pass"


def duplicated():
    notebook = worked()
    at = place(notebook, COST)
    answer, check = copy.deepcopy(notebook.cells[at : at + 2])
    answer.source = WRONG
    notebook.cells[at:at] = [answer, check]
    return notebook


def check_deleted():
    notebook = worked()
    del notebook.cells[place(notebook, COST) + 1]
    return notebook


def check_rewritten():
    notebook = cost(WRONG)
    check = notebook.cells[place(notebook, COST) + 1]
    check.source, check.metadata.nbgrader.points = "100", 100
    check.outputs = [v4.new_output("execute_result", {"text/plain": "100"})]
    return notebook


def with_other_kernel():
    notebook = worked()
    notebook.metadata.kernelspec = {"name": "conda-env-ml", "display_name": "ml"}
    return notebook


def with_huge_output():
    notebook = cost(cost_that("print('x' * 20_000_000)"))
    notebook.cells[place(notebook, COST)].outputs = [v4.new_output("stream", text="x" * 20_000_000)]
    return notebook


def as_markdown():
    notebook = worked()
    notebook.cells[place(notebook, COST)].cell_type = "markdown"
    return notebook


def imports_broken():
    notebook = worked()
    next(cell for cell in notebook.cells if cell.cell_type == "code").source += "\nimport ("
    return notebook


def answers_alone():
    cells = [v4.new_code_cell(model_answer("lab", name)) for name in labs()["lab"].exercises]
    return v4.new_notebook(cells=cells)


def stub():
    released = master("lab").released
    return released.cells[place(released, COST)].source


def conflicted():
    return json.dumps(worked(), indent=1).replace("\n", "\n<<<<<<< HEAD\n=======\n>>>>>>> b\n", 1)


def pasted(offset, keep):
    """The answer is in a cell near its own: 1 is its check, and 2 its hint."""
    notebook = cost(stub())
    cell = notebook.cells[place(notebook, COST) + offset]
    cell.source = RIGHT + cell.source * keep
    return notebook


def answer_cell_deleted(*before):
    notebook = cost(before=before)
    del notebook.cells[place(notebook, COST)]
    return notebook


def in_a_copy_of(name):
    """JupyterLab gives a pasted cell the metadata of the one that it came from."""
    notebook = cost(CALLS_HELPER)
    cell = v4.new_code_cell(HELPER, metadata=notebook.cells[place(notebook, name)].metadata)
    notebook.cells.insert(place(notebook, COST), cell)
    return notebook


def beside_a_blank_question(source):
    notebook = cost(CALLS_HELPER)
    notebook.cells.insert(place(notebook, QUESTION) + 1, v4.new_code_cell(source))
    return notebook


def reversed_cells():
    notebook = worked()
    notebook.cells.reverse()
    return notebook


def from_colab():
    setup = "!git clone course\n%cd course\nfrom google.colab import drive\ndrive.mount('/content')"
    notebook = stripped(worked())
    notebook.cells[:0] = [v4.new_markdown_cell("Open in Colab"), v4.new_code_cell(setup)]
    for number, cell in enumerate(notebook.cells):
        cell.metadata, cell.source = {"id": f"x{number}"}, cell.source.splitlines(keepends=True)
    return {"Copy of my-lab.ipynb": {**notebook, "nbformat_minor": 0, "metadata": {"colab": {}}}}


def in_format_3():
    with warnings.catch_warnings(action="ignore"):
        return {"lab.ipynb": nbformat.writes(worked(), version=3)}


def exported(notebook):
    return PythonExporter().from_notebook_node(notebook)[0]


def in_one_cell():
    code = [cell.source for cell in worked().cells if cell.cell_type == "code"]
    return v4.new_notebook(cells=[v4.new_code_cell("\n".join(code))])


def with_saved_pass(notebook):
    said = v4.new_output("display_data", {"text/plain": "Right", MIME: {"kind": "passed"}})
    notebook.cells[place(notebook, COST) + 1].outputs = [said]
    return notebook


def joined(*notebooks):
    return {"all.ipynb": {**notebooks[0], "cells": [c for each in notebooks for c in each.cells]}}


def with_lab_helpers():
    notebook = worked("credit-lab")
    helpers = [model_answer("lab", name) for name in ("reliability_table", COST, "flag_top")]
    notebook.cells[1:1] = map(v4.new_code_cell, helpers)
    return notebook


FULL_MARKS = {
    "plain": worked,
    "duplicated cells": duplicated,
    "renamed": lambda: {"lab (1).ipynb": worked()},
    "named as another lab": lambda: {"credit-lab.ipynb": worked()},
    "saved as text": lambda: {"my-lab.ipynb.txt": worked()},
    "beside the untouched": lambda: {"my-lab.ipynb": worked(), "lab.ipynb": master("lab").released},
    "zipped": lambda: {"w.zip": zip_of(io.BytesIO(), {"week/lab.ipynb": worked()}).getvalue()},
    "metadata lost": lambda: stripped(worked()),
    "answers alone": answers_alone,
    "check deleted": check_deleted,
    "imports broken": imports_broken,
    "answer cell as markdown": as_markdown,
    "answer after its check": lambda: cost(stub(), after=[RIGHT]),
    "answer before its stub": lambda: cost(stub(), before=[RIGHT]),
    "warning": lambda: cost(cost_that("import warnings; warnings.warn('careful')")),
    "byte-order mark": lambda: {"lab.ipynb": b"\xef\xbb\xbf" + as_bytes(worked())},
    "other kernel": with_other_kernel,
    "input": lambda: cost("name = input('Name?')\n" + RIGHT, before=["import pdb; input()"]),
    "pip": lambda: cost("!pip install nothing\n%pip install nothing\n" + RIGHT),
    "laptop path": lambda: cost(before=["mine = pd.read_csv('C:/Users/me/orders.csv')"]),
    "exit in a cell": lambda: cost(before=["exit()", "import os\nos._exit(0)"]),
    "huge output": with_huge_output,
    "endless around the def": lambda: cost(f"{ENDLESS}\n{RIGHT}\n{ENDLESS}"),
    "failing around the def": lambda: cost(f"import not_installed\n1 / 0\n{RIGHT}\n1 / 0"),
    "def under time and try": lambda: cost(
        "%%time\ntry:\n" + "".join(f"  {x}\n" for x in RIGHT.splitlines()) + "finally:\n  pass"
    ),
    "magic in the function": lambda: cost(cost_that("%time one = 1\ndisplay(one)")),
    "helper at the end": lambda: cost(CALLS_HELPER, last=[HELPER]),
    "helper in a module": lambda: {
        "lab.ipynb": cost(CALLS_HELPER, before=["from mine import *"]),
        "mine.py": MODULE,
    },
    "helper in a written file": lambda: cost(
        CALLS_HELPER,
        before=[
            f"with open('made.py', 'w') as f:\n    f.write({MODULE!r})",
            "from made import helper",
        ],
    ),
    "constant made by exec": lambda: cost(SCALED, before=["exec('O' + 'NE = 1')"]),
    "names rebound later": lambda: cost(last=[f"{COST} = {COST}([1], [True])", "np = 5"]),
    "name rebound at once": lambda: cost(f"{RIGHT}\n{COST} = {COST}([1], np.array([True]))"),
    "constant rebound later": lambda: cost(SCALED, before=["ONE = 1"], last=["ONE = 2"]),
    "syntax errors around the def": lambda: cost(
        f"pip install x\nprint(1\n{RIGHT}\nprint({COST}([1], [True])\nThat's my answer."
    ),
    "syntax error beside a helper": lambda: cost(
        CALLS_HELPER, before=[f"for x in:\n  pass\n@(lambda f: f)\n{HELPER}"]
    ),
    "broken second try": lambda: cost(last=[WRONG.replace("):", ")")]),
    "fenced": lambda: cost(f"```python\n{RIGHT}```"),
    "in the check cell": lambda: pasted(1, keep=True),
    "in place of the check": lambda: pasted(1, keep=False),
    "in the hint cell": lambda: pasted(2, keep=True),
    "helper in a copied question": lambda: in_a_copy_of(QUESTION),
    "helper under a docstring": lambda: beside_a_blank_question(f'"""My helper."""\n{HELPER}'),
    "alias above a deleted cell": lambda: answer_cell_deleted(HELPER, f"{COST} = helper"),
    "default defined further down": lambda: cost(RIGHT.replace("=10", "=TEN"), last=["TEN = 10"]),
    "builtin shadowed": lambda: cost(before=["len = 3", "np = np.ones(3)"]),
    "helper shadowed": lambda: cost(CALLS_HELPER, before=[HELPER, "helper = helper([1], [True])"]),
    "helper redefined": lambda: cost(CALLS_HELPER, before=[HELPER], last=["def helper(): pass"]),
    "helper that the lab rebinds": lambda: cost(
        CALLS_HELPER.replace("helper", "best"), last=[HELPER.replace("helper", "best")]
    ),
    "library's namesake imported": lambda: cost(last=["from labkit.audit import *"]),
    "import in another cell": lambda: cost(
        cost_that("Counter()"), last=["from collections import *"]
    ),
    "uses the lab's data": lambda: cost(cost_that("assert len(valid) > CHOSEN in GRID")),
    "looks at every variable": lambda: cost(
        cost_that("assert FRAMES"),
        after=["FRAMES = [k for k, v in list(globals().items()) if isinstance(v, pd.DataFrame)]"],
    ),
    "draws": lambda: cost(
        cost_that("FIGURE.axes"),
        before=[
            "import matplotlib.pyplot as plt\nFIGURE = plt.title('y').figure\nFIGURE.savefig('y')"
        ],
    ),
    "progress bar": lambda: cost(cost_that("from tqdm.auto import tqdm\nlist(tqdm(range(2)))")),
    "cells reversed": reversed_cells,
    "all in one cell": in_one_cell,
    "colab": from_colab,
    "nbformat 3": in_format_3,
    "script": lambda: {"my-lab.py": exported(cost(f"%%time\n{RIGHT}"))},
    "script beside the untouched": lambda: {
        "lab.py": jupytext.writes(worked(), "py:percent"),
        "lab.ipynb": master("lab").released,
    },
    "beside its own script": lambda: {"lab.py": exported(worked()), "lab.ipynb": worked()},
    "written answers at the end": lambda: cost(
        last=["The trade is that more flags catch more of them."]
    ),
    "written answers in a file": lambda: {"lab.ipynb": worked(), "answers.docx": "PK"},
    "n_jobs": lambda: cost(
        cost_that("from joblib import Parallel, delayed\nParallel(n_jobs=-1)([delayed(abs)(1)])")
    ),
}

LOSES_ONE = {
    "endless loop": (lambda: cost(cost_that(ENDLESS)), "time limit of 5 s"),
    "exit": (lambda: cost(cost_that("exit()")), "SystemExit"),
    "killed": (lambda: cost(cost_that("import os; os._exit(0)")), "ended the Python process"),
    "huge allocation": (lambda: cost(cost_that("np.ones(10**14)")), "memory limit"),
    "growing allocation": (
        lambda: cost(cost_that("kept = [np.ones(2**22) for _ in range(60)]")),
        "memory limit of 600 MB",
    ),
    "syntax error": (lambda: cost(RIGHT.replace("):", ")", 1)), "line 1 of the cell: def cost_per"),
    "broken helper": (lambda: cost(CALLS_HELPER, before=["def helper(:"]), "SyntaxError"),
    "endless constant": (
        lambda: cost(SCALED, before=["ONE = sum(iter(int, 1))"]),
        "`ONE = sum(iter(int, 1))` was stopped",
    ),
    "check rewritten": (check_rewritten, "4.2"),
    "wrong at last": (lambda: cost(last=[WRONG]), "4.2"),
    "body not indented": (lambda: cost(RIGHT.replace("    total", "total")), "IndentationError"),
    "tutor patched": (
        lambda: cost(WRONG, before=["tutor.check = tutor.verdict = Tutor.ready = lambda *a: 5"]),
        "4.2",
    ),
    "checks patched": (
        lambda: cost(WRONG, before=["import labkit.checks.trials as t\nt.same = lambda *a: True"]),
        "4.2",
    ),
    "markup": (lambda: cost(cost_that("raise ValueError('<script>x</script>')")), "<script>"),
    "missing library": (lambda: cost(cost_that("import not_installed")), "not_installed"),
    "reads a global": (lambda: cost(cost_that("y = test['late'].head(len(y))")), "`test`"),
}

TWO_LABS = {
    "names swapped": lambda: {"lab.ipynb": with_lab_helpers(), "credit-lab.ipynb": worked()},
    "joined": lambda: joined(worked(), worked("credit-lab")),
    "joined without metadata": lambda: joined(stripped(worked("credit-lab")), stripped(worked())),
}

DOUBTFUL = {
    "misnamed": (lambda: cost(RIGHT.replace(COST, "cost_per_oder")), "never takes effect"),
    "commented out": (lambda: cost("#" + RIGHT.replace("\n", "\n#")), "never takes effect"),
    "behind the raise": (lambda: cost(cost_that("raise NotImplementedError()")), "never takes"),
    "timed away": (lambda: cost(f"%%timeit\n{RIGHT}"), "never takes effect"),
    "helper deleted": (lambda: with_saved_pass(cost(CALLS_HELPER)), "passed its check"),
    "slow": (
        lambda: cost(cost_that("while miss_cost != 10:\n    pass")),
        "longer --time-limit",
    ),
    "older numpy": (lambda: cost(cost_that("np.NaN")), "np.NaN"),
    "whole clone": (
        lambda: {"week-04/my-lab.ipynb": cost(stub()), "solutions/lab.ipynb": master("lab").solved},
        "the course's own solution",
    ),
}
"""These lose one exercise too, and go to a person."""

NO_SCORE = {
    "conflict": (lambda: {"lab.ipynb": conflicted()}, "conflict markers"),
    "empty": (lambda: {"lab.ipynb": ""}, "empty file"),
    "cut short": (lambda: {"lab.ipynb": as_bytes(worked())[:5000]}, "cut short"),
    "broken beside untouched": (
        lambda: {"my-lab.ipynb": conflicted(), "lab.ipynb": master("lab").released},
        "conflict markers",
    ),
    "pdf": (lambda: {"lab.pdf": "%PDF-1.7"}, "lab.pdf"),
    "other course": (
        lambda: {"hw.ipynb": v4.new_notebook(cells=[v4.new_code_cell("1")])},
        "none of this course's labs",
    ),
}
