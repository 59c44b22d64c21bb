"""What each release's users stored. Never make a sample again with today's code."""

from pathlib import Path

FORMAT_1, FORMAT_2 = (Path(__file__).with_name(release) for release in ("005ef18", "be99d2e"))
