"""A solved lab as a page to read: run, and without what only a grader or a student needs."""

import base64
import tempfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

from autograder.checks.answers import model_answer
from autograder.course.labs import KERNEL, Lab
from autograder.course.masters import grade_id, master
from labkit import card, review
from labkit.checks import notices
from labkit.errors import InputError
from labkit.work import notebook

NOTE = """\
:::{{note}}
This page is for reading, and each answer is hidden until you click it. To do the lab yourself, with
checks and hints, run `python start.py labkit lab {name}`.
:::"""
ANSWER = '<details class="answer">\n<summary>{title}</summary>\n\n{text}\n\n</details>'
ABOUT_JUPYTER = "Shift+Enter"


def for_reading(lab: Lab) -> NotebookNode:
    """The lab's source with each answer behind a click. Its first cell opens with the title."""
    stubs = {grade_id(cell): cell.source for cell in master(lab.name).released.cells}
    cells = []
    for cell in lab.source.cells:
        if (name := cell.metadata.get("exercise")) == review.NAMES[0]:
            cells.append(v4.new_markdown_cell("#### A worked case\n\nThis one is solved for you."))
            cells.append(v4.new_code_cell(model_answer(lab.name, name)))
        elif name:
            code = model_answer(lab.name, name)
            answer = ANSWER.format(title="Show a solution", text=f"```python\n{code}\n```")
            cells.append(v4.new_markdown_cell(f"```python\n{stubs[name]}\n```\n\n{answer}"))
            cells.append(v4.new_code_cell(code, metadata={"tags": ["remove-cell"]}))
        elif cell.metadata.get("question"):
            title = "Show a model answer and its marking guide"
            cells.append(v4.new_markdown_cell(ANSWER.format(title=title, text=cell.source)))
        elif cell.cell_type == "code":
            cells.append(v4.new_code_cell(cell.source))
        else:
            paragraphs = [text for text in cell.source.split("\n\n") if ABOUT_JUPYTER not in text]
            cells.append(v4.new_markdown_cell("\n\n".join(paragraphs)))
    title, _, rest = cells[0].source.partition("\n")
    cells[0].source = f"{title}\n\n{NOTE.format(name=lab.name)}\n{rest}"
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return v4.new_notebook(cells=cells, metadata=metadata)


def run(lab: Lab, seconds_per_cell: int) -> NotebookNode:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, f"{lab.name}.ipynb")
        nbformat.write(for_reading(lab), path)
        return notebook.run(path, seconds_per_cell)


def write(lab: Lab, ran: NotebookNode, source: Path) -> None:
    """Put the page where the student's notebook is in the repository, with its charts beside it."""
    folder = source / lab.week
    folder.mkdir(exist_ok=True)
    for cell in (cell for cell in ran.cells if cell.cell_type == "code"):
        cell.outputs = _joined(cell.outputs)
    outputs = [output for cell in ran.cells for output in cell.get("outputs", [])]
    for number, output in enumerate(outputs):
        if output.get("ename") == KeyboardInterrupt.__name__:  # how a slow cell is stopped
            raise InputError(
                f"A cell of solutions/{lab.name}.py ran out of time. Allow more with --time-limit."
            )
        if output.output_type == "error":
            raise InputError(f"solutions/{lab.name}.py fails with {output.ename}: {output.evalue}")
        shown = output.get("data", {})
        shown.pop(notices.MIME, None)
        if picture := shown.get("image/png"):
            # myst-nb drops an output's alt text, but keeps that of an image in Markdown.
            file = f"{lab.name}-{number}.png"
            (folder / file).write_bytes(base64.b64decode(picture))
            alt = output.metadata.get("image/png", {}).get("alt", "Chart")
            output.data = {"text/markdown": f"![{card.plain(alt)}]({file})"}
    nbformat.write(ran, folder / f"{lab.name}.ipynb")


def _joined(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Neighbouring pieces of printed text as one. myst-nb would join them across a table too."""
    joined: list[NotebookNode] = []
    for output in outputs:
        if output.output_type == "stream" and joined and joined[-1].get("name") == output.name:
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined
