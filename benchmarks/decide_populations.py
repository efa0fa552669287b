"""Populations whose true costs and rates are known, from which the simulation draws its files."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, ndtr

from benchmarks.nuclei import load_nuclei
from metrics_core import Counts, Sweep, object_sweep, pixel_sweep
from metrics_core.decide.images import ImageEvidence
from metrics_core.decide.rows import RowEvidence

CLASS_SIZE = 200_000
Random = np.random.Generator

# Each draws n scores of class y, which is 0 or 1.
SHAPES: dict[str, Callable[[Random, int, int], Any]] = {
    "normal": lambda r, y, n: expit(2.5 * r.normal(2.5 * y - 1.8, 1, n)),
    "weak": lambda r, y, n: expit(r.normal(1.2 * y - 1.5, 1, n)),
    "overconfident": lambda r, y, n: expit(6 * r.normal(3.5 * y - 2, 1, n)),
    "unequal spread": lambda r, y, n: expit(r.normal(6 * y - 5, 1 + 1.5 * y, n)),
    "two-peaked": lambda r, y, n: expit(r.normal(7 * (r.random(n) < (0.02, 0.8)[y]) - 4 + y, 1.2)),
    "heavy-tailed": lambda r, y, n: expit(r.standard_t(4, n) + 4 * y - 3),
    "beta": lambda r, y, n: r.beta(*((0.6, 6), (3, 1.2))[y], n),
    "rounded": lambda r, y, n: expit(2 * r.normal(2.5 * y - 1.8, 1, n)).round(2),
    "skewed": lambda r, y, n: expit((r.gamma(3, 1, n) - 8, 6 - r.gamma(3, 1.8, n))[y]),
    "wide negatives": lambda r, y, n: expit(r.normal(6 * y - 4, 2.2 - y, n)),
    "wrong labels": lambda r, y, n: expit(r.normal(6 * (r.random(n) < (0.005, 0.92)[y]) - 4, 1.3)),
    "margins": lambda r, y, n: 40 + 15 * r.gumbel(3.5 * y, 1, n),
}


@dataclass(frozen=True)
class Rows:
    """The sorted scores of each class, and the share of rows that is positive."""

    negative: Any
    positive: Any
    rate: float

    def outcomes(self, thresholds: Any) -> Counts:
        """The shares of all rows."""
        caught, alarms = (
            1 - np.searchsorted(side, thresholds) / CLASS_SIZE
            for side in (self.positive, self.negative)
        )
        return Counts(self.rate * caught, (1 - self.rate) * alarms, self.rate * (1 - caught))

    def curve(self) -> Counts:
        return self.outcomes(np.concatenate([self.positive[::20], [-np.inf, np.inf]]))

    def scores(self, truth: Any, quantiles: Any) -> Any:
        ranks = np.minimum((quantiles * CLASS_SIZE).astype(int), CLASS_SIZE - 1)
        return np.where(truth, self.positive[ranks], self.negative[ranks])

    def sample(self, random: Random, rows: int, rate: float | None = None) -> tuple[Any, Any]:
        truth = random.random(rows) < (rate or self.rate)
        return truth, self.scores(truth, random.random(rows))

    def threads(self, random: Random, rows: int) -> tuple[Any, Any, Any]:
        """Rows in threads of about five, which share their truth and 70% of their variation."""
        groups = np.cumsum(random.random(rows) < 0.2)
        truth = (random.random(rows + 1) < self.rate)[groups]
        noise = 0.7**0.5 * random.normal(size=rows + 1)[groups] + 0.3**0.5 * random.normal(
            size=rows
        )
        return truth, self.scores(truth, ndtr(noise)), groups

    def evidence(self, random: Random, rows: int) -> RowEvidence:
        return RowEvidence(*self.sample(random, rows))


def row_populations(rates: tuple[float, ...]) -> Iterator[tuple[str, Rows]]:
    random = np.random.default_rng(1)
    for name, draw in SHAPES.items():
        classes = [np.sort(draw(random, y, CLASS_SIZE)) for y in (0, 1)]
        for rate in rates:
            yield name, Rows(*classes, rate)


@dataclass(frozen=True)
class Images:
    """Every image's counts at every threshold; a file is a sample of them, with replacement."""

    counts: Counts
    thresholds: Any
    detections: bool

    def outcomes(self, thresholds: Any) -> Counts:
        """The mean counts of an image."""
        total = Sweep(**vars(self.counts.sum()), thresholds=self.thresholds).lookup(thresholds)
        return Counts(*(part / len(self.counts.tp) for part in (total.tp, total.fp, total.fn)))

    def curve(self) -> Counts:
        return self.outcomes(np.append(self.thresholds, np.inf))

    def evidence(self, random: Random, images: int) -> ImageEvidence:
        counts = self.counts.take(random.integers(len(self.counts.tp), size=images))
        units = np.arange(images)
        return ImageEvidence(counts, self.thresholds, units, detections=self.detections)


def detector(objects: float, images: int = 1500) -> Images:
    """A synthetic detector, on images that differ in how crowded and how hard they are."""
    random, thresholds = np.random.default_rng(2), np.arange(200) / 200
    rows = []
    for crowding, ease in zip(
        random.gamma(1.5, 1 / 1.5, images), random.normal(0, 0.8, images), strict=True
    ):
        true = random.poisson(objects * crowding)
        hits = expit(random.normal(1.5 + ease, 1.3, random.binomial(true, 0.97)))
        wrong = expit(random.normal(-2 - ease / 2, 1.3, random.poisson(objects * (crowding + 1))))
        tp, fp = ((scores[:, None] >= thresholds).sum(axis=0) for scores in (hits, wrong))
        rows.append((tp, fp, true - tp))
    return Images(_stacked(rows), thresholds, detections=True)


def nuclei() -> dict[str, dict[str, Images]]:
    """The two models' real masks, by what is counted and then by model."""
    populations: dict[str, dict[str, Images]] = {"objects": {}, "pixels": {}}
    for model in ("outlines", "centres"):
        pairs = load_nuclei(model)
        objects = [object_sweep(truth, scores) for truth, scores in pairs]
        pixels = [pixel_sweep(truth > 0, scores) for truth, scores in pairs]
        for unit, rows in (
            ("objects", [(sweep.found, sweep.spurious, sweep.missed) for sweep in objects]),
            ("pixels", [(sweep.tp, sweep.fp, sweep.fn) for sweep in pixels]),
        ):
            populations[unit][model] = Images(_stacked(rows), pixels[0].thresholds, False)
    return populations


def _stacked(rows: list[tuple[Any, Any, Any]]) -> Counts:
    return Counts(*map(np.array, zip(*rows, strict=True)))
