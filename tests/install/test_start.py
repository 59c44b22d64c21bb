"""start.py's decisions, with the programs that it would run recorded instead; and the pins."""

import importlib.metadata
import os
import platform
import re
import runpy
import shutil
import signal
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import autograder.cli
import labkit.cli
from labkit.course import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PROJECT = PYPROJECT["project"]


class Machine:
    """A copy of the set-up files. A command fails if it has a word that is in `failing`."""

    def __init__(self, root):
        self.root, self.calls, self.failing, self.venvs = root, [], set(), 0

    def call(self, command, cwd=None, env=None, **options):
        self.calls.append([Path(command[0]).name, *command[1:]])
        self.cwd, self.env = cwd, env
        return int(bool(self.failing & set(command)))

    def create(self, folder, **options):
        self.venvs += 1
        shutil.rmtree(folder, ignore_errors=True)
        for python in (folder / "bin/python", folder / "Scripts/python.exe"):
            python.parent.mkdir(parents=True)
            python.touch()

    def start(self, *args):
        self.calls.clear()
        return runpy.run_path(str(self.root / "start.py"))["main"](*args)

    def installed(self):
        return [Path(call[call.index("-r") + 1]).stem for call in self.calls if "-r" in call]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path / "course")
    shutil.copytree(ROOT / "requirements", machine.root / "requirements")
    (machine.root / "autograder").mkdir()
    for name in ("start.py", "pyproject.toml"):
        shutil.copy(ROOT / name, machine.root)
    monkeypatch.setattr(subprocess, "call", machine.call)
    monkeypatch.setattr(venv, "create", machine.create)
    monkeypatch.setattr(shutil, "which", lambda name, path: name)
    monkeypatch.setattr(signal, "signal", lambda *args: None)
    return machine


@pytest.mark.parametrize(
    ("typed", "pins", "runs", "in_root"),
    [
        ("", "student", "labkit lab", True),
        ("--no-browser", "student", "labkit lab --no-browser", True),
        ("labkit check x", "student", "labkit check x", False),
        ("demo", "run", "autograder demo", False),
        ("test -k gate", "test", "pytest -n auto --dist worksteal -k gate", True),
        ("dev ruff check", "dev", "ruff check", False),
    ],
)
def test_commands(machine, typed, pins, runs, in_root):
    assert machine.start(*typed.split()) == 0
    assert machine.installed() == [pins] and machine.calls[-1] == runs.split()
    assert machine.cwd == (machine.root if in_root else Path())
    assert Path(machine.env["PATH"].split(os.pathsep)[0]).parent == machine.root / ".venv"


def test_a_commands_exit_code_is_passed_on(machine):
    machine.failing = {"gate"}
    assert machine.start("labkit", "gate") == 1


def test_set_up_is_redone_only_for_new_pins_or_a_new_place(machine):
    machine.start()
    machine.start()
    assert machine.calls == [["labkit", "lab"]]
    (machine.root / "requirements/student.txt").write_text("numpy==9\n", encoding="utf-8")
    machine.start()
    assert machine.installed() == ["student"] and machine.venvs == 1
    machine.root = machine.root.rename(machine.root.with_name("moved"))
    machine.start()
    assert machine.installed() == ["student"] and machine.venvs == 2


def test_a_failed_set_up_is_said_and_redone(machine):
    machine.failing = {"-r"}
    with pytest.raises(SystemExit, match="Set-up failed"):
        machine.start()
    machine.failing = {"uv"}
    assert machine.start() == 0
    assert [call[2] for call in machine.calls if "--force-reinstall" in call] == ["uv", "pip"]


def test_a_larger_set_up_serves_a_smaller_need(machine):
    machine.start()
    machine.start("demo")
    assert machine.installed() == ["run"]
    machine.start()
    assert machine.calls == [["labkit", "lab"]]


