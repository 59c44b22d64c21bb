"""The last cell of a notebook."""

from IPython import get_ipython


def hand_in(lab: str) -> None:
    """Say which exercises pass."""
    if (shell := get_ipython()) and (tutor := shell.user_ns.get("tutor")):
        tutor.progress()
