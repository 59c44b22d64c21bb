"""What only instructors have: the hidden checks, the build, the release and the grader."""
