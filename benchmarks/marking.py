"""Keys and seconds for one answer, on a marking page and in formgrader, with the same class.

python benchmarks/marking.py [--students 200] [--answers 10]

The seconds are the wait from a mark's first key until the next answer is on the screen and takes
keys. Reading the answer is not included. It needs Chromium, and the repository's tests folder.
"""

import argparse
import contextlib
import re
import secrets
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from autograder.course.labs import labs
from autograder.results import gradebook
from tests.by_hand import made_up

LAB = "lab"
QUESTION = next(iter(labs()[LAB].questions))
PAINTED = """async () => {
    await Promise.all([...document.images].map(image => image.decode().catch(() => {})));
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
}"""
# Formgrader waits for MathJax, which comes from the internet. This stands in, and takes no time.
MATHJAX = """window.MathJax = {Hub: {Config() {}, Queue() {}, Startup: {signal: {
    Interest: listen => setTimeout(() => listen("End"))}}}}"""
SCREENS = "document.documentElement.scrollHeight / innerHeight"


def on_the_page(page: Page, path: Path, answers: int) -> None:
    start = time.perf_counter()
    page.goto(path.as_uri())
    print(f"{path.name} opens in {time.perf_counter() - start:.1f} s")
    report("marking page", page, ["1", "Enter"], answers, "true")


def in_formgrader(page: Page, results: Path, answers: int) -> None:
    with gradebook.opened(results / "course") as book:
        first = min(notebook.id for notebook in book.notebook_submissions(LAB, LAB))
    with formgrader(results) as (address, token):
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.route(re.compile("mathjax", re.IGNORECASE), lambda route: route.fulfill(body=MATHJAX))
        page.set_extra_http_headers({"Authorization": f"token {token}"})
        page.goto(f"{address}/formgrader/submissions/{first}/")
        page.wait_for_function("formgrader.grades.loaded")
        page.click(f"#{QUESTION}")
        # Control and a full stop is its quickest way: the same box of the next submission.
        is_ready = (
            "location.pathname != new URL(before).pathname && window.formgrader?.grades?.loaded"
            f" && document.activeElement.id == '{QUESTION}'"
        )
        report("formgrader", page, ["1", "Control+."], answers, is_ready)
    with gradebook.opened(results / "course") as book:
        marked = [n for n in book.notebook_submissions(LAB, LAB) if n.written_score]
        assert len(marked) == answers, "formgrader did not save every mark"


def report(name: str, page: Page, keys: list[str], answers: int, is_ready: str) -> None:
    seconds = []
    for _ in range(answers):
        start = time.perf_counter()
        before = page.url
        for key in keys:
            page.keyboard.press(key)
        page.wait_for_function(f"before => {is_ready}", arg=before)
        page.evaluate(PAINTED)
        seconds.append(time.perf_counter() - start)
    presses = sum(len(key.split("+")) for key in keys)
    print(
        f"{name}: {presses} keys and {statistics.median(seconds):.2f} s (median of {answers}), "
        f"screens on the page: {page.evaluate(SCREENS):.0f}"
    )


@contextlib.contextmanager
def formgrader(results: Path) -> Iterator[tuple[str, str]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex(8)
    command = [sys.executable, "-m", "autograder", "formgrader", str(results), "--no-browser"]
    command += ["--allow-root", "--ip=127.0.0.1", f"--port={port}", "--port-retries=0"]
    command += [f"--IdentityProvider.token={token}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            assert any("is running at" in line for line in server.stderr), (
                "formgrader did not start"
            )
            yield f"http://127.0.0.1:{port}", token
        finally:
            server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--answers", type=int, default=10)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(name):
        folder, outputs = Path(name), made_up.real_outputs(LAB)
        results = made_up.graded(folder, made_up.large_class(LAB, args.students, outputs))
        start = time.process_time()
        _, said = made_up.marks(results, "--out", "pages", "--markers", 3)
        print(*(line for line in said.splitlines() if " MB" in line), sep="\n")
        print(f"Written in {time.process_time() - start:.0f} s of processor time")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            offline = browser.new_page(offline=True)
            on_the_page(offline, folder / "pages" / "marker-1.html", args.answers)
            in_formgrader(browser.new_page(), results, args.answers)


if __name__ == "__main__":
    main()
