"""Put the course's own files in the wheel, where `labkit.course` looks for them."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLED = [
    "week-*/**/*",
    "solutions/**/*",
    # What `autograder release` copies besides.
    "datasets/*.md",
    "docs/*.md",
    "requirements/*.txt",
    ".gitattributes",
    "hatch_build.py",
    "LICENSE",
    "pyproject.toml",
    "start.py",
]


class Bundle(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        for pattern in BUNDLED:
            for path in root.glob(pattern):
                name = path.relative_to(root)
                private = any(part.startswith(("my-", ".", "__")) for part in name.parts[1:])
                if path.is_file() and not private:
                    build_data["force_include"][str(path)] = f"labkit/bundled/{name.as_posix()}"
