"""The process that runs a student's code. Nothing here is secret, and nothing is trusted."""
