"""Run the model answers and the known mistakes on the cases, to learn what each should give."""

import inspect
import json
import re
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from random import Random
from typing import Any

from autograder.checks.answers import define, edited, specs, stub
from autograder.checks.spec import Mistake, Spec
from autograder.course.labs import labs
from labkit.checks import inspection
from labkit.checks.diagnosis import input_text
from labkit.checks.exercises import AS_ASKED, INDEX, MAIN, Case, Exercise, Facts, KnownMistake
from labkit.checks.trials import trial
from labkit.errors import InputError

RULE = re.compile(r"^- \*\*(.+?)\.\*\* (.+(?:\n  .+)*)", re.MULTILINE)
UNKNOWN_NAME = ("NameError", "UnboundLocalError", "UndefinedVariableError")
"""Python's errors for a name that does not exist, and that of pandas' `query`."""


@dataclass(frozen=True)
class Key:
    """An exercise's right functions, which fill in what a case should give."""

    exercise: Exercise
    spec: Spec
    right: list[Callable[..., Any]]

    def solve(self, case: Case) -> Case:
        unsolved, expected = replace(case, expected=[]), []
        for function in self.right:
            result = trial(function, self.exercise, unsolved)
            if result.fault or result.slips:
                problem = result.fault or result.slips
                inputs = input_text(self.exercise, case)
                raise InputError(f"{self.exercise.name}'s model answer on\n{inputs}\n{problem}")
            expected.append(result.facts)
        return replace(case, expected=expected)


def keys(lab: str) -> dict[str, Key]:
    found = {}
    for name, spec in specs(lab).items():
        right = [define(lab, edited(lab, name, edit))[name] for edit in ({}, *spec.also_right)]
        parameters = inspect.signature(right[0]).parameters.values()
        exercise = Exercise(
            name=name,
            required=[p.name for p in parameters if p.default is p.empty],
            defaults={p.name: _plain(p.default) for p in parameters if p.default is not p.empty},
            reader=_address(spec.reader, name),
            options=dict(spec.options),
            settings=list(spec.settings),
            idea=spec.idea,
            hints=list(spec.hints),
            rules={},
            cases=[],
            mistakes=[],
            stub_statements=inspection.statements_in(stub(lab, name), name),
            stand_in=_address(spec.stand_in, name) if spec.stand_in else "",
        )
        found[name] = Key(exercise, spec, right)
    return found


def _plain(default: object) -> object:
    return default if isinstance(default, int | float | str) else None


def _address(function: Callable[..., Any], exercise: str) -> str:
    """How a student's copy of `labkit` will find a reader or a stand-in."""
    module, name = getattr(function, "__module__", ""), getattr(function, "__name__", "")
    if not module.startswith("labkit.") or getattr(sys.modules[module], name, None) is not function:
        raise InputError(
            f"The checks of {exercise} use {name or function}, which students would not have. "
            "Define it with `def` in the lab's own module in labkit/checks/labs/."
        )
    return f"{module}:{name}"


def hidden_cases(lab: str, key: Key, seed: str = "") -> list[Case]:
    """The same cases on every machine and at every run with this secret seed."""
    rng = Random(f"{lab}/{key.exercise.name}{seed}")
    cases = list(key.spec.hidden(rng))
    return rng.sample(cases, len(cases))  # or counting its calls would tell a function the case


def visible_checks(lab: str) -> str:
    """The text of the file from which `labkit` checks this lab."""
    exercises = (asdict(_for_students(lab, key)) for key in keys(lab).values())
    return "".join(json.dumps(_to_ten_digits(exercise)) + "\n" for exercise in exercises)


def _for_students(lab: str, key: Key) -> Exercise:
    name, cases = key.exercise.name, [key.solve(case) for case in key.spec.visible]
    if cases[0].rule != MAIN:
        raise InputError(f"The first visible case of {name} must try the main idea.")
    mistakes: dict[str, KnownMistake] = {}
    for mistake in key.spec.mistakes:
        signature = _signature(lab, key, mistake, cases)
        if not any(signature):
            raise InputError(f"No visible case of {name} shows the mistake {mistake.label!r}.")
        compiled = KnownMistake(mistake.label, mistake.message, signature)
        if (twin := mistakes.setdefault(repr(_to_ten_digits(signature)), compiled)) is not compiled:
            raise InputError(
                f"No visible case of {name} tells {twin.label!r} from {compiled.label!r}."
            )
    enforced = {case.rule for case in (*cases, *hidden_cases(lab, key))} | {AS_ASKED}
    rules = _stated_rules(lab, name, enforced - {MAIN})
    return replace(key.exercise, rules=rules, cases=cases, mistakes=list(mistakes.values()))


def _signature(lab: str, key: Key, mistake: Mistake, cases: list[Case]) -> list[Facts]:
    """What a mistake gets wrong on each case. An edit that no longer fits stops the build."""
    name = key.exercise.name
    try:
        wrong = define(lab, edited(lab, name, mistake.edit))[name]
    except (SyntaxError, NameError) as error:
        problem: Exception = error
    else:
        found = [trial(wrong, key.exercise, case) for case in cases]
        broken = [t.fault for t in found if t.fault and t.fault.kind in UNKNOWN_NAME]
        if not broken:
            return [t.signature for t in found]
        problem = broken[0]
    raise InputError(
        f"The edit of the mistake {mistake.label!r} does not fit the model answer of {name} in "
        f"solutions/{lab}.py. Change the edit to match it. {problem}"
    )


def _stated_rules(lab: str, name: str, enforced: set[str]) -> dict[str, str]:
    """The rules in the notebook's own words. One that the student is not told stops the build."""
    cells = labs()[lab].source.cells
    position = next(i for i, cell in enumerate(cells) if cell.metadata.get("exercise") == name)
    stated = dict(RULE.findall(cells[position - 1].source))
    for cell in cells[:position]:
        stated |= {k: v for k, v in RULE.findall(cell.source) if k in (INDEX, AS_ASKED)}
    if unstated := sorted(enforced - set(stated)):
        raise InputError(
            f"The checks of {name} enforce a rule that its text does not state. "
            f"Add a bullet that starts `- **{unstated[0]}.**` to the cell above the exercise."
        )
    return {rule: " ".join(stated[rule].split()) for rule in sorted(enforced)}


def _to_ten_digits(value: Any) -> Any:
    """Without the last digits, which differ from one machine to the next."""
    if isinstance(value, dict):
        return {key: _to_ten_digits(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_to_ten_digits(item) for item in value]
    if isinstance(value, float) and abs(value) > 1e-13:
        return float(f"{value:.10g}")
    return 0.0 if isinstance(value, float) and value == value else value
