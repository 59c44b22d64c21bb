"""Every ordinary way of saving a file gives the same rows, or a message that names the cause."""

import gzip
import io

import openpyxl
import pandas as pd
import pytest

from labkit import audit
from labkit.audit.reading import columns
from labkit.errors import InputError

CLEAN = "y,score,city,day\n1,0.75,São Paulo,2024-01-31\n0,0.25,Rio,2024-02-01\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = [[1, 0], [0.75, 0.25], ["São Paulo", "Rio"], ["2024-01-31", "2024-02-01"]]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "p.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        options = {"slices": ["city"], "time": "day"} | options
        return audit.read_predictions(path, "y", "score", **options)

    return read


def values(rows):
    return [list(c) for c in (rows.y, rows.scores, rows.slices.iloc[:, 0], rows.dates.astype(str))]


def with_labels(yes, no):
    return CLEAN.replace("\n1,", f"\n{yes},").replace("\n0,", f"\n{no},")


def with_scores(first, second):
    return SEMICOLONS.replace("0,75", first).replace("0,25", second)


def with_dates(first, second):
    return SEMICOLONS.replace("2024-01-31", first).replace("2024-02-01", second)


SAME = {
    "semicolons and decimal commas": SEMICOLONS,
    "quoted decimal commas": CLEAN.replace("0.75", '"0,75"').replace("0.25", '"0,25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " ").replace("São Paulo", '"São Paulo"'),
    "byte-order mark": "\ufeff" + CLEAN.replace("y,", '"y",', 1),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 1),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Score and y, by city\n\n" + CLEAN,
    "padded title": "sep=;\nExport;;;\n;;;\n" + SEMICOLONS,
    "header case": CLEAN.replace("y,score,city", "Y , SCORE,City"),
    "empty rows": CLEAN.replace("\n", "\n\n  \n,,,\n"),
    "spare separators": CLEAN.replace("-31", "-31,").replace("-01\n", "-01,\n"),
    "spaces after commas": CLEAN.replace(",", ", ").replace("Rio", '"Rio"'),
    "pandas index": "," + CLEAN.replace("\n", "\n7,", 2),
    "long text": "note," + CLEAN.replace("\n", '\n"' + "a,\n" * 50_000 + '",', 2),
    "split accents": CLEAN.replace("ã", "a\u0303").replace("o P", "o\u00a0P"),
    "yes and no": with_labels("Yes", " no"),
    "booleans": with_labels("TRUE", "FALSE"),
    "german booleans": with_labels("WAHR", "FALSCH"),
    "float labels": with_labels("1.0", "0.000000000000000000e+00"),
    "signs": with_labels("+1", "-1"),
    "percentages": with_scores("75%", "25,0 %"),
    "exponents": with_scores("7,5E-01", ",25"),
    "day first": with_dates("31/01/2024", "01/02/2024"),
    "month first": with_dates("1/31/24 11:30 PM", "2/1/24 1:00 AM"),
    "dots": with_dates("31.01.2024 10:00", "1.2.2024"),
    "month names": with_dates("31-Jan-24", "Thursday, February 1st, 2024"),
    "zones": with_dates("2024-01-31T23:30:00-05:00", "2024-02-01T00:00:00.123Z"),
    "compact": with_dates("20240131", "20240201"),
    "compact with times": with_dates("20240131T233000Z", "20240201T0600+0100"),
    "all quoted": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "R's write.table": '"y" "score" "city" "day"\n"1" 1 0.75 "São Paulo" 2024-01-31\n'
    '"2" 0 0.25 "Rio" 2024-02-01\n',
    "R's write.table with commas": CLEAN.replace("\n1", '\n"a",1').replace("\n0", '\n"b",0'),
    "serial": with_dates("45322,9", "45323"),
    "unix": with_dates("1706700000", "1706790000"),
}


@pytest.mark.parametrize("name", SAME)
def test_same_rows(read, name):
    assert values(read(SAME[name])) == EXPECTED


