"""How well a model outlines and counts, at any thresholds, and what to say about it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from metrics_core.arrays import FloatArray, IntArray, ratio
from metrics_core.decide.goals import well_matched
from metrics_core.decide.images import number_units
from metrics_core.policy import Policy
from metrics_core.stats.paired import difference, measured_ratio
from metrics_core.sweep import locate
from metricscope.formatting import decimal, threshold_text
from metricscope.study.base import HARD_THRESHOLD
from metricscope.study.images import ImageStudy, ImageSweeps
from metricscope.views.stops import middle_least, shortest


def _pooled(sweeps: ImageSweeps) -> pd.DataFrame:
    objects = sweeps.objects.sum()
    return pd.DataFrame(
        {
            "iou": sweeps.pooled_iou,
            "mean_image_iou": sweeps.mean_image_iou,
            "true": objects.positives,
            "predicted": objects.predicted,
            "found": objects.tp,
            "outlined": sweeps.outlined.sum(axis=0),
            "missed": objects.fn,
            "spurious": objects.fp,
            "count_mae": sweeps.count_mae,
            "count_bias": sweeps.count_bias,
            "images_without_iou": (sweeps.iou_parts[1][sweeps.known] == 0).sum(axis=0),
        }
    )


def _of_image(sweeps: ImageSweeps, image: int) -> pd.DataFrame:
    objects = sweeps.objects.take(image)
    if sweeps.pixels is not None:
        iou = sweeps.pixels.take(image).iou
    else:
        iou = ratio(sweeps.iou_parts[0][image], objects.tp)
    columns = {"iou": iou, "true": objects.positives, "predicted": objects.predicted}
    return pd.DataFrame({**columns, "missed": objects.fn, "spurious": objects.fp})


@dataclass(frozen=True)
class Best:
    """A model's best threshold by each measure, and its figure there."""

    iou_threshold: float | None
    iou: float
    count_threshold: float
    count: int
    mistakes: int


@dataclass(frozen=True, eq=False)
class Outlines:
    """One model on one label. Tables have a row for each threshold."""

    study: ImageStudy
    model: str
    label: str

    @property
    def on_grid(self) -> pd.DataFrame:
        key = ("outlines", self.model, self.label)
        return self.study.remember(key, lambda: _pooled(self._sweeps))

    @property
    def _sweeps(self) -> ImageSweeps:
        return self.study.image_sweeps(self.model, self.label)

    def pooled(self, thresholds: FloatArray) -> pd.DataFrame:
        return self._at(thresholds, self.on_grid, _pooled)

    def of_image(self, image: int, thresholds: FloatArray) -> pd.DataFrame:
        on_grid = _of_image(self._sweeps, image)
        return self._at(thresholds, on_grid, lambda sweeps: _of_image(sweeps, image))

    def _at(
        self,
        thresholds: FloatArray,
        on_grid: pd.DataFrame,
        reduce: Callable[[ImageSweeps], pd.DataFrame],
    ) -> pd.DataFrame:
        index, exact = locate(self._sweeps.thresholds, self._sweeps.complete, thresholds)
        elsewhere = ~exact | (index == len(on_grid))
        if elsewhere.any():
            fresh = self.study.image_sweeps_at(self.model, self.label, thresholds[elsewhere])
            index[elsewhere] = len(on_grid) + np.arange(np.count_nonzero(elsewhere))
            on_grid = pd.concat([on_grid, reduce(fresh)])
        return on_grid.iloc[index].reset_index(drop=True)

    @property
    def best(self) -> Best:
        return self.study.remember(("best outlines", self.model, self.label), self._best)

    def _best(self) -> Best:
        if self.study.is_hard(self.model):
            thresholds = np.array([HARD_THRESHOLD])
            table = self.pooled(thresholds)
        else:
            thresholds, table = self._grid_thresholds(), self.on_grid
        mistakes = (table["missed"] + table["spurious"]).to_numpy()
        iou = table["iou"].to_numpy()
        if self.study.kind == "detections":
            iou = np.where(well_matched(table["found"].to_numpy()), iou, np.nan)
        counting = middle_least(mistakes)
        outlining = None if np.isnan(iou).all() else middle_least(-iou)
        return Best(
            iou_threshold=None if outlining is None else float(thresholds[outlining]),
            iou=np.nan if outlining is None else float(iou[outlining]),
            count_threshold=float(thresholds[counting]),
            count=int(table["predicted"].iloc[counting]),
            mistakes=int(mistakes[counting]),
        )

    def _grid_thresholds(self) -> FloatArray:
        return shortest(
            self._sweeps.thresholds, self._sweeps.complete, np.arange(len(self.on_grid))
        )


