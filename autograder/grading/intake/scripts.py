"""Read a lab that was exported as a Python script, by Jupyter, VS Code or Colab."""

import json
import re

import jupytext

from autograder.course.labs import labs
from autograder.course.masters import functions_in
from autograder.grading.intake.download import File, Unreadable, text_of

SCRIPT_BYTES = 1_000_000
PROMPT = re.compile(r"^# In\[[ \d]*\]:$", re.MULTILINE)


def as_notebook(file: File) -> bytes:
    """The script as a notebook. Empty if it is only a module, with few of a lab's exercises."""
    if not file.name.lower().endswith(".py"):
        return b""
    content = file.read(SCRIPT_BYTES)
    text = text_of(content)
    defined = functions_in(text)
    if all(2 * len(defined & set(lab.exercises)) <= len(lab.exercises) for lab in labs().values()):
        return b""
    if len(content) > SCRIPT_BYTES:
        raise Unreadable(f"is over the limit of {SCRIPT_BYTES:,} bytes for a script")
    try:
        notebook = jupytext.reads(PROMPT.sub("", text), fmt="py")
    except Exception as error:  # its header is YAML, and its cell marks hold JSON
        raise Unreadable("is a script whose cells cannot be told apart") from error
    for number, cell in enumerate(notebook.cells):
        cell.id = f"script-{number}"  # not random, or every run would see a new submission
    return json.dumps(notebook, default=str).encode()
