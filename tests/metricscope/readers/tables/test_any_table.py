"""Known values come back exactly from every layout in docs/formats.md; junk does no harm."""

import contextlib
import json
from collections import Counter
from functools import partial
from itertools import compress
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metricscope.errors import InputError
from metricscope.readers.files import InputFile
from metricscope.readers.tables import read_live
from tests.support.tables import as_files, read, scores_of, truth_of

LABELS = ["Urgent", "Spam", "Card lost", "Loans", "Réclamation", "緊急"]
MARKS = [("0", "1"), ("no", "yes"), ("false", "true"), ("-1", "1")]
NUMERALS = [str, lambda score: str(score).replace(".", ","), lambda score: f"{score * 100:.1f}%"]


class Known:
    """Truth and two models' scores, and one way of writing them down."""

    def __init__(self, random):
        self.random = random
        self.labels = random.sample(LABELS, random.randint(2, 4))
        self.ids = [f"item{number}" for number in random.sample(range(99), random.randint(6, 12))]
        self.truth = {label: self._each_once([0, 1]) for label in self.labels}
        self.classes = self._each_once(self.labels)
        self.old, self.new = (
            {label: [random.randint(1, 999) / 1000 for _ in self.ids] for label in self.labels}
            for _ in range(2)
        )
        self.words, self.numeral = random.choice(MARKS), random.choice(NUMERALS)

    def _each_once(self, values):
        rest = self.random.choices(values, k=len(self.ids) - len(values))
        return self.random.sample([*values, *rest], len(self.ids))

    def marks(self, name="{}"):
        return {name.format(k): [self.words[x] for x in v] for k, v in self.truth.items()}

    def scores(self, model, name="{}"):
        return {name.format(k): [self.numeral(x) for x in v] for k, v in model.items()}

    def table(self, columns):
        return pd.DataFrame({"id": self.ids, **columns})

    def long(self, **columns):
        return pd.concat(
            self.table({"label": label} | {name: each[label] for name, each in columns.items()})
            for label in self.labels
        )

    def saved(self, table, stem):
        """With the rows and the columns in any order."""
        rows, columns = (self.random.sample(range(size), size) for size in table.shape)
        table = table.iloc[rows, columns]
        if self.random.random() < 0.2:
            return InputFile(f"{stem}.jsonl", table.to_json(orient="records", lines=True).encode())
        text = table.to_csv(index=False, sep=self.random.choice(",;\t|"))
        encoding = self.random.choice(["utf-8", "utf-8-sig", "utf-16"])
        return InputFile(f"{stem}.csv", text.encode(encoding))


# Each layout gives the table of predictions, that of the truth if it is apart, and the right
# truth and scores.
def one_label(known, truth, score, called="positive"):
    first = known.labels[0]
    table = known.table({truth: known.marks()[first], score: known.scores(known.old)[first]})
    return table, None, {called: known.truth[first]}, {"m": {called: known.old[first]}}


def two_named_classes(known):
    table, _, truth, scores = one_label(known, "label", "score", "spam")
    return table.assign(label=[("ham", "spam")[x] for x in truth["spam"]]), None, truth, scores


def predict_proba(known):
    table, _, truth, scores = one_label(known, "label", "prob_1")
    rest = [known.numeral(round(1 - score, 3)) for score in scores["m"]["positive"]]
    return table.assign(prob_0=rest), None, truth, scores


def wide(known, truth, score):
    table = known.table(known.marks(truth) | known.scores(known.old, score))
    return table, None, known.truth, {"m": known.old}


def two_files(known):
    tables = known.table(known.scores(known.old)), known.table(known.marks())
    return *tables, known.truth, {"m": known.old}


def one_true_class(known):
    truth = {label: [int(each == label) for each in known.classes] for label in known.labels}
    table = known.table({"class": known.classes} | known.scores(known.old))
    return table, None, truth, {"m": known.old}


def label_lists(known, write):
    rows = zip(*known.truth.values(), strict=True)
    cells = [write(list(compress(known.labels, row))) for row in rows]
    table = known.table({"labels": cells} | known.scores(known.old))
    return table, None, known.truth, {"m": known.old}


def long(known):
    table = known.long(truth=known.marks(), score=known.scores(known.old))
    return table, None, known.truth, {"m": known.old}


