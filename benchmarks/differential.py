"""Compare the grader's marks with those after Restart and Run All in a real kernel.

python -m benchmarks.differential --count 300              on a lab of two exercises
python -m benchmarks.differential --count 20 --lab lab     on a whole lab
python -m benchmarks.differential --count 120 --flags      how many flags are needless, on `lab`

It fails if a mark is under the kernel's and no flag names that exercise. The kernel also has
libraries and files that the grader lacks.
"""

import argparse
import contextlib
import json
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

from autograder.checks.compiling import visible_checks
from autograder.course import masters
from autograder.course.masters import master
from autograder.grading.judge import Limits
from autograder.grading.runner import Runner
from benchmarks.untidy import AT_HOME, untidy, with_a_mistake
from labkit.work import notebook as kernel

SEED = "differential"
SMALL_LAB = "small-lab"
SILENT = "under the kernel's, not flagged"
MARK_ALL = """\
import warnings as _warnings
with _warnings.catch_warnings(action="ignore"):
    import json as _json, pathlib as _pathlib, autograder.marking as _marking
    with __import__("numpy").errstate(all="ignore"):  # the student's setting is not for our answers
        _marking.preload({lab!r}, {seed!r})
    _points = {{n: _marking.mark({lab!r}, n, globals(), {seed!r}).points for n in {names}}}
_pathlib.Path({path!r}).write_text(_json.dumps(_points))"""


def in_a_kernel(lab: str, notebook: NotebookNode, files: dict[str, bytes]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path, content in (files | {k: v.encode() for k, v in AT_HOME.items()}).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        names, marks = list(master(lab).lab.exercises), folder / "marks.json"
        last = MARK_ALL.format(lab=lab, seed=SEED, names=names, path=str(marks))
        # The hand-in cell would run the whole notebook again.
        cells = [cell for cell in notebook.cells if "hand_in(" not in cell.source]
        cells.append(v4.new_code_cell(last))
        nbformat.write(v4.new_notebook(cells=cells), folder / "lab.ipynb")
        ran = kernel.run(folder / "lab.ipynb", seconds_per_cell=600)
        if not marks.exists():
            raise RuntimeError(f"The kernel gave no marks: {ran.cells[-1].outputs}")
        return json.loads(marks.read_text())


def compare(lab: str, seeds: range) -> Counter[str]:
    """How many marks were equal to the kernel's, above it and under it."""
    counts, runner = Counter[str](), Runner(Limits(), seed=SEED)
    try:
        for seed in seeds:
            notebook, files = untidy(lab, seed)
            rebuilt = masters.rebuilt(json.dumps(notebook).encode(), lab)
            result = runner.mark(rebuilt, files)
            counts["notebooks"] += 1
            counts["notebooks flagged"] += bool(result.concerns)
            for name, points in in_a_kernel(lab, notebook, files).items():
                ours = result.marks[name].points
                kind = "equal to the kernel's" if ours == points else "above the kernel's"
                if ours < points:
                    named = any(name in each.details.split() for each in result.concerns)
                    kind = "under the kernel's, flagged" if named else SILENT
                    print(f"{seed}, {name}: {ours} for {points}. {result.concerns}", flush=True)
                counts[kind] += 1
    finally:
        runner.close()
    return counts


def needless_flags(lab: str, seeds: range) -> Counter[str]:
    """Of notebooks whose only fault is an ordinary mistake, so that every flag is needless."""
    counts, runner = Counter[str](), Runner(Limits(), seed=SEED)
    with contextlib.closing(runner):
        for seed in seeds:
            rebuilt = masters.rebuilt(json.dumps(with_a_mistake(lab, seed)).encode(), lab)
            if concerns := runner.mark(rebuilt, {}).concerns:
                print(f"{seed}: {concerns[0]}", flush=True)
            counts["flagged" if concerns else "not flagged"] += 1
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lab", default=SMALL_LAB)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--flags", action="store_true")
    args = parser.parse_args()
    if args.flags and args.lab == SMALL_LAB:
        args.lab = "lab"
    with tempfile.TemporaryDirectory() as labs:
        if args.lab == SMALL_LAB:
            os.environ["LABKIT_LABS"] = labs
            shutil.copy(
                Path(__file__).parents[1] / f"tests/grading/small_labs/{SMALL_LAB}.py", labs
            )
            Path(labs, f"{SMALL_LAB}.jsonl").write_text(visible_checks(SMALL_LAB), encoding="utf-8")
        found = (needless_flags if args.flags else compare)(
            args.lab, range(args.first, args.first + args.count)
        )
    print(*(f"{count:5} {kind}" for kind, count in found.items()), sep="\n")
    sys.exit(bool(found[SILENT]))
