"""What a list of items holds, and its filters, in plain words."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from metrics_core.policy import Policy, Zone
from metricscope.decide.recipe_words import recipe_text
from metricscope.formatting import joined, money, percent, plural, threshold_text
from metricscope.items.columns import column
from metricscope.items.conditions import day_text
from metricscope.items.judging import Judging
from metricscope.items.listing import Listing
from metricscope.items.selection import Selection, Side, Span, Where
from metricscope.study.base import Study, Unit

OUTCOME_NAMES = {
    "wrong": "Wrong",
    "fn": "Missed",
    "fp": "False alarm",
    "right": "Right",
    "tp": "Caught",
    "tn": "Rightly left alone",
    "judged": "Judged",
    "left_out": "Not judged",
}
# Of a band, and (True) of a single choice.
ZONE_NAMES = {
    False: {Zone.ACT: "Acted on", Zone.REVIEW: "Reviewed", Zone.IGNORE: "Ignored"},
    True: {Zone.ACT: "Accepted", Zone.REVIEW: "Sent to a person"},
}
_OF_LABELS = {
    "wrong": "mistake",
    "fn": "missed label",
    "fp": "false alarm",
    "tp": "caught label",
    "tn": "rightly unflagged label",
}
_OF_IMAGES = {
    "wrong": "missed or spurious",
    "fn": "missed",
    "fp": "spurious",
    "tp": "found",
    "tn": "rightly unmarked",
}


def image_outcomes(unit: Unit) -> dict[str, str]:
    names = OUTCOME_NAMES | {key: name.capitalize() for key, name in _OF_IMAGES.items()}
    return {key: name for key, name in names.items() if key != "tn" or unit == "pixels"}


def outcome_names(judging: Judging) -> dict[str, str]:
    """Those that can be asked for."""
    if judging.is_choice:
        return {key: OUTCOME_NAMES[key] for key in ("wrong", "right", "judged", "left_out")}
    rows = judging.study.item_scores(judging.model)
    return OUTCOME_NAMES if rows else image_outcomes(judging.unit)


def counted_noun(listing: Listing) -> str | None:
    """What the amounts are of, unless that is the items themselves."""
    judging, selection = listing.judging, listing.selection
    outcome, study = selection.outcome or "", judging.study
    classed = selection.true_class is not None or selection.top_class is not None
    if study.item_scores(judging.model):
        several = len(judging.labels) > 1 and not judging.is_choice and not classed
        return _OF_LABELS.get(outcome) if several else None
    if classed or selection.scores is not None:
        return study.nouns.scored or "detection"
    one = study.nouns.unit_name(judging.unit).removesuffix("s")
    return f"{_OF_IMAGES[outcome]} {one}" if outcome in _OF_IMAGES else None


def headline(listing: Listing) -> str:
    """As in "738 spurious objects, in 54 images"."""
    items = plural(len(listing.items), listing.judging.study.nouns.item)
    noun = counted_noun(listing)
    return items if noun is None else f"{plural(listing.total, noun)}, in {items}"


def cost_line(listing: Listing) -> str:
    judging, study = listing.judging, listing.judging.study
    if not len(listing.items):
        return f"of {len(study.ids):,}."
    cost = money(float(judging.cost[listing.items].sum()), judging.settings.currency)
    those = "It costs" if len(listing.items) == 1 else f"Those {study.nouns.item}s cost"
    text = f"of {len(study.ids):,}. {those} {cost} in all"
    if judging.label is None:
        return f"{text}{', over all labels' * (len(study.labels) > 1)}."
    if study.is_hard(judging.model):
        return f"{text}."
    return f"{text}, {_policy_text(judging.policy(judging.label), study)}."


def score_text(score: np.floating[Any] | float, policy: Policy, digits: int = 4) -> str:
    """In full where rounding would carry it to 1 or to a threshold."""
    rounded = f"{score:.{digits}g}"
    return (
        str(score).removesuffix(".0")
        if float(rounded) in (1, policy.threshold, policy.low)
        else rounded
    )


def _policy_text(policy: Policy, study: Study) -> str:
    band = "" if policy.review is None else f" with review from {threshold_text(policy.review)}"
    if policy.recipe is not None:
        band += f" (objects {recipe_text(policy.recipe, study.nouns.scored)})"
    if math.isinf(policy.threshold):
        return f"set to {threshold_text(policy.threshold)}{band}"
    return f"at the threshold {threshold_text(policy.threshold)}{band}"


def _span_text(span: Span) -> str:
    ends = [f"from {span.low:.12g}"] * math.isfinite(span.low)
    return " to ".join(ends + [f"under {span.high:.12g}"] * math.isfinite(span.high)) or "any"


def _where_text(study: Study, where: Where) -> str:
    is_date = column(study, where.column).is_date
    low, high = (
        end if end is None else day_text(end) if is_date else f"{end:.12g}"
        for end in (where.low, where.high)
    )
    span = f"{low} to {high}" if low and high else f"from {low}" if low else high and f"to {high}"
    parts = [span, *where.levels, where.contains and f"contains “{where.contains}”"]
    return f"{where.column}: {joined([*filter(None, parts)], last='or') or 'any'}"


def _side_text(side: Side) -> str:
    return side.model + " under other thresholds" * bool(side.policies)


def filters(listing: Listing) -> Iterator[tuple[str, Selection]]:
    """Each that the page's top row does not show, with the selection that is left without it."""
    judging, now = listing.judging, listing.selection
    study = judging.study
    if now.truth is not None:
        having, lacking = truth_names(judging, now)
        yield f"Truth: {(having if now.truth else lacking).lower()}", replace(now, truth=None)
    if now.scores is not None:
        yield f"Score {_span_text(now.scores)}", replace(now, scores=None)
    for where in now.where:
        rest = tuple(each for each in now.where if each != where)
        yield _where_text(study, where), replace(now, where=rest)
    if now.true_class is not None:
        yield f"True class: {now.true_class}", replace(now, true_class=None)
    if now.top_class is not None:
        yield f"Top class: {now.top_class}", replace(now, top_class=None)
    if (span := now.results) is not None:
        low, high = (percent(float(np.clip(end, 0, 1)), 0) for end in (span.low, span.high))
        yield (
            f"Result from {low} to {'under ' * (span.high <= 1)}{high}",
            replace(now, results=None),
        )
    if now.suspects:
        yield "May be labelled wrongly", replace(now, suspects=False)
    if now.ids:
        yield f"Only {joined(now.ids)}", replace(now, ids=())
    if now.change is not None and now.against is not None:
        text = f"{now.change.capitalize()}, compared with {_side_text(now.against)}"
        yield text, replace(now, change=None, against=None)
    if now.policies:
        yield "At other thresholds than those in use", replace(now, policies=())


def truth_names(judging: Judging, selection: Selection) -> tuple[str, str]:
    if judging.is_choice:
        return "Has its top class", "Has another class"
    if selection.scores is not None and not judging.study.nouns.scored:
        having, lacking = judging.study.nouns.classes
        if not judging.study.item_scores(judging.model):
            return having, lacking
    return ("Has the label", "Lacks the label") if judging.label else ("Has a label", "Lacks one")
