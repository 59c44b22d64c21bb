"""From a download to marks: `intake` rebuilds each notebook, and `running` marks it."""

from typing import Any


def __getattr__(name: str) -> Any:
    # On demand, because the process that runs students' code is in this package too, and it must
    # not load the checks or the model answers.
    if name not in ("grade", "Limits", "Tally"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from autograder.grading import pipeline

    return getattr(pipeline, name)
