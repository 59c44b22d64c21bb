"""Grades for a learning platform: its own sheet filled in, or an autograder for Gradescope."""
