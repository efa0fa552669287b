"""AP and PR curves for label scores and for pixels, beside scikit-learn."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np
from sklearn.metrics import average_precision_score, precision_recall_curve

from benchmarks.harness import Result, best_time
from benchmarks.nuclei import load_nuclei
from benchmarks.ratios import growth, speed_up
from metrics_core import mean_average_precision, pixel_sweep, pr_curve

ROWS, LABELS = 1_000_000, 100


def synthetic_scores(rows: int, labels: int) -> tuple[np.ndarray, np.ndarray]:
    """Labels with 0.1% to 50% positives, and float32 probabilities, each column contiguous."""
    rng = np.random.default_rng(0)
    rates = np.geomspace(0.001, 0.5, labels)[:, None]
    truth = rng.random((labels, rows), dtype=np.float32) < rates
    logits = rng.standard_normal((labels, rows), dtype=np.float32) + np.float32(3) * truth
    return truth.T, (1 / (1 + np.exp(2 - logits))).T


def sklearn_curve(truth: np.ndarray, scores: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    precision, recall, _ = precision_recall_curve(truth, scores)
    return average_precision_score(truth, scores), precision[:-1], recall[:-1]


def label_results() -> Iterator[Result]:
    truth, scores = synthetic_scores(ROWS, LABELS)
    ours = peer = peer_ap = 0.0
    expected = []
    for pair in zip(truth.T, scores.T, strict=True):
        seconds, curve = best_time(partial(pr_curve, *pair), 1)
        curve_seconds, peer_curve = best_time(partial(precision_recall_curve, *pair), 1)
        ap_seconds, ap = best_time(partial(average_precision_score, *pair), 1)
        np.testing.assert_allclose(curve.average_precision, ap, rtol=1e-9)
        np.testing.assert_array_equal(curve.precision, peer_curve[0][:-1])
        np.testing.assert_array_equal(curve.recall, peer_curve[1][:-1])
        ours, peer, peer_ap = (
            ours + seconds,
            peer + curve_seconds + ap_seconds,
            peer_ap + ap_seconds,
        )
        expected.append(ap)
    size = f"{ROWS:,} rows x {LABELS} labels"
    yield speed_up(f"AP and PR curves, {size}", ours, peer, "scikit-learn", 10)

    by_row = np.ascontiguousarray(truth), np.ascontiguousarray(scores)
    seconds, result = best_time(lambda: mean_average_precision(*by_row))
    np.testing.assert_allclose(list(result.by_label.values()), expected, rtol=1e-9)
    yield speed_up(f"mAP of a row-major table, {size}", seconds, peer_ap, "scikit-learn", 10)

    tenth = [table[: ROWS // 10] for table in by_row]
    yield growth(
        "mAP, ten times the rows", best_time(lambda: mean_average_precision(*tenth))[0], seconds
    )


def curve_growth() -> Iterator[Result]:
    """A step is steeper where the arrays outgrow the cache and the memory that is recycled."""
    truth, scores = synthetic_scores(10 * ROWS, 4)

    def curves(rows: int) -> None:
        for pair in zip(truth[:rows].T, scores[:rows].T, strict=True):
            pr_curve(*pair)

    seconds = {rows: best_time(partial(curves, rows))[0] for rows in (ROWS // 10, ROWS, 10 * ROWS)}
    for few, many in pairwise(seconds):
        yield growth(f"AP and PR curves, {few:,} to {many:,} rows", seconds[few], seconds[many])


def pixel_results() -> Iterator[Result]:
    images = load_nuclei()
    truth = np.concatenate([ids.ravel() > 0 for ids, _ in images])
    scores = np.concatenate([values.ravel() for _, values in images])

    def curve(pixels: int) -> tuple[float, np.ndarray, np.ndarray]:
        sweep = pixel_sweep(truth[:pixels], scores[:pixels])
        return sweep.average_precision, sweep.precision, sweep.recall

    seconds, ours = best_time(lambda: curve(len(truth)), 5)
    peer_seconds, peer = best_time(lambda: sklearn_curve(truth, scores))
    present = np.unique(scores)
    np.testing.assert_allclose(ours[0], peer[0], rtol=1e-9)
    np.testing.assert_array_equal([ours[1][present], ours[2][present]], peer[1:])
    yield speed_up(
        "Pixel PR curve and AP, nuclei flattened", seconds, peer_seconds, "scikit-learn", 50
    )

    tenfold = np.tile(truth, 10), np.tile(scores, 10)
    yield growth(
        "Pixel sweep, ten times the pixels", seconds, best_time(lambda: pixel_sweep(*tenfold))[0]
    )


def run() -> Iterator[Result]:
    yield from label_results()
    yield from curve_growth()
    yield from pixel_results()
