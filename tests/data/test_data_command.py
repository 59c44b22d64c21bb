"""`labkit data`, on four made-up orders in Olist's layout, served from a loopback server."""

import dataclasses
import errno
import gzip
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from labkit import orders
from labkit.cli import main
from labkit.errors import InputError
from labkit.orders import obtain, olist, store
from labkit.orders.table import SELLER_COLUMNS

ORDERS, ITEMS, CUSTOMERS, SELLERS, PRODUCTS, PLACES = (table.file for table in olist.TABLES)
FILES = {
    ORDERS: """\
order_id,customer_id,order_status,order_purchase_timestamp,order_delivered_customer_date,order_estimated_delivery_date,order_delivered_carrier_date
a,c1,delivered,2018-02-28 23:59:59,2018-03-10 21:00:00,2018-03-10 00:00:00,2018-03-02 10:00:00
b,c2,canceled,2018-03-01 00:00:00,2018-03-21 00:10:00,2018-03-20 00:00:00,
c,c3,delivered,2018-08-31 18:00:00,2018-09-03 12:00:00,2018-09-09 00:00:00,2018-08-31 15:00:00
d,c1,shipped,2018-06-01 09:00:00,,2018-06-20 00:00:00,2018-06-02 09:00:00
""",
    ITEMS: """\
order_id,order_item_id,product_id,seller_id,price,freight_value
a,2,p2,s2,30.5,4
a,1,p1,s1,9.5,6
b,1,p2,s1,20,5
c,1,p1,s2,50,5
""",
    CUSTOMERS: "customer_id,customer_zip_code_prefix,customer_state\n"
    "c1,20000,RJ\nc2,01000,SP\nc3,99999,RS\n",
    SELLERS: "seller_id,seller_zip_code_prefix,seller_state\ns1,01000,SP\ns2,20000,RJ\n",
    PRODUCTS: "product_id,product_weight_g\np1,300\np2,\n",
    PLACES: """\
geolocation_zip_code_prefix,geolocation_lat,geolocation_lng,geolocation_city,geolocation_state
01000,-23,-46,são paulo,SP
01000,40,-8,são paulo,SP
20000,-21.5,-46,rio,RJ
20000,-21.5,-46,rio,RJ
20000,-22.5,-46,rio,RJ
""",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty data folder, with the pins and sizes of the made-up tables in place of Olist's."""
    pinned = [
        dataclasses.replace(table, blob_id=obtain.blob_id(FILES[table.file].encode()))
        for table in olist.TABLES
    ]
    monkeypatch.setattr(obtain, "TABLES", pinned)
    monkeypatch.setattr(olist, "SPLIT_SIZES", (1, 1, 1))
    monkeypatch.setattr(olist, "TRAIN_DISTANCES", 1)
    monkeypatch.setenv("LABKIT_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def server(monkeypatch):
    """Serves FILES, compressed as GitHub does. `faults[file]` makes one of them go wrong."""
    state = SimpleNamespace(faults={}, asked=[])
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.lstrip("/")
            state.asked.append(name)
            fault = state.faults.get(name)
            if fault == "silent":
                finished.wait(10)
                return
            body = gzip.compress(FILES[name].encode() + (b"x" if fault == "corrupt" else b""))
            self.send_response(404 if fault == "gone" else 200)
            self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:20] if fault == "cut" else body)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        state.url = f"http://127.0.0.1:{http.server_port}"
        monkeypatch.setenv("LABKIT_OLIST_URL", state.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield state
        finished.set()
        http.shutdown()


@pytest.fixture
def data(capsys):
    def run(*args):
        code = main(["data", *map(str, args)])
        return code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def zipped(tmp_path):
    def write(files=FILES, inside=""):
        with zipfile.ZipFile(tmp_path / "olist.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(inside + name, text)
        return tmp_path / "olist.zip"

    return write


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_blob_ids_are_gits():
    assert obtain.blob_id(b"hello\n") == "ce013625030ba8dba906f756967f9e9ca394464a"


def test_a_download_is_prepared_by_the_recipe_and_happens_once(server, data, folder):
    code, said = data()
    assert code == 0 and "6/6 geolocation: 100%" in said and "3 real orders" in said
    assert [path.name for path in folder.iterdir()] == ["orders.parquet"]
    loaded = orders.load()
    a, b, c = (frame.iloc[0] for frame in (loaded.train, loaded.valid, loaded.test))
    assert (a.late, a.days_late, a.promised_days, a.seller_state) == (0, 0, 10, "SP")
    assert (a.price, a.freight, a.weight_g, a.n_items, a.freight_ratio) == (40, 10, 300, 2, 0.25)
    assert a.distance_km == pytest.approx(111.195, abs=0.001)  # one degree of latitude
    assert (b.late, b.days_late, b.same_state, b.distance_km) == (1, 1, True, 0)
    assert b.isna().weight_g and c.isna().distance_km and c.days_late == -6
    assert (a.seller_id, c.seller_id, str(a.handed_at)) == ("s1", "s2", "2018-03-02 10:00:00")
    assert (b.handed_at, c.handed_at) == (b.delivered_at, c.purchased_at)  # missing; too early
    server.asked.clear()
    assert data()[0] == 0 and server.asked == []


@pytest.mark.parametrize(
    ("fault", "word"),
    [("cut", "interrupted"), ("silent", "interrupted"), ("corrupt", "corrupt"), ("gone", "404")],
)
def test_a_failed_download_is_named_and_resumed(fault, word, server, data, monkeypatch):
    server.faults[PLACES] = fault
    if fault == "silent":
        monkeypatch.setattr(obtain, "STALL_SECONDS", 1)
    code, said = data()
    assert code == 2 and word in said and PLACES in said
    assert orders.load().simulated
    server.faults.clear()
    server.asked.clear()
    assert data()[0] == 0 and not orders.load().simulated
    assert server.asked == [ORDERS, PLACES]  # the test of the network, then only what was missing


def test_a_failed_download_does_not_hold_up_a_lab(server, data):
    server.faults[ITEMS] = "corrupt"
    code, said = data("--if-needed")
    assert code == 0 and "corrupt" in said and "SIMULATED" in said


def test_no_network_is_said_and_does_not_stick(server, data, monkeypatch):
    monkeypatch.setenv("LABKIT_OLIST_URL", "http://127.0.0.1:1")
    code, said = data()
    assert code == 0 and "no network" in said and "SIMULATED" in said
    assert orders.load().simulated
    monkeypatch.setenv("LABKIT_OLIST_URL", server.url)
    assert data("--if-needed")[0] == 0 and not orders.load().simulated


@pytest.mark.parametrize(("fault", "word"), [("silent", "no answer"), ("gone", "404")])
def test_a_network_that_hangs_or_refuses_counts_as_none(fault, word, server, data, monkeypatch):
    server.faults[ORDERS] = fault
    if fault == "silent":
        monkeypatch.setattr(obtain, "ANSWER_SECONDS", 0.1)
    code, said = data()
    assert code == 0 and word in said and "SIMULATED" in said


def test_choosing_simulated_sticks_and_keeps_the_real_orders(data, zipped):
    data("--from", zipped())
    assert data("--simulated")[0] == 0 and orders.load().simulated
    assert "SIMULATED" in data("--if-needed")[1] and orders.load().simulated
    assert data()[0] == 0 and not orders.load().simulated


@pytest.mark.parametrize("inside", ["", "archive/"])
def test_a_zip_and_its_folder_give_the_same(inside, data, zipped, tmp_path, folder):
    assert data("--from", zipped(inside=inside))[0] == 0
    first = snapshot(folder)
    with zipfile.ZipFile(zipped(inside=inside)) as archive:
        archive.extractall(tmp_path / "unzipped")
    assert data("--from", tmp_path / "unzipped")[0] == 0
    assert snapshot(folder) == first


SAVED = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "windows lines": lambda text: text.replace("\n", "\r\n"),
    "upper-case header": lambda text: text.split("\n")[0].upper() + text[text.index("\n") :],
    "empty rows": lambda text: text.replace("\n", "\n\n") + ",\n",
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "a title": lambda text: "Olist export\n\n" + text,
    "no leading zero": lambda text: text.replace("01000", "1000"),
}


@pytest.mark.parametrize("way", SAVED)
def test_ways_of_saving_give_the_same(way, data, zipped, folder):
    data("--from", zipped())
    clean = snapshot(folder)
    assert data("--from", zipped({name: SAVED[way](text) for name, text in FILES.items()}))[0] == 0
    assert snapshot(folder) == clean


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (ITEMS, "freight_value", "freight", "no column 'freight_value'"),
        (ITEMS, "30.5", "R$30", "price holds 'R$30'"),
        (ITEMS, "c,1,p1,s2,50,5\n", "", "cut short"),
        (ITEMS, "b,1,p2,s1,20,5\n", "b,1,p2,s1,20,5\n" * 2, "twice"),
        (ITEMS, "s2,50,5", "s2,50,", "freight_value is empty"),
        (ORDERS, "2018-03-01 00:00:00", "01/03/2018 00:00", "'01/03/2018 00:00'"),
        (ORDERS, "2018-09-03 12:00:00", "", "(1, 1, 0) orders"),
        (SELLERS, "s2,", "s1,", "twice"),
        (PLACES, "20000", "20001", "cut short"),
        (PRODUCTS, FILES[PRODUCTS], "", "empty"),
        (PRODUCTS, "p1,300\np2,\n", "", "cut short"),
        (ORDERS, FILES[ORDERS].partition("\n")[2], "", "(0, 0, 0) orders"),
    ],
)
def test_a_bad_table_is_named_and_nothing_is_lost(file, old, new, message, data, zipped, folder):
    data("--from", zipped())
    before = snapshot(folder)
    code, said = data("--from", zipped({**FILES, file: FILES[file].replace(old, new)}))
    assert code == 2 and message in said and file in said
    assert snapshot(folder) == before


