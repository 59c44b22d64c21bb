"""The process that runs a student's code. Nothing here is secret, and nothing is trusted."""

from dataclasses import dataclass

MEGABYTE = 2**20


@dataclass(frozen=True)
class Request:
    """All that a server learns of a run. It never sees a student's work, so no fork inherits it."""

    home: str
    """The student's current folder, and the only place that their code may write."""
    leading: list[str]
    """Statements of ours that the server runs, once."""
    megabytes: int
    confinement: str
    """One of `confinement.methods`, or empty for none."""
    data: str
    """The folder of the prepared orders."""
    private: list[str]
    """The download and the results, which a student may neither read nor list."""
