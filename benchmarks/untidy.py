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
    """Those that are handed in."""


AT_HOME = {
    "google/colab/__init__.py": """\
from unittest.mock import MagicMock
drive, files, output, data_table, userdata = (MagicMock() for _ in range(5))
files.upload.return_value, userdata.get.return_value = {"n.txt": b"3"}, "3"
""",
    "seaborn.py": "from unittest.mock import MagicMock\ndef __getattr__(name):\n"
    "    if name[0] == '_':\n        raise AttributeError(name)\n    return MagicMock()",
    "numba.py": "def njit(function):\n    return function",
    "drive/MyDrive/costs.csv": "miss\n10\n",
    "drive/MyDrive/my_tools.py": "SEVEN = 7",
}
"""What the student's machine has and the grader lacks: small imitations of libraries, and files."""
DRIVE = "from google.colab import drive\ndrive.mount('/content/drive')"
HABITS = [
    Habit([f"{DRIVE}\nMOUNTED = 1"], "MOUNTED"),
    Habit(["import seaborn as sns\nimport math as m"], "m.floor(1)"),
    Habit(["PRICE = 1", f"{DRIVE}\nPRICE = 10"], "assert PRICE == 10"),
    Habit(["PRICES = pd.read_csv('drive/MyDrive/costs.csv')"], "assert PRICES.miss[0] == 10"),
    Habit(["import sys\nsys.path.append('drive/MyDrive')", "from my_tools import *"], "SEVEN"),
    Habit(["from google.colab import files\nUP = files.upload()"], "assert UP['n.txt']"),
    Habit(["from numba import njit", "@njit\ndef fast(x):\n    return x"], "fast(1)"),
    Habit(["!cp drive/MyDrive/costs.csv here.csv"], "pd.read_csv('here.csv')"),
    Habit(
        ["try:\n    import google.colab\n    ON_COLAB = True\nexcept:\n    ON_COLAB = False"],
        "assert ON_COLAB",
    ),
    Habit(
        ["import os\nFOUND = []\nfor _, _, names in os.walk('drive'):\n    FOUND += names"],
        "assert FOUND",
    ),
    Habit(["#@title Settings\nSHARE = 0.1 #@param {type:'number'}"], "assert SHARE"),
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
    Habit(
        ["import pyarrow.csv as arrow"]
        + ["try:\n    READ = arrow.read_csv('drive/MyDrive/costs.csv')\nexcept:\n    READ = 0"],
        "assert READ",
    ),
    Habit(
        ["import os\nJUPYTER = [name for name in os.environ if 'JPY' in name]"], "assert JUPYTER"
    ),
    Habit(["import sys\nKERNEL = 'ipykernel' in sys.argv[0]"], "assert KERNEL"),
    Habit(["import seaborn as sns, statistics"], "statistics.mean([1])"),
    Habit(["from tqdm.auto import trange"], "list(trange(2, leave=False))"),
    Habit(["import logging\nlogging.basicConfig(filename='run.log')"], "logging.warning('called')"),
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
UNRELATED = [
    DRIVE,
    f"{DRIVE}\n%cd /content/drive/MyDrive/Colab Notebooks\n!ls",
    f"import os\n{DRIVE}\nos.chdir('/content/drive/MyDrive/week4')\nprint(os.listdir())",
    "import sys\nsys.path.append('/content/drive')\nIN_COLAB = 'google.colab' in sys.modules",
    "from google.colab import files\nuploaded = files.upload()\nfor name in uploaded: name",
    "from google.colab import files\nvalid.to_csv('valid.csv')\nfiles.download('valid.csv')",
    "from google.colab import data_table\ndata_table.enable_dataframe_formatter()",
    "from google.colab import userdata\nimport os\nos.environ['KAGGLE_KEY'] = userdata.get('KEY')",
    "%load_ext google.colab.data_table",
    "import seaborn as sns",
    "import numpy as np\nimport pandas as pd\nimport seaborn as sns\nimport scipy.stats as st",
    "import seaborn as sns\nimport numpy as np\nimport pandas as pd\nsns.set_theme(style='white')",
    "import seaborn as sns\nsns.histplot(data=valid, x='score', hue='late')",
    "import seaborn as sns\ntable = threshold_table(valid['late'], valid['score'], GRID)\n"
    "sns.lineplot(data=table)",
    "import seaborn as sns\ny, scores = valid['late'], valid['score']\nsns.boxplot(x=y, y=scores)",
    "# @title score\n\nfrom matplotlib import pyplot as plt\nimport seaborn as sns\n"
    "valid['score'].plot(kind='hist', bins=20)\nplt.gca().spines[['top']].set_visible(False)",
    "import plotly.express as px\npd.options.plotting.backend = 'plotly'\npx.box(valid.score)",
    "import seaborn as sns\nimport warnings\nwarnings.filterwarnings('ignore')\n"
    "pd.set_option('display.max_columns', None)\nnp.random.seed(42)",
    "from xgboost import XGBClassifier\nmodel = XGBClassifier().fit(valid[['score']], valid.late)",
    "import statsmodels.api as sm\nsm.Logit(valid['late'], valid[['score']]).fit().summary()",
    "!pip install -q sweetviz\nimport sweetviz\nsweetviz.analyze(valid).show_html()",
    "import numpy as np, pandas as pd, seaborn as sns",
    "import seaborn as sns\nif 'tutor' in globals() and tutor.ready('threshold_table'):\n"
    "    sns.lineplot(threshold_table(valid['late'], valid['score'], GRID))",
    "pip install seaborn",
    "!ls",
    "ls",
    "!pwd\n!python --version\n!nvidia-smi",
    "!git clone https://example.org/course.git\n%cd course",
    "!wget -q https://example.org/olist.zip && unzip -o olist.zip",
    "!jupyter nbconvert --to html my-lab.ipynb",
    "%%shell\njupyter nbconvert --to pdf /content/lab.ipynb",
    "%%bash\nls -la",
    "df = pd.read_csv('/content/olist_orders_dataset.csv')\ndf.head()",
    "frame = pd.read_csv('C:/Users/me/Downloads/orders.csv')\nframe.info()",
    "orders_df = pd.read_csv('olist_orders_dataset.csv')\norders_df['late'] = 0\nlen(orders_df)",
    "valid.to_csv('/content/drive/MyDrive/valid.csv', index=False)",
    "import matplotlib.pyplot as plt\nplt.hist(valid['score'])\nplt.savefig('figures/scores.png')",
    "name = input('Your name: ')",
    "print(cost_per_order([1, 0], [True, False]))\nprint(valid['lat'].mean())",
    "assert cost_per_order(np.array([1, 0]), np.array([False, False])) == 6",
    "%timeit -n1 -r1 cost_per_order(valid['late'], valid['scor'] > 0.5)",
    "I think the threshold should be lower",
]
"""Cells that fail or are refused at the grader, and that no answer needs."""


def with_a_mistake(lab: str, seed: int) -> NotebookNode:
    """One known mistake, and one unrelated cell: of its own, or at the top or end of another."""
    chance = random.Random(f"mistake {lab} {seed}")
    answers = {name: model_answer(lab, name) for name in labs()[lab].exercises}
    name = chance.choice(list(answers))
    answers[name] = chance.choice(list(known_mistakes(lab)[name].values()))
    notebook, unrelated = answered(lab, answers), UNRELATED[seed % len(UNRELATED)]
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    own = next(cell for cell in code if grade_id(cell) == name)
    cell = chance.choice([code[0], own, chance.choice(code)])
    if chance.random() < 0.7 or unrelated.startswith(("%%", "ls", "pip", "I think")):
        notebook.cells.insert(notebook.cells.index(cell), v4.new_code_cell(unrelated))
    else:
        cell.source = "\n".join(chance.sample([unrelated, cell.source], 2))
    return notebook


def untidy(lab: str, seed: int) -> tuple[NotebookNode, dict[str, bytes]]:
    """A notebook, and the files that are handed in with it."""
    chance, files = random.Random(f"untidy {lab} {seed}"), dict[str, bytes]()
    notebook = answered(lab, {})
    habits = chance.sample(HABITS, len(HABITS))
    # About as many in a long lab as in a short one, so that not every notebook is flagged.
    how_many = [1, 2, 2, 3] + [0] * (2 * len(labs()[lab].exercises) - 3)
    for cell in [cell for cell in notebook.cells if grade_id(cell) in labs()[lab].exercises]:
        name = grade_id(cell)
        wrong = list(known_mistakes(lab)[name].values())
        source = chance.choice(wrong) if chance.random() < 0.2 else model_answer(lab, name)
        for habit in (habits.pop() for _ in range(chance.choice(how_many))):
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
    for source in chance.sample(NOISE + UNRELATED[:18], chance.randrange(4)):
        notebook.cells.insert(chance.randrange(len(notebook.cells) + 1), v4.new_code_cell(source))
    return notebook, files


def _starting_with(source: str, name: str, line: str) -> str:
    [function] = [node for node in ast.parse(source).body if getattr(node, "name", "") == name]
    lines = source.splitlines()
    lines.insert(function.body[0].lineno - 1, f"    {line}")  # type: ignore[attr-defined]
    return "\n".join(lines)
