"""The students' repository and the wheel: what they hold, and what they must not."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import nbformat
import pytest
import yaml
from packaging.requirements import Requirement

from autograder import review
from autograder.authoring import build, release, variants
from autograder.cli import main
from autograder.course.labs import labs
from labkit import course
from labkit.errors import InputError
from labkit.work import cells
from tests.install.environments import COLAB, commit, run

ANSWER = re.compile(r"BEGIN SOLUTION[^\n]*\n(.*?)\n[^\n]*END SOLUTION", re.DOTALL)
MARKING = re.compile(r"BEGIN MARK SCHEME[^\n]*\n(.*?)\n[^\n]*END MARK SCHEME", re.DOTALL)
EVERYTHING = ["--lesson", *(f"--lab={name}" for name in labs())]


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def text_of(name, content):
    if name.endswith(".ipynb"):
        return "\n".join("".join(cell["source"]) for cell in json.loads(content)["cells"])
    return content.decode(errors="replace")


def squeezed(text):
    """Without spacing or quoting, so that an answer is found inside a string or JSON too."""
    return re.sub(r"""\\n|[\s"'\\]""", "", text)


def secrets():
    """For each answer and marking guide, pieces of it long enough not to be a coincidence."""
    found = {}
    for lab in labs().values():
        for cell in lab.source.cells:
            name = cell.metadata.get("exercise") or cell.metadata.get("question")
            # An answer cell without markers is private from end to end.
            answers = ANSWER.findall(cell.source) or ([cell.source] if name else [])
            for block in answers + MARKING.findall(cell.source):
                lines = [line for line in map(squeezed, block.splitlines()) if line]
                pairs = [a + b for a, b in zip(lines, lines[1:], strict=False)]
                pieces = [piece for piece in lines + pairs if len(piece) >= 80]
                found.setdefault((lab.name, name), []).extend([*pieces, "".join(lines)])
    return found


def leaks(files):
    texts = {name: squeezed(text_of(name, content)) for name, content in files.items()}
    return {
        (secret, name)
        for secret, pieces in secrets().items()
        for name, text in texts.items()
        if any(piece in text for piece in pieces)
    }


def python(*args, cwd, packages):
    env = {**os.environ, "PYTHONPATH": str(packages)}
    done = subprocess.run([sys.executable, *args], cwd=cwd, env=env, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


@pytest.fixture(scope="module", autouse=True)
def built_and_drawn(secrets_folder):
    """Looking for stale files and drawing cases take seconds, and have tests of their own."""
    draw = review.new_draw()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "stale", dict)
        patch.setattr(review, "new_draw", lambda: draw)
        yield


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    assert main(["release", str(folder), *EVERYTHING]) == 0
    return tree(folder)


def test_the_scan_finds_every_answer_in_the_solved_notebooks():
    solved = {lab.solved_path.name: lab.solved_path.read_bytes() for lab in labs().values()}
    every = {(lab.name, name) for lab in labs().values() for name in lab.exercises | lab.questions}
    assert len(every) >= 17 and {secret for secret, _ in leaks(solved)} >= every


def test_it_holds_no_answer(released):
    assert leaks(released) == set()


def test_it_holds_no_hidden_test_or_grader(released):
    folders = {name.split("/")[0] for name in released if "/" in name}
    weeks = {path.parent.name for path in course.notebooks()}
    assert folders - {"docs"} == {"labkit", "datasets", "requirements", *weeks}
    grader = re.compile(r"(from|import) autograder|^#+ BEGIN HIDDEN TESTS", re.MULTILINE)
    assert [name for name in released if grader.search(text_of(name, released[name]))] == []
    assert [name for name in released if re.search(r"\.(parquet|pyc)$|/my-", name)] == []


def test_no_link_is_broken(released):
    checked = 0
    for name, content in released.items():
        if name.endswith((".md", ".ipynb")):
            prose = re.sub(r"(?s)(`+).*?\1", "", text_of(name, content))
            links = re.findall(r'(?:\]\(|src="|href=")([\w./-]+[./][\w-]*)[#)"]', prose)
            for link in links:
                target = os.path.normpath(os.path.join(os.path.dirname(name), link))
                assert any(os.path.normpath(f).startswith(target) for f in released), (name, link)
            checked += len(links)
    assert checked > 5


