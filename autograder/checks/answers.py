"""Model answers and their wrong variants, as text and as functions."""

import importlib
import pkgutil
import re
from functools import cache
from typing import Any

from autograder.checks.spec import Edit, Spec
from autograder.course.labs import BLANK_REVIEW, labs
from labkit.errors import InputError


def specs(lab: str) -> dict[str, Spec]:
    """A lab's checks, in order, from `autograder/checks/<lab>` or the header's `checks`."""
    exercises, header = labs()[lab].functions, labs()[lab].source.metadata
    module = header.get("checks", f"autograder.checks.{lab.replace('-', '_')}")
    if not exercises:
        return {}
    try:
        found = dict(vars(importlib.import_module(module)))
        for part in pkgutil.iter_modules(found.get("__path__", []), f"{module}."):
            defined = vars(importlib.import_module(part.name))
            found |= {name: each for name, each in defined.items() if isinstance(each, Spec)}
        return {name: found[name] for name in exercises}
    except (ModuleNotFoundError, KeyError) as error:
        raise InputError(
            f"Each exercise of {lab} needs a Spec of its own name in {module}. Missing: {error}."
        ) from error


def model_answer(lab: str, exercise: str) -> str:
    """An exercise's cell as a student would leave it: without nbgrader's markers."""
    return re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", labs()[lab].solution(exercise)).rstrip()


def stub(lab: str, exercise: str) -> str:
    """An exercise's cell as a student receives it."""
    if labs()[lab].is_review:
        return BLANK_REVIEW.format(name=exercise)
    solution = "### BEGIN SOLUTION.*?### END SOLUTION"
    return re.sub(
        solution, "raise NotImplementedError()", labs()[lab].solution(exercise), flags=re.S
    )


def edited(lab: str, exercise: str, edit: Edit) -> str:
    source = model_answer(lab, exercise)
    for old, new in edit.items():
        if old not in source:
            raise InputError(
                f"An edit in the checks of {exercise} looks for {old!r}, "
                f"which is not in its model answer in solutions/{lab}.py."
            )
        source = source.replace(old, new)
    return source


def wrong_answers(lab: str) -> dict[str, dict[str, str]]:
    """For each exercise, the cell that a student with each known mistake would have."""
    return {
        name: {mistake.label: edited(lab, name, mistake.edit) for mistake in spec.mistakes}
        for name, spec in specs(lab).items()
    }


def define(lab: str, *cells: str) -> dict[str, Any]:
    """A namespace with the lab's imports and model answers, and then whatever `cells` define."""
    namespace: dict[str, Any] = {"__name__": "autograder.model_answers"}
    answers = (model_answer(lab, name) for name in labs()[lab].exercises)
    for source in (imports(lab), *answers, *cells):
        exec(compile(source, "<model answer>", "exec"), namespace)
    return namespace


@cache
def imports(lab: str) -> str:
    """The lab's one-line imports, but for labkit, which no answer needs."""
    code = "\n".join(c.source for c in labs()[lab].source.cells if c.cell_type == "code")
    return "\n".join(re.findall(r"^(?:import|from) (?!labkit)[^(\n]+$", code, re.MULTILINE))
