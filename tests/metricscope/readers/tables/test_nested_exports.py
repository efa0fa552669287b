"""What pandas, Hugging Face and Spark write, against scikit-learn on the same numbers."""

import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from sklearn.metrics import average_precision_score

from metrics_core.measures import AP
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.sources import collect
from tests.support.tables import noted, read, refusal, scores_of, truth_of

RANDOM = np.random.default_rng(0)
TRUTH = (RANDOM.random(60) < 0.4).astype(int)
SCORES = np.round(1 / (1 + np.exp(1 - 2 * TRUTH + RANDOM.normal(size=60))), 4)
TRUTH_CSV = "\n".join(["label", *map(str, TRUTH)])
EXPECTED = pytest.approx(average_precision_score(TRUTH, SCORES))
RANKED = [
    sorted(
        [{"label": "LABEL_0", "score": round(1 - s, 4)}, {"label": "LABEL_1", "score": s}],
        key=lambda each: -each["score"],
    )
    for s in SCORES.tolist()
]
VECTOR = pa.struct(
    {
        "type": pa.int8(),
        "size": pa.int32(),
        "indices": pa.list_(pa.int32()),
        "values": pa.list_(pa.float64()),
    }
)


def as_json(document):
    return InputFile("m.json", json.dumps(document).encode())


def as_lines(rows):
    return InputFile("m.jsonl", "\n".join(map(json.dumps, rows)).encode())


def as_parquet(table):
    stream = io.BytesIO()
    parquet.write_table(table, stream)
    return InputFile("m.parquet", stream.getvalue())


def ap(study):
    (model,), (label,) = study.models, study.labels
    return study.value(AP, model, label)


@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table"])
@pytest.mark.parametrize("index", [None, [f"id_{n}" for n in range(60)], list(range(200, 80, -2))])
@pytest.mark.parametrize("kind", [int, float])
def test_every_orient_of_pandas(orient, index, kind):
    frame = pd.DataFrame({"label": TRUTH.astype(kind), "score": SCORES}, index=index)
    study = read(InputFile("m.json", frame.to_json(orient=orient).encode()))
    assert scores_of(study) == {"m": {"positive": SCORES.tolist()}}
    assert truth_of(study) == {"positive": TRUTH.tolist()}
    assert study.meta.columns.empty
    if index and orient != "records":
        assert list(study.ids) == list(map(str, index))


@pytest.mark.parametrize("orient", ["columns", "index", "values", "split"])
@pytest.mark.parametrize("shape", [(40, 3), (4, 12)])
def test_numbered_rows_of_numbered_classes_are_not_transposed(orient, shape):
    scores = np.random.default_rng(1).dirichlet(np.ones(shape[1]), shape[0]).round(8)
    truth = pd.DataFrame(np.eye(shape[1], dtype=int)[np.arange(shape[0]) % shape[1]])
    text = pd.DataFrame(scores).to_json(orient=orient)
    study = read(InputFile("m.json", text.encode()), truth.to_numpy())
    np.testing.assert_allclose(list(scores_of(study)["m"].values()), scores.T)


@pytest.mark.parametrize("orient", ["index", "records", "split", "table"])
def test_a_series_of_scores(orient):
    text = pd.Series(SCORES, name="score").to_json(orient=orient)
    assert ap(read(InputFile("m.json", text.encode()), TRUTH_CSV)) == EXPECTED


@pytest.mark.parametrize(
    "file",
    [
        as_json(RANKED),
        as_lines(RANKED),
        as_lines({"text": "a b c", "predictions": row} for row in RANKED),
        as_parquet(pa.table({"output": RANKED})),
        InputFile("m.csv", pd.DataFrame({"pred": RANKED}).to_csv(index=False).encode()),
    ],
    ids=["json", "lines", "within-records", "parquet", "csv"],
)
def test_a_list_of_scored_labels_for_each_row(file):
    assert ap(read(file, TRUTH_CSV)) == EXPECTED


@pytest.mark.parametrize("save", [as_json, as_lines])
@pytest.mark.parametrize("top", [0, slice(1)], ids=["alone", "in-a-list"])
def test_only_the_top_label_of_two(save, top):
    assert ap(read(save([row[top] for row in RANKED]), TRUTH_CSV)) == EXPECTED


def test_scored_labels_under_each_id_are_joined_by_it():
    truth = "\n".join(["id,label", *(f"r{n},{TRUTH[n]}" for n in reversed(range(60)))])
    assert ap(read(as_json({f"r{n}": row for n, row in enumerate(RANKED)}), truth)) == EXPECTED


def test_a_label_scored_twice_in_a_row_is_refused():
    error = refusal(as_json([RANKED[0], [RANKED[1][0]] * 2]), "label / 0 / 1")
    assert (error.place, "twice" in error.cause) == ("row 2", True)


def dense(values):
    return {"type": 1, "values": values}


def test_a_partitioned_folder_from_spark(tmp_path):
    sites = {"north": slice(0, 20), "far%20south": slice(20, 50)}
    sites |= {"__HIVE_DEFAULT_PARTITION__": slice(50, 60), "nowhere": slice(0, 0)}
    features = {"type": 0, "size": 2**18, "indices": [5], "values": [1.0]}
    table = pa.table(
        {
            "label": TRUTH.astype(float),
            "features": pa.array([features] * 60, VECTOR),
            "rawPrediction": pa.array([dense([9 - 9 * s, 9 * s]) for s in SCORES], VECTOR),
            "probability": pa.array([dense([1 - s, s]) for s in SCORES], VECTOR),
            "prediction": (SCORES > 0.5).astype(float),
        }
    )
    for site, rows in sites.items():
        (folder := tmp_path / f"site={site}").mkdir()
        parquet.write_table(table[rows], folder / "part-00000.snappy.parquet")
        (folder / ".part-00000.snappy.parquet.crc").write_bytes(b"crc")
    for litter in ("_SUCCESS", "_committed_1", "_metadata"):
        (tmp_path / litter).write_bytes(b"")
    study = load_study(Inputs({"m": collect([tmp_path])}, choices={"group": "site"}))
    soft = [model for model in study.models if not study.is_hard(model)]
    assert soft
    assert all(study.value(AP, model, "positive") == EXPECTED for model in soft)
    assert study.meta["site"].value_counts().to_dict() == {"far south": 30, "north": 20}
    assert not noted(study, "not tables")


@pytest.mark.parametrize("save", [as_lines, lambda rows: as_parquet(pa.Table.from_pylist(rows))])
def test_sparse_and_dense_vectors_in_one_column(save):
    vectors = [
        {"type": 0, "size": 3, "indices": [2, 0], "values": [0.75, 0.25]},
        dense([0.5, 0.25, 0.25]),
        {"type": 0, "size": 3, "indices": [1], "values": [1.0]},
    ]
    rows = [{"label": n, "probability": each} for n, each in zip((2, 0, 1), vectors, strict=True)]
    expected = {"0": [0.25, 0.5, 0], "1": [0, 0.25, 1], "2": [0.75, 0.25, 0]}
    assert scores_of(read(save(rows))) == {"m": expected}


@pytest.mark.parametrize("name", ["part.{}.csv", "part-{:05}"])
def test_parts_follow_the_order_of_their_numbers(name):
    parts = (
        InputFile(name.format(n), "\n".join(["score", *map(str, scores)]).encode())
        for n, scores in enumerate(np.split(SCORES, 12))
    )
    assert ap(read(tuple(sorted(parts, key=lambda file: file.name)), TRUTH_CSV)) == EXPECTED
