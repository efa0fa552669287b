"""The one way from a selection to its items."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from metrics_core.arrays import BoolArray, IntArray
from metricscope.decide.single_choice import NEEDS_CLASSES, is_offered
from metricscope.errors import InputError
from metricscope.items import columns, outcomes
from metricscope.items.judging import Judging
from metricscope.items.selection import Selection
from metricscope.project.settings import Settings
from metricscope.study.base import Study


@dataclass(frozen=True, eq=False)
class Listing:
    """`items` are in the files' order. `amounts` says how much of what was asked for each holds:
    labels of a row, or objects or pixels of an image. Where only items were asked for, each is 1.
    """

    judging: Judging
    selection: Selection
    items: IntArray
    amounts: IntArray

    @property
    def total(self) -> int:
        """The number that was clicked."""
        return int(self.amounts.sum())

    def order(self) -> IntArray:
        """Positions in `items`, by the selection's sort. Ties keep the files' order."""
        sort = self.selection.sort
        if sort == "file":
            return np.arange(len(self.items))
        judging = self.judging

        def rank() -> IntArray:
            values = (judging.cost if sort == "cost" else judging.score)[self.items]
            return np.argsort(values if sort == "lowest" else -values, kind="stable")

        return judging.study.remember_lists(("order", _key(judging, self.selection)), rank)


def select(study: Study, settings: Settings, selection: Selection) -> Listing:
    """Raises InputError if the selection names what the study does not have."""
    judging = Judging.of(study, settings, selection)
    _check(judging, selection)
    key = ("items", _key(judging, replace(selection, sort="file")))
    found = study.remember_lists(key, lambda: _find(judging, selection))
    return Listing(judging, selection, *found)


def _key(judging: Judging, selection: Selection) -> Hashable:
    other = selection.against and replace(judging, side=selection.against).key
    return judging.key, other, selection


def _find(judging: Judging, selection: Selection) -> tuple[IntArray, IntArray]:
    study = judging.study
    amounts = outcomes.amounts(judging, selection)
    chosen = np.ones(len(study.ids), dtype=bool) if amounts is None else amounts > 0
    if selection.true_class is not None or selection.top_class is not None:
        amounts = study.class_counts(selection.model, selection.true_class, selection.top_class)
        chosen &= amounts > 0
    for meets in _filters(judging, selection):
        chosen &= meets
    items = np.flatnonzero(chosen)
    held = np.ones(len(items), dtype=np.int64) if amounts is None else amounts[items]
    return items, held


def _filters(judging: Judging, selection: Selection) -> Iterator[BoolArray]:
    study = judging.study
    if (standing := outcomes.standing(judging, selection)) is not None:
        yield standing
    if selection.zone is not None:
        yield judging.zones == selection.zone
    for where in selection.where:
        yield columns.meeting(study, where)
    if selection.search:
        yield columns.searched(study, selection.search)
    if selection.ids:
        yield columns.named(study, selection.ids)
    if (span := selection.results) is not None:
        results = judging.results()
        yield (results >= span.low) & (results < span.high)
    if selection.suspects:
        doubted = np.zeros(len(study.ids), dtype=bool)
        for label in judging.labels:
            found = study.suspects(judging.model, label, judging.policy(label))
            doubted[[suspect.item for suspect in found]] = True
        yield doubted
    if selection.change is not None and selection.against is not None:
        yield outcomes.changed(judging, selection.against, selection.change)


def _check(judging: Judging, selection: Selection) -> None:
    study, fix = judging.study, "Choose another, or clear the filters."
    for side in filter(None, (selection.side, selection.against)):
        if side.model not in study.models:
            raise InputError(side.model, "the data has no such model", fix)
    if judging.is_choice:
        if not is_offered(study):
            raise InputError("The top class", NEEDS_CLASSES, fix)
        if selection.outcome in ("tp", "fp", "fn", "tn"):
            raise InputError("The top class", "can only be right or wrong", fix)
    elif selection.label is not None and selection.label not in study.labels:
        raise InputError(selection.label, "the data has no such label", fix)
    if selection.zone is not None and not study.item_scores(selection.model):
        raise InputError("Zone", "only rows have one", fix)
    for name in (selection.true_class, selection.top_class):
        if name is not None:
            confusion = study.class_confusion(selection.model)
            if confusion is None or name not in confusion.classes:
                raise InputError(name, "the data has no such class", fix)
