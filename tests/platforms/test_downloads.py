"""Whose each file of a download is."""

import zipfile

import pytest

from autograder.grading.intake import download
from autograder.grading.intake.students import doubts_about_names, hand_ins
from autograder.results.account.roster import Roster
from autograder.students import Origin, Student
from labkit.errors import InputError
from tests.grading.handing_in import folder_of, zip_of


def owners(source):
    with download.opened(source) as files:
        return [(h.student.label, [f.name for f in h.files], h.late) for h in hand_ins(files)]


@pytest.mark.parametrize("pack", [zip_of, folder_of])
@pytest.mark.parametrize(
    ("name", "student", "file", "late"),
    [
        ("sampleone_12_345_lab_2_3_b.ipynb", "sampleone_12", "lab_2_3_b.ipynb", False),
        ("sampleone_LATE_12_345_lab.ipynb", "sampleone_12", "lab.ipynb", True),
        ("sampleone_12_345_LATE_lab.ipynb", "sampleone_12", "LATE_lab.ipynb", False),
        ("team_1_1001_501_lab.ipynb", "team_1_1001", "lab.ipynb", False),
        ("team_1_LATE_1001_501_lab.ipynb", "team_1_1001", "lab.ipynb", True),
        ("sampleone_1001_501_20251234_lab.ipynb", "sampleone_1001", "20251234_lab.ipynb", False),
        ("cohort_2026_1001_501_lab.ipynb", "cohort_2026_1001", "lab.ipynb", False),
        ("sampleone1001_question_77_501_lab.ipynb", "sampleone_1001", "lab.ipynb", False),
        ("Lab_4_20231234_attempt_2026-10-01-12-00-00_a_b.ipynb", "20231234", "a_b.ipynb", False),
        ("all/Lab 4_jdoe_attempt_2026-10-01-12-00-00_a.ipynb", "jdoe", "a.ipynb", False),
        ("12-67 - A Sample - Oct 1, 2026 100 PM/w/a.ipynb", "A Sample_12", "w/a.ipynb", False),
        (
            "12-67 - A B - Oct 1, 2026 100 PM - a - 2026 101.zip",
            "A B_12",
            "a - 2026 101.zip",
            False,
        ),
        ("LATE_anon_x7Yz_345_lab.ipynb", "anon_x7Yz", "lab.ipynb", True),
        ("sampleone_LATE_12_text.html", "sampleone_12", "text.html", True),
        ("export/sampleone_12_345_lab.ipynb", "sampleone_12", "lab.ipynb", False),
        ("Zoe\u0301 Sample_7_assignsubmission_file_/lab.ipynb", "Zoé Sample_7", "lab.ipynb", False),
        ("A Sample_7_assignsubmission_file/w/lab.ipynb", "A Sample_7", "w/lab.ipynb", False),
        ("A Sample_7_assignsubmission_file_my_lab.ipynb", "A Sample_7", "my_lab.ipynb", False),
        ("all/Participant_7_assignsubmission_file_/a.ipynb", "Participant_7", "a.ipynb", False),
        ("sample1/lab_2024_01_final.ipynb", "sample1", "lab_2024_01_final.ipynb", False),
        ("sample1/week-04/lab.ipynb", "sample1", "week-04/lab.ipynb", False),
        ("submitted/sample1/lab/lab.ipynb", "sample1", "lab/lab.ipynb", False),
        ("sample1.ipynb", "sample1", "sample1.ipynb", False),
    ],
)
def test_whose_file_it_is(tmp_path, pack, name, student, file, late):
    clutter = {"__MACOSX/._lab.ipynb": "", ".DS_Store": ""}
    assert owners(pack(tmp_path / "in", {name: "{}"} | clutter)) == [(student, [file], late)]


