"""The pages that are not labs: the first page, the reference, and whatever a page links to."""

import argparse
import importlib
import json
import os
import pkgutil
import re
import shutil
from pathlib import Path

import jinja2

from autograder.course.labs import labs
from labkit import commands, course
from labkit.orders import Orders
from labkit.slider import Slider
from labkit.work import notebook

LINK = re.compile(r"\]\(([\w./-]+)[#)]")


def write(source: Path, data: Orders) -> None:
    """Fill in the templates in `source`, and copy the pages that the contents list."""
    listed = {
        "cards": _found("solutions/MODEL_CARD-*.md") + _found("week-*/MODEL_CARD.md"),
        "guides": _found("docs/evaluate.md"),
        "sheets": _found("datasets/*.md"),
    }
    lessons = _found("week-*/README.md")
    primers = _found("week-*/before-you-start.md")
    for name in [*primers, *lessons, *(name for names in listed.values() for name in names)]:
        _copy(name, source)
    for name in lessons:
        _add_slider(name, source)
    weeks: dict[str, list[str]] = {}
    for name in [*primers, *lessons]:
        weeks.setdefault(Path(name).parent.name, []).append(name)
    for lab in labs().values():
        weeks.setdefault(lab.week, []).append(f"{lab.week}/{lab.name}.ipynb")
    for path in list(source.glob("*.jinja")):
        template = jinja2.Template(path.read_text(encoding="utf-8"), trim_blocks=True)
        text = template.render(listed, weeks=sorted(weeks.items()), data=data, usage=_usage())
        path.with_suffix("").write_text(text, encoding="utf-8")


def add_linked(source: Path) -> None:
    """Bring in each file that a page links to. One that does not exist is for Sphinx to report."""
    waiting = [*source.rglob("*.md"), *source.rglob("*.ipynb")]
    while waiting:
        page = waiting.pop()
        for link in LINK.findall(_prose(page)):
            name = os.path.normpath(page.parent.relative_to(source) / link)
            if not name.startswith("..") and _original(name).is_file():
                if name.endswith(".py"):
                    _listing(name, source)
                elif not (source / name).exists():
                    _copy(name, source)
                    waiting += [source / name] if name.endswith(".md") else []


def _add_slider(lesson: str, source: Path) -> None:
    """Markdown cannot run a script, so the lesson holds only a comment where the slider goes."""
    counts, page = _original(lesson).parent / "figures" / "slider.json", source / lesson
    if counts.exists():
        slider = Slider(**json.loads(counts.read_bytes()))
        block = f"````{{raw}} html\n{slider.html}\n````"
        text = page.read_text(encoding="utf-8").replace("<!-- slider -->", block)
        page.write_text(text, encoding="utf-8")


def _prose(page: Path) -> str:
    if page.suffix == ".md":
        return page.read_text(encoding="utf-8")
    return "\n".join(c.source for c in notebook.read(page).cells if c.cell_type == "markdown")


def _found(pattern: str) -> list[str]:
    return sorted(path.relative_to(course.ROOT).as_posix() for path in course.ROOT.glob(pattern))


def _original(name: str) -> Path:
    # In a wheel, the packages are not under the course's root.
    in_package = Path(name).parts[:1] in (("labkit",), ("autograder",))
    return (Path(course.__file__).parents[1] if in_package else course.ROOT) / name


def _copy(name: str, source: Path) -> None:
    (source / name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(_original(name), source / name)


def _listing(name: str, source: Path) -> None:
    """Show a file of code as a page. A browser would download it, which is no use on a phone."""
    code = _original(name).read_text(encoding="utf-8")
    (source / name).parent.mkdir(parents=True, exist_ok=True)
    text = f"# `{Path(name).as_posix()}`\n\n````python\n{code}````\n"
    (source / f"{name}.md").write_text(text, encoding="utf-8")


def _usage() -> dict[str, str]:
    """What `--help` says for each command of `labkit`."""
    found = {}
    for module in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{module.name}")
        parser = argparse.ArgumentParser(f"labkit {module.name}", description=command.__doc__)
        command.configure(parser)
        found[parser.prog] = parser.format_help()
    return found
