"""Rows in every container give the counts that scikit-learn gives."""

import copy
import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import average_precision_score

import metricscope as ms


@pytest.fixture(autouse=True)
def no_other_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error", ms.InputWarning)
        yield


RANDOM = np.random.default_rng(0)
Y = (RANDOM.random(60) < 0.4).astype(int)
P = np.clip(0.35 * Y + 0.65 * RANDOM.random(60), 0, 1)
MARKS = (RANDOM.random((60, 3)) < 0.4).astype(int)
SCORES = 0.35 * MARKS + 0.65 * RANDOM.random((60, 3))
CLASSES = RANDOM.integers(0, 3, 60)
CHANCES = np.exp(2 * np.eye(3)[CLASSES] + RANDOM.normal(size=(60, 3)))
CHANCES /= CHANCES.sum(axis=1, keepdims=True)
NAMES = np.array(["ant", "bee", "cat"])


class Tensor:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


def counts(result):
    return result.to_frame()[["tp", "fp", "fn", "tn"]].to_numpy().tolist()


def expected(truth, scores):
    truth, flags = (np.reshape(each, (len(each), -1)).T for each in (truth == 1, scores >= 0.5))
    return [
        [sum(t & f), sum(~t & f), sum(t & ~f), sum(~t & ~f)]
        for t, f in zip(truth, flags, strict=True)
    ]


ONE_LABEL = {
    "lists": (Y.tolist(), P.tolist()),
    "arrays": (Y == 1, P.astype(">f8")),
    "columns": (Y[:, None] * 1.0, P[:, None]),
    "two columns": (Y, np.c_[1 - P, P]),
    "tensors": (Tensor(Y), Tensor(P)),
    "series": (pd.Series(Y), pd.Series(P, name="p")),
    "nullable": (pd.Series(Y == 1, dtype="boolean"), pd.Series(P, dtype="Float64")),
    "objects": (Y.astype(object), pd.Series(P, dtype=object)),
    "categorical": (pd.Categorical.from_codes(1 - Y, ["spam", "ham"]), P),
    "words": (np.where(Y, "yes", "no"), P),
    "polars": (pl.Series(Y), pl.Series("p", P)),
    "polars enum": (pl.Series(np.where(Y, "spam", "ham")).cast(pl.Categorical), P),
    "arrow": (pa.array(Y), pa.table({"score": P})),
    "one frame": (pd.DataFrame({"y_true": Y, "score": P}), None),
    "one polars frame": (None, pl.DataFrame({"y_true": Y, "score": P})),
    "one dict": ({"y_true": Y, "score": P}, None),
    "records": ([{"y_true": y, "score": p} for y, p in zip(Y, P, strict=True)], None),
    "ids in a dict": ({"id": range(60), "y": Y}, {"id": range(59, -1, -1), "score": P[::-1]}),
}


@pytest.mark.parametrize("case", ONE_LABEL)
def test_one_label(case):
    result = ms.evaluate(*ONE_LABEL[case])
    assert counts(result) == expected(Y, P)
    assert result.to_dict()["models"]["model"]["map"] == pytest.approx(
        average_precision_score(Y, P)
    )


SEVERAL = {
    "arrays": (MARKS, SCORES),
    "nested lists": (MARKS.tolist(), SCORES.tolist()),
    "sparse": (sparse.csr_array(MARKS), np.asfortranarray(SCORES)),
    "frame and array": (pd.DataFrame(MARKS, columns=NAMES), SCORES),
    "columns in another order": (
        pl.DataFrame(MARKS, list(NAMES)),
        pd.DataFrame(SCORES, columns=NAMES).iloc[:, ::-1],
    ),
    "dicts of columns": (dict(zip(NAMES, MARKS.T)), dict(zip(NAMES, SCORES.T))),  # noqa: B905
    "sets of labels": (
        [set(NAMES[row == 1]) for row in MARKS],
        pd.DataFrame(SCORES, columns=NAMES),
    ),
    "a pair for each label": (MARKS, [np.c_[1 - each, each] for each in SCORES.T]),
}


@pytest.mark.parametrize("case", SEVERAL)
def test_several_labels(case):
    result = ms.evaluate(*SEVERAL[case])
    assert list(result.to_dict()["models"]) == ["model"]
    assert sorted(counts(result)) == sorted(expected(MARKS, SCORES))


@pytest.mark.parametrize(
    ("truth", "pred", "options", "labels"),
    [
        (CLASSES, CHANCES, {}, ["0", "1", "2"]),
        (CLASSES + 1, CHANCES, {}, ["1", "2", "3"]),
        (CLASSES, CHANCES, {"names": NAMES}, NAMES),
        (NAMES[CLASSES].tolist(), CHANCES, {}, NAMES),
        (pd.Series(NAMES[CLASSES], dtype="category"), dict(zip(NAMES, CHANCES.T)), {}, NAMES),  # noqa: B905
        (NAMES[CLASSES], CHANCES[:, ::-1], {"label_map": {0: "cat", 2: "ant"}}, NAMES),
    ],
)
def test_classes(truth, pred, options, labels):
    result = ms.evaluate(truth, pred, **options)
    assert result.to_frame()["label"].tolist() == list(labels)
    assert counts(result) == expected(np.eye(3)[CLASSES], CHANCES)


