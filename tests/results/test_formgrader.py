import json
import socket
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from autograder.results import gradebook
from tests.grading.small_course import SMALL, small_course  # noqa: F401
from tests.results.helpers import graded, notebook, table

TOKEN = "sample"


@pytest.fixture
def server(tmp_path):
    (tmp_path / "why? 4%20").mkdir()
    out = graded(tmp_path / "why? 4%20", {"Sample A_5_assignsubmission_file/a.ipynb": notebook()})
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    options += [f"--IdentityProvider.token={TOKEN}", "--ServerApp.port_retries=0"]
    command = [sys.executable, "-m", "autograder", "formgrader", out, *options]
    with subprocess.Popen(command) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield out, f"http://127.0.0.1:{port}/formgrader", process
        finally:
            process.kill()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the folder's name, and the signal")
def test_formgrader_shows_the_guide_and_never_fails_to_save_in_silence(server, browser):
    out, address, process = server
    expect.set_options(timeout=60_000)
    with gradebook.opened(out / "course") as book:
        submission = book.find_submission_notebook(SMALL, SMALL, "Sample A_5").id
    tab = browser.new_page()
    tab.route(lambda url: not url.startswith("http://127.0.0.1"), lambda route: route.abort())
    for page in (f"gradebook?token={TOKEN}", f"submissions/{submission}/"):
        assert tab.goto(f"{address}/{page}", timeout=120_000).ok
    expect(tab.locator(".marking-guide").first).to_contain_text("Gives the cost per order")
    expect(tab.locator("nav").first).to_contain_text("Sample A, 5")
    expect(tab.locator("#the_cost")).to_have_attribute("type", "text")

    def mark(typed):
        tab.fill("#the_cost", "")
        tab.type("#the_cost", typed)
        tab.keyboard.press("Tab")

    with tab.expect_response("**/api/grade/*") as saved:
        mark("1,5")
    assert saved.value.json()["manual_score"] == 1.5
    for typed in ("30", "-1", "good"):
        mark(typed)
        expect(tab.locator(".not-saved")).to_contain_text("from 0 to 2")
    button = f"$.post(base_url + '/api/submission/{SMALL}/Sample A_5/autograde')"
    assert json.loads(tab.evaluate(f"async () => await {button}"))["success"] is False

    process.terminate()
    process.wait(120)
    mark("2")
    expect(tab.locator(".not-saved")).to_contain_text("Check that formgrader is running")
    assert table(out, "marks")["Sample A_5", "the_cost"]["points"] == "1.5"
