"""The site, built once. Only the credit lab is run: it is quick, and has charts and formulas."""

import json
import re
import shutil
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from nbformat import v4

from autograder.authoring import site
from autograder.authoring.site import notebooks
from autograder.cli import main
from autograder.commands import site as command
from autograder.course.labs import labs
from labkit import audit
from labkit.errors import InputError

CREDIT = "week-04/credit-lab.html"


def read(folder):
    return {
        path.relative_to(folder).as_posix(): BeautifulSoup(path.read_bytes(), "html.parser")
        for path in folder.rglob("*.html")
    }


def broken_links(folder, pages):
    """Each address with no file or anchor, and each file that a page would load from the web."""
    ids = {folder / name: {tag["id"] for tag in page(id=True)} for name, page in pages.items()}
    found = set()
    for name, page in pages.items():
        for tag in page.select("[href], [src]"):
            address = tag.get("href", tag.get("src"))
            url = urlsplit(address)
            target = ((folder / name).parent / unquote(url.path)) if url.path else folder / name
            if url.scheme or url.netloc:
                sound = tag.name == "a"
            else:
                anchors = ids.get(target.resolve(), set()) | {""}
                sound = target.is_file() and unquote(url.fragment) in anchors
            if not sound:
                found.add((name, address))
    return found


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out, run = tmp_path_factory.mktemp("site").resolve(), notebooks.run
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            notebooks,
            "run",
            lambda lab: run(lab) if lab.name == "credit-lab" else notebooks.for_reading(lab),
        )
        assert main(["site", "--out", str(out)]) == 0
    return out


def test_the_site(folder):
    # One test, because each worker of a parallel run would build a site of its own.
    pages = read(folder)
    text = {name: page.article.get_text() for name, page in pages.items() if page.article}
    assert broken_links(folder, pages) == set()

    listed = {link["href"] for link in pages["index.html"].article("a")}
    assert listed >= {f"{lab.week}/{lab.name}.html" for lab in labs().values()}
    assert listed >= {"week-04/README.html", "solutions/MODEL_CARD-olist.html", "reference.html"}
    assert all(pages["reference.html"].find(id=f"labkit.audit.{name}") for name in audit.__all__)
    assert "--miss-cost" in text["commands.html"] and "docs/evaluate.html" in listed

    clutter = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN)|autograder\.marking|# tutor\.hint|:::")
    assert [name for name in text if clutter.search(text[name])] == []
    assert "6 of 6 exercises pass" in text[CREDIT] and "A model answer" in text[CREDIT]
    charts = [image["alt"] for image in pages[CREDIT].article("img")]
    assert len(charts) >= 5 and all(re.fullmatch(r"Chart: .{15,}", alt) for alt in charts)
    assert pages[CREDIT].select("math mfrac msqrt") and "\\frac" not in text[CREDIT]

    assert all("simulated" in page.select_one(".announcement").text for page in pages.values())
    index = (folder / "searchindex.js").read_text(encoding="utf-8")
    index = json.loads(index.removeprefix("Search.setIndex(").removesuffix(")"))
    assert index["docnames"].index("week-04/credit-lab") in index["terms"]["wilson"]


def test_a_broken_link_would_be_found(tmp_path):
    bad = ["gone.html", "a.html#gone", "#lost", "gone.png", "https://example.org/x.js"]
    page = '<p id="top"><a href="#top"><a href="a.html"><a href="https://example.org">'
    page += '<a href="{}"><a href="{}"><a href="{}"><img src="{}"><script src="{}"></script>'
    (tmp_path / "a.html").write_text(page.format(*bad), encoding="utf-8")
    assert broken_links(tmp_path.resolve(), read(tmp_path)) == {("a.html", link) for link in bad}


def test_a_broken_link_stops_the_build_and_is_named(tmp_path, monkeypatch, capsys):
    (tmp_path / "source").mkdir()
    shutil.copy(site.SOURCE / "conf.py", tmp_path / "source")
    shutil.copytree(site.SOURCE / "_static", tmp_path / "source/_static")
    (tmp_path / "source/index.md").write_text("# Title\n\n[a](no-such-page.md)", encoding="utf-8")
    monkeypatch.setattr(site, "SOURCE", tmp_path / "source")
    monkeypatch.setattr(site, "labs", dict)
    monkeypatch.setattr(site.pages, "write", lambda *args: None)
    assert main(["site", "--out", str(tmp_path / "out")]) == 2
    assert re.search(r"index\.md:3.*no-such-page", capsys.readouterr().err)
    assert not (tmp_path / "out").exists()


def test_a_lab_that_fails_is_not_shown(tmp_path):
    error = v4.new_output("error", ename="KeyError", evalue="'late'")
    ran = v4.new_notebook(cells=[v4.new_code_cell(outputs=[error])])
    with pytest.raises(InputError, match=r"solutions/lab\.py fails with KeyError"):
        notebooks.write(labs()["lab"], ran, tmp_path)


def test_someone_elses_folder_is_left_alone(tmp_path, capsys):
    (tmp_path / "index.html").write_bytes(b"mine")
    assert main(["site", "--out", str(tmp_path)]) == 2
    assert "not an earlier site" in capsys.readouterr().err
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]


def test_without_sphinx_it_says_what_to_run(monkeypatch, capsys):
    monkeypatch.setattr(command, "find_spec", lambda name: None)
    assert main(["site"]) == 2
    assert "python start.py dev autograder site" in capsys.readouterr().err