def test_a_dead_link_keeps_its_text():
    page = "[a](../solutions/x.md) [b](b.md#top) [c](https://example.org) `d[0](e)` [f](../w/)"
    mended = variants.without_dead_links(page, "w/README.md", ["w/b.md"])
    assert mended == "a [b](b.md#top) [c](https://example.org) `d[0](e)` [f](../w/)"


def test_it_starts_as_the_course_does(released, tmp_path):
    for name in ("start.py", "requirements/student.txt"):
        assert released[name] == (course.ROOT / name).read_bytes()
    assert list(tomllib.loads(released["pyproject.toml"].decode())["project"]["scripts"]) == [
        "labkit"
    ]
    assert (
        b"python start.py" in released["README.md"] and b"`my-lab.ipynb`" in released["README.md"]
    )
    release_with(tmp_path)
    python("-m", "labkit", "lab", "--no-open", cwd=tmp_path, packages=tmp_path)
    own = released["week-04/lab.ipynb"].replace(b"](credit-lab.ipynb)", b"](my-credit-lab.ipynb)")
    assert (tmp_path / "my-lab.ipynb").read_bytes() == own


def cells_of(content):
    return nbformat.reads(content.decode(), 4).cells


def labs_in(files):
    return set(re.findall(r"/(\S+)\.ipynb", " ".join(files)))


def release_with(folder, *options):
    assert main(["release", str(folder), *options]) == 0
    return tree(folder)


def test_it_needs_neither_nbgrader_nor_jupyterlab_and_accepts_colabs_versions(released):
    needs = tomllib.loads(released["pyproject.toml"].decode())["project"]["dependencies"]
    needs = {need.name: need.specifier for need in map(Requirement, needs)}
    assert "pandas" in needs and not {"nbgrader", "jupyterlab"} & set(needs)
    assert [name for name in COLAB if COLAB[name] not in needs.get(name, [COLAB[name]])] == []
    conda = yaml.safe_load(released["environment.yml"])["dependencies"]
    assert len(conda) == len(needs) + 5 and "nbgrader" not in str(conda)


def test_labs_are_released_one_at_a_time(tmp_path, capsys):
    files = release_with(tmp_path, "--lab", "credit")
    of_labs = {name.split("/")[-1] for name in files if name.endswith((".ipynb", ".jsonl"))}
    assert of_labs == {"credit-lab.jsonl", "credit-lab.ipynb"}
    assert b"my-lab" not in files["README.md"] and b"](lab.ipynb" not in files["week-04/README.md"]
    python("-m", "labkit", "lab", "--no-open", cwd=tmp_path, packages=tmp_path)
    assert [path.name for path in tmp_path.glob("my-*")] == ["my-credit-lab.ipynb"]
    assert labs_in(release_with(tmp_path, "--lab", "lab")) == {"lab", "credit-lab"}
    assert labs_in(release_with(tmp_path, "--without", "credit")) == {"lab"}
    assert "credit-lab: --lab credit-lab" in capsys.readouterr().out
    assert main(["release", str(tmp_path), "--lab", "cerdit"]) == 2
    assert main(["release", str(tmp_path), "--without", "lab"]) == 2


def test_with_no_option_nothing_gives_an_ending_away(released, tmp_path, capsys):
    def with_figures(files):
        figures = r"\b(0\.48|0\.551|0\.440|1\.87|2\.34)\b"
        pages = (name for name in files if name.endswith((".md", ".ipynb")))
        return [name for name in pages if re.search(figures, text_of(name, files[name]))]

    files, said = release_with(tmp_path), capsys.readouterr().out.partition("Held back")[2]
    assert "week-04/README.md" in with_figures(released) and with_figures(files) == []
    assert set(labs()) - labs_in(files) == {"drift-lab", "repair-lab"}
    assert all(option in said for option in ("--lab drift-lab", "--lab repair-lab", "--lesson"))
    assert "Not published" not in said
    assert "week-04/figures/months.png" in released.keys() - files.keys()
    assert [name for name in files if b"../solutions/" in files[name]] == []


def test_a_lesson_that_marks_no_results_is_held_back_whole():
    lesson = "Idea\n<!-- results -->\n0.48\n<!-- /results -->"
    assert variants.without_results(lesson, "week-04/README.md") == f"Idea\n{variants.HELD_BACK}"
    assert variants.without_results("0.48, unmarked", "week-05/README.md") is None
    with pytest.raises(InputError, match="has no pair"):
        variants.without_results(f"<!-- results -->\n0.48\n{lesson}", "a.md")


