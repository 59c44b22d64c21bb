"""The files that confined code may read: Python, its libraries, `labkit` and the prepared data."""

import site
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import labkit
from labkit import course

SYSTEM = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
)


@cache
def readable(data: Path, private: tuple[str, ...]) -> tuple[list[Path], list[Path]]:
    """What may be read, and which further folders may be listed."""
    packages = [Path(p) for p in (*site.getsitepackages(), site.getusersitepackages())]
    prefixes = [Path(sys.prefix), Path(sys.base_prefix)]
    wanted = [
        *map(Path, SYSTEM),
        *(prefix / name for prefix in prefixes for name in ("lib", "lib64", "share/zoneinfo")),
        *packages,
        Path(labkit.__file__).parent,
        *data.glob("*.parquet"),
    ]
    answers = [course.ROOT, Path(__file__).parents[2]]
    answers += [folder / name for folder in packages for name in ("autograder", "labkit/bundled")]
    return carve(wanted, answers, map(Path, private))


def carve(
    wanted: Iterable[Path], answers: Iterable[Path], private: Iterable[Path]
) -> tuple[list[Path], list[Path]]:
    """Cover `wanted`, less the secrets inside it. Landlock can only allow, and only whole trees.

    A wanted path may itself lie inside a secret, as `.venv` does in a clone. The names of the files
    among the `answers` may be listed, because importing lists their parent; `private` ones may not.
    """
    unlisted = {path.resolve() for path in private}
    secrets = unlisted | {path.resolve() for path in answers if path.exists()}
    whole, listable = [], []
    waiting = list({path.resolve() for path in wanted if path.exists()})
    while waiting:
        path = waiting.pop()
        if path in secrets:
            continue
        if not any(path in secret.parents for secret in secrets):
            whole.append(path)
            continue
        waiting += [child for child in path.iterdir() if not child.is_symlink()]
        if not any(path in secret.parents for secret in unlisted):
            listable.append(path)
    return whole, listable
