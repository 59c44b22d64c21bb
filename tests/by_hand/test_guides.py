"""Marking guides, as criteria and as prose."""

from dataclasses import replace

import pytest

from autograder.course.guides import Criterion, as_asked, guides, read
from autograder.course.labs import labs
from autograder.course.masters import editions
from labkit.errors import InputError
from tests.by_hand.made_up import graded, marks, notebook, page_data, place
from tests.promises.test_started_notebooks import started
from tests.results.helpers import feedback


@pytest.mark.parametrize("lab", labs())
def test_every_question_has_criteria_that_add_up_to_its_points(lab):
    assert list(guides(lab)) == list(labs()[lab].questions)
    for name, guide in guides(lab).items():
        assert sum(criterion.points for criterion in guide.criteria) == labs()[lab].questions[name]
        assert len(guide.criteria) <= 9, "a marker has one key for each"
        assert guide.question and guide.model_answer
        assert "Marking guide" not in guide.question + guide.model_answer + guide.note


def test_a_guide_has_a_note_and_criteria_that_may_wrap():
    cell = "Yes.\n\n- 2: part of the answer\n\n**Marking guide.** Be kind.\n\n"
    cell += "- 0.5: One\n  line.\n- 1.5: Two."
    guide = read("lab", "why", 2, "Why?", cell)
    assert (guide.model_answer, guide.note) == ("Yes.\n\n- 2: part of the answer", "Be kind.")
    assert guide.criteria == (Criterion(0.5, "One line."), Criterion(1.5, "Two."))


def test_criteria_that_do_not_add_up_are_refused():
    with pytest.raises(InputError, match="why add up to 1, but the question has 2"):
        read("lab", "why", 2, "Why?", "Yes.\n\n**Marking guide.**\n\n- 1: One.")


def test_the_first_release_s_guides_in_prose_are_notes_without_criteria():
    first = [each for lab in labs() for each in editions(lab) if each.name == "005ef18"]
    solved = [cell.solved for each in first for cell in each.cells]
    sources = [text for text in solved if "**Marking guide.**" in text]
    assert len(sources) == 24
    for source in sources:
        guide = read("lab", "why", 3, "Why?", source)
        assert not guide.criteria and guide.note and source.endswith(guide.note)


@pytest.mark.parametrize("lab", labs())
def test_every_edition_has_a_guide_that_is_worth_todays_points(lab):
    for edition in editions(lab):
        for name, today in guides(lab).items():
            asking = edition.cells[edition.places[name] - 1].source
            guide = as_asked(replace(today, points=10), asking) if edition.name else today
            assert guide.question in asking and "points.**" not in guide.question
            assert "SOLUTION" not in repr(guide) and guide.model_answer
            if guide.edition and guide.criteria:
                assert sum(criterion.points for criterion in guide.criteria) == pytest.approx(10)
            assert edition.name or as_asked(today, asking) is today


def test_a_student_is_marked_by_the_criteria_of_their_own_edition(tmp_path):
    then, now = (
        "names something to monitor, and a level at which to stop",
        guides("lab")["model_card"].criteria[3].text,
    )
    old = started("be99d2e", "lab")
    old.cells[place(old, "model_card")].source = "My card."
    results = graded(tmp_path, {"old": old, "new": notebook("lab", model_card="My card.")})
    marks(results, "--out", tmp_path, "--names")
    shown = {
        answer["student"]: question["criteria"][3]["text"]
        for question in page_data(tmp_path / "marker-1.html")["questions"]
        for answer in question["answers"]
        if question["item"] == "model_card"
    }
    assert then in shown["old"] and then not in shown["new"]
    rows = "student,item,points,criteria\nold,model_card,1,4\nnew,model_card,1,4"
    (tmp_path / "marks.csv").write_text(rows)
    assert marks(results, "--add", tmp_path / "marks.csv")[0] == 0
    assert f'Met "Before using it" {then}. Missed' in feedback(results, "old", "lab")
    assert f"Met {now} Missed" in feedback(results, "new", "lab")