@pytest.mark.parametrize("record", ["today's", "only checksums"])
def test_a_release_remembers_its_options(record, tmp_path):
    options = ["--lab", "lab", "--personal", "--address", "github.com/uni/course/tree/term-2"]
    first = release_with(tmp_path, *options)
    if record == "only checksums":
        checksums = json.loads(first[release.RECORD])["checksums"]
        (tmp_path / release.RECORD).write_text(json.dumps(checksums))
    assert release_with(tmp_path) == first
    assert release_with(tmp_path, "--lesson") == release_with(tmp_path) != first
    plain = release_with(tmp_path, "--no-personal", "--no-address")["week-04/lab.ipynb"]
    assert b"STUDENT_ID" not in plain and b"%pip" not in plain


def test_an_address_and_personal_add_two_cells_and_change_no_other(released, tmp_path):
    published = "https://github.com/uni/course.git"
    files = release_with(tmp_path, *EVERYTHING, "--personal", "--address", published)
    link = "https://colab.research.google.com/github/uni/course/blob/main/week-04/lab.ipynb"
    assert f"[Open in Colab]({link})" in files["README.md"].decode()
    for lab in labs().values():
        name = f"{lab.week}/{lab.name}.ipynb"
        nbformat.validate(nbformat.reads(files[name].decode(), 4))
        found, plain = cells_of(files[name]), cells_of(released[name])
        added = [cells.SET_UP] + [cells.ID] * (lab.name not in ("project", "review-lab"))
        code = [cell for cell in found if cell.cell_type == "code"]
        assert [cells.role(cell.source) for cell in code[: len(added)]] == added
        assert '"git+https://github.com/uni/course"' in code[0].source
        assert [(c.id, cells.without_addresses(c.source)) for c in found if c.id not in added] == [
            (c.id, cells.without_addresses(c.source)) for c in plain
        ]
        assert "](../" not in text_of(name, files[name])


