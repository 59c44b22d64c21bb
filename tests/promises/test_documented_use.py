"""The commands and the Python that be99d2e's user docs show still work, as they were written."""

import shlex
import shutil
from random import Random

import numpy as np
import pytest

from autograder.checks import draws
from autograder.checks.spec import Mistake, Spec, case
from autograder.cli import main as autograder
from labkit import audit, credit, orders, slider
from labkit.audit.example import subscribers
from labkit.checks import tables, values
from labkit.checks.calls import Caller  # noqa: F401
from labkit.checks.exercises import MAIN, Case, Facts  # noqa: F401
from labkit.cli import main as labkit
from tests.grading.handing_in import rows, zip_of
from tests.grading.small_course import SMALL, not_running, small_course  # noqa: F401
from tests.promises.samples import FORMAT_2
from tests.results.helpers import notebook

PROGRAMS = {"autograder": autograder, "labkit": labkit}
MARKS = "student,lab,item,points,comment,marker\n"
FILES = {
    "marks-1.csv": f"{MARKS}sample03_103,{SMALL},the_cost,1.5,Say why.,Marker 1\n",
    "marks-2.csv": f"{MARKS}sample03_103,{SMALL},the_advice,3,,Marker 2\n",
    "override.csv": f"{MARKS}sample03_103,{SMALL},cost_per_order,4.5,Hard to read.,Instructor\n",
    "gradebook.csv": "Student,ID,Lab (7)\nPoints Possible,,13\nSample 03,103,\nSample 04,104,\n",
    "results/pairs.csv": f'student,partner,lab\nsample03_103,"Sample, Five",{SMALL}\n',
    "results/adjustments.csv": (
        f"student,lab,change,reason\nsample03_103,{SMALL},-10%,Two days late\n"
        f"sample04_104,{SMALL},0,Extension to Friday\neveryone,{SMALL},+1,Question 3 was unclear\n"
    ),
}
GRADE = "autograder grade submissions.zip --out results"
TERM = f"""
    {GRADE} --jobs 1 --time-limit 20 --memory-limit 1024 --again --take-older
    autograder marks results --out marking --markers 3 --lab {SMALL} --names
    autograder marks results --add marks-1.csv marks-2.csv
    autograder marks results --add override.csv --replace
    autograder marks results
    autograder drop results --lab {SMALL} --item the_cost --reason "For practice"
    autograder drop results --lab {SMALL} --item the_cost --undo
    autograder drop results --student 104 --reason Left
    autograder drop results --student 104 --undo
    autograder settle results --student 104 --points 6 --reason "On paper"
    autograder export results
    autograder export results --sheet gradebook.csv --out mine.csv --lab {SMALL} \
        --column "Lab (7)" --points raw --encoding utf-8
    autograder export results --sheet gradebook.csv --feedback feedback.zip
    autograder export --gradescope autograder.zip --lab {SMALL}
    autograder course course
"""
COLUMNS = "predictions.csv --label late --score score --slice region"
GATE = """
threshold = 0.5
min_auc = 0.70
min_recall = 0.75
min_precision = 0
min_n = 200
min_positives = 0
max_gap = 0.10
max_false_positive_rate = 1
max_false_positive_gap = 1
must_pay = false
miss_cost = 10
alarm_cost = 1
baseline_threshold = 0.3
confidence = 0.95
"""


def run(line):
    program, *words = shlex.split(line)
    return PROGRAMS[program](words)


@pytest.fixture
def predictions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made, turn = subscribers(2000), np.arange(2000)
    table = made[["cancelled", "score", "plan"]].set_axis(["late", "score", "region"], axis=1)
    table = table.assign(
        rule=turn % 10 / 10,
        ordered_at=np.datetime64("2024-01-01") + turn // 5,
        split=np.where(turn < 1000, "validation", "test"),
        customer=turn // 3,
        channel=np.where(turn % 2, "web", "shop"),
    )
    table.to_csv("predictions.csv", index=False)
    return table


def test_the_instructors_guide(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"sample03_103_1_my-lab.ipynb": notebook(), f"sample04_104_2_{SMALL}.ipynb": ""}
    zip_of(tmp_path / "submissions.zip", files)
    with not_running():
        assert run(GRADE) == 0
        for name, text in FILES.items():
            (tmp_path / name).write_text(text)
        for line in TERM.strip().splitlines():
            assert run(line) == 0, line
    assert [row["Lab (7)"] for row in rows(tmp_path / "results/upload.csv")][-2:] == ["11.8", "7"]
    assert all((tmp_path / name).exists() for name in ("feedback.zip", "autograder.zip"))


