"""The helper that the labs import: data, models, charts, checks and hints."""