def verdict(models: Sequence[Outlines]) -> str:
    """Whether outlining and counting agree: across the models, or across one's thresholds."""
    if len(models) == 1:
        return _one_model(models[0])
    iou = {each.model: each.best.iou for each in models}
    mistakes = {each.model: each.best.mistakes for each in models}
    flips = [
        (a, b) for a, b in permutations(iou, 2) if iou[a] > iou[b] and mistakes[a] > mistakes[b]
    ]
    scored = not all(each.study.is_hard(each.model) for each in models)
    opening = "Each at its best on these images," if scored else "Over all the images,"
    if not flips:
        leader = min(mistakes, key=lambda model: (mistakes[model], -iou[model]))
        return (
            f"The two measures agree. {opening} no model beats “{leader}”: "
            f"IoU {decimal(iou[leader])}, and {mistakes[leader]:,} objects missed or spurious."
        )
    outliner, counter = max(flips, key=lambda pair: (iou[pair[0]], -mistakes[pair[1]]))
    by_name = {each.model: each for each in models}
    clear = _counts_clearly_better(by_name[counter], by_name[outliner])
    return (
        f"The two measures disagree. {opening} “{outliner}” outlines better "
        f"(IoU {decimal(iou[outliner])} against {decimal(iou[counter])}), but “{counter}” counts "
        f"better ({mistakes[counter]:,} objects missed or spurious against {mistakes[outliner]:,}"
        f"{'' if clear else ', which is too close to call'})."
    )


def _counts_clearly_better(first: Outlines, second: Outlines) -> bool:
    """By a paired 95% interval over whole images, or their groups."""
    study, pair = first.study, (first, second)
    counts = [study.item_counts(e.model, e.label, Policy(e.best.count_threshold)) for e in pair]
    shared = study.known(first.model, first.label) & study.known(second.model, second.label)
    better, worse = (measured_ratio((each.fp + each.fn) * shared, shared) for each in counts)
    return difference(worse, better, number_units(shared, study.groups())).low > 0


def _one_model(outlines: Outlines) -> str:
    best = outlines.best
    counting = f"{best.mistakes:,} objects missed or spurious"
    if outlines.study.is_hard(outlines.model) or best.iou_threshold is None:
        return f"“{outlines.model}” has an IoU of {decimal(best.iou)}, with {counting}."
    there = outlines.pooled(np.array([best.iou_threshold])).iloc[0]
    outlining = f"“{outlines.model}” outlines best at {threshold_text(best.iou_threshold)}"
    if (at_best_iou := int(there["missed"] + there["spurious"])) == best.mistakes:
        return f"{outlining}, and counts best there too, with {counting}."
    return (
        f"{outlining} but counts best at {threshold_text(best.count_threshold)}, with {counting} "
        f"in place of {at_best_iou:,}."
    )


def worst_first(models: Sequence[Outlines], thresholds: Sequence[float], by_iou: bool) -> IntArray:
    """The images by the models' total of missed and spurious objects, or by their lowest IoU."""
    swept = [
        each.study.image_sweeps_at(each.model, each.label, [threshold])
        for each, threshold in zip(models, thresholds, strict=True)
    ]
    mistakes = np.sum([each.objects.fp[:, 0] + each.objects.fn[:, 0] for each in swept], axis=0)
    iou = np.nan_to_num(np.fmin.reduce([each.image_iou[:, 0] for each in swept]), nan=2)
    return np.lexsort((-mistakes, iou) if by_iou else (iou, -mistakes))
