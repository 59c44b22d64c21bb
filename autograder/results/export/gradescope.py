"""Build a Gradescope autograder. `grading/gradescope.py` is what then grades there."""

import contextlib
import io
import re
import sys
import tomllib
import zipfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import autograder
import labkit
from autograder import review
from autograder.course.labs import COUNTED, labs
from autograder.course.marks import SEED_FILE
from autograder.results import course_directory
from labkit import course
from labkit.errors import InputError
from labkit.files import write

SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
# The base image's own Python may be too old for the course.
apt-get update && apt-get install -y python3-pip
python3 -m pip install --target .uv uv
# Without Landlock, students' code runs as a separate user, who must be able to read Python.
export UV_PYTHON_INSTALL_DIR="$PWD/.python"
.uv/bin/uv venv --python {python} .venv
.uv/bin/uv pip install --python .venv/bin/python --compile-bytecode -r requirements.txt -c pins.txt
chmod -R a+rX . && chmod a+x .. && chmod o= secret
"""
RUN = """\
#!/usr/bin/env bash
set -euo pipefail
root="${{AUTOGRADER_ROOT:-/autograder}}"
export PYTHONPATH="$root/source/course"
export AUTOGRADER_SECRETS="$root/source/secret"
# For Gradescope's default container of 768 MB and 10 minutes. Raise them with it.
# The grader's own processes take about 350 MB beside the notebook's.
limits="--megabytes 512 --minutes 9"
exec "$root/source/.venv/bin/python" -m autograder.grading.gradescope "$root" {arguments} $limits
"""
SEED = f"secret/{SEED_FILE}"
DISTRIBUTION = "model-evaluation-course"


def build(path: Path, chosen: Sequence[str], unconfined: bool = False) -> None:
    gradable = [name for name, lab in labs().items() if lab.exercises]
    if not chosen or not set(chosen) <= set(gradable):
        raise InputError(f"Say with --lab which labs the assignment has: {', '.join(gradable)}.")
    if not all(re.fullmatch(r"[\w.-]+", name) for name in chosen):
        raise InputError("A lab's name may hold only letters, digits, dots and dashes.")
    draws = review.all_secrets() if (reviews := any(labs()[n].is_review for n in chosen)) else []
    if reviews and not draws:
        raise InputError(
            f"The review lab's secret, {review.secret('*')}, is missing. Run `autograder release` "
            "first, or copy the secret from the computer that did."
        )
    scripts = {
        "setup.sh": SETUP.format(python="{}.{}".format(*sys.version_info)),
        "run_autograder": RUN.format(
            arguments=" ".join(dict.fromkeys(chosen)) + " --unconfined" * unconfined
        ),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in scripts.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100755 << 16
            archive.writestr(entry, text)
        archive.writestr("requirements.txt", "\n".join(_requirements()))
        archive.writestr("pins.txt", "\n".join(_pins()))
        archive.writestr(SEED, _seed(path))
        for secret in draws:
            archive.write(secret, f"secret/{secret.name}")
        for package in (Path(labkit.__path__[0]), Path(autograder.__path__[0])):
            for file in sorted(package.rglob("*")):
                inside = file.relative_to(package.parent)
                if file.is_file() and not {"__pycache__", "bundled"} & set(inside.parts):
                    archive.write(file, f"course/{inside.as_posix()}")
        for lab in labs().values():
            archive.write(lab.path, f"course/solutions/{lab.path.name}")
        for file in sorted({file for name in chosen for file in labs()[name].data.values()}):
            archive.write(file, f"course/{file.relative_to(course.ROOT).as_posix()}")
        if (counted := labs()[chosen[0]].path.with_name(COUNTED)).exists():
            archive.write(counted, f"course/solutions/{COUNTED}")
    write(path, content.getvalue())


def _seed(path: Path) -> bytes:
    """That of the zip which this one replaces, so that a regrade gives the same marks."""
    with contextlib.suppress(OSError, zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as old:
        return old.read(SEED)
    return course_directory.new_seed().encode()


def _requirements() -> list[str]:
    if course.IS_CLONE:  # which need not be installed
        with (course.ROOT / "pyproject.toml").open("rb") as file:
            return tomllib.load(file)["project"]["dependencies"]
    return [line for line in metadata.requires(DISTRIBUTION) or () if "extra ==" not in line]


def _pins() -> list[str]:
    """Constraints: whatever is installed there has the version that the instructor tried."""
    names = {each.name for each in metadata.distributions() if each.name}
    pins = (f"{name}=={metadata.version(name)}" for name in sorted(names))
    return [pin for pin in pins if re.fullmatch(r"[\w.-]+==[\w.+]+", pin)]