@pytest.mark.parametrize(
    "names",
    [
        ["sampleone_1_5_lab.ipynb", "sampleone_2_6_lab.ipynb"],
        ["Sample_1_assignsubmission_file_/lab.ipynb", "Sample_2_assignsubmission_file_/lab.ipynb"],
        ["class/sample1/lab.ipynb", "class/sample2/lab.ipynb"],
        [
            "submitted/sample1/lab/lab.ipynb",
            "submitted/sample2/lab/lab.ipynb",
            "source/lab/lab.ipynb",
        ],
        ["lab_4_1001_ann.ipynb", "lab_4_1002_bob.ipynb"],
        ["hw_4_1001_ann.ipynb", "hw_4_1002_bob.ipynb"],
        ["hw_4_1001_my-lab.ipynb", "hw_4_1002_my-lab.ipynb"],
        ["ann_2025_10_lab.ipynb", "bob_2025_11_lab.ipynb"],
        [f"Lab_4_{user}_doe_attempt_2026-10-01-12-00-00_a.ipynb" for user in "jk"],
        [f"{user}-67 - A Sample - Oct 1, 2026 100 PM/a.ipynb" for user in (12, 13)],
        ["a,b/lab.ipynb", "a;b/lab.ipynb"],
        ["sample_2025_01_lab.ipynb", "other_2025_01_lab.ipynb"],
    ],
)
def test_two_students_stay_two(tmp_path, names):
    with download.opened(zip_of(tmp_path / "in.zip", dict.fromkeys(names, "{}"))) as files:
        assert [len(h.files) for h in hand_ins(files)] == [1, 1]
        assert len({h.student.key for h in hand_ins(files)}) == 2


@pytest.mark.parametrize(
    ("names", "students"),
    [
        ("team_1_11_51_a team_2_12_52_a red_13_53_a", "red_13 team_1_11 team_2_12"),
        ("team_1_1001_51_a sample_1_52_a", "sample_1 team_1_1001"),
        ("one_11_51_2025_a two_12_52_a", "one_11 two_12"),
        ("one_111_51_2025_a one_111_52_b", "one_111"),
        ("group_101_1001_51_a group_102_1002_52_a", "group_101_1001 group_102_1002"),
        ("group_101_1001_51_a red_1002_52_a", "group_101_1001 red_1002"),
        ("one_11_51_lab one_11_52_credit-lab", "one_11"),
    ],
)
def test_the_rest_of_a_download_tells_a_numbered_team_from_a_numbered_file(
    tmp_path, names, students
):
    source = zip_of(tmp_path / "in.zip", {f"{name}.ipynb": "{}" for name in names.split()})
    assert [who for who, *_ in owners(source)] == students.split()


@pytest.mark.parametrize(
    ("name", "origin", "attachment"),
    [
        ("sample_12_345_a.zip", Origin("canvas", "sample", "12"), ("345", "a.zip")),
        ("anon_x7Yz_345_a.ipynb", Origin("canvas", "anon", "x7Yz", True), ("345", "a.ipynb")),
        ("Red_5_assignsubmission_file/a.ipynb", Origin("moodle", "Red", "5"), ("", "")),
    ],
)
def test_the_platforms_own_names_are_kept(tmp_path, name, origin, attachment):
    with download.opened(zip_of(tmp_path / "in.zip", {name: "{}"})) as files:
        [hand_in] = hand_ins(files)
    assert (hand_in.origin, hand_in.files[0].attachment) == (origin, attachment)


@pytest.mark.parametrize("name", ["..", "a/b", "=1+1", "CON", "x" * 300, "<b>", "[a]*"])
def test_a_key_is_a_safe_folder_name(name):
    key = Student(name).key
    assert key != name and len(key) < 70 and not set(key) & set("/\\.<>*[]=")


def test_a_zipped_folder_of_loose_files_is_a_class(tmp_path):
    files = {f"week 4/{name}.ipynb": "{}" for name in ("sample1", "sample2", "sample3")}
    assert [who for who, *_ in owners(zip_of(tmp_path / "in.zip", files))] == [
        "sample1",
        "sample2",
        "sample3",
    ]


def test_a_student_who_handed_in_only_clutter_is_not_lost(tmp_path):
    files = {"sample1/lab.ipynb": "{}", "sample1/.git/HEAD": "", "sample2/._lab.ipynb": ""}
    found = owners(zip_of(tmp_path / "in.zip", files))
    assert found == [("sample1", ["lab.ipynb"], False), ("sample2", [], False)]


def test_an_empty_folder_is_a_student_who_handed_in_nothing(tmp_path):
    (folder_of(tmp_path, {"sample1/lab.ipynb": "{}"}) / "sample2").mkdir()
    assert owners(tmp_path)[1] == ("sample2", [], False)


