"""Each model's masks are held against the other ways in which they could have been read.

The counts of the whole set come first. Only if they fit poorly are any images opened again.
"""

import numpy as np

from metrics_core.arrays import IntArray
from metricscope.readers.detections.run_order import ORDER, is_by_rows, is_relative, order_name
from metricscope.readers.doubts import FAR_ABOVE_CHANCE, NEAR_CHANCE, Contest, check_reading
from metricscope.readers.masks.class_rivals import check_classes
from metricscope.readers.masks.legend import is_background
from metricscope.readers.masks.overrules import INVERT
from metricscope.readers.masks.plan import Plan
from metricscope.readers.masks.samples import (
    Codes,
    Sample,
    best_iou,
    correlations,
    covered,
    predicted_levels,
    sample_of,
    trial_on,
)
from metricscope.readers.masks.sources import TRUTH
from metricscope.readers.reading import Reading
from metricscope.study.masks.pair import Pair
from metricscope.study.masks.study import MaskStudy


def check_model(study: MaskStudy, model: str, plan: Plan, reading: Reading) -> None:
    _check_runs(study, model, reading)
    if plan.classes is None:
        _check_inverse(study, model, reading)
    elif model in plan.surveys:
        check_classes(study, model, plan, reading)


def _by_level(study: MaskStudy, model: str, label: str) -> IntArray:
    """The whole set's false and true pixels at each level."""
    sweep = study.sweep(model, label, "pixels")
    assert sweep.tn is not None
    reaching = [[sweep.fp[0] + sweep.tn[0], *sweep.fp, 0], [sweep.positives[0], *sweep.tp, 0]]
    return -np.diff(reaching)


def _measure(study: MaskStudy, model: str) -> str:
    return "IoU" if study.is_hard(model) else "best IoU"


def _check_inverse(study: MaskStudy, model: str, reading: Reading) -> None:
    (label,) = study.labels
    whole = _by_level(study, model, label)
    guesses = [reading.guesses.get(f"{INVERT}:{source}") for source in (model, TRUTH)]
    if -correlations(whole).min() < FAR_ABOVE_CHANCE or not any(guesses):
        return
    # Either inverse fits as well. The objects are nearly always the smaller part of an image.
    truth_first = whole[1].sum() > whole[0].sum()
    guess = next(filter(None, guesses[::-1] if truth_first else guesses))
    source = guess.key.partition(":")[2]
    other = whole[::-1] if guess is guesses[1] else whole[:, ::-1]
    answer = "no" if guess.value == "yes" else "yes"
    words = f"with the objects and the background of {source} swapped"

    def contest(sample: Sample) -> Contest:
        fits = correlations(sample.tables((2, whole.shape[1])).sum(axis=0))
        return Contest(
            fits.max(), -fits.min(), answer, words, lambda: (best_iou(whole), best_iou(other))
        )

    def codes(pair: Pair) -> tuple[Codes, Codes]:
        return covered(pair.truth, label), predicted_levels(pair, label)

    trial = trial_on(sample_of(study, model, [label], codes), contest)
    settled = any(reading.chosen(INVERT, each) for each in (model, TRUTH))
    check_reading(reading, guess, trial, file=source, measure=_measure(study, model), named=settled)


def _check_runs(study: MaskStudy, model: str, reading: Reading) -> None:
    """A square image does not show by the runs' spacing which way they go."""
    guesses = [reading.guesses.get(f"{ORDER}:{source}") for source in (model, TRUTH)]
    labels = [label for label in study.labels if not is_background(label)]
    if not any(guesses) or not labels:
        return
    tables = {label: _by_level(study, model, label) for label in labels}
    label = max(labels, key=lambda label: tables[label][1].sum())
    if correlations(tables[label]).max() > NEAR_CHANCE:
        return
    guess = next(filter(None, guesses))
    order, shape = str(guess.value), (2, tables[label].shape[1])
    by_rows = is_by_rows(order)

    def turned(codes: Codes) -> Codes:
        return codes.reshape(codes.shape[::-1]).T if by_rows else codes.T.reshape(codes.shape)

    def codes(pair: Pair) -> tuple[Codes, Codes]:
        truth, predicted = covered(pair.truth, label), predicted_levels(pair, label)
        return (truth, turned(predicted)) if guesses[0] else (turned(truth), predicted)

    def contest(sample: Sample) -> Contest:
        table = sample.tables(shape).sum(axis=0)
        return Contest(
            correlations(tables[label]).max(),
            correlations(table).max(),
            order_name(not by_rows, is_relative(order)),
            f"with the runs {'down the columns' if by_rows else 'along the rows'}",
            lambda: (best_iou(tables[label]), best_iou(table)),
        )

    trial = trial_on(sample_of(study, model, [label], codes), contest)
    source = guess.key.partition(":")[2]
    check_reading(reading, guess, trial, file=source, measure=_measure(study, model))
