"""A check of a decision on live data."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, cast

from metrics_core.stats.intervals import Estimate
from metricscope.check.live import Live
from metricscope.check.load import Load
from metricscope.check.results import Check, LabelCheck
from metricscope.check.terms import UNKNOWN
from metricscope.check.wording import headline, message
from metricscope.documents.evaluation import FORMAT, Document
from metricscope.formatting import jsonable
from metricscope.project.checks import Draw
from metricscope.project.settings import TOP_CLASS

_ALWAYS = dict.fromkeys(("precision", "recall", "cost"), UNKNOWN)


def check_document(check: Check) -> Document:
    """The labels come in the order of the verdicts, broken first."""
    terms, load = check.terms, check.load
    labels = {
        each.label: {
            **terms.policy(each.label).entry(),
            "check": _label(check, each),
            **({"load": _zones(load, each.label)} if load else {}),
        }
        for each in check.labels
    }
    model: Document = {"verdict": check.labels[0].verdict, "message": headline(check)}
    document = {
        "format": FORMAT,
        "kind": terms.decision.document["kind"],
        "items": check.items,
        "labelled": check.labelled,
        "blank": check.blank,
        "notes": check.notes,
        "warnings": check.warnings,
        "volume": terms.settings.volume,
        "currency": terms.settings.currency,
        "models": {terms.model: model | _model(labels, load)},
    }
    return cast(Document, jsonable(document))


def sample_document(live: Live, drawn: Draw, notes: Sequence[str]) -> Document:
    terms, load = live.terms, live.load
    labels = {
        name: {**terms.policy(name).entry(), "load": _zones(load, name)} for name in load.labels
    }
    document = {
        "format": FORMAT,
        "items": load.rows,
        "drawn": len(drawn.rows),
        "notes": [*notes],
        "models": {terms.model: _model(labels, load)},
    }
    return cast(Document, jsonable(document))


def _model(labels: Mapping[str, Any], load: Load | None) -> Document:
    model: Document = {"labels": {name: each for name, each in labels.items() if name != TOP_CLASS}}
    if load and load.team:
        model["review"] = {**asdict(load.team), "over_capacity": load.team.over_capacity}
    if TOP_CLASS in labels:
        model["single_choice"] = labels[TOP_CLASS]
    return model


def _zones(load: Load, label: str) -> Document:
    return {zone.name.lower(): asdict(shift) for zone, shift in load.labels[label].items()}


def _flat(figures: dict[str, Estimate[float]]) -> dict[str, float]:
    return {
        key + end: value
        for key, figure in figures.items()
        for end, value in zip(("", "_low", "_high"), figure, strict=True)
    }


def _label(check: Check, label: LabelCheck) -> dict[str, Any]:
    limits = [
        {**asdict(each.term), "verdict": each.verdict, "more_labels": each.more}
        for each in label.rulings
    ]
    return {
        "verdict": label.verdict,
        "message": message(check.terms, label),
        "goal": check.terms.settings.label(label.label).goal.entry(),
        "limits": limits,
        "more_labels": label.more,
        "labelled": label.labelled,
        "blank": label.blank,
        **_flat({**_ALWAYS, **label.figures}),
        "recorded": _flat({**_ALWAYS, **label.recorded}),
    }
