"""A blank answer gets 0 without a person only if the student added nothing that could be one."""

import base64
import hashlib
import io
import json
import random
from types import SimpleNamespace

import pytest
from nbformat import v4
from PIL import Image

from autograder.course import masters
from autograder.course.masters import master
from autograder.results import answers, pictures
from autograder.results.history import History
from autograder.results.records import Results
from labkit.work.notebook import parse
from tests.grading.handing_in import COST, RIGHT, as_bytes, folder_of, place, worked
from tests.grading.small_course import SMALL, quickly_graded, small_course  # noqa: F401

QUESTIONS = {"the_cost", "the_advice"}
code, markdown = v4.new_code_cell, v4.new_markdown_cell


def for_a_person(notebook):
    rebuilt, alone = (
        masters.rebuilt(as_bytes(notebook), SMALL),
        SimpleNamespace(files=[], card=None),
    )
    return answers.find(rebuilt, None, alone).digests.keys() & QUESTIONS


def graded(tmp_path, notebook, **files):
    folder_of(tmp_path / "in" / "sample", {"small-lab.ipynb": notebook} | files)
    quickly_graded(tmp_path / "in", tmp_path / "out")
    results = Results(tmp_path / "out")
    [record] = results
    waiting = {entry.name for entry in History(results).entries(record) if entry.waiting}
    return record, waiting, json.loads(results.filed(record).read_bytes())["cells"]


def photo(side=8, kind="PNG"):
    content = io.BytesIO()
    Image.frombytes("RGB", (side, side), random.Random(0).randbytes(3 * side**2)).save(
        content, kind
    )
    return content.getvalue()


def pasted(source, name="image.png", content=None):
    data = base64.b64encode(content or photo()).decode()
    return markdown(source, attachments={name: {"image/png": data}})


def test_plain_code_alone_is_no_written_answer(tmp_path):
    _, waiting, _ = graded(tmp_path, worked(SMALL, **{COST: "import math\n\n" + RIGHT}))
    assert waiting == set()


@pytest.mark.parametrize(
    "ending",
    [
        "# 4.2, misses",
        "    # 漏报更贵",
        '"""Misses."""',
        'print("misses")',
        "def f():\n    return 'it is the misses'",
        "It is the misses.",
    ],
)
def test_text_in_an_exercises_cell_reaches_a_person(ending):
    assert for_a_person(worked(SMALL, **{COST: RIGHT + ending})) == QUESTIONS


@pytest.mark.parametrize(
    "cell", [code("# no\nprint(1)"), code("# 是\nprint(1)"), code("yes"), v4.new_raw_cell("yes")]
)
@pytest.mark.parametrize("position", [0, 4, 99])
def test_any_new_cell_reaches_a_person(cell, position):
    notebook = worked(SMALL)
    notebook.cells.insert(position, cell)
    assert for_a_person(notebook) == QUESTIONS


def test_text_added_to_any_cell_of_ours_reaches_a_person():
    for position in range(len(worked(SMALL).cells)):
        notebook = worked(SMALL)
        notebook.cells[position].source += "\n# 4.2"
        assert for_a_person(notebook) == QUESTIONS, notebook.cells[position].source


def test_all_the_answers_in_the_last_cell_reach_a_person(tmp_path):
    _, waiting, _ = graded(tmp_path, worked(SMALL, the_advice="1. It is 4.2.\n2. Yes."))
    assert waiting == QUESTIONS


def test_a_photo_beside_the_notebook_reaches_a_person(tmp_path):
    files = {"written-answers.jpg": photo(kind="JPEG")}
    record, waiting, cells = graded(tmp_path, worked(SMALL), **files)
    assert waiting == QUESTIONS and [kept.name for kept in record.files] == list(files)
    assert "data:image/jpeg;base64," in cells[-2]["source"]


def test_a_deleted_answer_cell_is_said_and_reaches_a_person(tmp_path):
    notebook = worked(SMALL)
    del notebook.cells[place(notebook, "the_cost")]
    record, waiting, _ = graded(tmp_path, notebook)
    assert waiting == {"the_cost"}
    assert (record.status, record.note) == ("repaired", "answer cells that were deleted: the_cost")


def test_an_untouched_notebook_beside_a_pdf_needs_attention(tmp_path):
    record, _, _ = graded(tmp_path, master(SMALL).released, **{"mine.pdf": "%PDF"})
    assert list(map(str, record.concerns)) == [
        "small-lab.ipynb is untouched, but the work may be in mine.pdf"
    ]


def test_our_text_from_before_an_edit_is_not_the_students():
    edited = worked(SMALL)
    prompt = edited.cells[place(edited, "the_cost") - 1]
    prompt.source = "An earlier wording of the question."
    assert for_a_person(edited) == QUESTIONS
    prompt.id = hashlib.sha256(prompt.source.encode()).hexdigest()[:8]
    assert for_a_person(edited) == set()


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("![a](attachment:image.png)", "image.png"),
        ("![a](attachment:Screen Shot (2).png)", "Screen Shot (2).png"),
        ("![a](attachment:Screen%20Shot.png)", "Screen Shot.png"),
        ('![a](<attachment:Screen Shot.png> "title")', "Screen Shot.png"),
        ('<img width=300 src="attachment:a b.png" alt="x"/>', "a b.png"),
        ("<IMG SRC=attachment:image.png>", "image.png"),
        ("![a](figs/mine.png)", "unused.png"),
        (f"<img src='data:image/png;base64,{base64.b64encode(photo()).decode()}'>", "unused.png"),
    ],
)
def test_a_picture_is_shown_however_it_is_written(source, name):
    [cell] = parse(as_bytes(v4.new_notebook(cells=[pasted(source, name)]))).cells
    shown = f"![picture](data:image/png;base64,{base64.b64encode(photo()).decode()})"
    assert pictures.inlined(cell, {"figs/mine.png": photo()}) == shown


def test_large_pictures_in_several_new_cells_all_reach_the_marker(tmp_path):
    notebook, source = worked(SMALL), "![a](attachment:image.png)"
    at = place(notebook, "the_cost") + 1
    notebook.cells[at:at] = [pasted(source), pasted(source, content=photo(900))]
    _, _, cells = graded(tmp_path, notebook)
    [answer] = [cell["source"] for cell in cells if cell["id"] == "the_cost"]
    assert answer.count("data:image/png;base64,") == answer.count("data:image/jpeg;base64,") == 1
    assert len(answer) < len(photo(900)) / 2


def test_formgrader_gets_no_markup_of_a_students(tmp_path):
    notebook = worked(SMALL, the_cost="<script>x</script> if a < b ![c](attachment:gone.png)")
    output = v4.new_output("display_data", {"text/html": "<script>", "image/png": '"><script>'})
    notebook.cells[place(notebook, COST)].outputs = [output]
    _, _, cells = graded(tmp_path, notebook, **{"<script>.md": "<script>"})
    assert "<script" not in json.dumps([(c["source"], c.get("outputs")) for c in cells])
    assert cells[place(notebook, "the_cost")]["source"].endswith(f"if a < b {pictures.NOT_SHOWN}")
