"""Put an answer into a notebook's namespace, as running its cell would."""

import itertools
import linecache

from autograder.checks.answers import model_answer
from autograder.course.labs import labs

EXERCISES = [(lab, name) for lab in labs() for name in labs()[lab].exercises]
IMPORTS = """\
import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import accuracy_score, roc_auc_score
from labkit import audit
"""
_numbers = itertools.count()


def notebook(lab, *cells):
    """A namespace with every exercise solved, and then these cells run."""
    namespace = {"__name__": "__main__"}
    for source in (IMPORTS, *(model_answer(lab, name) for name in labs()[lab].exercises), *cells):
        name = f"<cell {next(_numbers)}>"
        linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
        exec(compile(source, name, "exec"), namespace)
    return namespace
