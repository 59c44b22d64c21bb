"""The helper that the labs import: data, models, charts, checks and hints."""

__version__ = "1.1.0"
