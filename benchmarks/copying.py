"""Processor time and memory of the search for copies, beside only reading the same notebooks.

python benchmarks/copying.py [STUDENTS...]

Every twentieth student copies one answer from the student before. The other answers are mostly
words drawn at random, so this shows speed: tests/by_hand/test_similar.py shows what is found.
"""

import contextlib
import json
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from autograder.checks.answers import model_answer
from autograder.course.labs import labs
from autograder.results import answers, similar
from autograder.results.records import Findings, Record, Results
from autograder.students import Student
from labkit.files import write
from tests.by_hand import made_up

LAB = "lab"


def filed(results: Results, size: int) -> list[Record]:
    records, last = [], ""
    for number, (name, made) in enumerate(
        made_up.large_class(LAB, size, made_up.real_outputs(LAB))
    ):
        for exercise in labs()[LAB].exercises:
            code = f"{model_answer(LAB, exercise)}\n    print({number})"
            made.cells[made_up.place(made, exercise)].source = code
        answer = made.cells[made_up.place(made, "the_future")]
        answer.source = last = last if number % 20 == 19 else answer.source
        records.append(Record(Student(name), name, LAB, False, Findings(), name, marks={}))
        write(results.notebook(records[-1]), json.dumps(made).encode())
        answers.store(results, records[-1])
    return records


def seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


def measure(results: Results, size: int) -> None:
    records = filed(results, size)
    reading = seconds(lambda: [len(json.loads(results.notebook(r).read_bytes())) for r in records])
    first = seconds(lambda: similar.likenesses(results, records))
    again = seconds(lambda: similar.likenesses(results, records))
    records[0] = replace(records[0], sample_id="another")
    tracemalloc.start()
    rows = similar.likenesses(results, records)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(
        f"{size:,} students: {first:.1f} s ({first / reading:.1f} times reading), {again:.2f} s "
        f"unchanged, {megabytes:.0f} MB, {len(rows)} rows for {size // 20} copies"
    )


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or ["100", "1000"]):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            measure(Results(Path(folder)), size)
