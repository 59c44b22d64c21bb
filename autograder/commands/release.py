"""Write the students' copy of the course, with no answers, hidden tests or grader.

DIR is a new folder, an empty git clone, or an earlier release, which is brought up to date and
remembers its options. The lesson's results, and each lab that gives away how another one ends,
are held back until you ask for them.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from labkit.errors import InputError

if TYPE_CHECKING:
    from autograder.authoring.variants import Variant


def configure(parser: argparse.ArgumentParser) -> None:
    add, switch = parser.add_argument, argparse.BooleanOptionalAction
    add("folder", type=Path, metavar="DIR")
    add("--address", metavar="URL", help="where DIR will be published: adds Open in Colab links")
    add("--no-address", action="store_true", help="take those links and the set-up cell out")
    add("--lab", action="append", default=[], help="add this lab; a new DIR gets no others")
    add("--without", action="append", default=[], metavar="LAB", help="take this lab out")
    add("--lesson", action=switch, help="include the results, which answer the marked questions")
    add("--personal", action=switch, help="give each student their own 80%% of the data")
    add("--fresh-cases", action="store_true", help="replace the review lab's marked cases")


def run(args: argparse.Namespace) -> int:
    from autograder import review
    from autograder.authoring import release, variants
    from autograder.course.labs import labs
    from labkit.review import SAMPLE
    from labkit.work import workspace

    folder = args.folder.expanduser()
    before = release.earlier(folder)
    variant = before.variant
    added, removed = ({workspace.find(n).stem for n in each} for each in (args.lab, args.without))
    wanted = added | set(variant.labs if before.checksums or not added else ())
    variant = replace(variant, labs=tuple(name for name in labs() if name in wanted - removed))
    if not variant.labs:
        raise InputError(f"The release would have no lab. Give --lab, of: {', '.join(labs())}.")
    if args.address is not None or args.no_address:
        published = None if args.no_address else variants.address(args.address, folder)
        variant = replace(variant, address=published)
    if args.lesson is not None:
        variant = replace(variant, lesson_results=args.lesson)
    if args.personal is not None:
        variant = replace(variant, personal=args.personal)
    if not any(labs()[name].is_review for name in variant.labs):
        if args.fresh_cases:
            raise InputError("--fresh-cases is for the review lab. Add it with --lab review.")
    elif args.fresh_cases or variant.draw == SAMPLE:
        print("Drawing the review lab's cases ...", flush=True)
        variant = replace(variant, draw=review.new_draw())
    count = release.release(folder, variant)
    print(f"Wrote {count} files to {args.folder}. Publish that folder as a repository of its own.")
    print("Students start with: python start.py", *_summary(variant), sep="\n")
    return 0


def _summary(variant: "Variant") -> Iterator[str]:
    from autograder import review
    from autograder.authoring import release, variants
    from autograder.course.labs import labs

    yield "\nReleased:"
    for lab in (labs()[name] for name in variant.labs):
        notes = [f"with {', '.join(lab.data)}"] * bool(lab.data)
        notes += [f"for practice, and not counted: {', '.join(lab.practice)}"] * bool(lab.practice)
        if variant.personal and not lab.is_review:
            same = "no personal sample, because its code does not call `personal.sample`"
            notes.append("a sample for each student" if variants.is_sampled(lab) else same)
        yield f"  {lab.name}" + f" ({'; '.join(notes)})" * bool(notes)
    if variant.lesson_results:
        yield "  the lesson's results, which answer the written questions"
    held_back = [
        name + f", which gives away how {lab.after} ends" * bool(lab.after) + f": --lab {name}"
        for name, lab in labs().items()
        if name not in variant.labs
    ]
    if not variant.lesson_results:
        held_back.append("the lesson's results, which answer the written questions: --lesson")
    if held_back:
        yield "\n  ".join(
            ["\nHeld back. To add one later, release again with its option:", *held_back]
        )
    if strays := release.strays(variant):
        why = "Link to one from a lesson, read it in a lab's code, or commit it to labkit/:"
        yield "\n  ".join(
            [f"\nNot published, because the course does not use them. {why}", *strays]
        )
    if any(labs()[name].is_review for name in variant.labs):
        yield f"\nThe key to the review lab's cases is in {review.secret(variant.draw)}"
        yield "Keep a private copy of that file: the lab cannot be graded without it."
    if variant.address:
        yield f"\nEach notebook's set-up cell installs {variant.address.requirement}"
        if not variant.address.on_github:
            yield "Colab opens links only to GitHub, so students upload their notebook to it."
