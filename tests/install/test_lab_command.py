"""`labkit lab`: the student's own copies, and the JupyterLab that opens them."""

import json
import os
import socket
import subprocess
import sys
import time

import psutil
import pytest
import requests

from labkit import course, workspace
from labkit.cli import main


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_copies_are_made_once_and_never_overwritten(here, capsys):
    assert main(["lab", "--no-open"]) == 0
    assert "SIMULATED" in capsys.readouterr().out
    copies = {f"my-{path.name}": path.read_bytes() for path in course.notebooks()}
    assert "my-lab.ipynb" in copies
    assert {path.name: path.read_bytes() for path in here.iterdir()} == copies
    (here / "my-lab.ipynb").write_text("my work", encoding="utf-8")
    (here / "my-credit-lab.ipynb").unlink()
    assert main(["lab", "--no-open"]) == 0
    assert (here / "my-lab.ipynb").read_text(encoding="utf-8") == "my work"
    assert (here / "my-credit-lab.ipynb").read_bytes() == copies["my-credit-lab.ipynb"]


@pytest.mark.parametrize("name", ["credit", "Credit-Lab", "my-credit-lab.ipynb"])
def test_a_lab_by_any_of_its_names(name):
    assert workspace.find(name).name == "credit-lab.ipynb"


def test_an_unknown_lab_lists_the_known_ones(here, capsys):
    assert main(["lab", "cerdit"]) == 2
    assert "credit-lab" in capsys.readouterr().err
    assert not list(here.iterdir())


def test_jupyterlab_opens_the_copy_with_this_python(here):
    # A student may have a "python3" kernel from another course, which lacks our packages.
    other = here / "jupyter" / "kernels" / "python3"
    other.mkdir(parents=True)
    spec = {"argv": ["another-python"], "display_name": "Other", "language": "python"}
    (other / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folders = ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_PATH", "IPYTHONDIR")
    env = {**os.environ, **dict.fromkeys(folders, str(here / "jupyter")), "JUPYTER_TOKEN": "t"}
    env["PYTHONPATH"] = str(course.ROOT)
    web, url = requests.Session(), f"http://127.0.0.1:{port}"
    web.trust_env, web.headers["Authorization"] = False, "token t"
    command = [sys.executable, "-m", "labkit", "lab", "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL) as server:
        try:
            for _ in range(600):
                assert server.poll() is None
                with socket.socket() as knock:
                    if knock.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            assert web.get(url, timeout=60).url.split("?")[0] == f"{url}/lab/tree/my-lab.ipynb"
            assert web.get(f"{url}/api/contents/my-lab.ipynb", timeout=60).ok
            assert web.post(f"{url}/api/kernels", json={"name": "python3"}, timeout=60).ok
            started = [
                process.info["cmdline"] or []  # a child that has just ended has none
                for process in psutil.process_iter(["ppid", "cmdline"])
                if process.info["ppid"] == server.pid
            ]
            assert [line[0] for line in started if "ipykernel_launcher" in line] == [sys.executable]
        finally:
            server.terminate()
