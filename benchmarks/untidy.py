"""Seeded, made-up notebooks that mix magics, files, settings, redefinitions and errors."""

import ast
import random
from dataclasses import dataclass, field

from nbformat import NotebookNode, v4

from autograder.checks.answers import model_answer
from autograder.course.labs import labs
from autograder.course.masters import grade_id
from autograder.demo.sample_class import answered, known_mistakes


@dataclass(frozen=True)
class Habit:
    """Cells that set something up, and a line in an answer that fails without it."""

    cells: list[str]
    use: str
    files: dict[str, str] = field(default_factory=dict)


HABITS = [
    Habit(["import os", "os.makedirs('figs', exist_ok=True)"], "open('figs/t', 'w').close()"),
    Habit(["from pathlib import Path\nPath('out').mkdir()"], "Path('out/a').write_text('')"),
    Habit(["!mkdir made"], "open('made/t', 'w').close()"),
    Habit(["%mkdir aliased"], "open('aliased/t', 'w').close()"),
    Habit(["import os\nos.system('echo 1 > one.txt')"], "assert open('one.txt').read()"),
    Habit(["echoed = !echo 1"], "assert echoed == ['1']"),
    Habit(["from tqdm import tqdm", "tqdm.pandas(disable=True)"], "pd.Series.progress_apply"),
    Habit(["pd.set_option('display.max_rows', 7)"], "assert pd.options.display.max_rows == 7"),
    Habit(["np.set_printoptions(precision=2)"], "assert np.get_printoptions()['precision'] == 2"),
    Habit(
        ["import decimal", "decimal.getcontext().prec = 9"], "1 / (decimal.getcontext().prec == 9)"
    ),
    Habit(["%env LEVEL=3", "import os"], "assert os.environ['LEVEL'] == '3'"),
    Habit(["import os\nos.environ.update(MODE='a')"], "os.environ['MODE']"),
    Habit(["%%writefile tools.py\nTWO = 2", "import tools"], "assert tools.TWO == 2"),
    Habit(
        ["%%writefile mended.py\nA = 1", "import mended", "%%writefile mended.py\nA = 2"]
        + ["import importlib\nimportlib.reload(mended)"],
        "assert mended.A == 2",
    ),
    Habit(["%%writefile script.py\nFROM_SCRIPT = 1", "%run script.py"], "FROM_SCRIPT"),
    Habit(["%run -i mine.py"], "assert MINE == 4", {"mine.py": "MINE = int(np.sqrt(16))"}),
    Habit(["from pack.inner import FIVE"], "assert FIVE == 5", {"pack/inner.py": "FIVE = 5"}),
    Habit(["import sys\nsys.path.append('src')", "import far"], "far.X", {"src/far.py": "X = 1"}),
    Habit(["import json\nCOSTS = json.load(open('c.json'))"], "COSTS['a']", {"c.json": '{"a": 1}'}),
    Habit(["ROWS = pd.read_csv('d/r.csv')"], "assert len(ROWS) == 1", {"d/r.csv": "a\n1\n"}),
    Habit(["%load_ext autoreload\n%autoreload 2\nLOADED = 1"], "LOADED"),
    Habit(["%matplotlib inline\nimport matplotlib.pyplot as plt"], "plt.close(plt.figure())"),
    Habit(["%config InlineBackend.figure_format = 'retina'\nCONFIGURED = 1"], "CONFIGURED"),
    Habit(["%autosave 60\nSAVING = 1"], "SAVING"),
    Habit(["%%time\nTIMED = 1"], "TIMED"),
    Habit(["%%capture caught\nprint('seen')"], "assert 'seen' in caught.stdout"),
    Habit(["%time QUICK = 1"], "QUICK"),
    Habit(["6 * 7", "LAST = _"], "assert LAST == 42"),
    Habit(["import asyncio\nAWAITED = await asyncio.sleep(0, 1)"], "assert AWAITED"),
    Habit(["globals()['MA' + 'DE'] = 1"], "MADE"),
    Habit(["import builtins\nbuiltins.EVERYWHERE = 1"], "EVERYWHERE"),
    Habit(["import sys\nme = sys.modules[__name__]\nsetattr(me, 'SELF', 1)"], "SELF"),
    Habit(["box = []", "alias = box", "alias.append(1)"], "assert box"),
    Habit(["def start():\n    global STARTED\n    STARTED = 1", "start()"], "STARTED"),
    Habit(["class Costs:\n    miss = 1", "Costs.miss = 2"], "assert Costs.miss == 2"),
    Habit(["pd.Series.twice = lambda s: 2 * s"], "pd.Series([1]).twice()"),
    Habit(["LEVEL = 1", "LEVEL = 2\n1 / 0\nLEVEL = 3"], "assert LEVEL == 2"),
    Habit(["KEPT = 1", "KEPT = 2\nthis is not Python ("], "assert KEPT == 1"),
    Habit(["for step in range(3):\n    pass"], "assert step == 2"),
    Habit(["try:\n    import not_installed\nexcept ImportError:\n    PLAIN = 1"], "PLAIN"),
    Habit(
        ["import pickle\nclass Kept: pass", "PICKLED = pickle.dumps(Kept())"],
        "pickle.loads(PICKLED)",
    ),
    Habit(
        ["import threading", "threading.Thread(target=globals().update, args=[{'T': 1}]).run()"],
        "T",
    ),
    Habit(
        ["import multiprocessing as mp\nwith mp.Pool(1) as p:\n    POOLED = p.map(abs, [1])"],
        "POOLED",
    ),
    Habit(["EXERCISES = list(tutor.exercises)"], "assert EXERCISES"),
    Habit(
        ["SIZE = sum(len(v) for v in list(globals().values()) if isinstance(v, np.ndarray))"],
        "1 / SIZE",
    ),
]
NOISE = [
    "1 / 0",
    "undefined_name",
    "print('unclosed",
    "import not_installed",
    "pd.read_csv('C:/Users/me/orders.csv')",
    "raise SystemExit",
    "name = input('Name? ')",
    "%who",
    "%no_such_magic",
    "%%markdown\n# A title",
    "len?",
    "!echo hello",
    "import warnings; warnings.simplefilter('error')",
    "np.seterr(all='raise')",
    "sum = 0",
    "tutor.progress()",
    "display(pd.DataFrame({'a': [1]}))",
    "import sys; sys.stdout = sys.stderr",
    "%precision 3",
]


