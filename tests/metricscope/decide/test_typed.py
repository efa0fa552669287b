import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metricscope.decide.typed import (
    amount_from,
    number_from,
    percentage_from,
    share_from,
    threshold_from,
    typed_text,
)

MARKS = {"2,5": 2.5, "0,5": 0.5, "0,125": 0.125, ",5": 0.5, "1234,567": 1234.567, "1.200": 1.2}
GROUPS = {"1,200": 1200, "1.200,50": 1200.5, "1,200.50": 1200.5, "1.200.000": 1.2e6, "1e3": 1000}
SIGNS = {"£4": 4, " 4,20 € ": 4.2, "CHF 1'200": 1200, "1\u202f200,5": 1200.5, "5.": 5}


@pytest.mark.parametrize(("text", "amount"), (MARKS | GROUPS | SIGNS).items())
def test_amounts_are_read_as_people_write_them(text, amount):
    assert amount_from(text, "CHF") == amount


@pytest.mark.parametrize(
    "text",
    [
        "",
        ".",
        "£",
        "4£5",
        "1,2,3",
        "1 2",
        "1,20.5",
        "5k",
        "5%",
        "nan",
        "inf",
        "1e999",
        "1e101",
        "-1",
    ],
)
def test_junk_and_impossible_amounts_are_refused(text):
    with pytest.raises(ValueError, match="is not"):
        amount_from(text)


@given(st.integers(0, 10**11), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_grouped_amount_is_read_and_shown_back_unchanged(cents, marks):
    text = f"{cents // 100:,}.{cents % 100:02}".translate(str.maketrans(",.", marks))
    assert amount_from(text) == amount_from(typed_text(cents / 100)) == cents / 100


def test_a_percent_sign_means_what_the_box_asks_for():
    assert percentage_from("95%") == percentage_from("95") == 95
    assert number_from("57 %") == share_from("0,57") == 0.57
    with pytest.raises(ValueError, match=r"type 0\.85"):
        share_from("85")


def test_a_threshold_must_lie_among_the_scores():
    assert threshold_from("50", 0, 100) == 50
    assert threshold_from("−2,5", -8, 8) == -2.5
    assert threshold_from("Flag everything", 0, 1) == -math.inf
    with pytest.raises(ValueError, match="to flag nothing"):
        threshold_from("50", -8, 8)