@pytest.mark.parametrize("name", ["../lab.ipynb", "a/../../x", "/tmp/x", "C:\\x", "a\\..\\..\\x"])
def test_a_zip_that_names_a_path_outside_itself_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="outside itself"):
        owners(zip_of(tmp_path / "in.zip", {name: "x"}))


def test_a_huge_zip_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr("sample1/lab.ipynb", "x")
        archive.getinfo("sample1/lab.ipynb").file_size = 9 * 2**30
    with pytest.raises(InputError, match="more than 8 GB"):
        owners(tmp_path / "in.zip")


def read(tmp_path, files):
    with download.opened(zip_of(tmp_path / "in.zip", files)) as found:
        return hand_ins(found)


def test_blackboards_receipts_give_the_username_and_are_no_part_of_the_work(tmp_path):
    files = {}
    for user, day in (("s_1", 1), ("s_1", 2), ("s_2", 1)):
        start = f"Lab_4_{user}_attempt_2026-10-0{day}-12-00-00"
        files |= {f"{start}.txt": f"Name: A (B) Sample ({user})\r\n", f"{start}_{day}.ipynb": "{}"}
    assert [
        (h.student.label, h.origin.assignment, h.origin.time, h.files[0].name, len(h.files))
        for h in read(tmp_path, files)
    ] == [
        ("A (B) Sample_s_1", "Lab_4", "2026-10-02T12:00:00", "2.ipynb", 1),
        ("A (B) Sample_s_2", "Lab_4", "2026-10-01T12:00:00", "1.ipynb", 1),
    ]


def test_a_translated_blackboard_is_known_by_its_receipts(tmp_path):
    starts = [f"Lab 4_zoe_poging_2026-10-0{day}-12-00-00" for day in (1, 2)]
    files = {f"{start}_a.ipynb": "{}" for start in starts}
    assert [h.origin.platform for h in read(tmp_path, files)] == ["", ""]
    files |= {f"{start}.txt": "Naam: Zoe Sample (zoe)" for start in starts}
    assert [h.student.label for h in read(tmp_path, files)] == ["Zoe Sample_zoe"]


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("Oct 1, 2026 100 PM", "2026-10-01T13:00:00"),
        ("Oct 1, 2026 1205 AM", "2026-10-01T00:05:00"),
        ("October 1, 2026 1205\u202fPM", "2026-10-01T12:05:00"),
        ("01 October 2026 2026", "2026-10-01T20:26:00"),
        ("1 Oct, 2026 9_05 p.m.", "2026-10-01T21:05:00"),
        ("2026-10-01 1300", "2026-10-01T13:00:00"),
        ("01-10-2026 1300", ""),
        ("1 okt. 2026 1300", ""),
    ],
)
def test_brightspaces_time_is_read_or_left_unknown(tmp_path, written, time):
    files = {f"12-67 - A Sample - {written}/a.ipynb": "{}", "index.html": ""}
    assert [(h.student.label, h.origin.time) for h in read(tmp_path, files)] == [
        ("A Sample_12", time)
    ]


@pytest.mark.parametrize(
    ("names", "doubts"),
    [
        ("ann,ann (1),bob", ["ann and ann (1)"]),
        ("jdoe_attempt1,jdoe_attempt2,bob_attempt1", ["jdoe_attempt1 and jdoe_attempt2"]),
        ("ann_my-lab,ann_credit-lab,bob_my-lab", ["ann_credit-lab and ann_my-lab"]),
        ("sample1,sample2,sample3", []),
        ("jd12,jd45,Ann Lee,Ann Wu", []),
        ("1001_v1,1001_v2,1002_v1x", ["1001_v1 and 1001_v2"]),
        ("cs_12345_1001_ann,cs_12345_1002_bob", ["cs_12345: ann.ipynb, bob.ipynb"]),
        ("ann_101_501_lab,from an email", ["from an email"]),
    ],
)
def test_names_that_were_not_understood_are_said(tmp_path, names, doubts):
    everyone = read(tmp_path, {f"{name}.ipynb": "{}" for name in names.split(",")})
    assert [line for _, line in doubts_about_names(everyone, Roster([]))] == doubts