@pytest.mark.parametrize(
    ("typed", "installs", "opens"),
    [
        ("github.com/u/c/", "git+https://github.com/u/c", "u/c/blob/trunk"),
        ("git@github.com:u/c.git", "git+https://github.com/u/c", "u/c/blob/trunk"),
        (
            "https://github.com/u/c/tree/term-2",
            "git+https://github.com/u/c@term-2",
            "u/c/blob/term-2",
        ),
        (" git+https://git.example.org/u/c ", "git+https://git.example.org/u/c", ""),
        (
            "https://example.org/c-1-py3-none-any.whl",
            "https://example.org/c-1-py3-none-any.whl",
            "",
        ),
    ],
)
def test_an_address_as_people_type_it(typed, installs, opens, tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git/HEAD").write_text("ref: refs/heads/trunk\n")
    assert variants.address(typed, tmp_path) == variants.Address(installs, opens)


@pytest.mark.parametrize(
    "typed", ["", "my course", 'https://example.org/"; ls', "https://me:token@example.org/c"]
)
def test_a_bad_address_writes_nothing(typed, tmp_path):
    assert main(["release", str(tmp_path), "--address", typed]) == 2 and tree(tmp_path) == {}


def test_a_second_release_replaces_only_its_own_files(released, tmp_path, monkeypatch):
    theirs = {".git/HEAD": b"ref", "timetable.md": b"Monday"}
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git/HEAD").write_bytes(b"ref")
    with monkeypatch.context() as last_term:
        last_term.setattr(release, "contents", lambda _: {"start.py": b"old", "week-03/a.md": b""})
        release.release(tmp_path, release.first_variant())
    (tmp_path / "timetable.md").write_bytes(b"Monday")
    assert release_with(tmp_path, *EVERYTHING) == released | theirs


@pytest.mark.parametrize(
    ("earlier", "file", "message"),
    [
        (False, "README.md", "not an earlier release"),
        (True, "README.md", "Changed in"),
        (True, release.RECORD, "damaged"),
    ],
)
def test_nobodys_work_is_overwritten(earlier, file, message, tmp_path, capsys):
    if earlier:
        release_with(tmp_path)
    (tmp_path / file).write_bytes(b"mine")
    before = tree(tmp_path)
    assert main(["release", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err and tree(tmp_path) == before


def test_a_notebook_solved_in_place_is_not_released(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(build, "stale", lambda: {labs()["lab"].student_path: ""})
    assert main(["release", str(tmp_path)]) == 2
    assert "week-04/lab.ipynb" in capsys.readouterr().err and tree(tmp_path) == {}


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A copy of what a release reads, with all of it known to git."""
    root = tmp_path / "clone"
    for name in ("week-04", "labkit", "docs", "requirements"):
        shutil.copytree(course.ROOT / name, root / name, ignore=shutil.ignore_patterns("__pyc*"))
    for name in (*release.COPIED, "pyproject.toml", ".gitignore"):
        shutil.copy(course.ROOT / name, root / name)
    commit(root)
    monkeypatch.setattr(course, "ROOT", root)
    monkeypatch.setattr(release, "PACKAGE", root / "labkit")
    return root


def test_a_stray_file_is_named_and_not_published(clone, tmp_path, capsys):
    strays = ["week-05/exam-with-solutions.md", "week-04/figures/exam.png", "datasets/notes.md"]
    strays += ["labkit/answers.py", "week-04/lab-Copy1.ipynb"]
    for name in strays:
        (clone / name).parent.mkdir(exist_ok=True)
        (clone / name).write_text("An answer.")
    assert release_with(tmp_path / "out", *EVERYTHING).keys().isdisjoint(strays)
    assert set(capsys.readouterr().out.partition("Not published")[2].split()) >= set(strays)


def test_a_solved_notebook_is_not_released_even_if_a_page_links_to_it(clone, tmp_path, capsys):
    shutil.copy(labs()["lab"].solved_path, clone / "week-04/lab-Copy1.ipynb")
    with (clone / "week-04/README.md").open("a") as lesson:
        lesson.write("[more](lab-Copy1.ipynb)")
    assert main(["release", str(tmp_path / "out")]) == 2
    assert "lab-Copy1.ipynb holds answers" in capsys.readouterr().err


def test_git_takes_nothing_that_an_instructor_puts_at_the_top_of_a_clone(clone):
    private = ["submissions.zip", "class/sample1/lab.ipynb", "marks-1.csv", "Grades 2026.csv"]
    private += ["results/course/secret-seed.txt", "marking/marker-1.html", "feedback.zip"]
    for name in (*private, "week-05/bikes.csv"):
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / name).touch()
    assert run("git", "add", "-A", "--dry-run", cwd=clone) == "add 'week-05/bikes.csv'\n"


@pytest.mark.slow
def test_the_wheel_holds_the_course_and_releases_the_same(released, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    ignored = shutil.ignore_patterns(".git", ".venv", ".*_cache", "tests", "*.parquet", "download")
    shutil.copytree(course.ROOT, source, ignore=ignored)
    for name in ("week-99/figures/a.png", "week-99/my-lab.ipynb", "datasets/orders.parquet"):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).touch()
    # By way of the source archive, as `python -m build` goes.
    python("-m", "hatchling", "build", "-t", "sdist", cwd=source, packages=source)
    shutil.unpack_archive(next(source.glob("dist/*.tar.gz")), tmp_path / "sdist")
    for root in (next((tmp_path / "sdist").iterdir()), source):
        python("-m", "hatchling", "build", "-t", "wheel", cwd=root, packages=root)
    wheels = [zipfile.ZipFile(path) for path in tmp_path.glob("**/dist/*.whl")]
    with wheels[0] as wheel, wheels[1] as other:
        assert sorted(wheel.namelist()) == sorted(other.namelist())
        wheel.extractall(site)
    bundled = set(tree(site / "labkit/bundled"))
    assert bundled >= {"week-99/figures/a.png", "week-04/lab.ipynb", "solutions/lab.py"}
    assert [name for name in bundled if re.search(r"\.(parquet|pyc)$|/my-", name)] == []
    shutil.rmtree(site / "labkit/bundled/week-99")
    shutil.rmtree(source)
    (tmp_path / "out").mkdir()  # with the record alone, which has the options and the cases' draw
    (tmp_path / "out" / release.RECORD).write_bytes(released[release.RECORD])
    python("-m", "autograder", "release", "out", cwd=tmp_path, packages=site)
    assert tree(tmp_path / "out") == released
