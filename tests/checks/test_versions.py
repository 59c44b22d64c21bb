"""The student's check and the grader agree, whichever versions each of them has."""

import re
import sys
import warnings

import pandas as pd
import pytest

from autograder import marking
from autograder.checks.answers import edited
from labkit import course
from labkit.checks import Tutor, versions
from tests.checks.answering import notebook
from tests.install.environments import COLAB_PINS, environment, run

pytestmark = pytest.mark.usefixtures("no_shrinking")

GROUPS, MONTH = "frame.groupby(by, dropna=False)", 'frame["purchased_at"].dt.to_period("M")'
FLAGS = 'late, flagged = part["late"] == 1, part["score"] >= threshold'


def flags(*lines):
    start = ['part = part.assign(flag=False); chosen = part["score"] >= threshold']
    return {FLAGS: "; ".join([*start, *lines, 'late, flagged = part["late"] == 1, part["flag"]'])}


def groups(line):
    start = "frame = frame.astype({by: object}) if frame[by].dtype == 'category' else frame.copy()"
    return {"rows = {}": f"rows = {{}}\n    {start}\n    {line}", GROUPS: "frame.groupby(by)"}


# Each is right on Colab's versions, and wrong on the newest. The words are what Colab's check says.
ONLY_OLD = [
    (
        "monthly_report",
        {
            MONTH: 'pd.Grouper(key="purchased_at", freq="M")',
            "rows[month] =": "if len(part): rows[month] =",
        },
        "'ME'",
    ),
    ("slice_report", flags('part["flag"][chosen] = True'), "chained assignment"),
    ("slice_report", groups('frame[by].fillna("missing", inplace=True)'), "chained assignment"),
    ("slice_report", {GROUPS: "frame.groupby(frame[by].astype(str))"}, "marked with pandas 3"),
    ("slice_report", flags('column = part["flag"]', "column[chosen] = True"), "with pandas 3"),
    ("slice_report", flags('part["flag"].values[chosen.values] = True'), "with pandas 3"),
    (
        "slice_report",
        groups('if frame[by].dtype == object: frame[by] = frame[by].fillna("?")'),
        "with pandas 3",
    ),
    ("slice_report", {"len(part)": "part.count()[-1]"}, "positions is deprecated"),
    ("cost_per_order", {"np.asarray(y) == 1": "np.in1d(y, [1])"}, "np.isin"),
]
# Each is right on the newest versions, and as it stands wrong or noisy on Colab's.
ONLY_NEW = [
    ("slice_report", {GROUPS: 'frame.groupby(frame[by].astype(str).fillna("none"))'}),
    ("slice_report", {GROUPS: "frame.groupby(frame[by].astype(object).fillna(-1).map(str))"}),
    ("reliability_table", {'groupby("bin")': 'groupby(pd.Categorical(rows["bin"], range(bins)))'}),
    ("slice_report", {"rows = {}": 'rows = {}; frame["score"].fillna(0, inplace=True)'}),
]


def judged(name, edit):
    namespace = notebook("lab", edited("lab", name, edit))
    return Tutor("lab", namespace).verdict(name), marking.mark("lab", name, namespace)


@pytest.mark.parametrize(("name", "edit", "words"), ONLY_OLD)
def test_code_that_only_older_libraries_accept_never_passes_its_check(name, edit, words):
    told, mark = judged(name, edit)
    assert told.outcome != "passed"
    assert words in told.message if versions.PANDAS_2 else mark.points < mark.max_points


@pytest.mark.parametrize(("name", "edit"), ONLY_NEW)
def test_code_that_is_right_on_the_newest_libraries_is_right_on_all(name, edit):
    told, mark = judged(name, edit)
    assert (told.outcome, mark.outcome) == ("passed", "passed"), told.message + mark.message


def test_a_chained_assignment_is_named_in_the_feedback():
    assert judged(*ONLY_OLD[1][:2])[1].mistake == "chained assignment"


def test_a_warning_about_a_version_that_marks_nobody_is_ignored(monkeypatch):
    edit = {
        "late, flagged =": "import warnings; warnings.warn('Soon.', FutureWarning); late, flagged ="
    }
    monkeypatch.setitem(versions.NEWEST, "numpy", (2, 0))
    assert judged("cost_per_order", edit)[0].outcome == "passed"
    monkeypatch.setitem(versions.NEWEST, "numpy", (9, 0))
    told, mark = judged("cost_per_order", edit)
    assert "Soon." in told.message and mark.points == mark.max_points


def test_a_check_leaves_pandas_as_it_was():
    def state():
        return pd.DataFrame.groupby, pd.Series.astype, list(warnings.filters)

    before = state()
    judged("slice_report", {"rows = {}": "1 / 0"})
    assert state() == before


def test_the_newest_versions_are_those_that_are_pinned():
    pins = "".join(path.read_text() for path in (course.ROOT / "requirements").glob("*.txt"))
    for name, version in versions.NEWEST.items():
        found = re.findall(rf"^{name}==(\d+)\.(\d+)", pins, re.MULTILINE)
        assert version == max((int(major), int(minor)) for major, minor in found)


@pytest.mark.slow
@pytest.mark.skipif(sys.version_info >= (3, 14), reason="Colab's versions have no wheels for it")
def test_these_cases_and_the_corpus_on_colabs_versions(tmp_path):
    needed = "pytest", "filelock", "jupytext", "charset-normalizer", "openpyxl"
    python = environment(tmp_path / "env", "--requirement", COLAB_PINS, *needed) / "python"
    files = __file__, __file__.replace("test_versions", "test_corpus")
    options = "-q", "-p", "no:cacheprovider", "--basetemp", tmp_path / "tests"
    run(python, "-m", "pytest", *options, *files, cwd=course.ROOT)
    assert run(python, "-c", "import pandas; print(pandas.__version__)").startswith("2.")
