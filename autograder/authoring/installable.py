"""The files that make a release installable, with only what `labkit` needs."""

import json
import re
import tomllib
from typing import Any

from labkit import course

PYPROJECT = """\
[build-system]
requires = ["hatchling>=1.26"]
build-backend = "hatchling.build"

[project]
name = "{name}"
version = "{version}"
requires-python = "{python}"
license = "{license}"
dependencies = {dependencies}

[project.scripts]
labkit = "labkit.cli:main"

[tool.hatch.build.targets.wheel]
packages = ["labkit"]
hooks.custom = {{}} # hatch_build.py
"""

ENVIRONMENT = """\
# For conda users, in place of start.py. From this folder:
#   conda env create -f environment.yml && conda activate model-evaluation && labkit lab
name: model-evaluation
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python{python}
{dependencies}
  - pip
  - pip:
      - -e .
"""
GITIGNORE = """\
# Your own copies: a pull never touches them.
my-*
/MODEL_CARD.md

# Prepared data. No row of Olist's data may be committed.
/datasets/*
!/datasets/*.md

.venv/
__pycache__/
.ipynb_checkpoints/
"""
IN_CONDA = {
    "jupyter-client": "jupyter_client",
    "jupyter-server": "jupyter_server",
    "matplotlib": "matplotlib-base",
}


def files() -> dict[str, bytes]:
    ours = tomllib.loads((course.ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    project = {**ours["project"], "python": ours["project"]["requires-python"]}
    needed = json.dumps(["".join(need) for need in _needs(ours, "labkit")], indent=4)
    student = _needs(ours, "labkit", "editor")
    conda = "\n".join(f"  - {IN_CONDA.get(name, name)}{versions}" for name, versions in student)
    return {
        ".gitignore": GITIGNORE.encode(),
        "pyproject.toml": PYPROJECT.format_map({**project, "dependencies": needed}).encode(),
        "environment.yml": ENVIRONMENT.format_map({**project, "dependencies": conda}).encode(),
    }


def _needs(pyproject: dict[str, Any], *groups: str) -> list[tuple[str, str]]:
    """The name and the versions of each of the project's dependencies that is in these groups."""
    names = {name for group in groups for name in pyproject["dependency-groups"][group]}
    needs = (re.findall(r"([\w.-]+)(.*)", line)[0] for line in pyproject["project"]["dependencies"])
    return [need for need in needs if need[0] in names]
