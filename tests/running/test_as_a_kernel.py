"""No exercise gets less than it would in a kernel, or else a person is told why."""

import os

import psutil
import pytest

from autograder.grading.judge import Limits, process
from benchmarks import differential
from tests.grading.handing_in import BODY, COST, HEAD, RIGHT, WRONG, cost, cost_that, place
from tests.grading.small_course import SMALL, small_course  # noqa: F401

DEFAULT = cost_that("miss_cost = miss_cost * MISS / 10")
DRIVE = "from google.colab import drive\ndrive.mount('/content/drive')"


def small(answer=RIGHT, **cells):
    return cost(answer, lab=SMALL, **cells)


def retyped(kind, text, *before):
    notebook = small(text, before=before)
    notebook.cells[place(notebook, COST)].cell_type = kind
    return notebook


def caught(expression):
    """A right answer, provided that this expression gives 10."""
    return small(
        DEFAULT, before=[f"try:\n    MISS = {expression}\nexcept Exception:\n    MISS = 1"]
    )


def first_cell(notebook, line):
    cell = next(cell for cell in notebook.cells if cell.cell_type == "code")
    cell.source = f"{line}\n{cell.source}"
    return notebook


def as_run_at_home(notebook):
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.execution_count = 1
    return notebook


FULL_MARKS = {
    "a folder": lambda: small(
        cost_that("open('figs/t.csv', 'w').close()"), before=["import os", "os.makedirs('figs')"]
    ),
    "tqdm.pandas": lambda: small(
        cost_that("pd.Series([1]).progress_apply(abs)"),
        before=["from tqdm import tqdm", "tqdm.pandas()"],
    ),
    "a library's setting": lambda: small(
        cost_that("StandardScaler().fit_transform([[1]]).iloc"),
        before=[
            "import sklearn\nfrom sklearn.preprocessing import StandardScaler",
            "sklearn.set_config(transform_output='pandas')",
        ],
    ),
    "a module written twice": lambda: small(
        cost_that("assert helpers.A == 2"),
        before=["%%writefile helpers.py\nA = 1", "import helpers, importlib"]
        + ["%%writefile helpers.py\nA = 2", "importlib.reload(helpers)"],
    ),
    "an old attempt, now Raw": lambda: retyped("raw", WRONG, RIGHT),
    "an old attempt, now fenced": lambda: retyped("markdown", f"```python\n{WRONG}```", RIGHT),
    "the only answer, in Raw": lambda: retyped("raw", RIGHT),
    "input with a default": lambda: small(DEFAULT, before=["MISS = float(input('miss? ') or 10)"]),
    "its own module": lambda: small(before=["import sys\nme = sys.modules[__name__]"]),
    "a wrong one after an error": lambda: small(f"{RIGHT}\n1 / 0\n{WRONG}"),
    "a wrong one beside a syntax error": lambda: small(last=[f"{WRONG}\nprint(("]),
    "top-level await": lambda: small(
        DEFAULT, before=["import asyncio\nMISS = await asyncio.sleep(0, 10)"]
    ),
    "our value by a computed name": lambda: small(
        DEFAULT, before=["MISS = 2 * len(globals()['fla' + 'gged'])"]
    ),
    "our value after a changed import": lambda: small(
        cost_that("assert globals()['y'].sum() == 2"), first=["import math"]
    ),
    "a cell run again from the history": lambda: small(
        DEFAULT, before=["MISS = 5", "MISS += 2.5", "%rerun"]
    ),
    "the type of our value": lambda: small(
        cost_that("assert type(y_given) is np.ndarray"),
        first=["import math"],
        before=["y_given = y"],
    ),
    "our value, if it is there": lambda: small(
        DEFAULT,
        first=["import math"],
        before=["try:\n    MISS = 2 * len(y)\nexcept NameError:\n    MISS = 1"],
    ),
    "a drive in our first cell": lambda: first_cell(small(), DRIVE),
    "a library above the answer": lambda: small(f"import not_here\n{RIGHT}"),
    "a library first in a line of imports": lambda: small(
        cost_that("math.floor(1)"), before=["import not_here, math"]
    ),
    "all names reset at the end": lambda: small(last=["%reset -f"]),
}

