import json
import shlex
import zipfile
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from autograder.course.guides import guides
from tests.grading.handing_in import COST, WRONG, rows
from tests.grading.small_course import SMALL, small_course  # noqa: F401
from tests.results.helpers import feedback, give, graded, notebook, page, run, table, under, words

HOSTILE = "<script>alert(1)</script>\n\n![x](http://127.0.0.1:1/x.png) <img src=x onerror=alert(1)>"
LONG = " ".join(f"My own point number {n} is that the {n * 7} flags cost more." for n in range(12))


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    files = {
        "ann #1/lab.ipynb": notebook(the_cost=HOSTILE),
        "bob/lab.ipynb": notebook(the_cost=LONG, **{COST: WRONG}),
        "cy/lab.ipynb": notebook(the_cost=LONG, **{COST: WRONG}),
        "dee's/small-lab.ipynb": "not a notebook",
    }
    out = graded(tmp_path_factory.mktemp("why? 100%"), files)
    met = [guides(SMALL)["the_cost"].criteria[0].text]
    give(out, "bob", comment=f"Say **why**. {HOSTILE}", marker="Kind", criteria=met, the_cost=1)
    give(out, "cy", marker="<Hard>", the_cost=0)
    assert run("export", out) == 0
    return out


def test_feedback_has_the_question_the_answer_the_criteria_and_the_comment(out):
    told, guide = feedback(out, "bob"), guides(SMALL)["the_cost"]
    met, not_met = (criterion.text for criterion in guide.criteria)
    for part in ("What do these flags cost", LONG, f"Met {met} Missed {not_met}", "Say **why**."):
        assert part in told
    for secret in (guide.note, guide.model_answer[:25], "Kind", "HIDDEN", "similar"):
        assert secret not in told


@pytest.mark.parametrize(
    ("points", "ticks", "lists"),
    [
        (0, [], {"Missed": [0, 1]}),
        (1, [1], {"Met": [1], "Missed": [0]}),
        (1.5, [0], {"Met": [0], "Missed, at least in part": [1]}),
        (1.5, [0, 1], {"Met, at least in part": [0, 1]}),
        (2, [], {"Met": [0, 1]}),
        (1, [], {"The criteria (the marker did not say which ones you met)": [0, 1]}),
        (1, [2], {"Met": [2], "The criteria, which have been reworded since": [0, 1]}),
    ],
)
def test_a_criterion_is_called_missed_only_where_the_mark_shows_it(out, points, ticks, lists):
    texts = [*(each.text for each in guides(SMALL)["the_cost"].criteria), "In earlier words."]
    give(out, "cy", marker="<Hard>", criteria=[texts[n] for n in ticks], the_cost=points)
    assert run("export", out) == 0
    found = page(out / "feedback" / "cy" / f"{SMALL}.html").select(".criteria")
    give(out, "cy", marker="<Hard>", the_cost=0)
    assert run("export", out) == 0
    assert {
        each.find_previous("p").text: [texts.index(item.text.strip()) for item in each("li")]
        for each in found
    } == lists


def test_no_page_runs_or_loads_what_a_student_or_marker_wrote(out):
    for path in out.glob("**/*.html"):
        assert not page(path).select("script, img[src], [onerror]")
    assert "<script>alert(1)</script>" in feedback(out, "bob")
    assert "<Hard>" in page(out / "class-report.html").text


def test_the_report_links_to_everyones_feedback_and_files(out):
    report = page(out / "class-report.html")
    links = {link["href"] for link in report.select("a")}
    files = {out / unquote(link) for link in links if link[0] != "#"}
    assert all(path.exists() for path in files)
    assert all(report.find(id=link[1:]) for link in links if link[0] == "#")
    assert set(out.glob("feedback/*/*.html")) <= files
    assert sum(path.is_relative_to(out / "records") for path in files) == 4


def test_the_report_has_names_beside_a_mistake_the_markers_means_and_similar_work(out):
    report = page(out / "class-report.html")
    mistake = report.find("summary", string="a sample mistake").find_parent("tr")
    assert [link.text for link in mistake.select("a")] == ["bob", "cy"]
    means = report.find("code", string="the_cost").find_parent("tr")
    assert [cell.text for cell in means.select("td")[-2:]] == ["0.00 n=1", "1.00 n=1"]
    alike = [(row["student"], row["like"]) for row in rows(out / "similar.csv")]
    assert alike == [("bob", "cy"), ("cy", "bob")]
    assert len(report.select(".alike")) == 1
    assert sum("My own point" in cell.text for cell in report.select(".alike td")) >= 2


def test_what_the_report_says_to_do_works_as_written(tmp_path):
    (tmp_path / "my results").mkdir()
    out = graded(tmp_path / "my results", {"dee's/small-lab.ipynb": "not a notebook"})
    [command] = page(out / "class-report.html").select(".command")
    typed = command.text.replace("--points N", "--points 4").replace("...", "Read on paper")
    assert run(*shlex.split(typed)[1:]) == 0
    assert table(out, "totals")["dee's"]["total"] == "4"
    assert not page(out / "class-report.html").select("#attention")


def test_canvas_feedback_has_the_type_of_the_students_own_file(tmp_path, capsys):
    files = {
        "LATE_anon_a1B2c_11_lab.ipynb": notebook(the_cost=HOSTILE),
        "sample_2_12_small-lab.py": "print(1)",
        "sample_3_13_small-lab.pdf": "%PDF",
    }
    assert (
        run("export", graded(tmp_path, files), "--feedback", tmp_path / "back.zip", "--partial")
        == 0
    )
    assert under(capsys.readouterr().out, "NOT in the zip")[0].startswith("sample_3")
    with zipfile.ZipFile(tmp_path / "back.zip") as archive:
        returned = {name: archive.read(name).decode() for name in archive.namelist()}
    assert set(returned) == {"anon_a1B2c_11_feedback.ipynb", "sample_2_12_feedback.py"}
    assert {line[:1] for line in returned["sample_2_12_feedback.py"].splitlines()} == {"#"}
    [cell] = json.loads(returned["anon_a1B2c_11_feedback.ipynb"])["cells"]
    shown = MarkdownIt().render(cell["source"])
    assert "<script>alert(1)</script>" in words(shown)
    assert "<script" not in shown
    assert '127.0.0.1:1/x.png"' not in shown


@pytest.mark.parametrize(
    ("name", "folder"), [("~A_B", "A B_5"), ("Zoé O'Sample", "Zoé O'Sample_5")]
)
def test_moodle_feedback_is_named_so_that_moodle_does_not_skip_it(tmp_path, name, folder):
    out = graded(tmp_path, {f"{name}_5_assignsubmission_file/lab.ipynb": notebook()})
    for _ in range(2):  # an earlier zip of feedback may be replaced
        assert run("export", out, "--feedback", tmp_path / "back.zip", "--partial") == 0
    with zipfile.ZipFile(tmp_path / "back.zip") as archive:
        assert archive.namelist() == [f"{folder}_assignsubmission_file_/{SMALL}-feedback.html"]
