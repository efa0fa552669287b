import json
import math

import numpy as np
import pytest

from metricscope.formatting import jsonable, money, percent, threshold_text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0.0%"),
        (1e-6, "<0.1%"),
        (0.96, "96.0%"),
        (0.99999, ">99.9%"),
        (1, "100.0%"),
        (math.nan, "n/a"),
    ],
)
def test_a_share_is_never_rounded_to_none_or_all(value, text):
    assert percent(value) == text


@pytest.mark.parametrize(
    ("value", "currency", "text"),
    [
        (0.2, "£", "£0.20"),
        (-1234.5, "CHF", "−CHF 1,234"),
        (12, "", "12"),
        (0, "£", "£0.00"),
        (0.002, "$", "$0.002"),
    ],
)
def test_money(value, currency, text):
    assert money(value, currency) == text


def test_a_threshold_is_shown_in_full():
    assert threshold_text(0.1 + 0.2) == "0.30000000000000004"
    assert threshold_text(math.inf) == "flag nothing"


def test_undefined_values_become_null():
    value = {"a": np.array([0.5, np.nan]), "b": (np.int64(2), math.inf)}
    assert json.dumps(jsonable(value)) == '{"a": [0.5, null], "b": [2, null]}'