@pytest.mark.parametrize(
    ("system", "macos", "advice"),
    [("win-arm64", "", "x64"), ("macosx-11-arm64", "11.7", "macOS 11"), ("macosx", "10.16", "11")],
)
def test_a_missing_wheel_is_not_blamed_on_the_network(machine, monkeypatch, system, macos, advice):
    monkeypatch.setattr(sysconfig, "get_platform", lambda: system)
    monkeypatch.setattr(platform, "mac_ver", lambda: (macos, (), ""))
    machine.failing = {"-r"}
    with pytest.raises(SystemExit, match=f"pyarrow.*{advice}") as stopped:
        machine.start()
    assert "network" not in str(stopped.value)


def test_all_three_programs_give_the_projects_version(machine, capsys):
    assert machine.start("--version") == 0 and machine.calls == []
    for main in (labkit.cli.main, autograder.cli.main):
        with pytest.raises(SystemExit, match="0"):
            main(["--version"])
    said = capsys.readouterr().out.splitlines()
    assert said == [f"{name} {PROJECT['version']}" for name in ("start.py", "labkit", "autograder")]


def wanted(*extras):
    optional = [line for extra in extras for line in PROJECT["optional-dependencies"][extra]]
    return [Requirement(line) for line in PROJECT["dependencies"] + optional]


def pinned(group):
    text = (ROOT / "requirements" / f"{group}.txt").read_text(encoding="utf-8")
    pins = re.findall(r"^([\w.-]+)==(\S+)(?: ;.*)?$", text, re.MULTILINE)
    assert len(pins) == len(text.splitlines())
    return set(pins)


@pytest.mark.parametrize(
    ("group", "extras"),
    [("run", []), ("test", ["test", "site"]), ("dev", PROJECT["optional-dependencies"])],
)
def test_the_pins_follow_pyproject(group, extras):
    pins = pinned(group)
    for need in wanted(*extras):
        versions = [version for name, version in pins if name == canonicalize_name(need.name)]
        assert versions and all(v in need.specifier for v in versions), "requirements/update.sh"
    assert pinned("run") <= pins <= pinned("dev")


def test_a_student_gets_what_labkit_needs_and_no_grader():
    groups = PYPROJECT["dependency-groups"]
    names, pins = {*groups["labkit"], *groups["editor"]}, pinned("student")
    assert names <= {need.name for need in wanted()} and names <= dict(pins).keys()
    assert pins < pinned("run") and not {"nbgrader", "notebook", "sqlalchemy"} & dict(pins).keys()


@pytest.mark.parametrize("package", ["labkit", "autograder"])
def test_what_is_imported_is_declared(package):
    text = "".join(path.read_text("utf-8") for path in (ROOT / package).rglob("*.py"))
    imported = set(re.findall(r"(?m)^ *(?:from (\w+)[\w.]* import |import (\w+)[\w.]*\b)", text))
    modules = {a or b for a, b in imported} - sys.stdlib_module_names - {"labkit", package}
    groups = PYPROJECT["dependency-groups"]
    declared = {*groups["labkit"], *groups["editor"]}
    if package == "autograder":
        declared = {need.name for need in wanted("site")} | {"docutils"}  # Sphinx's own
    sources = importlib.metadata.packages_distributions()
    found = {m: set(map(canonicalize_name, sources[m])) for m in modules if m in sources}
    assert len(found) > 5 and [m for m in found if not found[m] & declared] == []


def test_the_pins_leave_out_what_only_slows_every_start():
    assert "rfc3987-syntax" not in dict(pinned("dev")), "requirements/update.sh"


def test_conda_follows_pyproject():
    listed = yaml.safe_load((ROOT / "environment.yml").read_bytes())["dependencies"]
    conda = {Requirement(line.replace("-base", "")) for line in listed if isinstance(line, str)}
    by_pip = {Requirement(line) for line in listed[-1]["pip"] if not line.startswith("-")}
    assert set(wanted("test", "site")) - conda - by_pip == set()