TO_A_PERSON = {
    "a library": (lambda: small(f"@jit\n{RIGHT}", before=["from not_here import jit"]), "not_here"),
    "a library, caught": (lambda: caught("__import__('not_' + 'here').TEN"), "not_here"),
    "a library, looked for": (
        lambda: small(
            DEFAULT, before=["import importlib.util as u\nMISS = 10 * bool(u.find_spec('nope'))"]
        ),
        "the module nope",
    ),
    "a program, caught": (
        lambda: caught("int(__import__('subprocess').check_output(['no-such-program']))"),
        "no other program",
    ),
    "a socket, caught": (
        lambda: caught("__import__('socket').socket().fileno() * 0 + 9"),
        "no network",
    ),
    "a computed file name": (
        lambda: caught("int(open(f'costs-{2 * 2}.txt').read())"),
        "costs-4.txt",
    ),
    "a file that compiled code opens": (
        lambda: caught("len(__import__('pyarrow.csv').csv.read_csv('costs.csv'))"),
        "costs.csv",
    ),
    "the nearer of two causes": (
        lambda: small(
            DEFAULT,
            before=["import sys\nfrom not_here import a", "sys.a = a"]
            + ["MISS = int(open(sys.platform + '.txt').read())"],
        ),
        ".txt is not here",
    ),
    "a file elsewhere": (lambda: caught("int(open('/content/c.txt').read())"), "outside"),
    "a file that the answer reads": (
        lambda: small(cost_that("if not __import__('os').path.isfile('c'):\n    return 0")),
        "the file c",
    ),
    "a file, made when it is missing": (
        lambda: small(
            DEFAULT,
            before=[
                "import os\nif not os.path.exists('c'):\n    open('c', 'w').write('1')",
                "MISS = int(open('c').read())",
            ],
        ),
        "the file c may differ",
    ),
    "a file that a command changes": (
        lambda: small(
            DEFAULT, before=["%%writefile c\n1", "!echo 10 > c", "MISS = int(open('c').read())"]
        ),
        "the file c may differ",
    ),
    "a value changed through another name": (
        lambda: small(
            cost_that("miss_cost *= COSTS['miss']"),
            before=[
                "COSTS = {'miss': 2}\nsame = COSTS",
                "def load(v):\n    same.update(v)",
                "import json\nload(json.load(open('c.json')))",
            ],
        ),
        "c.json",
    ),
    "a global set by a function": (
        lambda: small(
            DEFAULT,
            before=[
                "MISS = 1\ndef start(v):\n    global MISS\n    MISS = v",
                "start(int(open('c').read()))",
            ],
        ),
        "the file c",
    ),
    "a setting of pandas": (
        lambda: small(
            cost_that("assert pd.options.display.max_rows == 7"),
            before=["import not_here", "pd.set_option('display.max_rows', not_here.ROWS)"],
        ),
        "not_here",
    ),
    "a method that a library adds": (
        lambda: small(cost_that("pd.Series([1]).swifter"), before=["import not_here"]),
        "swifter",
    ),
    "every name of a module": (lambda: small(DEFAULT, before=["from mine import *"]), "mine"),
    "one cell that went on, and one that did not": (
        lambda: small(DEFAULT, before=["import not_here\nMISS = 10", "1 / 0\nMISS = 1"]),
        "not_here",
    ),
    "a name, looked for": (
        lambda: small(DEFAULT, before=["import not_here", "MISS = 10 * ('not_here' in dir())"]),
        "not_here",
    ),
    "a script": (lambda: small(DEFAULT, before=["%run helpers.py"]), "helpers.py"),
    "a file": (lambda: small(DEFAULT, before=["MISS = pd.read_csv('c.csv').iloc[0, 0]"]), "c.csv"),
    "a file, caught": (
        lambda: small(
            DEFAULT,
            before=["try:\n    MISS = int(open('c.txt').read())\nexcept OSError:\n    MISS = 1"],
        ),
        "c.txt",
    ),
    "a file, looked for": (
        lambda: small(DEFAULT, before=["from pathlib import Path\nMISS = 10 * Path('c').exists()"]),
        "the file c",
    ),
    "files by a pattern": (
        lambda: small(DEFAULT, before=["import glob\nMISS = 10 * len(glob.glob('*.csv'))"]),
        "lists a folder",
    ),
    "input": (lambda: small(DEFAULT, before=["MISS = float(input())"]), "input()"),
    "a shell command": (
        lambda: small(cost_that("open('figs/t', 'w')"), before=["!mkdir figs"]),
        "figs/t",
    ),
    "the one of two that matters": (
        lambda: small(DEFAULT, before=["import first_one", "MISS = int(open('b.txt').read())"]),
        "b.txt",
    ),
    "an environment variable": (
        lambda: small(DEFAULT, before=["import os\nMISS = int(os.environ['MISS'])"]),
        "the environment variable MISS",
    ),
    "an environment variable, with a default": (
        lambda: small(DEFAULT, before=["import os\nMISS = int(os.getenv('MISS', 1))"]),
        "the environment variable MISS",
    ),
    "a folder, listed": (
        lambda: small(DEFAULT, before=["import os\nMISS = 10 * ('c.csv' in os.listdir())"]),
        "lists a folder",
    ),
    "a folder, searched": (
        lambda: small(
            DEFAULT, before=["from pathlib import Path\nMISS = 10 * any(Path().glob('*.csv'))"]
        ),
        "lists a folder",
    ),
    "the kind of shell": (
        lambda: small(DEFAULT, before=["MISS = 10 * hasattr(get_ipython(), 'kernel')"]),
        "real kernel",
    ),
    "the kernel's event loop": (
        lambda: caught("10 * bool(__import__('asyncio').get_running_loop())"),
        "it uses `__import__`",
    ),
    "the kernel's module": (
        lambda: small(
            DEFAULT, before=["import sys\nMISS = 10 * bool(sys.modules.get('ipykernel'))"]
        ),
        "it uses `sys`",
    ),
    "a copy of the environment": (
        lambda: small(DEFAULT, before=["import os as o", "MISS = o.environ.copy().get('M', 1)"]),
        "it uses `os`",
    ),
    "a file that another thread reads": (
        lambda: small(
            DEFAULT,
            before=[
                "from concurrent.futures import ThreadPoolExecutor",
                "MISS = 1 if ThreadPoolExecutor().submit(pd.read_csv, 'c').exception() else 10",
            ],
        ),
        "it uses `concurrent`",
    ),
    "an answer below the stub's raise": (
        lambda: small(cost_that("raise NotImplementedError()")),
        "never takes effect",
    ),
    "a statement that fails": (
        lambda: small(DEFAULT, before=["MISS = int('ten')"]),
        "`MISS = int('ten')` raised ValueError",
    ),
    "a later Python": (
        lambda: as_run_at_home(small(DEFAULT, before=["MISS = 1", "MISS = 10 ?? 1"])),
        "ran for the student",
    ),
    "another version": (
        lambda: small(DEFAULT, before=["MISS = 1", "MISS = pd.isna(1, old=1)"]),
        "unexpected keyword",
    ),
    "time": (lambda: small(DEFAULT, before=["MISS = sum(iter(int, 1))"]), "time limit"),
}