@pytest.mark.parametrize(
    "options",
    [
        "--baseline rule --time ordered_at --split split --miss-cost 10 --alarm-cost 1",
        "--threshold 0.5 --cross region channel --discover --group customer --show customer "
        "--skip-unlabelled --positive 1 --decimal . --date-order ymd --encoding utf-8",
    ],
)
def test_evaluate(predictions, options, tmp_path):
    assert run(f"labkit evaluate {COLUMNS} {options} --out my-report") == 0
    written = {path.name for path in (tmp_path / "my-report").iterdir()}
    assert written >= {"report.html", "report.json", "MODEL_CARD.md", "gate.toml"}


@pytest.mark.parametrize(
    "options", ["", "--config gate.toml --baseline rule", "--min-auc 0.99 --confidence 0.95"]
)
def test_the_gate_blocks_a_weak_slice(predictions, options, tmp_path, capsys):
    (tmp_path / "gate.toml").write_text(GATE)
    assert run(f"labkit gate {COLUMNS} {options}") == 1
    assert "BLOCKED" in capsys.readouterr().out


def test_the_gate_in_a_test(predictions):
    read = audit.read_predictions("predictions.csv", "late", "score", slices=["region"])
    verdict = audit.gate(read.y, read.scores, read.slices, audit.Rules(min_auc=0.75))
    assert not verdict.passed and "student" in str(verdict)


def test_the_library(predictions):
    y, scores, by = predictions.late, predictions.score, predictions.region
    for threshold in (audit.choose_threshold(y, scores), audit.choose_round_threshold(y, scores)):
        assert 0 < threshold < 1
    assert audit.brier_score(y, scores) == pytest.approx(((y - scores) ** 2).mean())
    assert len(audit.by_slice(y, scores, by, 0.5)) == by.nunique()
    for table in (
        audit.cost_curve(y, scores),
        audit.saving(y, scores, 0.5, groups=None),
        audit.saving_curve(y, scores, [2, 10]),
        audit.reliability(y, scores, by=by),
        audit.by_period(y, scores, predictions.ordered_at, 0.5),
        audit.compare(y, scores, predictions.rule, metric="lift", groups=None),
        audit.confident_mistakes(y, scores, 0.5),
    ):
        assert len(table)
    assert slider.slider(y, scores, 0.5) is not None
    steps = "read_predictions evaluate summary write_report model_card write_gate_config gate"
    assert all(callable(getattr(audit, step)) for step in steps.split())


def test_the_data():
    data, (train, test) = orders.load(), credit.load()
    assert data.simulated and all(map(len, (data.train, data.valid, data.test, train, test)))


def test_an_authors_checks():
    def hidden(rng):
        def ordinary(n=8):
            return case(MAIN, actual=draws.real_scores(rng, n), promised=draws.real_scores(rng, n))

        yield from map(ordinary, (3, draws.MANY_ROWS))
        yield from draws.any_index(rng, ordinary)

    spec = Spec(
        reader=values.number,
        idea="an error has a size, whichever way it goes.",
        hints=["Find each order's error first.", "`np.abs` drops the sign."],
        visible=[case(MAIN, actual=[3, 9, 5, 7], promised=[5, 5, 5, 8])],
        hidden=hidden,
        mistakes=[Mistake("signs kept", {"np.abs(": "("}, "Early and late orders cancel out.")],
    )
    assert all(isinstance(each, Case) for each in spec.hidden(Random(0)))
    assert "a list of names" in str(tables.wrong_type(3, "a list of names"))
    assert all(map(callable, (values.interval, values.flags, values.labels, tables.table)))


@pytest.mark.slow
def test_a_release_for_colab(tmp_path, monkeypatch):
    monkeypatch.delenv("LABKIT_LABS")
    options = "--address https://github.com/OWNER/NAME --lab lab --no-lesson --personal"
    assert autograder(["release", str(tmp_path), *options.split()]) == 0
    assert "github.com/OWNER/NAME" in (tmp_path / "week-04/lab.ipynb").read_text("utf-8")


def test_a_students_commands(tmp_path, monkeypatch):
    monkeypatch.delenv("LABKIT_LABS")
    monkeypatch.setenv("LABKIT_DATA", str(tmp_path / "data"))
    assert run("labkit data --simulated") == 0 and orders.load().simulated
    started = shutil.copy(FORMAT_2 / "started-lab.ipynb", tmp_path / "my-lab.ipynb")
    assert labkit(["update", str(started)]) == 0
    assert "A sample answer." in started.read_text("utf-8")
