"""Time the check and the mark of each model answer, and each solved lab from top to bottom."""

import resource
import tempfile
import time
from pathlib import Path

import nbformat

from autograder import marking
from autograder.checks.answers import define
from autograder.course.labs import labs
from labkit import orders
from labkit.checks import Tutor
from labkit.work import notebook

if __name__ == "__main__":
    print(orders.load().source)
    for name, lab in labs().items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{name}.ipynb")
            nbformat.write(lab.solved(), path)
            began = time.monotonic()
            notebook.run(path)
            print(f"{name}: {time.monotonic() - began:.0f} s")
        # Under its own module's name, a model answer would count as work passed to the grader.
        namespace = define(name, "__name__ = '__main__'")
        marking.preload(name)
        for exercise in lab.exercises:
            began = time.process_time()
            outcome = Tutor(name, namespace).verdict(exercise).outcome
            checked = time.process_time()
            marking.mark(name, exercise, namespace)
            times = f"{checked - began:.2f} s, marked in {time.process_time() - checked:.2f} s"
            print(f"  {exercise:22} {outcome} in {times} of processor time")
    kilobytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss  # as Linux counts it
    print(f"The largest kernel took {kilobytes / 1024:.0f} MB.")
