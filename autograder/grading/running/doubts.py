"""Signs that a mark is not the one that the student earned. Each sends the notebook to a person."""

import re
from collections.abc import Iterator, Mapping

from autograder.course.labs import check_id
from autograder.grading.intake import display
from autograder.grading.intake.rebuild import Rebuilt, Slot
from autograder.marking import Mark
from labkit.checks.diagnosis import NOT_ATTEMPTED, PASSED
from labkit.checks.tutor import WORDS

STOPPED = re.compile(r"Your function (stopped with|was stopped)|Your statement `|cannot run")
MAY_BE_OUR_MACHINE = re.compile(
    r"(Import|ModuleNotFound|Permission)Error.*"
    r"|AttributeError: (module '|`np\.).*"  # such as `np.NaN`, which older NumPy has
    r"|SyntaxError \(f-string.*"  # Python 3.12 allows more inside them
    r"|ended the Python process"
)
INTERNALS = re.compile(
    r"^[^#\n]*\b((from|import) autograder|labkit\.checks\.\w+|labkit\.checks import (?!Tutor\b)\w+"
    r"|sys\.modules\[|_getframe|f_back|get_objects|events\.jsonl)",
    re.MULTILINE,
)


def doubts(rebuilt: Rebuilt, marks: Mapping[str, Mark], modules: Mapping[str, str]) -> list[str]:
    found = [doubt for name, mark in marks.items() for doubt in _of(name, mark, rebuilt)]
    code = [slot.added for slot in rebuilt.slots if slot.cell.is_code]
    code += [text for name, text in modules.items() if any(name[:-3] in each for each in code)]
    if reach := INTERNALS.search("\n".join(code)):
        found.append(f"its code may tamper with the checks (`{reach[1]}`)")
    return found


def _of(name: str, mark: Mark, rebuilt: Rebuilt) -> Iterator[str]:
    if mark.outcome == PASSED:
        return
    absent = mark.outcome == NOT_ATTEMPTED
    if found := MAY_BE_OUR_MACHINE.search(mark.message):
        yield f"{name} may need what the grader lacks or refuses ({found[0][:120]})"
    elif absent and any(_is_draft(slot, name) for slot in rebuilt.slots):
        yield f"{name} counts as not attempted, but there is code for it that never takes effect"
    elif (absent or STOPPED.search(mark.message)) and _passed_when_saved(name, rebuilt):
        yield f"{name} passed its check in the student's own run, but does not run here"


def _is_draft(slot: Slot, name: str) -> bool:
    """An answer that is misnamed, commented out, in Markdown, or behind a `raise`."""
    meant = slot.name == name or f"def {name.lower()}" in slot.cell.source.lower()
    return meant and bool(re.search(r"\breturn\b", slot.added))


def _passed_when_saved(name: str, rebuilt: Rebuilt) -> bool:
    return any(
        output.get("text", "").startswith(f"{WORDS[PASSED]}: `{name}`")
        for slot in rebuilt.slots
        if slot.name == check_id(name)
        for output in display.outputs(slot.cell)
    )
