"""Give a function the same verdict on older libraries, such as Colab's, as on the grader's.

Inside a check, pandas 2 behaves as pandas 3 does. What else a newer library removes or changes,
the older one warns of, and the student's own check then asks them to change it. A warning never
costs points.
"""

import contextlib
import platform
import traceback
import warnings
from collections.abc import Iterator
from contextvars import ContextVar
from functools import cache, partialmethod
from importlib import metadata
from typing import Any

import pandas as pd
from pandas.api.typing import DataFrameGroupBy
from pandas.errors import ChainedAssignmentError

NEWEST = {"pandas": (3, 1), "numpy": (2, 5), "scikit-learn": (1, 10), "scipy": (1, 18)}
"""The newest versions in `requirements/`, and so the newest that may mark a student's work."""
PANDAS_2 = pd.__version__.startswith("2.")
CHAINED = ChainedAssignmentError.__name__

_imitating = ContextVar("imitating", default=PANDAS_2)


@cache
def in_use() -> dict[str, str]:
    """The versions that this Python has, each as its first two numbers."""
    found = {"Python": platform.python_version()} | {n: metadata.version(n) for n in NEWEST}
    return {name: ".".join(version.split(".")[:2]) for name, version in found.items()}


@contextlib.contextmanager
def noting_warnings() -> Iterator[list[str]]:
    """Show no warning, but list a chained assignment, and what a newer library may not accept."""
    noted: list[str] = []

    def note(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        library = _warning_library()
        is_older = tuple(map(int, in_use()[library].split("."))) < NEWEST[library]
        if is_older or category is ChainedAssignmentError:
            noted.append(f"{category.__name__}: {' '.join(str(message).split())[:500]}")

    with warnings.catch_warnings(action="ignore"):
        warnings.showwarning = note
        warnings.simplefilter("default", FutureWarning)
        warnings.simplefilter("default", ChainedAssignmentError)
        # As in Python itself: this kind is only for the code that made the call.
        warnings.filterwarnings("default", category=DeprecationWarning, module="__main__")
        yield noted


def _warning_library() -> str:
    """NumPy warns from compiled code, which leaves no trace on the stack."""
    modules = (str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_stack(None))
    packages = (module.split(".")[0].replace("sklearn", "scikit-learn") for module in modules)
    return next((package for package in packages if package in NEWEST), "numpy")


@contextlib.contextmanager
def like_pandas_3() -> Iterator[None]:
    """Turn on pandas 3's modes, and give methods the defaults that they have there."""
    if not _imitating.get():
        yield
        return
    changes: list[tuple[Any, str, Any]] = [
        (DataFrameGroupBy, "apply", partialmethod(DataFrameGroupBy.apply, include_groups=False)),
        (pd.DataFrame, "pivot_table", partialmethod(pd.DataFrame.pivot_table, observed=True)),
    ]
    for kind in (pd.Series, pd.DataFrame):
        changes.append((kind, "groupby", partialmethod(kind.groupby, observed=True)))
        changes.append((kind, "astype", partialmethod(_astype, kind.astype)))
    modes = "mode.copy_on_write", True, "future.no_silent_downcasting", True
    with pd.option_context(*modes), contextlib.ExitStack() as undo:
        for owner, name, method in changes:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, method)
        yield


def _astype(values: Any, astype: Any, dtype: Any, *args: Any, **keywords: Any) -> Any:
    """pandas 2 turns a missing value into the text "nan", and gives no warning."""
    result = astype(values, dtype, *args, **keywords)
    is_text = dtype is str or (isinstance(dtype, str) and dtype == "str")
    return result.where(values.notna().to_numpy()) if is_text else result


def text_like_pandas_3() -> contextlib.AbstractContextManager[None]:
    """pandas 2's preview of the text dtype. It refuses more than pandas 3, so no mark uses it."""
    return pd.option_context("future.infer_string", True)


@contextlib.contextmanager
def as_installed() -> Iterator[None]:
    """Call functions as the notebook's own cells do."""
    before = _imitating.set(False)
    try:
        yield
    finally:
        _imitating.reset(before)