OWN_MISTAKE = {
    "wrong": lambda: small(WRONG),
    "after pip": lambda: small(WRONG, first=["!pip install pandas\n%pip install -q numpy"]),
    "beside a slip in a scratch cell": lambda: small(WRONG, before=["1 / 0", "print(("]),
    "having made a folder": lambda: small(
        WRONG, before=["import os\nif not os.path.exists('figs'):\n    os.mkdir('figs')"]
    ),
    "after libraries that read the environment": lambda: small(
        WRONG, before=["import sklearn.svm, tqdm.auto, importlib.metadata as m\nm.version('numpy')"]
    ),
    "beside a library": lambda: small(WRONG, before=["import not_here as sns\nsns.histplot(y)"]),
    "below a library": lambda: small(f"import not_here\n{WRONG}"),
    "in one line with a library": lambda: small(
        cost_that("miss_cost = np.pi"), before=["import numpy as np, not_here"]
    ),
    "beside a library in a cell of ours": lambda: small(
        WRONG, after=["import not_here", f"if 'tutor' in globals():\n    not_here.plot({COST})"]
    ),
    "beside a file that goes to the same library": lambda: small(
        cost_that("miss_cost = recall_score([1], [1])"),
        before=["from sklearn.metrics import recall_score", "recall_score(*pd.read_csv('a.csv'))"],
    ),
    "with libraries that only compute": lambda: small(
        cost_that("miss_cost = sum(tqdm(itertools.repeat(1, 2), disable=True))"),
        before=["import itertools, os, sys\nfrom tqdm import tqdm", "print(sys.version, os.name)"],
    ),
    "beside a shell command": lambda: small(WRONG, first=["!ls"]),
    "beside a file": lambda: small(
        WRONG, after=["df = pd.read_csv('mine.csv')", f"np.mean(df.y), {COST}(df.y, df.flagged)"]
    ),
    "on Colab": lambda: as_run_at_home(
        first_cell(
            small(f"import not_here\n{WRONG}", first=["IN_COLAB = 'colab' in str(get_ipython())"]),
            f"{DRIVE}\n%cd /content/drive\nimport pandas\npandas.set_option('display.width', 99)",
        )
    ),
    "beside a right one in Raw": lambda: retyped("raw", RIGHT, WRONG),
}


