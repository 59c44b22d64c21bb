"""The parts of `experiment.py`: data becomes tables, and tables become charts and pages."""
