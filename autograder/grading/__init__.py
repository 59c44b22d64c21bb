"""From a download to marks: `intake` rebuilds each notebook, and `runner` has it marked.

    grader (runner) -> judge/ -> worker/

The judge has the model answers, and the worker has the student's code. Only plain data crosses the
`line` between them. A worker loads this file too, so it imports nothing.
"""
