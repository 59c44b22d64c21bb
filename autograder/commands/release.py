"""Write the students' copy of the course, with no answers, hidden tests or grader.

DIR is a new folder, an empty git clone, or an earlier release, which is brought up to date. A
release holds what this command's options say, so give them again each time.
"""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR")
    add(
        "--address",
        "--url",
        metavar="URL",
        help="where DIR will be published: adds a set-up cell and Open in Colab links",
    )
    add("--lab", action="append", default=[], help="release only this lab; repeat it for more")
    add("--no-lesson", action="store_true", help="hold back the results that answer the questions")
    add("--personal", action="store_true", help="give each student their own 80%% of the data")


def run(args: argparse.Namespace) -> int:
    from autograder.authoring import address, release
    from autograder.authoring.variants import Variant
    from labkit.work import workspace

    folder = args.folder.expanduser()
    variant = Variant(
        labs=tuple(workspace.find(name).stem for name in args.lab),
        lesson_results=not args.no_lesson,
        personal=args.personal,
        address=None if args.address is None else address.parse(args.address, folder),
    )
    before = release.labs_in(folder)
    count = release.release(folder, variant)
    labs = release.labs_in(folder)
    print(f"Wrote {count} files to {args.folder}. Publish that folder as a repository of its own.")
    print(f"Labs: {', '.join(labs)}.")
    if gone := [lab for lab in before if lab not in labs]:
        print(f"Taken out: {', '.join(gone)}. To keep a lab, name it with --lab too.")
    results = "shows its results" if variant.lesson_results else "holds back its results"
    data = "their own sample of the" if variant.personal else "the same"
    print(f"The lesson {results}. Each student gets {data} data.")
    if variant.address:
        print(f"Each notebook's set-up cell installs {variant.address.requirement}")
        if not variant.address.on_github:
            print("Colab opens links only to GitHub, so students upload their notebook to it.")
    print("Students start with: python start.py")
    return 0
