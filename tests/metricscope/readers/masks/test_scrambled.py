"""A good model, scrambled, gets its own figure or a question; an honest one is left alone."""

import numpy as np
import pytest
from scipy import ndimage

from metricscope.errors import InputError
from tests.support.mask_files import blobs, files, pixels_at, run_table, study_of

SIDE = 40


@pytest.fixture(autouse=True)
def no_cache(monkeypatch):
    monkeypatch.setenv("METRICSCOPE_CACHE_MB", "0")


def field(random, smoothness, planes=1):
    noise = random.normal(size=(planes, SIDE, SIDE))
    smooth = ndimage.gaussian_filter(noise, (0, smoothness, smoothness), mode="wrap")
    return (smooth - smooth.mean(axis=(1, 2), keepdims=True)) / smooth.std()


def model(random, planes, noise, smoothness):
    """The truth's hidden scores, and the model's view of them."""
    hidden = np.array([field(random, smoothness, planes) for _ in range(random.integers(1, 4))])
    errors = np.array([field(random, smoothness, planes) for _ in hidden])
    return hidden, (hidden + noise * errors) / np.hypot(1, noise)


def arrays(scores):
    return files((1 / (1 + np.exp(-scores))).astype(np.float32), ".npy")


def another_order(random, count):
    order = random.permutation(count)
    return order if (order != np.arange(count)).sum() > count / 2 else np.roll(np.arange(count), 1)


def renumbered(random):
    hidden, seen = model(random, count := random.integers(3, 7), 0.2, 2)
    ids = seen.argmax(axis=1)
    other = ids + 1 if random.random() < 0.5 else another_order(random, count)[ids]
    return hidden.argmax(axis=1), ids, other


def planes_reordered(random):
    hidden, seen = model(random, count := random.integers(3, 7), 0.2, 2)
    return hidden.argmax(axis=1), arrays(seen), arrays(seen[:, another_order(random, count)])


def inverted(random):
    hidden, seen = (each[:, 0] - 0.6 for each in model(random, 1, 0.2, 2))
    saved = (arrays(seen), arrays(-seen)) if random.random() < 0.5 else (seen > 0, seen <= 0)
    return hidden > 0, *saved


def instances_renumbered(random):
    ids = np.array([blobs(random, 5) for _ in range(random.integers(1, 4))])
    found = np.roll(ids, 1, axis=1)
    return ids, found > 0, np.append(0, random.choice(np.arange(6, 250), 5, replace=False))[found]


def runs_rearranged(random):
    hidden, seen = (each[:, 0, :, :30] > 0.8 for each in model(random, 1, 0.2, 3))
    return hidden, seen, run_table(seen, random.choice(["C", "F"]), random.random() < 0.5)


def figures(study):
    return {label: pixels_at(study, label=label) for label in study.labels}


@pytest.mark.parametrize(
    "scramble", [renumbered, planes_reordered, inverted, instances_renumbered, runs_rearranged]
)
def test_a_scrambled_model_gets_its_figures_or_a_question_that_leads_to_them(scramble):
    for seed in range(12):
        truth, plain, scrambled = scramble(np.random.default_rng(seed))
        try:
            study = study_of(truth, scrambled)
        except InputError as error:
            study = study_of(truth, scrambled, {error.question.key: error.question.answers[0][0]})
        assert figures(study) == figures(study_of(truth, plain)), seed


def honest(random, kind):
    noise, smoothness = random.choice([0.3, 1, 3, 1e3, 1e3]), random.choice([1, 3, 8])
    if kind in ("classes", "planes"):
        hidden, seen = model(random, random.integers(3, 7), noise, smoothness)
        saved = arrays(seen) if kind == "planes" else seen.argmax(axis=1)
        return hidden.argmax(axis=1), saved, {"truth-kind": "classes"}
    hidden, seen = (each[:, 0] for each in model(random, 1, noise, smoothness))
    cut = random.uniform(0, 1.2)
    saved = {"scores": arrays(seen), "binary": seen > cut, "runs": run_table(seen > cut)}
    return hidden > cut, saved[kind], {}


def test_under_one_in_a_hundred_honest_models_is_doubted():
    doubted = []
    for seed in range(250):
        kind = ("classes", "planes", "scores", "binary", "runs")[seed % 5]
        try:
            doubted += study_of(*honest(np.random.default_rng(seed), kind)).warnings[:1]
        except InputError as error:
            doubted.append(str(error))
    assert len(doubted) <= 2, doubted