def untidy(lab: str, seed: int) -> tuple[NotebookNode, dict[str, bytes]]:
    """A notebook, and the files that are handed in with it."""
    chance, files = random.Random(f"untidy {lab} {seed}"), dict[str, bytes]()
    notebook = answered(lab, {})
    habits = chance.sample(HABITS, len(HABITS))
    for cell in [cell for cell in notebook.cells if grade_id(cell) in labs()[lab].exercises]:
        name = grade_id(cell)
        wrong = list(known_mistakes(lab)[name].values())
        source = chance.choice(wrong) if chance.random() < 0.2 else model_answer(lab, name)
        for habit in (habits.pop() for _ in range(chance.choice([0, 1, 2, 2, 3]))):
            source = _starting_with(source, name, habit.use)
            files |= {path: text.encode() for path, text in habit.files.items()}
            at = chance.randrange(3, len(notebook.cells) + 1)
            notebook.cells[at:at] = map(v4.new_code_cell, habit.cells)
        at, twist = notebook.cells.index(cell), chance.randrange(14)
        cell.source = source
        if twist == 0:
            notebook.cells.insert(at, v4.new_code_cell(chance.choice(wrong)))
        elif twist == 1:
            notebook.cells.append(v4.new_code_cell(chance.choice([source, *wrong[:2]])))
        elif twist == 2:
            notebook.cells[at] = v4.new_raw_cell(chance.choice(wrong), metadata=cell.metadata)
            notebook.cells.insert(at, v4.new_code_cell(source))
        elif twist == 3:
            cell.source = f"{source}\n{chance.choice(NOISE[:2])}\n{chance.choice(wrong)}"
        elif twist == 4:
            cell.source = f"%%time\n{source}"
        elif twist == 5:
            cell.source = f"{chance.choice(NOISE)}\n{source}"
        elif twist == 6:
            notebook.cells.append(v4.new_code_cell(f"{chance.choice(wrong)}\nprint(("))
    for source in chance.sample(NOISE, chance.randrange(4)):
        notebook.cells.insert(chance.randrange(len(notebook.cells) + 1), v4.new_code_cell(source))
    return notebook, files


def _starting_with(source: str, name: str, line: str) -> str:
    [function] = [node for node in ast.parse(source).body if getattr(node, "name", "") == name]
    lines = source.splitlines()
    lines.insert(function.body[0].lineno - 1, f"    {line}")  # type: ignore[attr-defined]
    return "\n".join(lines)
