"""A selection as the parameters of a URL."""

import math
from collections.abc import Callable, Mapping
from typing import Any, get_args
from urllib.parse import parse_qsl, urlencode

import orjson

from metrics_core.policy import Policy, Zone
from metrics_core.recipes import Recipe
from metricscope.errors import InputError
from metricscope.items.selection import Change, Outcome, Selection, Side, Sort, Span, Where
from metricscope.project.settings import TOP_CLASS
from metricscope.study.base import Unit

# `model` and `label` are the tab's, on every page. `labels` puts one of these in the label's place.
_SCOPES = {"all": None, "top": TOP_CLASS}
_Policies = tuple[tuple[str, Policy], ...]
_Codec = tuple[Callable[[Any], str], Callable[[str], Any]]


def _one_of(values: Mapping[str, Any]) -> _Codec:
    return {value: name for name, value in values.items()}.__getitem__, values.__getitem__


def _literal(kind: Any) -> _Codec:
    return _one_of({name: name for name in get_args(kind)})


def _json(write: Callable[[Any], Any], read: Callable[[Any], Any]) -> _Codec:
    return (lambda value: orjson.dumps(write(value)).decode(), lambda t: read(orjson.loads(t)))


def _number(given: Any) -> float:
    if math.isnan(number := float(given)):
        raise ValueError
    return number


def _text(given: Any) -> str:
    if not isinstance(given, str):
        raise TypeError
    return given


def _texts(given: Any) -> tuple[str, ...]:
    if not isinstance(given, list):
        raise TypeError
    return tuple(map(_text, given))


def _span_text(span: Span) -> str:
    return "~".join(repr(float(end)) for end in (span.low, span.high))


def _span(text: str) -> Span:
    low, high = map(_number, text.split("~"))
    return Span(low, high)


def _where_entries(every: tuple[Where, ...]) -> list[dict[str, Any]]:
    blank = vars(Where(""))
    return [
        {key: value for key, value in vars(each).items() if key == "column" or value != blank[key]}
        for each in every
    ]


def _wheres(entries: list[dict[str, Any]]) -> tuple[Where, ...]:
    read = {"column": _text, "levels": _texts, "low": _number, "high": _number, "contains": _text}
    return tuple(Where(**{k: read[k](v) for k, v in each.items()}) for each in entries)  # type: ignore[arg-type]


def _policy_entries(policies: _Policies) -> dict[str, Any]:
    def entry(policy: Policy) -> Any:
        span = _span_text(Span(policy.low, policy.threshold))
        return span if policy.recipe is None else [span, vars(policy.recipe)]

    return {label: entry(policy) for label, policy in policies}


def _policies(entries: dict[str, Any]) -> _Policies:
    def policy(entry: Any) -> Policy:
        text, recipe = entry if isinstance(entry, list) else (entry, {})
        span = _span(text)
        if recipe.get("seeds") is not None:
            _text(recipe["seeds"])
        return Policy(span.high, span.low, Recipe(**recipe))

    return tuple((label, policy(entry)) for label, entry in entries.items())


_CODECS: dict[str, _Codec] = {
    "outcome": _literal(Outcome),
    "truth": _one_of({"yes": True, "no": False}),
    "scores": (_span_text, _span),
    "zone": _one_of({zone.name.lower(): zone for zone in Zone}),
    "where": _json(_where_entries, _wheres),
    "search": (str, str),
    "true_class": (str, str),
    "top_class": (str, str),
    "results": (_span_text, _span),
    "suspects": _one_of({"yes": True}),
    "ids": _json(list, _texts),
    "change": _literal(Change),
    "against": _json(
        lambda side: [side.model, _policy_entries(side.policies)],
        lambda entry: Side(_text(entry[0]), _policies(entry[1])),
    ),
    "policies": _json(_policy_entries, _policies),
    "unit": _literal(Unit),
    "sort": _literal(Sort),
}


def to_query(selection: Selection) -> dict[str, str | None]:
    """Every parameter but the model and the label, with None for those that are not set."""
    plain = Selection(selection.model)
    scope = next((name for name, label in _SCOPES.items() if label == selection.label), None)
    return {"labels": scope} | {
        name: None if (value := getattr(selection, name)) == getattr(plain, name) else write(value)
        for name, (write, _) in _CODECS.items()
    }


def from_query(query: Mapping[str, str], model: str, label: str) -> Selection:
    parts = {}
    for name, (_, read) in {**_CODECS, "labels": (str, _SCOPES.__getitem__)}.items():
        try:
            if name in query:
                parts[name] = read(query[name])
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            fix = "Copy the whole link again, or set the filter on this page."
            raise InputError("This link", f"its filter '{name}' cannot be read", fix) from error
    return Selection(model, parts.pop("labels", label), **parts)


def to_link(selection: Selection) -> str:
    """The whole selection as a query string, for a figure to carry."""
    query = {"model": selection.model, "label": selection.label} | to_query(selection)
    return urlencode({name: value for name, value in query.items() if value is not None})


def from_link(link: str) -> Selection:
    query = dict(parse_qsl(link, keep_blank_values=True))
    return from_query(query, query["model"], query.get("label", ""))
