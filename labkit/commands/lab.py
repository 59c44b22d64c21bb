"""Put your own copies of the labs in this folder, and open one in JupyterLab.

Your copies are named my-lab.ipynb and so on, and are never overwritten. For a fresh one, rename or
delete yours and run this again.
"""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", default="lab", help="the lab to open (default: lab)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address to open")
    parser.add_argument("--port", type=int, help="the port for JupyterLab")
    parser.add_argument(
        "--no-open", action="store_true", help="stop before JupyterLab, to use another editor"
    )


def run(args: argparse.Namespace) -> int:
    from labkit import workspace
    from labkit.orders import obtain

    chosen = workspace.own_name(workspace.find(args.name))
    obtain.if_needed()
    for line in workspace.hand_out(Path.cwd()):
        print(line)
    if not args.no_open:
        print(f"Opening {chosen}. If no page opens, copy an http address from below.")
        print("Keep this window open while you work. Ctrl-C twice ends it.", flush=True)
        workspace.open_jupyter(Path.cwd() / chosen, browser=not args.no_browser, port=args.port)
    return 0