def test_a_dict_is_models_unless_its_keys_are_labels():
    result = ms.evaluate(Y, {"a/b.csv": P, "pair": np.c_[1 - P**2, P**2]})
    assert result.to_frame()["model"].tolist() == ["a/b.csv", "pair"]
    assert counts(result) == expected(Y, P) + expected(Y, P**2)
    with pytest.raises(ms.InputError, match="models or columns"):
        ms.evaluate(NAMES[CLASSES], {"ant": P, "baseline": P})


@pytest.mark.parametrize("kind", [np.float16, np.float32])
def test_a_score_keeps_its_precision(kind):
    scores = np.array([0.7, 0.1, 0.7, 0.2], dtype=kind)
    data = ms.load([1, 0, 1, 0], scores)
    assert data.study.item_scores("model")["positive"].tolist() == scores.tolist()
    assert counts(ms.evaluate(data, threshold=scores[0])) == [[2, 0, 0, 2]]


@pytest.mark.parametrize(
    "blanked",
    [
        lambda values, gone: np.where(gone, np.nan, values),
        lambda values, gone: np.ma.array(values, mask=gone),
        lambda values, gone: pd.DataFrame(values).mask(gone),
    ],
)
def test_blank_rows_do_not_shift_the_others(blanked):
    rows = np.arange(60)[:, None].repeat(3, axis=1)
    truth, scores = blanked(MARKS, rows == 3), blanked(SCORES, rows == 40)
    with pytest.warns(ms.InputWarning, match="not scored"):
        result = ms.evaluate(truth, scores, missing_scores="leave out")
    assert counts(result) == expected(*(np.delete(each, [3, 40], 0) for each in (MARKS, SCORES)))


@pytest.mark.parametrize(
    ("truth", "pred", "words"),
    [
        (np.where(Y, "cat", "dog"), P, "positive_label="),
        (MARKS[:12].repeat(3, axis=1), SCORES[:12].repeat(3, axis=1), "kind='labels'"),
        (Y, P[1:], "59 rows"),
        (CLASSES, np.c_[CHANCES, P].repeat(2, axis=1)[:, 1:], "label_map="),
        (P, Y, "swapped"),
        (Y, [], "empty"),
        (Y, 0.5, "single float"),
        (Y, iter(P), "not read"),
        (Y, P * 1j, "complex"),
        (Y, np.zeros((60, 4, 4)), "rows are expected"),
    ],
)
def test_what_is_in_doubt_is_refused_without_a_flag(truth, pred, words):
    with pytest.raises(ms.InputError, match=words) as raised:
        ms.evaluate(truth, pred)
    assert "--" not in str(raised.value)


def test_arguments_are_neither_changed_nor_kept(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    truth = pd.DataFrame({"id": range(60), "y": Y}, index=range(100, 160))
    scores, costs = P.copy(), {"positive": 5}
    before = copy.deepcopy(truth)
    data = ms.load(truth, scores, cost_fn=costs)
    pd.testing.assert_frame_equal(truth, before)
    assert (scores == P).all()
    assert scores.flags.writeable
    truth["y"], scores[:], costs["positive"] = 0, 0, 1
    result = ms.evaluate(data)
    result.to_dict()["models"].clear()
    assert counts(result) == expected(Y, P)
    assert result.to_frame()["cost_fn"].item() == 5
    assert pickle.loads(pickle.dumps(data)).study.digests == data.study.digests
    assert not list(tmp_path.iterdir())


TRUTH, PRED = (pd.Series(each, index=np.arange(60) * 3 + 7) for each in (Y, P))
SHUFFLED = PRED.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    ("truth", "pred", "options"),
    [
        (TRUTH, PRED, {}),
        (TRUTH, SHUFFLED, {}),
        (TRUTH, P, {}),
        (TRUTH, pd.concat([SHUFFLED, pd.Series([0.5], [1000])]), {}),
        (pl.DataFrame({"id": TRUTH.index, "y": Y}), SHUFFLED.rename_axis("id"), {}),
        (Y, PRED, {}),
        (TRUTH.rename(str), SHUFFLED.rename(str), {}),
        (TRUTH.rename_axis("key"), SHUFFLED.rename_axis("key").reset_index(name="score"), {}),
        (TRUTH.rename(lambda n: n % 5), PRED.rename(lambda n: n % 5), {}),
        (TRUTH, pd.Series(P), {"id_column": "(none)"}),
        (pd.Series(Y), pd.Series(P).iloc[::-1], {"id_column": "index"}),
        (pd.DataFrame({"id": range(60), "y": Y}, TRUTH.index), SHUFFLED, {}),
        (
            pd.DataFrame({"id": range(60), "y": Y}),
            pd.DataFrame({"id": range(59, -1, -1), "score": P[::-1]}, index=range(5, 65)),
            {},
        ),
        (
            pd.Series(Y, pd.MultiIndex.from_product([range(6), range(10)])),
            pd.Series(P, pd.MultiIndex.from_product([range(6), range(10)])).iloc[::-1],
            {},
        ),
        (
            pd.Series(Y, pd.date_range("2024-01-01", periods=60)),
            pd.Series(P, pd.date_range("2024-01-01", periods=60)).iloc[::-1],
            {},
        ),
    ],
)
def test_rows_meet_their_own_scores(truth, pred, options):
    assert counts(ms.evaluate(truth, pred, **options)) == expected(Y, P)


