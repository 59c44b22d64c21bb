"""Serve the lessons to JupyterLab so that their links work there as they do on GitHub.

JupyterLab names a heading's anchor in another way, and a link to a lab must open the student's
own copy. The files on disk stay as they are.
"""

import contextlib
import re
from pathlib import Path
from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

from labkit.errors import InputError
from labkit.work import notebook
from labkit.work.workspace import LAB_LINK

PAGE = re.compile(r"week-[^/]*/(?!MODEL_CARD|my-)[^/]*\.md")
HEADING_OR_CODE = re.compile(r"(?ms)^```.*?^```|^#{1,6} +(?P<title>[^\n]+)")


class Contents(AsyncLargeFileManager):
    async def get(self, path: str, *args: Any, **options: Any) -> dict[str, Any]:
        model = await super().get(path, *args, **options)
        if PAGE.fullmatch(model["path"]) and model["format"] == "text" and "](" in model["content"]:
            # Read-only, or saving the page would write these changes into the course.
            model |= {"content": linked(model["content"], Path(self.root_dir)), "writable": False}
        return model


def linked(page: str, folder: Path) -> str:
    """A page of a week in `folder`, with GitHub's anchors and links to the copies there."""

    def anchored(found: re.Match[str]) -> str:
        return f'<a id="{slug(found["title"])}"></a>\n\n{found[0]}' if found["title"] else found[0]

    def to_own_copy(link: re.Match[str]) -> str:
        if not (copy := folder / f"my-{link['file']}").is_file():
            return link[0]
        return f"](../{copy.name}{_cell_with(link['anchor'] or '', copy)})"

    return LAB_LINK.sub(to_own_copy, HEADING_OR_CODE.sub(anchored, page))


def slug(heading: str) -> str:
    """A heading's anchor, as GitHub and the site write it."""
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")


def _cell_with(anchor: str, copy: Path) -> str:
    """JupyterLab's address for the cell that has this heading, if the copy has it."""
    with contextlib.suppress(InputError):
        for cell in notebook.parse(copy.read_bytes()).cells if anchor else ():
            if anchor in map(slug, HEADING_OR_CODE.findall(cell.source)) and not cell.is_code:
                return f"#cell-id={cell.id}"
    return ""
