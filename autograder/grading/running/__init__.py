"""Run a student's notebook as their kernel would, and mark it from another process.

    grader (runner) -> judge (rounds, evidence, remote) -> worker (notebook, shell)

The judge has the model answers, and the worker has the student's code. Only plain data crosses the
line between them. A server, which has neither, forks the workers.
"""