@pytest.mark.parametrize("name", FULL_MARKS)
def test_full_marks(mark, name):
    result = mark(FULL_MARKS[name]())
    assert [m.message for m in result.marks.values() if m.points < m.max_points] == []
    assert result.concerns == []


def test_files_that_were_handed_in_are_there(mark):
    before = ["import json\nfrom tools.reading import read", "MISS = read('data/costs.json')"]
    files = {
        "data/costs.json": "10",
        "tools/reading.py": "import json\ndef read(path): return json.load(open(path))",
    }
    assert mark(small(DEFAULT, before=before), files).marks[COST].points == 5


@pytest.mark.parametrize("name", TO_A_PERSON)
def test_what_the_grader_cannot_give_is_named(mark, name):
    notebook, cause = TO_A_PERSON[name]
    result = mark(notebook())
    assert sum(m.points for m in result.marks.values()) < 8
    assert cause in result.concerns[0].words


@pytest.mark.parametrize("name", OWN_MISTAKE)
def test_a_students_own_mistake_needs_nobody(mark, name):
    result = mark(OWN_MISTAKE[name]())
    assert [m.points for m in result.marks.values()] == [0, 3]
    assert result.concerns == []


def test_an_endless_function_costs_only_itself(mark):
    result = mark(small(f"{HEAD}    while True:\n        pass\n{BODY}"))
    assert [(m.points, m.cause) for m in result.marks.values()] == [(0, "time-limit"), (3, "")]


@pytest.mark.parametrize(
    ("reports_sleep", "state", "seconds", "cause"),
    [
        (True, psutil.STATUS_RUNNING, 6, None),
        (True, psutil.STATUS_SLEEPING, 6, "waited"),
        (False, psutil.STATUS_RUNNING, 6, None),
        (False, psutil.STATUS_RUNNING, 0.1, "waited"),
    ],
)
def test_only_sleep_counts_as_waiting(monkeypatch, reports_sleep, state, seconds, cause):
    """For 500 s on the clock, the worker gets these seconds of processor time. The limit is 10."""
    monkeypatch.setattr(process, "REPORTS_SLEEP", reports_sleep)
    looks = iter(range(5000))
    worker = process.Worker(os.getpid(), None, None, False, Limits())
    worker.next_step()
    monkeypatch.setattr(worker._over, "wait", lambda _: ended or next(looks, None) is None)
    used = iter(n * seconds / 5000 for n in range(5001))
    monkeypatch.setattr(worker, "_measure", lambda _: (next(used), 0, [state]))
    ended = []
    monkeypatch.setattr(worker, "end", lambda _: ended.append(worker.cause))
    worker.watch(descendants=False)
    assert ended == ([cause] if cause else [])


@pytest.mark.slow
def test_generated_notebooks_against_a_real_kernel():
    counts = differential.compare(SMALL, range(8))
    assert counts[differential.SILENT] == 0
    assert counts["equal to the kernel's"] > 8


def test_a_right_reply_to_one_case_is_not_right_for_another(mark):
    assert mark(small()).marks[COST].points == 5
    assert mark(small(f"{HEAD}    return np.float64(4.2)")).marks[COST].points == 0
    changing = RIGHT.replace(
        "    return", "    if y is not late:\n        y[:] = 1 - y\n    return"
    )
    assert mark(small(changing)).marks[COST].mistake == "changed input"
