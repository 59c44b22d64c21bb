from autograder.spreadsheets import number  # noqa: F401