REFUSED = {
    "is empty": "",
    "no rows to evaluate": CLEAN.splitlines()[0],
    "no column 'score'. Did you mean 'scores'": CLEAN.replace("score", "scores"),
    "2 columns named 'score'": CLEAN.replace("city", "score"),
    r"'score' has no score in 1 of 2 rows \(line 5 is empty": "Title\n\n" + with_scores("1", ""),
    "'y' has no label .*line 2 is 'NA'": with_labels("NA", 0),
    "'y' has 3 classes, .*line 4 is '2'": CLEAN + "2,0.5,Rio,2024-02-01\n",
    "'y' has 3 classes, .*line 4 is '-1'": CLEAN + "-1,0.5,Rio,2024-02-01\n",
    "'y' holds '2' .*--positive": with_labels(2, 1),
    "'score' is not a number.*'#DIV/0!'": with_scores("0,5", "#DIV/0!"),
    "'score' is not a number.*'inf'": with_scores("0,5", "inf"),
    "'score' is not a number with a decimal point.*'0,5'": with_scores("0,5", "0.5"),
    "'score' is too large": with_scores("1", "1e999"),
    "'score' could hold decimals or thousands.*--decimal": with_scores("1.250", "980"),
    "'day' could be more than one date.*dmy or mdy": with_dates("01/02/2024", "03/02/2024"),
    "'day' is not a date": with_dates("31/01/2024", "01/31/2024"),
    "'day' is not a date.*'2024-02-30'": with_dates("2024-01-01", "2024-02-30"),
    "'day' is not a date in 2 of 2": with_dates("1", "2"),
    "'city' is empty": CLEAN.replace("São Paulo", "").replace("Rio", ""),
    "Line 3 .* but 5.*needs quotes": CLEAN.replace("Rio", "Rio, RJ"),
    "Line 2 .* but 5": CLEAN.replace(".", ","),
    "Line 4 .* but 1: 'Total: 2'": CLEAN + "Total: 2\n",
    "Line 2 .*quotation mark": CLEAN.replace("São", '"São'),
    "Line 3 .*quotation mark": CLEAN.replace("Rio", '"Rio" RJ'),
    r"'score' has no score .*\(line 4 ": CLEAN.replace("\n0,0.25", "\n\n0,"),
    r"'y' has no label .*\(line 3 .*--skip-unlabelled": with_labels(1, ""),
    "an .xls workbook": b"\xd0\xcf\x11\xe0....",
    "is JSON": '[{"y": 1, "score": 0.5}]',
    "is not text": bytes(range(256)),
    "workbook": b"PK\x03\x04....",
    "damaged": b"PAR1 cut short",
    "damaged.*ended": gzip.compress(CLEAN.encode())[:30],
}


@pytest.mark.parametrize("message", REFUSED)
def test_refused_with_the_cause(read, message):
    with pytest.raises(InputError, match=message):
        read(REFUSED[message])


def test_options_settle_what_is_ambiguous(read):
    assert list(read(with_labels("Churn", "Stay"), positive="churn").y) == [1, 0]
    assert list(read(CLEAN, positive="0").y) == [0, 1]
    assert list(read(with_scores("1.250", "980"), decimal=",").scores) == [1250, 980]
    assert list(read(with_scores("1.250", "980"), decimal=".").scores) == [1.25, 980]
    dates = with_dates("01/02/2024", "03/02/2024")
    assert list(read(dates, date_order="dmy").dates.dt.month) == [2, 2]
    assert list(read(dates, date_order="mdy").dates.dt.month) == [1, 3]
    russian = CLEAN.replace("São Paulo", "Омск").encode("cp1251")
    assert "--encoding" in read(russian).notes[0]
    assert read(russian, encoding="cp1251").slices.city.iloc[0] == "Омск"


@pytest.mark.parametrize("text", ["1,234.5", "1.234,5", "1\u00a0234,5", "1'234.5"])
def test_thousands(read, text):
    assert list(read(with_scores(text, "\u22127")).scores) == [1234.5, -7]


def test_a_score_keeps_every_digit(read):
    assert read(with_scores(repr(0.1 + 0.2), "1")).scores.iloc[0] == 0.1 + 0.2


@pytest.mark.parametrize("zone", [None, "Etc/GMT+5"])
def test_parquet(read, zone):
    frame = pd.DataFrame(
        {
            "y": [True, False],
            "score": pd.array([0.75, 0.25], "float32"),
            "city": pd.Categorical(["São Paulo", "Rio"]),
            "day": pd.to_datetime(["2024-01-31 23:30", "2024-02-01 00:00"]).tz_localize(zone),
            "tags": [["a"], []],
        }
    )
    assert values(read(frame.to_parquet())) == EXPECTED
    with pytest.raises(InputError, match="'score' has no score .*row 2"):
        read(frame.assign(score=[0.5, None]).to_parquet())
    with pytest.raises(InputError, match="'tags' holds list"):
        read(frame.to_parquet(), slices=["tags"])


def test_a_folder_of_parquet_files(tmp_path):
    frame = pd.DataFrame({"y": [1, 0], "score": [0.75, 0.25], "city": ["Lima", "Rio"]})
    frame.to_parquet(tmp_path / "p", partition_cols=["city"])
    rows = audit.read_predictions(tmp_path / "p", "y", "score", slices=["city"])
    assert dict(zip(rows.slices.city, rows.scores, strict=True)) == {"Lima": 0.75, "Rio": 0.25}


