"""Required bounds, such as `Urgent:recall>=0.95`, checked against an evaluation."""

import math
import operator
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from metrics_core.measures import MEASURES
from metricscope.catalogue import json_path
from metricscope.errors import InputError
from metricscope.formatting import listed

_COMPARE = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_FORM = re.compile(r"(?:(.+):)?\s*(\w+)\s*(>=|<=|>|<)\s*([^\s<>=%]+)\s*(%?)\s*", re.S)
_EXAMPLE = "Write [MODEL:][LABEL:]MEASURE>=X or <=X, in quotes, such as 'Urgent:recall>=0.95'."

_OF_MODELS = ("map", "miou", "coco_ap", "coco_ap50", "coco_ap75")
_OF_OBJECTS = ("predicted", "found", "missed", "spurious", "outlined", "merged", "split")
_AMOUNTS = ("cost", "tp", "fp", "fn", "tn", *_OF_OBJECTS)
# What can be required, by its key in the JSON, and the values that it can take.
_SPANS = {
    **{path[-1]: each.span for each in MEASURES.values() if (path := json_path(each))},
    **dict.fromkeys(_OF_MODELS, (0, 1)),
    **dict.fromkeys(_AMOUNTS, (0, math.inf)),
}
_WHOLE = (*_OF_MODELS, "cost", *(each.key for each in MEASURES.values() if each.of_model))


@dataclass(frozen=True)
class Bound:
    """`scope` is a label, a model, `MODEL:LABEL`, or None for all."""

    text: str
    scope: str | None
    measure: str
    comparison: str
    limit: float

    @property
    def on_boundaries(self) -> bool:
        return self.measure in MEASURES and MEASURES[self.measure].of_boundaries


@dataclass(frozen=True)
class BoundResult:
    """`label` is None for a figure of the whole model, and `value` None where it is undefined."""

    bound: str
    model: str
    label: str | None
    value: float | None
    passed: bool
    message: str


def _fault(text: str, cause: str, fix: str) -> InputError:
    return InputError(f"--require {text}", cause, fix)


def parse_bound(text: str) -> Bound:
    match = _FORM.fullmatch(text)
    if match is None:
        raise _fault(text, "is not a bound", _EXAMPLE)
    scope, measure, comparison, number, percent = match.groups()
    measure = measure.lower()
    if measure not in _SPANS:
        raise _fault(text, f"there is no measure {measure!r}", f"Use one of: {listed(_SPANS, 99)}.")
    try:
        limit = float(Decimal(number) / (100 if percent else 1))
    except ArithmeticError:
        limit = math.nan
    if not math.isfinite(limit):
        raise _fault(text, f"{number!r} is not a number", _EXAMPLE)
    least, most = _SPANS[measure]
    if math.isfinite(most) and not least <= limit <= most:
        raise _fault(text, f"{measure} lies between {least} and {most}", "Write 0.95 or 95%.")
    return Bound(text, scope, measure, comparison, limit)


def _scoped(bound: Bound, models: Mapping[str, Any]) -> list[tuple[str, str | None]]:
    """A name that is both a label's and a model's means the label."""
    scope = bound.scope
    pairs = [(model, label) for model, figures in models.items() for label in figures["labels"]]
    named: list[tuple[str, str | None]] = [pair for pair in pairs if pair[1] == scope]
    named = named or [pair for pair in pairs if ":".join(pair) == scope]
    named = named or [(model, None) for model in models if scope in (None, model)]
    if not named:
        names = listed(dict.fromkeys([*models, *(label for _, label in pairs)]), 50)
        raise _fault(bound.text, f"there is no label or model {scope!r}", f"Use one of: {names}.")
    return named


def _figures(bound: Bound, models: Mapping[str, Any]) -> Iterator[tuple[str, str | None, Any]]:
    for model, label in _scoped(bound, models):
        whole = models[model]
        if label is None and bound.measure in _WHOLE:
            coco = {f"coco_{key}": value for key, value in whole.get("coco", {}).items()}
            yield model, None, {**whole, **coco}
            continue
        for name in whole["labels"] if label is None else [label]:
            figures = whole["labels"][name]
            yield (
                model,
                name,
                {**figures.get("objects", {}), **figures.get("boundary", {}), **figures},
            )


def _check(bound: Bound, model: str, label: str | None, figures: Mapping[str, Any]) -> BoundResult:
    subject = model if label is None else f"{label} ({model})"
    if bound.measure not in figures:
        present = listed((measure for measure in _SPANS if measure in figures), 99)
        raise _fault(bound.text, f"{subject} has no {bound.measure}", f"Use one of: {present}.")
    value = figures[bound.measure]
    if value is not None and math.isnan(value):
        value = None
    passed = value is not None and _COMPARE[bound.comparison](value, bound.limit)
    found = "undefined" if value is None else f"{value:.10g}"
    verdict = f"which {'meets' if passed else 'fails'} {bound.comparison} {bound.limit:.10g}"
    message = f"{bound.measure} of {subject} is {found}, {verdict}"
    return BoundResult(bound.text, model, label, value, bool(passed), message)


def check_bounds(bounds: Iterable[Bound], document: Mapping[str, Any]) -> list[BoundResult]:
    """One result for each model and label that a bound covers. An undefined figure fails."""
    return [
        _check(bound, *place) for bound in bounds for place in _figures(bound, document["models"])
    ]