def test_each_model_and_the_metadata_join_on_their_own_index():
    meta = pd.DataFrame({"size": np.arange(60)}, TRUTH.index).iloc[::-1]
    data = ms.load(TRUTH, {"a": P, "b": SHUFFLED}, meta=meta)
    assert counts(ms.evaluate(data)) == expected(Y, P) * 2
    assert data.study.meta["size"].tolist() == list(range(60))
    assert data.study.ids.tolist() == [str(each) for each in TRUTH.index]


@pytest.mark.parametrize(
    ("truth", "pred", "rows"),
    [
        (TRUTH, PRED.iloc[5:], slice(5, None)),
        (pd.Series(Y), pd.Series(P).iloc[5:], slice(5, None)),
        (pd.Series(Y).iloc[::-1], pd.Series(P), slice(None)),
    ],
)
def test_a_join_that_may_not_be_meant_warns_at_the_callers_line(truth, pred, rows):
    with pytest.warns(ms.InputWarning) as caught:
        result = ms.evaluate(truth, pred)
    assert counts(result) == expected(Y[rows], P[rows])
    assert "on the index" in str(caught[0].message)
    assert caught[0].filename == __file__
    assert "--" not in str(caught[0].message)
    assert result.to_dict()["warnings"][0] == str(caught[0].message)


@pytest.mark.parametrize(
    ("truth", "pred"),
    [
        (TRUTH, pd.Series(P)),
        (pd.Series(Y), PRED),
        (pd.Series(Y), pd.Series(P[:50])),
        (TRUTH, PRED.rename(lambda n: n + 1)),
        (TRUTH.rename(lambda n: n % 5), SHUFFLED.rename(lambda n: n % 5)),
        (Y, {"a": PRED, "b": SHUFFLED}),
        (pl.DataFrame({"user_id": TRUTH.index, "y": Y}), SHUFFLED),
        (TRUTH, pl.DataFrame({"id": SHUFFLED.index, "score": P})),
    ],
)
def test_indexes_that_do_not_match_are_never_joined_in_order(truth, pred):
    with pytest.raises(ms.InputError, match="id_column="):
        ms.evaluate(truth, pred)


@given(
    st.lists(st.integers(0, 59), unique=True, min_size=25), st.permutations(range(60)), st.data()
)
@settings(max_examples=25)
def test_whatever_rows_are_picked_each_meets_its_own_score(picked, order, data):
    """The ids are numbers or text, in an index with or without a name."""
    ids = data.draw(
        st.sampled_from([np.arange(60), np.arange(60) + 1, TRUTH.index.map("n{}".format)])
    )
    index = pd.Index(ids, name=data.draw(st.sampled_from([None, "id", "case"])))
    assume(picked != list(range(len(picked))))  # A plain count that lacks rows is refused.
    rows = data.draw(st.permutations([picked, list(order)]))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ms.InputWarning)
        result = ms.evaluate(pd.Series(Y, index).iloc[rows[0]], pd.Series(P, index).iloc[rows[1]])
    assert counts(result) == expected(Y[picked], P[picked])


@pytest.mark.parametrize("truth", [Y, Y == 1, Y.tolist(), pd.Series(Y)])
@pytest.mark.parametrize("pred", [P, np.c_[1 - P, P]])
def test_a_label_with_no_name_takes_the_one_in_the_keywords(truth, pred):
    row = ms.evaluate(truth, pred, cost_fn={"Urgent": 5}, cost_fp=0).to_frame().squeeze()
    assert (row["label"], row["cost"]) == ("Urgent", 5 * (P[Y == 1] < 0.5).sum())


@pytest.mark.parametrize(
    ("truth", "label"), [(Y, "negative"), (Y, 0), (pd.Series(Y, name="Spam"), "Urgent")]
)
def test_no_label_is_renamed_into_another(truth, label):
    with pytest.raises(ms.InputError, match="no label"):
        ms.evaluate(truth, P, cost_fn={label: 5})


def test_the_name_of_class_0_is_never_given_to_class_1():
    with pytest.raises(ms.InputError, match="no label"):
        ms.evaluate(Y, P, names=["dog", "cat"], cost_fn={"dog": 5})
