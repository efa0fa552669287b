"""Small random studies of each kind, with two models, gaps and metadata."""

from dataclasses import replace

import numpy as np
import pandas as pd

from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.study.labels.study import LabelStudy
from tests.support import detections
from tests.support.mask_files import blobs, patches, study_of

MODELS, LABELS = ("m", "other"), ("a", "b", "c")


def metadata(rng, size):
    meta = pd.DataFrame(
        {
            "site": rng.choice(["north", "south", "a&b=c"], size),
            "age": rng.integers(18, 60, size).astype(float),
            "sent": pd.Timestamp("2025-01-06") + pd.to_timedelta(rng.integers(0, 999, size), "h"),
        }
    )
    return meta.mask(rng.random(meta.shape) < 0.1)


def rows(seed, size=240, one_class=False):
    """Scores are float32 and often tied. They are poor in the north, and some are plain wrong."""
    rng = np.random.default_rng(seed)
    meta = metadata(rng, size)
    words = ["Rain", "rain.*", "sun", "50%", "ΟΔΟΣ"]
    meta["text"] = [" ".join(rng.choice(words, rng.integers(1, 4))) for _ in range(size)]
    has = np.eye(3)[rng.integers(0, 3, size)].T if one_class else rng.random((3, size)) < 0.35
    truth = np.where(rng.random(size if one_class else (3, size)) < 0.05, -1, has).astype(np.int8)
    seen = np.where(rng.random(size) < 0.03, 1 - has, has * (meta["site"] != "north").to_numpy())

    def scores():
        values = np.clip(0.2 + 0.6 * seen + rng.normal(0, 0.15, seen.shape), 0, 1).round(2)
        values[rng.random(seen.shape) < 0.04] = np.nan
        return dict(zip(LABELS, values.astype(np.float32), strict=True))

    return LabelStudy(
        ids=pd.Index([f"r{row}" for row in range(size)]),
        labels=LABELS,
        models=MODELS,
        meta=meta,
        text_column="text",
        truth=dict(zip(LABELS, truth, strict=True)),
        scores={model: scores() for model in MODELS},
    )


def classes(seed):
    return rows(seed, one_class=True)


def _described(study, seed):
    return replace(study, meta=metadata(np.random.default_rng(seed), len(study.ids)))


def masks(seed, size=8):
    rng = np.random.default_rng(seed)
    truth = [blobs(rng, rng.integers(1, 6)).astype(np.uint8) for _ in range(size)]

    def soft(mask):
        strength = rng.integers(40, 250, 10)[mask] * (mask > 0) + 150 * (blobs(rng, 2) > 0)
        return np.minimum(strength + rng.integers(0, 20, mask.shape), 255).astype(np.uint8)

    models = {"m": [*map(soft, truth)], "other": [*map(soft, truth[:-1])]}
    return _described(study_of(truth, models, {"pred-kind": "scores"}), seed)


def class_maps(seed, size=6):
    def maps(first):
        return [patches(first + image).astype(np.uint8) for image in range(size)]

    models = {"m": maps(seed + 10), "other": maps(seed + 20)}
    kinds = {"truth-kind": "classes", "pred-kind": "classes"}
    return _described(study_of(maps(seed), models, kinds), seed)


def boxes(seed):
    rng = np.random.default_rng(seed)
    truth = detections.orchard(rng)

    def found():
        kept = [row for row in truth["annotations"] if rng.random() < 0.7]
        every = kept + detections.orchard(rng, most=2)["annotations"]
        keys = ("image_id", "category_id", "bbox")
        return [{k: row[k] for k in keys} | {"score": round(rng.random(), 2)} for row in every]

    models = {model: detections.files({f"{model}.json": found()}) for model in MODELS}
    return _described(load_study(Inputs(models, detections.files({"truth.json": truth}))), seed)


KINDS = (rows, classes, masks, class_maps, boxes)
