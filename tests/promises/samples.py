from pathlib import Path

SAMPLES = Path(__file__).with_name("005ef18")
"""Written by `make_samples.py`, with that release's code. Never make them again with today's."""
