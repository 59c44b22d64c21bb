"""A program or a script that was written against 005ef18 keeps working."""

import argparse
import dataclasses
import importlib
import inspect
import json

import pytest

from labkit import audit
from tests.audit import cases
from tests.promises.samples import SAMPLES

NAMES = json.loads((SAMPLES / "names.json").read_bytes())
FLAGS = json.loads((SAMPLES / "flags.json").read_bytes())
WORKED_OUT = {(audit.evaluate, "miss_cost"), (audit.evaluate, "alarm_cost")}
"""These defaults are None, so that a report can call them defaults. Their effect is tested."""


def assert_still_takes(value, parameters):
    """Each old call binds as it did: by position and by keyword, with the same defaults."""
    now = inspect.signature(value).parameters
    for position, (name, kind, *default) in enumerate(parameters):
        assert now[name].kind.name == kind
        assert (
            kind not in ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD") or list(now)[position] == name
        )
        is_wording = default and " " in default[0]  # such as a chart's title
        if default and not is_wording and (value, name) not in WORKED_OUT:
            assert repr(now[name].default) == default[0]
        assert not default or now[name].default is not now[name].empty
    old = {name for name, *_ in parameters}
    for new in (parameter for name, parameter in now.items() if name not in old):
        assert new.default is not new.empty or new.kind in (new.VAR_POSITIONAL, new.VAR_KEYWORD)


def assert_as_described(value, described):
    if "parameters" in described:
        assert_still_takes(value, described["parameters"])
    fields = [f.name for f in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
    for name, member in described.get("members", {}).items():
        assert name in fields or hasattr(value, name), name
        if member:
            assert_as_described(getattr(value, name), member)


@pytest.mark.parametrize("address", NAMES)
def test_a_name_takes_the_same_arguments(address):
    module, name = address.split(":")
    assert_as_described(getattr(__import__(module, fromlist=[name]), name), NAMES[address] or {})


def test_evaluate_has_the_same_default_costs(tmp_path):
    cases.sound(400).to_csv(tmp_path / "p.csv", index=False)
    decision = audit.evaluate(audit.read_predictions(tmp_path / "p.csv", "y", "score")).decision
    assert (decision.miss_cost, decision.alarm_cost) == (10, 1)


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_takes_the_same_flags(command):
    parser = argparse.ArgumentParser(add_help=False)
    importlib.import_module(command.replace(" ", ".commands.")).configure(parser)
    positional = [action for action in parser._actions if not action.option_strings]
    others = set(parser._actions)
    for flags, required, count, choices in FLAGS[command]:
        action = parser._option_string_actions[flags[0]] if flags else positional.pop(0)
        assert required or not action.required
        assert action.nargs in (count, "?" if count is None else count), flags
        assert action.choices is None or set(choices) <= set(action.choices)
        others.remove(action)
    assert [action.dest for action in others if action.required] == []
