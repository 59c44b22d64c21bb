"""Put your own copies of the labs in this folder, and open one in JupyterLab.

Your copies are named my-lab.ipynb and so on, and are never overwritten. For a fresh one, rename or
delete yours and run this again. If the course's text is corrected, `labkit update` brings it in.
"""

import argparse
import importlib.util
import sys
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="the lab to open (default: lab)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address to open")
    parser.add_argument("--port", type=int, help="the port for JupyterLab")
    parser.add_argument(
        "--no-open", action="store_true", help="stop before JupyterLab, to use another editor"
    )


def run(args: argparse.Namespace) -> int:
    from labkit.orders import obtain
    from labkit.work import workspace

    chosen = workspace.own_name(workspace.find(args.name))
    obtain.if_needed()
    if not workspace.copies(Path.cwd()) and (other := workspace.nearby(chosen)):
        print(f"You also have notebooks in {other.resolve().parent}. These are new copies:")
    for line in workspace.hand_out(Path.cwd()):
        print(line)
    if args.no_open:
        return 0
    if not importlib.util.find_spec("jupyterlab"):
        print(f"Open {chosen} in your editor, with this Python as its kernel: {sys.executable}")
        print("To work in JupyterLab, run `pip install jupyterlab` and then this command again.")
    else:
        print(f"Opening {chosen}. If no page opens, copy an http address from below.")
        print("Keep this window open while you work. Ctrl-C twice ends it.", flush=True)
        workspace.open_jupyter(Path.cwd() / chosen, browser=not args.no_browser, port=args.port)
    return 0
