"""Marking guides, as criteria and as prose."""

import pytest

from autograder.course.guides import Criterion, guides, read
from autograder.course.labs import labs
from autograder.course.masters import editions
from labkit.errors import InputError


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
