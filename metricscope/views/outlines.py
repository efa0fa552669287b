"""How well a model outlines and counts, at any thresholds, and what to say about it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

import numpy as np
import pandas as pd

from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metrics_core.decide.goals import well_matched
from metrics_core.decide.images import number_units
from metrics_core.measures import MISTAKES, CountMeasure, Needs
from metrics_core.policy import NOTHING, Policy
from metrics_core.recipes import Recipe
from metrics_core.stats.influence import Partition, difference, measured
from metrics_core.sweep import locate
from metricscope.catalogue import json_path
from metricscope.formatting import decimal, plural, threshold_text
from metricscope.study.base import HARD_THRESHOLD
from metricscope.study.images import ImageStudy, ImageSweeps, causes
from metricscope.views.stops import middle_least, shortest

_CURES = {
    "merged": "Splitting touching objects can mend merges without giving up the outline.",
    "split": "A minimum area, a lower threshold or less splitting leaves fewer pieces.",
}


def image_measures(study: ImageStudy) -> list[CountMeasure]:
    """The figures that only images have, and that a sweep holds."""
    own = (each for each in study.measures if each.needs not in Needs.NEGATIVES and json_path(each))
    return [each for each in own if isinstance(each, CountMeasure) and not each.of_boundaries]


@dataclass(frozen=True)
class Best:
    """A model's best threshold by each measure, and its figure there.

    `count_threshold` is +inf where no threshold makes fewer mistakes than flagging nothing.
    """

    iou_threshold: float | None
    iou: float
    count_threshold: float
    count: int
    mistakes: int


@dataclass(frozen=True, eq=False)
class Outlines:
    """One model on one label. Tables have a row for each threshold.

    Its totals are over the images that the models `beside` it have too. The `recipe` applies
    to its figures at given thresholds, but not to `on_grid` and `best`, which are the sweep's.
    """

    study: ImageStudy
    model: str
    label: str
    beside: tuple[str, ...] = ()
    recipe: Recipe | None = None

    @property
    def plain(self) -> "Outlines":
        return replace(self, recipe=None)

    @cached_property
    def shared(self) -> BoolArray:
        known = [self.study.known(each, self.label) for each in (self.model, *self.beside)]
        return np.asarray(np.all(known, axis=0))

    @property
    def on_grid(self) -> pd.DataFrame:
        key = ("outlines", self.model, self.label, self.beside)
        return self.study.remember(key, lambda: self._over_shared(self._sweeps))

    def _over_shared(self, sweeps: ImageSweeps) -> pd.DataFrame:
        return self._pooled(sweeps if self.shared.all() else sweeps.take(self.shared))

    @property
    def _sweeps(self) -> ImageSweeps:
        return self.study.image_sweeps(self.model, self.label)

    def by_image(self, measure: CountMeasure, threshold: float) -> FloatArray:
        unit = self.study.unit_for(measure, "pixels")
        policy = Policy(threshold, recipe=self.recipe)
        return np.asarray(measure.of(self.study.item_counts(self.model, self.label, policy, unit)))

    def pooled(self, thresholds: FloatArray) -> pd.DataFrame:
        if self.recipe is not None:
            sweeps = self.study.image_sweeps_at(self.model, self.label, thresholds, self.recipe)
            return self._over_shared(sweeps)
        return self._at(thresholds, self.on_grid, self._over_shared)

    def of_image(self, image: int, thresholds: FloatArray) -> pd.DataFrame:
        if self.recipe is not None:
            policies = (Policy(at, recipe=self.recipe) for at in thresholds.tolist())
            each = (self.study.sweeps_of_image(self.model, self.label, image, p) for p in policies)
            return pd.concat(map(self._pooled, each), ignore_index=True)

        def figures(sweeps: ImageSweeps) -> pd.DataFrame:
            return self._pooled(sweeps.take(slice(image, image + 1)))

        return self._at(thresholds, figures(self._sweeps), figures)

    def _pooled(self, sweeps: ImageSweeps) -> pd.DataFrame:
        """The objects, and every measure of images, by their keys in the JSON."""
        study = self.study
        columns = {name: counts.sum(axis=0) for name, counts in sweeps.object_counts.items()}
        columns |= causes(columns)
        for measure in image_measures(study):
            counts = sweeps.counts(study.unit_for(measure, "pixels"))
            columns[json_path(measure)[-1]] = measure.total(counts)
        return pd.DataFrame(columns | {"images_without_iou": study.without_iou(sweeps).sum(axis=0)})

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
        key = ("best outlines", self.model, self.label, self.beside)
        return self.study.remember(key, self.plain._best)

    def _best(self) -> Best:
        if self.study.is_hard(self.model):
            thresholds = np.array([HARD_THRESHOLD])
            table = self.pooled(thresholds)
        else:
            grid, table = self._sweeps, self.on_grid
            thresholds = shortest(grid.thresholds, grid.complete, np.arange(len(table)))
        mistakes = (table["missed"] + table["spurious"]).to_numpy()
        iou = table["iou"].to_numpy()
        if Needs.MATCHES in self.study.has:
            iou = np.where(well_matched(table["found"].to_numpy()), iou, np.nan)
        counting = middle_least(mistakes)
        outlining = None if np.isnan(iou).all() else middle_least(-iou)
        best = Best(
            iou_threshold=None if outlining is None else float(thresholds[outlining]),
            iou=np.nan if outlining is None else float(iou[outlining]),
            count_threshold=float(thresholds[counting]),
            count=int(table["predicted"].iloc[counting]),
            mistakes=int(mistakes[counting]),
        )
        true = int(table["true"].iloc[0])
        if best.mistakes >= true > 0 and not self.study.is_hard(self.model):
            return replace(best, count_threshold=NOTHING, count=0, mistakes=true)
        return best


def _wrong(count: int) -> str:
    return f"{plural(count, 'object')} missed or spurious"


def verdict(models: Sequence[Outlines]) -> str:
    """Whether outlining and counting agree, and why the count is off where the outline is best."""
    return f"{_agreement(models)} {_why_at_best_outline(models)}".strip()


def _agreement(models: Sequence[Outlines]) -> str:
    """Across the models, or across one's thresholds."""
    if len(models) == 1:
        return _one_model(models[0])
    study, label, shared = models[0].study, models[0].label, int(models[0].shared.sum())
    if not shared:
        return f"These models have no {study.nouns.item} in common, so they cannot be compared."
    partial = any(study.item_total(each.model, label) > shared for each in models)
    noun = study.nouns.item
    images = f"the {plural(shared, noun)} that they share" if partial else f"these {noun}s"
    iou = {each.model: each.best.iou for each in models}
    mistakes = {each.model: each.best.mistakes for each in models}
    flips = [
        (a, b) for a, b in permutations(iou, 2) if iou[a] > iou[b] and mistakes[a] > mistakes[b]
    ]
    scored = not all(study.is_hard(each.model) for each in models)
    opening = f"Each at its best on {images}," if scored else f"On {images},"
    if all(each.best.count_threshold == NOTHING for each in models):
        return f"On {images}, no threshold of any model counts better than flagging nothing."
    if not flips:
        leader = min(mistakes, key=lambda model: (mistakes[model], -iou[model]))
        return (
            f"The two measures agree. {opening} no model beats “{leader}”: "
            f"IoU {decimal(iou[leader])}, and {_wrong(mistakes[leader])}."
        )
    outliner, counter = max(flips, key=lambda pair: (iou[pair[0]], -mistakes[pair[1]]))
    by_name = {each.model: each for each in models}
    clear = _counts_clearly_better(by_name[counter], by_name[outliner])
    return (
        f"The two measures disagree. {opening} “{outliner}” outlines better "
        f"(IoU {decimal(iou[outliner])} against {decimal(iou[counter])}), but “{counter}” counts "
        f"better ({_wrong(mistakes[counter])} against {mistakes[outliner]:,}"
        f"{'' if clear else ', which is too close to call'})."
    )


