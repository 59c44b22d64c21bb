"""The `autograder` command."""

from collections.abc import Sequence

from autograder import commands
from labkit.cli import dispatch


def main(argv: Sequence[str] | None = None) -> int:
    return dispatch("autograder", commands, argv)