def test_the_parts_of_a_folder_are_matched_by_name(tmp_path):
    part = pd.DataFrame({"y": [1], "score": [0.75], "region": ["north"]})
    part.to_parquet(tmp_path / "a.parquet")
    part.rename(columns=str.title).assign(Region="south").to_parquet(tmp_path / "b.parquet")
    rows = audit.read_predictions(tmp_path, "y", "score", slices=["region"])
    assert list(rows.slices.region) == ["north", "south"]
    part.drop(columns="region").to_parquet(tmp_path / "c.parquet")
    with pytest.raises(InputError, match="c.parquet has no column 'region'"):
        audit.read_predictions(tmp_path, "y", "score", slices=["region"])


def test_a_spark_folder_of_csv_parts(tmp_path):
    files = {"_SUCCESS": "", ".part-0.csv.crc": "\0", "city=Rio/part-2.csv": ""}
    files["city=La%20Paz/part-0.csv"] = "y,score\n1,0.75\n"
    files["city=Rio/part-1.csv"] = "score,y\n0.25,0\n"
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    rows = audit.read_predictions(tmp_path, "y", "score", slices=["city"])
    assert dict(zip(rows.slices.city, rows.scores, strict=True)) == {"La Paz": 0.75, "Rio": 0.25}


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def test_a_workbook(read):
    table = [["Export"], [], [None, "Y", "Score", "City", "Day"]]
    table += [[None, True, 0.75, "São Paulo", pd.Timestamp("2024-01-31 23:30")], []]
    table += [[None, 0, 0.25, "Rio", "2024-02-01"]]
    rows = read(workbook(about=[["score"]], data=table))
    assert values(rows) == EXPECTED
    assert (list(rows.y.index), rows.notes) == ([4, 6], ["Read sheet 'data'."])
    two = workbook(april=table[:4], may=table)
    with pytest.raises(InputError, match="'april', 'may'.*--sheet"):
        read(two)
    assert values(read(two, sheet="May")) == EXPECTED


def test_rows_with_no_outcome_yet_are_counted(read):
    rows = read(CLEAN + ",0.5,Rio,2024-03-01\nNA,,Lima,\n", skip_unlabelled=True)
    assert values(rows) == EXPECTED
    assert rows.notes[0].startswith("Rows with no outcome yet (2 of 4) were set aside")


def with_cities(cities):
    return "y;score;city;day\n" + "".join(f"1;1;{city};2024-01-01\n" for city in cities)


def test_slice_names(read):
    rows = read(with_cities(["NA", "Rio", "rio", "Rio", "", "10", "9.0", "1,000"]))
    counts = rows.slices.city.value_counts(sort=False)
    assert list(counts.items()) == [("1,000", 1), ("9", 1), ("10", 1), ("NA", 1), ("Rio", 3)]
    assert "'rio' as 'Rio'" in rows.notes[0]


def test_measurements_are_banded_and_codes_are_not(read):
    bands = read(with_cities([f"{i},5" for i in range(100)] + [""])).slices.city
    assert list(bands.value_counts(dropna=False)) == [20] * 5 + [1]
    assert read(with_cities(range(100))).slices.city.nunique() == 100
    assert read(with_cities(range(100)), bands=["City"]).slices.city.nunique() == 5
    with pytest.raises(InputError, match="1,001 different values"):
        read(with_cities(f"town {i}" for i in range(1001)))


def test_no_row_is_set_aside_without_a_word(read):
    text = "y,score,part\n1,,Train\n1,0.5,VAL\n0,0.4,Test\n"
    rows = read(text, slices=[], time=None, split="part")
    assert list(rows.part("test").scores.items()) == [(4, 0.4)]
    assert rows.notes[0].startswith("Train rows (1) were set aside")
    assert "Line 1 looks like data" in read("1,0.5,Rio,2024-01-01\n" + CLEAN).notes[0]
    with pytest.raises(InputError, match="'part' is not train, validation or test.*'later'"):
        read(text + "0,0.1,later\n", slices=[], time=None, split="part")


@pytest.mark.parametrize(
    "limit, size, message", [("MAX_ROWS", 1, "over 1 rows"), ("MAX_TEXT_BYTES", 200, "GB of text")]
)
def test_limits(read, monkeypatch, limit, size, message):
    monkeypatch.setattr(columns, limit, size)
    with pytest.raises(InputError, match=message):
        read(gzip.compress((CLEAN + "\n" * 500).encode()))