def _counts_clearly_better(first: Outlines, second: Outlines) -> bool:
    """By a paired 95% interval over whole images, or their groups."""
    study, pair = first.study, (first, second)
    counts = [study.item_counts(e.model, e.label, Policy(e.best.count_threshold)) for e in pair]
    shared = first.shared
    better, worse = (measured(MISTAKES, each, Partition(shared - 1)) for each in counts)
    return difference(worse, better, number_units(shared, study.groups())).low > 0


def _one_model(outlines: Outlines) -> str:
    best = outlines.best
    counting = _wrong(best.mistakes)
    if best.count_threshold == NOTHING:
        return (
            f"No threshold of “{outlines.model}” counts better than flagging nothing, which "
            f"misses {plural(best.mistakes, 'object')}."
        )
    if outlines.study.is_hard(outlines.model) or best.iou_threshold is None:
        return f"“{outlines.model}” has an IoU of {decimal(best.iou)}, with {counting}."
    there = outlines.plain.pooled(np.array([best.iou_threshold])).iloc[0]
    outlining = f"“{outlines.model}” outlines best at {threshold_text(best.iou_threshold)}"
    if (at_best_iou := int(there["missed"] + there["spurious"])) == best.mistakes:
        return f"{outlining}, and counts best there too, with {counting}."
    return (
        f"{outlining} but counts best at {threshold_text(best.count_threshold)}, with {counting} "
        f"in place of {at_best_iou:,}."
    )


