"""A student in real JupyterLab, started by `labkit lab` with no terminal, in a real browser."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time

import nbformat
import psutil
import pytest
from playwright.sync_api import expect

import labkit
from labkit import card, course
from labkit.checks.exercises import load_exercises
from labkit.work import cells, notebook
from tests.grading.handing_in import answer_name

pytestmark = pytest.mark.slow
PATIENCE = 180_000
"""Milliseconds: a busy machine is slow."""
MOVE = "move-2-costs-choose-the-threshold"


def short_lab():
    """The lab's first cells, an exercise with its check and hint, a slider, two questions."""
    lab = notebook.read(course.ROOT / "week-04" / "lab.ipynb")
    names = [answer_name(cell) for cell in lab.cells]
    first = next(cell for cell in lab.cells if cell.cell_type == "code")
    exercise, question = names.index("threshold_table"), names.index("the_trade")
    rows = lab.cells[names.index("model_card")]
    rows.source = rows.source.replace(cells.NO_ANSWER, "Old words.")
    lab.cells = [
        nbformat.v4.new_markdown_cell(f"[To the lesson](../week-04/README.md#{MOVE})"),
        first,
        *lab.cells[exercise : exercise + 3],
        nbformat.v4.new_markdown_cell("## A section that can fold"),
        nbformat.v4.new_code_cell("slider([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.9], with_costs=False)"),
        lab.cells[question],
        nbformat.v4.new_code_cell('card.draft("my-card/MODEL_CARD.md", card.render("x", {}))'),
        rows,
        lab.cells[-1],
    ]
    return lab


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, settings = tmp_path_factory.mktemp("work"), tmp_path_factory.mktemp("jupyter")
    nbformat.write(short_lab(), folder / "my-lab.ipynb")
    shutil.copytree(course.ROOT / "week-04", folder / "week-04")
    # A student may have a "python3" kernel from another course, which lacks our packages.
    other = settings / "kernels" / "python3"
    other.mkdir(parents=True)
    spec = {"argv": ["another-python"], "display_name": "Other", "language": "python"}
    (other / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folders = ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_PATH", "IPYTHONDIR", "HOME")
    env = {**os.environ, **dict.fromkeys(folders, str(settings)), "JUPYTER_TOKEN": "t"}
    env |= {"PYTHONPATH": str(course.ROOT), "PATH": os.defpath}
    command = [sys.executable, "-m", "labkit", "lab", "--no-browser", "--port", str(port)]
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    with psutil.Popen(command, cwd=folder, env=env, **quiet) as process:
        try:
            for _ in range(900):
                assert process.poll() is None
                with socket.socket() as knock:
                    if knock.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            process.folder, process.url = folder, f"http://127.0.0.1:{port}"
            yield process
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def page(server, browser):
    page = browser.new_page(viewport={"width": 1280, "height": 1600})
    page.set_default_timeout(PATIENCE)
    page.goto(f"{server.url}/?token=t")
    page.get_by_text("Python 3 | Idle").wait_for()
    yield page
    page.close()


def cell_with(page, text):
    page.locator(".lm-DockPanel-tabBar").get_by_text("my-lab.ipynb").click()
    return page.locator(".jp-Cell").filter(has=page.locator(".jp-InputArea", has_text=text))


def run(page, text, meanwhile=lambda cell: None):
    """Run the cell that holds this text, and return its output once it has ended."""
    cell = cell_with(page, text)
    prompt = cell.locator(".jp-InputPrompt")
    before = prompt.inner_text()
    prompt.click()
    page.keyboard.press("Control+Enter")
    meanwhile(cell)
    expect(prompt).not_to_have_text(before, timeout=PATIENCE)
    expect(prompt).not_to_contain_text("*", timeout=PATIENCE)
    return cell.locator(".jp-OutputArea")


def shows(place, text):
    expect(place).to_contain_text(text, timeout=PATIENCE)


def test_a_check_in_a_new_kernel_then_a_hint(page, server):
    shows(run(page, "tutor.check("), "Run the cells above first")
    kernels = [p.cmdline()[0] for p in server.children() if "ipykernel_launcher" in p.cmdline()]
    assert kernels == [sys.executable]
    run(page, "Tutor(")
    hints = run(page, "Stuck?")
    words = [hint.replace("`", "") for hint in load_exercises("lab")["threshold_table"].hints]
    first, second = (hints.locator("details p", has_text=text[:30]) for text in words[:2])
    expect(first).to_be_attached(timeout=PATIENCE)
    expect(first).to_be_hidden()
    hints.get_by_text("Hint 1 of").click()
    expect(first).to_be_visible()
    expect(second).to_be_hidden()


def test_an_arrow_key_moves_the_slider_and_folds_nothing(page):
    run(page, "Tutor(")
    output = run(page, "slider([")
    handle, value = output.get_by_role("slider"), output.locator('[data-part="value"]')
    handle.focus()
    for key, threshold in (("ArrowLeft", "0.49"), ("ArrowLeft", "0.48"), ("ArrowUp", "0.49")):
        page.keyboard.press(key)
        expect(value).to_contain_text(threshold)
        expect(handle).to_be_visible()
        expect(handle).to_be_focused()


def retype(page, old, new):
    page.locator(".jp-MarkdownOutput", has_text=old).dblclick()
    page.locator(".jp-MarkdownCell.jp-mod-active .cm-content").fill(new)


def test_the_hand_in_cell_checks_unsaved_text_and_makes_the_card_from_it(page, server):
    cell_with(page, "hand_in(")
    not_for = "New words:\n\n- Data: other shops.\n- Model: any other."
    retype(page, cells.NO_ANSWER, "Precision rises.")
    retype(page, "Old words.", f"{card.prompt('Not for')}\n\n{not_for}")

    def save_when_asked(cell):
        shows(cell, "Save this notebook now")
        page.keyboard.press("Control+s")

    said = run(page, "hand_in(", save_when_asked)
    for text in ("Not finished yet", "Not attempted: threshold_table", "still to do: 7 of 8"):
        expect(said).to_contain_text(text)
    shows(said, f"Your file is {server.folder / 'my-lab.ipynb'}")
    assert "Precision rises." in (server.folder / "my-lab.ipynb").read_text("utf-8")
    rows = card.rows_in((server.folder / "my-card" / "MODEL_CARD.md").read_text("utf-8"))
    assert (rows["Not for"], rows["Data"]) == (not_for, "")


def lands_on(page, heading):
    found = page.locator(":is(h2, h3):visible", has_text=heading).first
    expect(found).to_be_in_viewport(timeout=PATIENCE)
    page.wait_for_timeout(1500)  # pictures above it may still be loading
    expect(found).to_be_in_viewport()


def test_links_land_in_the_lesson_and_in_the_students_own_copy(page, server):
    cell_with(page, "To the lesson").get_by_role("link").click()
    lands_on(page, "Move 2.")
    lesson = page.locator(".jp-MarkdownViewer")
    lesson.locator('a[href="#quiz-check-yourself"]').first.click()
    lands_on(page, "Quiz")
    lesson.get_by_role("link", name="part 4 of the credit lab").first.click()
    current = page.locator(".lm-DockPanel-tabBar .jp-mod-current")
    shows(current, "my-credit-lab.ipynb")
    lands_on(page, re.compile(r"^4\. "))
    page.locator(".jp-Notebook:visible").get_by_role("link", name="repair lab").last.click()
    shows(current, "my-repair-lab.ipynb")
    on_disk = [top / "week-04" / "README.md" for top in (server.folder, course.ROOT)]
    assert on_disk[0].read_bytes() == on_disk[1].read_bytes()


def test_the_terminal_finds_labkit(page, server):
    page.locator(".lm-DockPanel-tabBar .lm-TabBar-addButton").first.click()
    page.locator(".jp-LauncherCard", has_text="Terminal").click()
    page.locator(".jp-Terminal .xterm-screen").click()
    # The terminal draws on a canvas, so its answer is read from a file.
    answer = server.folder / "version.txt"
    for _ in range(60):
        page.keyboard.type("labkit --version >> version.txt\n")
        page.wait_for_timeout(2000)
        if answer.exists() and answer.read_bytes():
            break
    assert answer.read_text().startswith(f"labkit {labkit.__version__}")
