"""The counts at a threshold, as a sentence and as tiles."""

import math
from typing import Any, cast

import numpy as np
import pandas as pd

from metrics_core.arrays import FloatArray, IntArray
from metrics_core.measures import CountMeasure, Measure
from metricscope.catalogue import CATALOGUE, Entry, json_path
from metricscope.formatting import decimal, money, percent, plural, whole
from metricscope.glossary import TERMS
from metricscope.items.query import to_link
from metricscope.items.selection import Outcome, Selection
from metricscope.study.images import CAUSES, ImageStudy
from metricscope.views.boundary import BoundaryCurve, boundary_figure, left_out_figures
from metricscope.views.outlines import Outlines
from metricscope.views.panels import ByStop, Panel, Text, by_stop, figure_of, sentence
from metricscope.views.subject import Subject

MANY_A_DAY = 20
_CELLS: tuple[Outcome, ...] = ("tp", "fn", "fp", "tn")


def _rounded(values: FloatArray) -> FloatArray:
    """Whole numbers, except that something never rounds to nothing."""
    return np.where(values < 0.5, np.sign(values) / 2, np.floor(values + 0.5))


def daily(subject: Subject) -> dict[str, ByStop]:
    """The counts a day, rounded so that caught and missed add up to the total."""
    scale, counts = subject.costs.scale(subject.items), subject.counts
    a_day = counts.positives[0] * scale
    # A handful a day needs decimals, or the counts would not explain the cost.
    few = subject.settings.volume is not None and 0 < a_day < MANY_A_DAY
    digits = math.ceil(math.log10(MANY_A_DAY / a_day)) if few else 0
    scale *= 10**digits

    def amount(units: float) -> str:
        if 0 < units < 1:
            return f"under {decimal(10**-digits, digits)}"
        return decimal(units / 10**digits, digits if units else 0)

    total = _rounded(counts.positives * scale)
    fewer = _rounded(np.minimum(counts.tp, counts.fn) * scale)
    more = np.maximum(total - np.floor(fewer), np.sign(fewer) / 2)
    caught, missed = np.where(counts.tp < counts.fn, (fewer, more), (more, fewer))
    amounts = {"total": total, "tp": caught, "fn": missed, "fp": _rounded(counts.fp * scale)}
    return {name: by_stop(0, values, amount) for name, values in amounts.items()}


def cost_text(subject: Subject) -> ByStop:
    return by_stop(0, subject.cost, lambda cost: money(cost, subject.settings.currency))


def plain_sentence(subject: Subject) -> Panel:
    day = daily(subject)
    cases = subject.cases(one=set(day["total"]["values"]) == {"1"})
    where = "This data" if subject.settings.volume is None else "A day"
    start: Text = [f"{where} has ", day["total"], f" {cases}: you catch ", day["tp"]]
    return sentence([*start, ", miss ", day["fn"], " and wrongly flag ", day["fp"], "."])


def tile(
    name: str, value: str | ByStop, kind: str, help: str = "", test_id: str = ""
) -> dict[str, Any]:
    return {**figure_of(name, value, help, test_id), "kind": kind}


def tiles(figures: list[dict[str, Any]]) -> Panel:
    return {"type": "tiles", "tiles": figures}


def _count(values: IntArray | None) -> str | ByStop:
    return "n/a" if values is None else by_stop(0, values, whole)


def threshold_measures(subject: Subject) -> list[Measure]:
    """Masks also have those that serve a purpose, whichever unit is counted.

    One that usually stands beside the other unit's counts comes only with its purpose.
    """
    own, purpose = subject.measures, subject.settings.purpose

    def applies(entry: Entry) -> bool:
        return bool(entry.serves) and (entry.serves == purpose or "threshold" not in entry.usual)

    others = (each for each in subject.study.measures if subject.study.units and each not in own)
    return [*own, *(each for each in others if applies(CATALOGUE[each]))]


def shown_measures(subject: Subject) -> list[Measure]:
    purpose = subject.settings.purpose if subject.study.units else None
    return subject.display.shown("threshold", threshold_measures(subject), purpose)


def _of_images(subject: Subject) -> pd.DataFrame:
    """The objects and the measures that only images have, at each stop."""
    study = cast(ImageStudy, subject.study)
    outlines = Outlines(study, subject.model, subject.label, recipe=subject.recipe)
    return outlines.pooled(subject.stops.values)


def _parts(table: pd.DataFrame, *causes: str) -> list[dict[str, Any]]:
    return [
        figure_of(cause, by_stop(0, table[cause], whole), TERMS[cause], f"count-{cause}")
        for cause in causes
    ]


def _figure(subject: Subject, measure: Measure, boundary: BoundaryCurve) -> dict[str, Any]:
    entry = CATALOGUE[measure]
    value: str | ByStop
    if measure.of_boundaries:
        return boundary_figure(subject, measure, boundary)
    if measure not in subject.measures:
        value = by_stop(0, _of_images(subject)[json_path(measure)[-1]], entry.spell)
    elif isinstance(measure, CountMeasure):
        value = by_stop(0, measure.of(subject.counts), entry.spell)
    else:
        value = entry.spell(subject.study.value(measure, subject.model, subject.label))
    return figure_of(subject.title(measure), value, entry.explanation, measure.key)


def counts_panel(subject: Subject, boundary: BoundaryCurve) -> Panel:
    counts = subject.counts
    left_alone = "Rightly left alone" if counts.tn is not None else "Left alone: not for objects"
    shown = [
        tile("Caught (TP)", _count(counts.tp), "hit", test_id="count-tp"),
        tile("Missed (FN)", _count(counts.fn), "miss", test_id="count-fn"),
        tile("False alarms (FP)", _count(counts.fp), "false-alarm", test_id="count-fp"),
        tile(f"{left_alone} (TN)", _count(counts.tn), "plain", test_id="count-tn"),
    ]
    unit = subject.settings.unit if subject.study.units else None
    for each, cell in zip(shown, _CELLS, strict=True):
        if getattr(counts, cell) is not None:
            each["opens"] = to_link(Selection(subject.model, subject.label, cell, unit=unit))
    if subject.mask_objects:
        table = _of_images(subject)
        shown[1]["parts"], shown[2]["parts"] = (
            _parts(table, *CAUSES[:2]),
            _parts(table, *CAUSES[2:]),
        )
    figures = [_figure(subject, each, boundary) for each in shown_measures(subject)]
    figures += left_out_figures(subject, boundary)
    title = f"Counts on {plural(subject.items, subject.study.nouns.item)}"
    title += ", before review" * subject.banded
    return {
        "type": "counts",
        "title": title,
        "help": TERMS["confusion"],
        "tiles": shown,
        "figures": figures,
    }


def daily_tiles(subject: Subject, with_accuracy: bool = False) -> Panel:
    """The same in large type and without jargon."""
    day, period = daily(subject), subject.period
    shown = [
        tile(f"caught {period}", day["tp"], "hit", test_id="daily-tp"),
        tile(f"missed {period}", day["fn"], "miss", test_id="daily-fn"),
        tile(f"false alarms {period}", day["fp"], "false-alarm", test_id="daily-fp"),
        tile(f"cost of mistakes {period}", cost_text(subject), "plain", test_id="daily-cost"),
    ]
    if with_accuracy:
        right = by_stop(0, subject.counts.accuracy, percent)
        shown.append(tile("of all answers are right", right, "plain", test_id="accuracy"))
    return tiles(shown)