def _why_at_best_outline(models: Sequence[Outlines]) -> str:
    """For the model that outlines best."""
    if not (outlining := [each for each in models if each.best.iou_threshold is not None]):
        return ""
    leader = max(outlining, key=lambda each: each.best.iou)
    threshold = leader.best.iou_threshold
    table = leader.plain.pooled(np.array([threshold]))
    said = None if leader.study.is_hard(leader.model) else threshold
    return why_off(table.assign(model=leader.model, threshold=said))


def why_off(table: pd.DataFrame) -> str:
    """The causes of the mistakes, where objects merge or split, and the cure if most of them do.

    `table` has each `model`, its `threshold` or None, and its pooled figures there.
    """
    facts, cures = [], {}
    for row in table.to_dict("records") if "merged" in table else ():
        if not row["merged"] + row["split"]:
            continue
        kinds = {
            "missed": f"{row['merged']:,} seen but merged, {row['unseen']:,} unseen",
            "spurious": f"{row['split']:,} split off a true one, {row['invented']:,} invented",
        }
        parts = (f"{row[kind]:,} {kind} ({why})" for kind, why in kinds.items() if row[kind])
        at = "" if pd.isna(row["threshold"]) else f"At {threshold_text(row['threshold'])}, "
        facts.append(f"{at}“{row['model']}” has {' and '.join(parts)}.")
        cause = max(_CURES, key=row.__getitem__)
        if 2 * row[cause] > row["missed"] + row["spurious"]:
            cures[cause] = _CURES[cause]
    return " ".join([*facts, *cures.values()])


def worst_first(models: Sequence[Outlines], thresholds: Sequence[float], by_iou: bool) -> IntArray:
    """The images by the models' total of missed and spurious objects, or by their lowest IoU."""
    pairs = [*zip(models, thresholds, strict=True)]
    mistakes = np.nansum([each.by_image(MISTAKES, at) for each, at in pairs], axis=0)
    ious = [each.by_image(each.study.overlap, at) for each, at in pairs]
    iou = np.nan_to_num(np.fmin.reduce(ious), nan=2)
    return np.lexsort((-mistakes, iou) if by_iou else (iou, -mistakes))
