import time

import psutil


def survivors(marker):
    """The processes with this on their command line, once they have had a moment to end."""
    deadline = time.monotonic() + 20
    while True:
        found = [
            process
            for process in psutil.process_iter(["cmdline"])
            if any(marker in word for word in process.info["cmdline"] or ())
        ]
        if not found or time.monotonic() > deadline:
            return found
        time.sleep(0.1)