def test_a_bad_source_is_named(data, zipped, tmp_path, monkeypatch):
    assert "does not exist" in data("--from", tmp_path / "absent.zip")[1]
    assert (
        f"lacks {SELLERS}"
        in data("--from", zipped({k: FILES[k] for k in FILES if k != SELLERS}))[1]
    )
    path = zipped()
    path.write_bytes(path.read_bytes()[:300])
    assert "cannot be read as a zip" in data("--from", path)[1]
    monkeypatch.setattr(olist, "MAX_TABLE_MB", 0.0001)
    assert "is over" in data("--from", zipped())[1]


@pytest.mark.parametrize("downloading", [False, True])
def test_a_full_disk_is_named_and_nothing_is_lost(
    downloading, server, data, zipped, folder, monkeypatch
):
    source = [] if downloading else ["--from", zipped()]
    if not downloading:
        data(*source)
    before, write = snapshot(folder), Path.write_bytes

    def fills_up(path, content):
        write(path, content[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", fills_up)
        code, said = data(*source)
    assert code == 2 and "disk is full" in said
    assert orders.load().simulated if downloading else snapshot(folder) == before
    assert data(*source)[0] == 0 and not orders.load().simulated


def test_a_damaged_store_is_named_then_replaced(server, data, folder):
    folder.mkdir()
    (folder / store.PREPARED).write_bytes(b"PAR1 and no more")
    with pytest.raises(InputError, match="labkit data"):
        orders.load()
    assert data()[0] == 0 and not orders.load().simulated


@pytest.fixture
def first_release(data, zipped, folder):
    """Orders as the first release prepared them: without the two columns about sellers."""
    data("--from", zipped())
    path = folder / store.PREPARED
    pd.read_parquet(path).drop(columns=SELLER_COLUMNS).to_parquet(path, index=False)
    return snapshot(folder)


def test_orders_without_sellers_serve_the_other_labs(first_release, server, data, folder, capsys):
    code, said = data("--if-needed")
    assert code == 0 and "3 real orders are ready" in said and store.NO_SELLERS in said
    assert server.asked == [] and snapshot(folder) == first_release
    assert not orders.load().simulated and not orders.load().has_sellers
    stand_in = orders.with_sellers(orders.load("Sample01"))
    assert stand_in.simulated and stand_in.has_sellers and stand_in.student == "sample01"
    assert "SIMULATED" in capsys.readouterr().out


@pytest.mark.parametrize("downloading", [False, True])
def test_either_command_adds_the_sellers(downloading, first_release, server, data, zipped, capsys):
    assert data(*([] if downloading else ["--from", zipped()]))[0] == 0
    loaded = orders.load()
    assert orders.with_sellers(loaded) is loaded and not loaded.simulated
    assert capsys.readouterr().out == ""


def test_a_failure_to_add_the_sellers_loses_nothing(first_release, server, data, folder):
    server.faults[ORDERS] = "gone"
    assert "Your real orders are unchanged" in data()[1]
    server.faults = {PLACES: "cut"}
    assert data()[0] == 2 and not orders.load().simulated
    assert first_release.items() <= snapshot(folder).items()


def test_a_store_without_any_other_column_is_damaged(data, zipped, folder):
    data("--from", zipped())
    pd.read_parquet(folder / store.PREPARED).drop(columns="late").to_parquet(
        folder / store.PREPARED
    )
    with pytest.raises(InputError, match="labkit data"):
        orders.load()
