import numpy as np
import pandas as pd
import pytest

from metrics_core import apply_decision


def decision(kind="labels", **thresholds):
    entries = {
        label: {"action": cut, "threshold": None}
        if isinstance(cut, str)
        else {"action": "threshold", "threshold": cut}
        for label, cut in thresholds.items()
    }
    return {"type": "metricscope-decision", "format": 1, "kind": kind, "models": {"m": entries}}


def test_columns_follow_the_decision_or_the_names_given():
    three = decision(a=0.5, b="flag_nothing", c="flag_everything")
    assert apply_decision(three, [[0.5, 1, 0]]).tolist() == [[True, False, True]]
    assert apply_decision(three, [[0, 0.4]], ["c", "a"]).tolist() == [[True, False]]
    assert apply_decision(three, [0.4, 0.5], "a").tolist() == [False, True]


def test_a_frame_is_matched_by_name_and_compared_in_each_columns_precision():
    frame = pd.DataFrame({"b": [0.2], "a": np.float32([0.7])})
    assert apply_decision(decision(a=0.7, b=0.3), frame).tolist() == [[False, True]]


def test_bytes_are_fractions_only_in_masks():
    scores = np.uint8([[127, 128]])
    assert apply_decision(decision("masks", foreground=0.5), scores).tolist() == [[False, True]]
    assert apply_decision(decision(points=128), scores).tolist() == [[False, True]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scores": [0.1, 0.2, 0.3]}, "for 2 labels"),
        ({"scores": [0.1], "labels": "c"}, "no label 'c'"),
        ({"scores": [np.nan, 0.1]}, "NaN"),
        ({"scores": [0.1, 0.1], "model": "other"}, "no model 'other'"),
    ],
)
def test_a_mismatch_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        apply_decision(decision(a=0.5, b=0.5), **arguments)
