"""The `labkit` command, and the dispatcher that `autograder` shares."""

import argparse
import importlib
import io
import pkgutil
import sys
from collections.abc import Sequence
from types import ModuleType

from labkit import __version__, commands
from labkit.errors import InputError


def dispatch(program: str, package: ModuleType, argv: Sequence[str] | None) -> int:
    """Run one of the commands in `package` and return its exit code.

    A command is a module with a docstring, `configure(parser)` and `run(args) -> int`. It imports
    heavy libraries inside `run`, so that `--help` answers at once.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows pipe cannot encode every name, and that must not stop a command.
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(prog=program)
    parser.add_argument("--version", action="version", version=f"{program} {__version__}")
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(package.__path__):
        command = importlib.import_module(f"{package.__name__}.{found.name}")
        about = command.__doc__ or ""
        options = choices.add_parser(found.name, help=about.split("\n")[0], description=about)
        command.configure(options)
        options.set_defaults(run=command.run)
    args = parser.parse_args(argv)
    try:
        return args.run(args)
    except (InputError, OSError) as error:
        print(f"{program}: {error}", file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:  # a student's set-up leaves out the grader's libraries
        advice = f"In the course's folder, `python start.py {program} ...` installs what it needs."
        print(f"{program}: {error.name} is not installed. {advice}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print(f"\n{program}: stopped.", file=sys.stderr)
        return 130


def main(argv: Sequence[str] | None = None) -> int:
    return dispatch("labkit", commands, argv)
