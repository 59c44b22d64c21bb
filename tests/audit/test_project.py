import re

import nbformat
import pytest

from autograder.course.labs import labs
from labkit import course

NOTEBOOK = course.ROOT / "week-04" / "project.ipynb"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the student's code cells in an empty folder, after the given edits."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("labkit.display.display", lambda thing: print(_text(thing)))

    def run(edits):
        cells = nbformat.read(NOTEBOOK, as_version=4).cells
        code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
        for old, new in edits.items():
            assert old in code
            code = code.replace(old, new)
        exec(code, {})
        return capsys.readouterr().out

    return run


def _text(thing):
    return thing.to_string() if hasattr(thing, "to_string") else ""


def test_it_runs_as_it_stands_and_the_model_answers_quote_its_figures(run, tmp_path):
    output = run({})
    assert [path.name for path in tmp_path.iterdir()] == ["my-project"]
    for name in ("MODEL_CARD.md", "report.html", "report.json"):
        assert "simulated" in (tmp_path / "my-project" / name).read_text(encoding="utf-8")
    answers = [c.source for c in labs()["project"].source.cells if "question" in c.metadata]
    quoted = re.findall(r"\d\.\d{2,3}", " ".join(answers))
    assert len(quoted) > 20
    assert [figure for figure in quoted if figure not in output] == []


def test_it_runs_on_a_bare_file_whose_model_does_not_pay(run, tmp_path):
    rows = [f"{i % 7 == 0};{i % 11 * 50};{'test' if i % 2 else 'val'}\n" for i in range(200)]
    (tmp_path / "mine.csv").write_text("Cancelled;Score;Split\n" + "".join(rows), encoding="utf-8")
    output = run(
        {
            "= save_example(OUT)": '= "mine.csv"',
            '"tickets_rule"': "None",
            '"renewal_date"': "None",
            '["support_tickets", "region", "plan"]': "[]",
            '["days_idle", "support_tickets", "final_year"]': "[]",
            "= 40, 5": "= 1, 5",
        }
    )
    assert "The cheapest decision is to flag nobody." in output


def test_the_rubric_covers_seven_steps_and_students_do_not_get_it():
    lab = labs()["project"]
    answers = [c.source for c in lab.source.cells if "question" in c.metadata]
    assert ["**Marking guide.**" in answer for answer in answers] == [True] * 7
    assert sum(lab.questions.values()) == 25
    assert "Marking guide" not in NOTEBOOK.read_text(encoding="utf-8")


def test_it_opens_with_the_limit_on_the_example_and_a_problem_card():
    cells = nbformat.read(NOTEBOOK, as_version=4).cells
    text = " ".join(" ".join(cell.source for cell in cells).split())
    assert text.index("at most half") < text.index("## First: the problem card")
    assert text.index("## First: the problem card") < text.index("read_predictions")
