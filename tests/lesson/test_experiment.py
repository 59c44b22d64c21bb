"""No table, chart or page is stale, and the check that says so can fail."""

import shutil
from dataclasses import replace

import experiment
import pytest
from findings import charts, pages, record

from labkit import course

LESSON = pages.PAGES["lesson.md.jinja"]


@pytest.fixture
def copy(tmp_path):
    for folder in record.FOLDER, charts.FOLDER, charts.SLIDES:
        shutil.copytree(course.ROOT / folder, tmp_path / folder)
    for page in pages.PAGES.values():
        (tmp_path / page).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(course.ROOT / page, tmp_path / page)
    return tmp_path


def stale(tables, root):
    return {path.name for path in experiment.stale(tables, root)}


def files(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_the_examples_tables_are_those_of_the_real_orders(measured):
    assert record.stale(record.read(course.ROOT) | measured, course.ROOT) == [], pages.REMEDY


@pytest.mark.slow
def test_all_tables_are_those_of_the_real_orders(everything):
    assert record.stale(everything, course.ROOT) == [], pages.REMEDY


def test_the_pages_and_charts_are_those_of_the_tables():
    assert stale(record.read(course.ROOT), course.ROOT) == set(), pages.REMEDY


@pytest.mark.parametrize(
    ("table", "column", "change", "expected"),
    [
        ("months", "cost", 0.001, {"months.csv"}),
        ("slices", "n", 1, {"slices.csv"}),
        ("months", "cost", 1e-5, set()),  # another machine's last digits
    ],
)
def test_a_result_that_has_moved(table, column, change, expected):
    tables = record.read(course.ROOT)
    tables[table][column] += change
    assert {path.name for path in record.stale(tables, course.ROOT)} == expected


def test_new_tables_leave_the_page_and_chart_that_use_them_stale(copy):
    tables = record.read(copy)
    tables["months"].loc["July", "cost"] += 0.001
    record.write(tables, copy)
    assert experiment.stale(tables, copy) == [
        LESSON,
        charts.SLIDES / "months.png",
        charts.FOLDER / "months.png",
    ]


def test_a_number_edited_by_hand(copy):
    tables, text = record.read(copy), (copy / LESSON).read_text(encoding="utf-8")
    lift = tables["overall"].lift["test"]
    edited = text.replace(f"{lift:.2f}", f"{lift + 0.01:.2f}", 1)
    (copy / LESSON).write_text(edited, encoding="utf-8")
    assert experiment.stale(tables, copy) == [LESSON]


def test_a_chart_that_is_missing_swapped_or_left_over(copy):
    figures = copy / charts.FOLDER
    (figures / "cost.png").replace(figures / "slices.png")
    shutil.copy(figures / "months.png", figures / "old.png")
    assert stale(record.read(copy), copy) == {"cost.png", "slices.png", "old.png"}


@pytest.mark.slow
def test_check_names_what_is_stale_and_a_run_fixes_it(copy, capsys):
    (copy / LESSON).unlink()
    shutil.rmtree(copy / charts.FOLDER)
    before = files(copy)
    assert experiment.main(["--check", "--from-tables"], copy) == 1
    assert "week-04/README.md" in capsys.readouterr().out and files(copy) == before
    assert experiment.main(["--from-tables"], copy) == 0
    assert (copy / LESSON).read_bytes() == (course.ROOT / LESSON).read_bytes()
    assert max(path.stat().st_size for path in (copy / charts.FOLDER).iterdir()) < 80_000


def test_orders_without_the_sellers_are_refused(simulated_orders, monkeypatch, tmp_path, capsys):
    train = simulated_orders.train.drop(columns=["seller_id", "handed_at"])
    older = replace(simulated_orders, train=train, simulated=False)
    monkeypatch.setattr(experiment.orders, "load", lambda: older)
    assert experiment.main([], tmp_path) == 2
    assert "labkit data" in capsys.readouterr().err and files(tmp_path) == {}


@pytest.mark.parametrize("argv", [[], ["--check"]])
def test_simulated_orders_are_refused(argv, tmp_path, capsys):
    assert experiment.main(argv, tmp_path) == 2
    assert "labkit data" in capsys.readouterr().err and files(tmp_path) == {}
