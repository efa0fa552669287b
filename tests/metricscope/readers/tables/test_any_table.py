"""Whatever the columns are called and hold, the result is a sound study or an input error."""

import contextlib

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from metricscope.errors import InputError
from metricscope.readers.tables import read_live
from tests.support.tables import as_files, read

NAMES = [
    *("id", "id", "label", "label", "labels", "score", "score", "y_true", "y_pred", "model"),
    *("A", "B", "A_score", "pred_B", "true_A", "0", "1", "prob_0", "prob_1", "", "text", "date"),
]
CELLS = [
    ["0", "1"],
    ["0", "1", "", "-1"],
    ["0", "1", "2"],
    ["0.1", "0.5", "0.9"],
    ["0.25", "", "inf", "-3.5", "NaN"],
    ["A", "B"],
    ["A", "B", "A|B", "", "NA", "[]"],
    ["[0.1 0.9]", "[0.7 0.3]", ""],
    ["x", "y", "z", "007", "7"],
    ["2024-01-02", "2024-13-45", "01/02/2024", ""],
    [""],
]
CHOICES = [
    {"truth-kind": "long"},
    {"truth-kind": "lists"},
    {"truth-kind": "classes"},
    {"pred-kind": "long"},
    {"pred-kind": "classes"},
    {"pred-kind": "top-class"},
    {"id-column": "(none)"},
    {"id-column": "label"},
    {"truth-column": "(one for each label)"},
    {"score-column": "A"},
    {"positive-label": "A"},
    {"missing-scores": "rank lowest"},
]


@st.composite
def tables(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=5))
    kinds = [draw(st.sampled_from(CELLS)) for _ in names]
    rows = [[draw(st.sampled_from(kind)) for kind in kinds] for _ in range(4)]
    return "\n".join(",".join(row) for row in [names, *rows])


@settings(max_examples=300)
@given(tables(), st.none() | tables(), st.none() | st.sampled_from(CHOICES))
def test_any_table(pred, truth, choices):
    try:
        study = read(pred, truth, choices=choices)
    except InputError:
        return
    assert study.labels
    assert study.models
    assert len(study.meta) == len(study.ids) > 0
    for label in study.labels:
        assert set(study.truth[label]) <= {-1, 0, 1}
        for model in study.models:
            scores = study.scores[model][label]
            assert scores.shape == study.truth[label].shape == (len(study.ids),)
            assert not np.isinf(scores).any()
    with contextlib.suppress(InputError):
        live = read_live(as_files(pred), study, study.models[0])
        assert all(len(scores) == len(live.meta) for scores in live.scores.values())
