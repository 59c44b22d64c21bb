"""A sample class, to see the grader at work."""
