"""Several models on one label of an image study, and the sliders that drive them."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from metrics_core.arrays import FloatArray, IntArray, defined_mean
from metrics_core.measures import BOUNDARY_MEASURES, COUNT_BIAS, HD95
from metrics_core.policy import Policy
from metrics_core.recipes import Recipe
from metrics_core.sweep import locate
from metricscope.decide.recipe_advice import recipe_in_use
from metricscope.decide.recipe_words import recipe_text
from metricscope.project.settings import Settings
from metricscope.study.base import HARD_THRESHOLD
from metricscope.study.images import ImageStudy
from metricscope.views.figures.base import Figure
from metricscope.views.figures.outlines import scatter_figure
from metricscope.views.outlines import Outlines, worst_first
from metricscope.views.stops import COARSE, Stops, round_stops


@dataclass(frozen=True, eq=False)
class Control:
    """One slider, the models that it drives and where it stands."""

    models: tuple[str, ...]
    usual: Stops
    threshold: float

    @cached_property
    def stops(self) -> Stops:
        return self.usual.including([self.threshold])


@dataclass(frozen=True, eq=False)
class Lineup:
    """With `share`, the models that have scores all follow the first one's threshold.

    A recipe's counts are no sweep, so its model has a slider only in a `live` view, which is made
    again on each release.
    """

    study: ImageStudy
    models: Sequence[str]
    label: str
    settings: Settings
    share: bool
    live: bool = False

    @cached_property
    def outlines(self) -> list[Outlines]:
        return [self.outlines_of(model) for model in self.models]

    def outlines_of(self, model: str) -> Outlines:
        return Outlines(self.study, model, self.label, tuple(self.models), self.recipes.get(model))

    @cached_property
    def recipes(self) -> dict[str, Recipe]:
        """Of the models that have one."""
        chosen = {m: recipe_in_use(self.study, m, self.label, self.settings) for m in self.models}
        return {model: recipe for model, recipe in chosen.items() if recipe}

    @property
    def tolerance(self) -> float | None:
        """None unless the boundaries are to be measured."""
        wanted = self.settings.purpose == "boundary" and HD95.needs in self.study.has
        return self.settings.tolerance if wanted else None

    @property
    def afresh(self) -> dict[str, Policy]:
        """The models with figures that no sweep holds, so that every image is read again."""
        models = self.recipes if self.tolerance is None else self.models
        return {model: self.policy_of(model) for model in models}

    @cached_property
    def _round(self) -> dict[str, Stops]:
        scored = [model for model in self.models if not self.study.is_hard(model)]
        sliding = [model for model in scored if self.live or model not in self.recipes]
        return {m: round_stops(self.study.sweep(m, self.label), COARSE) for m in sliding}

    @property
    def can_share(self) -> bool:
        """Scores on different scales, such as logits and probabilities, cannot."""
        grids = {stops.values.tobytes() for stops in self._round.values()}
        return len(self._round) > 1 and len(grids) == 1

    @cached_property
    def controls(self) -> list[Control]:
        shared = self.share and self.can_share
        groups = [tuple(self._round)] if shared else [(model,) for model in self._round]
        controls = [self._control(models) for models in groups]
        return controls + [self._fixed(model) for model in self.models if model not in self._round]

    def _fixed(self, model: str) -> Control:
        hard = self.study.is_hard(model)
        at = HARD_THRESHOLD if hard else self.settings.policy(model, self.label).threshold
        return Control((model,), Stops(np.array([at]), 0, 1), at)

    def _control(self, models: tuple[str, ...]) -> Control:
        """Each model's best thresholds are stops too, if every model is known exactly there."""
        stops = self._round[models[0]]
        bests = [self.outlines_of(model).best for model in models]
        wanted = [t for best in bests for t in (best.iou_threshold, best.count_threshold)]
        sweeps = [self.study.sweep(model, self.label) for model in models]
        usual = stops.including(
            threshold
            for threshold in wanted
            if threshold is not None
            and math.isfinite(threshold)
            and all(locate(each.thresholds, each.complete, threshold)[1] for each in sweeps)
        )
        return Control(models, usual, self.settings.policy(models[0], self.label).threshold)

    def slider_of(self, model: str) -> int:
        return next(index for index, each in enumerate(self.controls) if model in each.models)

    def control_of(self, model: str) -> Control:
        return self.controls[self.slider_of(model)]

    @property
    def thresholds(self) -> list[float]:
        """By model."""
        return [self.control_of(model).threshold for model in self.models]

    @property
    def positions(self) -> list[float]:
        """By slider."""
        return [control.threshold for control in self.controls]

    @property
    def view_key(self) -> Hashable:
        extras = tuple(each.usual.lacking([each.threshold]) for each in self.controls)
        measured = (self.settings.purpose, self.tolerance, *self.afresh.items())
        return (tuple(self.models), self.label, self.share, self.live, extras, measured)

    def policy_of(self, model: str) -> Policy:
        return Policy(self.control_of(model).threshold, recipe=self.recipes.get(model))

    def counted_at(self, model: str) -> FloatArray:
        """The stops of its slider; under a recipe, only where that stands."""
        control = self.control_of(model)
        return np.array([control.threshold]) if model in self.recipes else control.stops.values

    def worst_first(self, by_iou: bool = False) -> IntArray:
        return worst_first(self.outlines, self.thresholds, by_iou)

    def image_with_label(self, order: IntArray, preferred: int | None) -> int | None:
        """`preferred` if its truth has the label, or else the first in `order` that has, if any."""
        pairs = zip(self.models, self.thresholds, strict=True)
        counts = [self.study.item_counts(model, self.label, Policy(at)) for model, at in pairs]
        has = np.any([each.tp + each.fn > 0 for each in counts], axis=0)
        if not has.any() or (preferred is not None and has[preferred]):
            return preferred
        return int(order[has[order]][0])

    def table(self) -> pd.DataFrame:
        """Each model's figures over all the images, at its threshold."""
        pairs = zip(self.outlines, self.thresholds, strict=True)
        table = pd.concat([each.pooled(np.array([at])) for each, at in pairs], ignore_index=True)
        if self.recipes:
            dot = self.study.nouns.scored
            table.insert(0, "recipe", [recipe_text(self.recipes.get(m), dot) for m in self.models])
        table.insert(0, "threshold", self.thresholds)
        table.insert(0, "model", list(self.models))
        if self.tolerance is None:
            return table
        shared = self.outlines[0].shared
        found = [
            self.study.boundary_counts(model, self.label, policy, self.tolerance)
            for model, policy in self.afresh.items()
        ]
        for measure in BOUNDARY_MEASURES:
            table[measure.key] = [defined_mean(measure.of(each)[shared]) for each in found]
        return table

    def scatter(self) -> Figure:
        by_model = {
            each.model: (each.by_image(self.study.overlap, at), each.by_image(COUNT_BIAS, at))
            for each, at in zip(self.outlines, self.thresholds, strict=True)
        }
        return scatter_figure(self.study.ids, by_model)