def long_in_two_files(known):
    # Such a truth names only the items that have a label.
    first, second = (known.truth[label] for label in known.labels[:2])
    first[:] = [int(not other) for other in second]
    truth = known.long(has=known.truth).query("has == 1").drop(columns="has")
    return known.long(score=known.scores(known.old)), truth, known.truth, {"m": known.old}


def two_models_of_one_label(known):
    table, _, truth, scores = one_label(known, "label", "score_old")
    first = known.labels[0]
    table["score_new"] = known.scores(known.new)[first]
    models = {"score_old": scores["m"], "score_new": {"positive": known.new[first]}}
    return table, None, truth, models


def two_models_wide(known):
    scores = known.scores(known.old, "old_{}") | known.scores(known.new, "new_{}")
    models = {"old": known.old, "new": known.new}
    return known.table(known.marks() | scores), None, known.truth, models


def model_column(known):
    models = {"old": known.old, "new": known.new}
    parts = [
        known.table({"model": name} | known.marks() | known.scores(each, "{}_score"))
        for name, each in models.items()
    ]
    return pd.concat(parts), None, known.truth, models


def decisions(known):
    table, _, truth, scores = one_label(known, "label", "score")
    human = known.truth[known.labels[1]]
    return table.assign(human=human), None, truth, scores | {"human": {"positive": human}}


def top_class(known):
    _, _, truth, _ = one_true_class(known)
    # The top class cannot be less likely than chance.
    top, sure = known.classes[::-1], [known.random.randint(501, 999) / 1000 for _ in known.ids]
    rest = [round(1 - score, 3) if len(known.labels) == 2 else 0 for score in sure]
    scores = {label: np.where(np.equal(top, label), sure, rest).tolist() for label in known.labels}
    table = known.table({"predicted": top, "confidence": list(map(known.numeral, sure))})
    return table, known.table({"class": known.classes}), truth, {"m": scores}


LAYOUTS = {
    "label,score": partial(one_label, truth="label", score="score"),
    "LABEL,Score": partial(one_label, truth="LABEL", score=" Score "),
    "y_true,y_pred": partial(one_label, truth="y_true", score="y_pred"),
    "fraud,score": partial(one_label, truth="fraud", score="score", called="fraud"),
    "A,A_score": partial(wide, truth="{}", score="{}_score"),
    "true_A,pred_A": partial(wide, truth="true_{}", score="pred_{}"),
    **{f"A{mark}B": partial(label_lists, write=mark.join) for mark in ";,|"},
    "[A,B]": partial(label_lists, write=partial(json.dumps, ensure_ascii=False)),
} | {
    layout.__name__: layout
    for layout in (
        *(two_named_classes, predict_proba, two_files, one_true_class, long, long_in_two_files),
        *(two_models_of_one_label, two_models_wide, model_column, decisions, top_class),
    )
}


def by_id(ids, by_label):
    return {label: dict(zip(ids, values, strict=True)) for label, values in by_label.items()}


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_known_values_are_read_exactly(layout, seed):
    known = Known(Random(seed))
    pred, apart, truth, scores = LAYOUTS[layout](known)
    study = read(known.saved(pred, "m"), None if apart is None else known.saved(apart, "truth"))
    assert by_id(study.ids, truth_of(study)) == by_id(known.ids, truth)
    assert {model: by_id(study.ids, each) for model, each in scores_of(study).items()} == {
        model: by_id(known.ids, each) for model, each in scores.items()
    }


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
def junk(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=5))
    kinds = [draw(st.sampled_from(CELLS)) for _ in names]
    rows = [[draw(st.sampled_from(kind)) for kind in kinds] for _ in range(4)]
    return "\n".join(",".join(row) for row in [names, *rows])


def test_junk_gives_a_sound_study_or_an_input_error():
    outcomes = Counter()

    @settings(max_examples=300)
    @given(junk(), st.none() | junk(), st.none() | st.sampled_from(CHOICES))
    def attempt(pred, truth, choices):
        try:
            study = read(pred, truth, choices=choices)
        except InputError:
            outcomes["refused"] += 1
        else:
            outcomes["read"] += 1
            check_sound(study, pred)

    attempt()
    assert outcomes["read"] >= 15
    assert outcomes["refused"] >= 15


def check_sound(study, pred):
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
