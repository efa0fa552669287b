"""Each model's figure under each measure, at the threshold that is best for that measure."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from metrics_core import Costs, Counts
from metrics_core.arrays import BoolArray, FloatArray
from metrics_core.decide import goals
from metrics_core.decide.advice import settle
from metrics_core.decide.evidence import FOLDS, Evidence
from metrics_core.decide.pricing import Pricing
from metrics_core.decide.rows import RowEvidence
from metrics_core.stats.paired import Measured, image_ap, measured_ratio, row_ap
from metricscope.decide.evidence import candidate_sweeps, groups_of, image_evidence
from metricscope.decide.recommendation import live_prevalence
from metricscope.project.settings import Settings
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy
from metricscope.study.labels.study import LabelStudy

# A measure's key, the threshold that it was taken at (None for AP) and the figure.
Score = tuple[str, float | None, Measured]


@dataclass(frozen=True, eq=False)
class Trial:
    """One contender on the `shared` items. With a `fixed` threshold, nothing is tuned."""

    study: Study
    model: str
    label: str
    settings: Settings
    shared: BoolArray
    fixed: float | None

    def scores(self) -> Iterator[Score]:
        """Every figure has a pull for each item of the study."""
        if isinstance(self.study, LabelStudy):
            for key, threshold, figure in self._of_rows(self.study):
                pull = np.zeros(len(self.shared))
                pull[self.shared] = figure.pull
                yield key, threshold, replace(figure, pull=pull)
        else:
            assert isinstance(self.study, ImageStudy)
            yield from self._of_images(self.study)

    @property
    def _is_trivial(self) -> bool:
        return self.fixed is not None and math.isinf(self.fixed)

    def _tuned(
        self, pricing: Pricing, choose: Callable[[], goals.Choice] | None = None
    ) -> tuple[float, FloatArray]:
        if self.fixed is not None:
            return self.fixed, np.full(FOLDS, self.fixed)
        choice = choose() if choose else goals.lowest_cost(pricing.evidence, pricing.prices)
        return settle(pricing, choice, must_pay=choose is None)

    def _fewest_mistakes(self, evidence: Evidence) -> tuple[float, Counts]:
        threshold, by_fold = self._tuned(Pricing.of(evidence, Costs(), None))
        return threshold, evidence.item_counts(by_fold)

    def _cost(self, evidence: Evidence, items: BoolArray) -> Score:
        costs = self.settings.costs(self.label)
        pricing = Pricing.of(
            evidence, costs, live_prevalence(self.study, self.label, self.settings)
        )
        threshold, by_fold = self._tuned(pricing)
        each = measured_ratio(pricing.by_unit(evidence.item_counts(by_fold)), items, pricing.step)
        return "cost", threshold, each.times(costs.volume or evidence.items)

    def _of_rows(self, study: LabelStudy) -> Iterator[Score]:
        truth = study.truth[self.label][self.shared] == 1
        scores, groups = study.scores[self.model][self.label][self.shared], groups_of(study)
        evidence = RowEvidence(truth, scores, None if groups is None else groups[self.shared])
        rows = np.ones(len(truth), dtype=bool)
        threshold, counts = self._fewest_mistakes(evidence)
        yield "accuracy", threshold, measured_ratio(1 - counts.fp - counts.fn, rows)
        yield "ap", None, row_ap(truth, np.zeros_like(scores) if self._is_trivial else scores)
        yield self._cost(evidence, rows)

    def _of_images(self, study: ImageStudy) -> Iterator[Score]:
        sweeps = candidate_sweeps(study, self.model, self.label)
        objects = image_evidence(study, sweeps, "objects", self.shared)
        pixels, finest = objects, sweeps.counts("pixels")
        if finest.tn is not None:
            pixels = image_evidence(study, sweeps, "pixels", self.shared)
            area = (
                finest.tp[:, 0] + finest.fp[:, 0] + finest.fn[:, 0] + finest.tn[:, 0]
            ) * self.shared
            threshold, counts = self._fewest_mistakes(pixels)
            yield "accuracy", threshold, measured_ratio(area - counts.fp - counts.fn, area)
        yield "ap", None, self._image_ap(study, finest, sweeps.thresholds)

        threshold, by_fold = self._tuned(
            Pricing.of(pixels, Costs(), None), lambda: goals.best_iou(pixels)
        )
        counts = pixels.item_counts(by_fold)
        if sweeps.matched_iou is None:
            yield "iou", threshold, measured_ratio(counts.tp, counts.positives + counts.fp)
        else:
            overlap = pixels.item_values(sweeps.matched_iou, by_fold)
            yield "iou", threshold, measured_ratio(overlap, counts.tp, step=0.25)

        threshold, counts = self._fewest_mistakes(objects)
        yield "count_error", threshold, measured_ratio(abs(counts.fp - counts.fn), self.shared)
        yield "mistakes", threshold, measured_ratio(counts.fp + counts.fn, self.shared)
        yield self._cost(pixels if self.settings.unit == "pixels" else objects, self.shared)

    def _image_ap(self, study: ImageStudy, counts: Counts, thresholds: FloatArray) -> Measured:
        kept = self.shared[:, None]
        if self._is_trivial:
            # Masks with one constant score, or a detector that detects nothing.
            first, flags = counts.take((..., slice(0, 1))), kept * (study.kind == "masks")
            tp = first.tp * flags
            return image_ap(
                Counts(tp, first.fp * flags, first.positives * kept - tp), thresholds[:1]
            )
        if not np.array_equal(self.shared, study.known(self.model, self.label)):
            return image_ap(
                Counts(counts.tp * kept, counts.fp * kept, counts.fn * kept), thresholds
            )
        exact = study.average_precision(self.model, self.label)
        return replace(image_ap(counts, thresholds), value=exact)
