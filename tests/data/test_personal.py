"""A student's own sample: whose it is, and that it is the same everywhere."""

import pandas as pd
import pytest

from labkit import orders, personal

ROWS = pd.DataFrame({"row": range(20)})


def rows_of(student):
    return personal.sample(ROWS, student).row.tolist()


def test_a_sample_is_the_same_on_every_machine():
    assert sorted(set(range(20)) - set(rows_of("sample01"))) == [0, 4, 9, 18]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("  Sample01\n", "sample01"),
        ("\u00a0SAMPLE01", "sample01"),
        ("\uff53ample\uff101", "sample01"),  # full-width characters
        ("SE\u0301RIE-7", "s\u00e9rie-7"),  # an accent typed apart from its letter
        (20260001, "20260001"),
    ],
)
def test_ways_of_typing_an_id_give_the_same(typed, plain):
    assert personal.plain_id(typed) == plain
    assert rows_of(typed) == rows_of(plain) != rows_of("sample02")


@pytest.mark.parametrize("nobody", [None, "", "  "])
def test_no_id_gives_everything(nobody):
    assert rows_of(nobody) == list(range(20))
    assert personal.source("Origin", nobody) == "Origin"


def test_orders_keep_train_whole_and_say_whose_they_are(simulated_orders):
    mine = orders.load(" Sample01")
    assert mine.train.equals(simulated_orders.train)
    assert mine.source == f"{simulated_orders.source}; personal 80% sample"
    for part, whole in (mine.valid, simulated_orders.valid), (mine.test, simulated_orders.test):
        assert len(part) == len(whole) * 4 // 5
        assert part.equals(whole[whole.order_id.isin(part.order_id)].reset_index(drop=True))


def test_the_id_in_use_serves_until_another_is_given(monkeypatch, capsys):
    monkeypatch.setattr(personal, "_in_use", "")
    personal.use("Sample01 ")
    assert rows_of(None) == rows_of("sample01") != rows_of("sample02")
    assert len(rows_of("")) == 20
    mine = orders.load()
    personal.use("")
    assert len(rows_of(None)) == 20
    assert mine.student == "sample01" and "personal" in mine.source
    assert [line[:9] for line in capsys.readouterr().out.splitlines()] == ["Your id i", "No id yet"]
