"""Bring your my- notebooks up to the course's current text, and keep your work.

Every answer and every cell of your own stays. A copy of each notebook as it was goes to the folder
my-backups. Save your notebooks first.
"""

import argparse
from pathlib import Path

from labkit.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    about = "the notebooks to update (default: every my- notebook in this folder)"
    parser.add_argument("notebooks", type=Path, nargs="*", metavar="NOTEBOOK", help=about)


def run(args: argparse.Namespace) -> int:
    from labkit.work import workspace

    paths = [workspace.saved(path) for path in args.notebooks] or workspace.copies(Path())
    if not paths:
        found = workspace.nearby("my-*.ipynb")
        advice = f"To get yours, run: {workspace.command('lab')}"
        if found:
            advice = f'Yours are in {found.resolve().parent}. Run `cd "{found.parent}"` first.'
        raise InputError(f"There are no my- notebooks in {Path.cwd()}. {advice}")
    changed = failed = False
    for path in paths:
        try:
            changed |= _update(path)
        except (InputError, OSError) as error:
            print(f"{path}: not changed. {error}")
            failed = True
    if any(Path().glob("week-*")):
        workspace.copy_lessons(Path())
    if changed:
        print("If one of these is open, close it without saving, and open it again.")
        print("Then run all its cells.")
    return 2 if failed else 0


def _update(path: Path) -> bool:
    import nbformat

    from labkit.work import matching, notebook, updating, workspace

    theirs, matcher = notebook.read(path), matching.installed()
    saved = notebook.parse(theirs)
    if len(labs := matcher.labs_in(saved)) != 1:
        why = "joins several" if labs else "is not one"
        print(f"{path}: not changed, because it {why} of this course's labs.")
        return False
    source = workspace.find(labs[0])
    ours = notebook.read(source)
    if path.with_name(workspace.own_name(source)).exists():
        ours = nbformat.reads(workspace.own_copy(source), as_version=4)
    update = updating.updated(theirs, matcher.rebuilt(saved, labs[0]), ours)
    if not updating.differs(theirs, update.notebook):
        print(f"{path}: up to date.")
        return False
    backup = updating.save(path, update.notebook)
    print(f"{path}: updated, with all your work. The notebook as it was is in {backup}.")
    for note in dict.fromkeys(update.notes):
        print(f"    {note}")
    return True
