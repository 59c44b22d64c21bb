"""A student in real JupyterLab, started by `labkit lab` with no terminal, in a real browser."""

import json
import os
import socket
import subprocess
import sys
import time

import nbformat
import psutil
import pytest
from playwright.sync_api import expect

import labkit
from labkit import course
from labkit.checks.exercises import load_exercises
from labkit.work import cells, notebook
from tests.grading.handing_in import answer_name

pytestmark = pytest.mark.slow
PATIENCE = 180_000
"""Milliseconds: a busy machine is slow."""


def short_lab():
    """The lab's first cells, one exercise with its check and hint, one question, and the end."""
    lab = notebook.read(course.ROOT / "week-04" / "lab.ipynb")
    names = [answer_name(cell) for cell in lab.cells]
    first = next(cell for cell in lab.cells if cell.cell_type == "code")
    exercise, question = names.index("threshold_table"), names.index("the_trade")
    link = nbformat.v4.new_markdown_cell("[To the lesson](../week-04/README.md)")
    lab.cells = [
        link,
        first,
        *lab.cells[exercise : exercise + 3],
        lab.cells[question],
        lab.cells[-1],
    ]
    return lab


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, settings = tmp_path_factory.mktemp("work"), tmp_path_factory.mktemp("jupyter")
    nbformat.write(short_lab(), folder / "my-lab.ipynb")
    (folder / "week-04").mkdir()
    (folder / "week-04" / "README.md").write_text("# The lesson's title")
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
    page = browser.new_page(viewport={"width": 1280, "height": 2000})
    page.set_default_timeout(PATIENCE)
    page.goto(f"{server.url}/?token=t")
    page.get_by_text("Python 3 | Idle").wait_for()
    yield page
    page.close()


def cell_with(page, text):
    page.locator(".lm-DockPanel-tabBar").get_by_text("my-lab.ipynb").click()
    return page.locator(".jp-Cell").filter(has=page.locator(".jp-InputArea", has_text=text))


def run(page, text):
    """Run the cell that holds this text, and return its output once it has ended."""
    cell = cell_with(page, text)
    prompt = cell.locator(".jp-InputPrompt")
    before = prompt.inner_text()
    prompt.click()
    page.keyboard.press("Control+Enter")
    expect(prompt).not_to_have_text(before, timeout=PATIENCE)
    expect(prompt).not_to_contain_text("*", timeout=PATIENCE)
    return cell.locator(".jp-OutputArea")


def shows(place, text):
    expect(place).to_contain_text(text, timeout=PATIENCE)


def save(page):
    with page.expect_response(
        lambda reply: reply.request.method == "PUT" and "my-lab" in reply.url
    ):
        page.keyboard.press("Control+s")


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


def test_the_hand_in_cell_with_unsaved_and_then_unfinished_work(page, server):
    cell_with(page, "def threshold_table").locator(".cm-content").click()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text("  # my first try")
    run(page, "def threshold_table")
    shows(run(page, "hand_in("), "Not saved")

    page.locator(".jp-MarkdownOutput", has_text=cells.NO_ANSWER).dblclick()
    page.locator(".jp-MarkdownCell.jp-mod-active .cm-content").fill("Precision rises.")
    save(page)
    said = run(page, "hand_in(")
    for text in ("Not finished yet", "Not attempted: threshold_table", "still to do: 7 of 8"):
        shows(said, text)
    shows(said, f"Your file is {server.folder / 'my-lab.ipynb'}")
    shows(said, "it has all the code that you ran")


def test_a_link_opens_the_lesson(page):
    cell_with(page, "To the lesson").get_by_role("link").click()
    shows(page.locator(".jp-MarkdownViewer h1"), "The lesson's title")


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
