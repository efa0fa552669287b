import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metricscope.errors import Guess, InputError
from metricscope.readers.doubts import Contest, best_assignment, check_reading
from metricscope.readers.mapping import choose_map, map_text, parse_map
from metricscope.readers.reading import Reading

GUESS = Guess("positive-label:m", "The class", "yes", ("yes", "no"))


def check(skill, rival, luck=0.05, choices=None, named=False):
    def trial(random):
        best = rival if random is None else luck * random.random()
        return Contest(skill, best, "no", "for the other class", lambda: (0.23, 0.99))

    reading = Reading(choices or {})
    check_reading(reading, GUESS, trial, file="m.csv", measure="mAP", named=named)
    return reading


def test_a_rival_that_fits_far_better_is_a_question_that_shows_both():
    with pytest.raises(InputError) as caught:
        check(0.0, 0.9)
    error = caught.value
    assert (error.file, error.question.key) == ("m.csv", GUESS.key)
    assert [value for value, _ in error.question.answers] == ["no", "yes"]
    assert all(part in str(error) for part in ("0.23", "0.99", "--positive-label m=no"))


@pytest.mark.parametrize(("skill", "rival", "luck"), [(0.6, 0.9, 0), (-0.1, 0.1, 0), (0, 0.6, 0.7)])
def test_a_fair_reading_a_poor_rival_and_a_lucky_one_pass(skill, rival, luck):
    assert check(skill, rival, luck).notes == []


@pytest.mark.parametrize("how", [{"named": True}, {"choices": {"positive-label": "yes"}}])
def test_what_names_or_the_user_settled_is_only_warned_of(how):
    reading = check(0.0, 0.9, **how)
    assert len(reading.warnings) == 1
    assert reading.notes == reading.warnings


def test_one_swap_among_many_classes_is_judged_on_the_two_that_move():
    skills = 0.9 * np.eye(10)[[1, 0, *range(2, 10)]]
    best, before, after = best_assignment(skills, np.arange(10))
    assert (best.tolist(), before, after) == ([1, 0, *range(2, 10)], 0, 0.9)
    assert best_assignment(0.5 * np.eye(3) + 0.3, np.arange(3)) is None
    assert best_assignment(np.full((3, 3), 0.1), np.arange(3)) is None


NAMES = st.lists(st.text('ab ,"é=', min_size=1, max_size=4), min_size=3, max_size=3, unique=True)


@given(NAMES.filter(lambda names: "=" not in "".join(names)), NAMES)
def test_a_mapping_reads_back(parts, labels):
    mapping = dict(zip(parts, [*labels[:2], None], strict=True))
    assert parse_map(map_text(mapping), parts, labels) == mapping


def mapped(text):
    reading = Reading({"label-map": text})
    guess = {"0": "a", "p=1": "b", "2": "c"}
    return choose_map(reading, "m", title="", guess=guess, among=("a", "b", "c"), why="", file="m")


def test_a_part_keeps_its_guess_unless_its_label_was_given_away():
    assert mapped("as-read") == {"0": "a", "p=1": "b", "2": "c"}
    assert mapped("p=1=a") == {"0": None, "p=1": "a", "2": "c"}
    assert mapped("0 = c, 2=") == {"0": "c", "p=1": "b", "2": None}


@pytest.mark.parametrize("text", ["7=a", "0=z", "0", "0=a,0=b"])
def test_a_wrong_mapping_is_a_question(text):
    with pytest.raises(InputError) as caught:
        mapped(text)
    assert caught.value.question.parts == ("0", "p=1", "2")
