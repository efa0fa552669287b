"""Apply an exported decision to new scores."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from metrics_core.arrays import BoolArray, FloatArray, as_scores
from metrics_core.decide.top_class import TopClass
from metrics_core.grid import full_scale
from metrics_core.policy import Policy, Zone, Zones

DECISION_TYPE, DECISION_FORMATS = "metricscope-decision", (1, 2)


def _one_of(name: str | None, names: Collection[str], noun: str) -> str:
    if name is None and len(names) == 1:
        return next(iter(names))
    if name is None or name not in names:
        fault = f"name a {noun}" if name is None else f"there is no {noun} {name!r}"
        raise ValueError(f"{fault}; the decision has: {', '.join(names)}")
    return name


def route(
    decision: Mapping[str, Any],
    scores: ArrayLike,
    labels: str | Sequence[str] | None = None,
    *,
    model: str | None = None,
) -> Zones:
    """Each score's `Zone`, for any decision with no recipe. The rest is as for `apply_decision`.

    A single choice needs every class. A row that it defers is in review for all of them.
    """
    if decision.get("type") != DECISION_TYPE or decision.get("format") not in DECISION_FORMATS:
        raise ValueError("this is not a Metricscope decision of a format that this release reads")
    model = _one_of(model, decision["models"], "model")
    entries = decision["models"][model]
    names, columns = _by_label(scores, labels, list(entries))
    names = [_one_of(str(name), entries, "label") for name in names]
    columns = [_scaled(column, decision["kind"]) for column in columns]
    if choice := decision.get("single_choice"):
        if sorted(names) != sorted(entries):
            raise ValueError(f"a single choice needs a score for each of: {', '.join(entries)}")
        # Ties go to the first class in the decision's order, whatever the order here.
        order = [names.index(name) for name in entries]
        top = TopClass.of([columns[place] for place in order])
        return top.zones(Policy.from_entry(choice["models"][model]))[..., np.argsort(order)]
    policies = [Policy.from_entry(entries[name]) for name in names]
    if any(policy.recipe for policy in policies):
        raise ValueError("the decision has a recipe, which makes objects and not zones")
    zones = np.stack(list(map(Policy.zones, policies, columns)), axis=-1)
    return zones.reshape(np.shape(scores))


def apply_decision(
    decision: Mapping[str, Any],
    scores: ArrayLike,
    labels: str | Sequence[str] | None = None,
    *,
    model: str | None = None,
) -> BoolArray:
    """Which scores to flag, in their own shape. `decision` is a decision file, parsed as JSON.

    `labels` names the one label that all the scores are for, or one for each entry of the last
    axis. It defaults to a data frame's columns, or else to the decision's labels in their order.
    In a decision about masks, uint8 scores are read as value/255 and uint16 as value/65535.
    Its reading options are not applied: scores that were read turned round must be given so.
    """
    if decision.get("type") != DECISION_TYPE or decision.get("format") != 1:
        raise ValueError(
            "this is not a Metricscope decision of format 1. One of format 2 needs more than yes "
            "or no: apply it with `metricscope apply` or with the metricscope package"
        )
    return np.asarray(route(decision, scores, labels, model=model) == Zone.ACT)


def _by_label(
    scores: Any, labels: str | Sequence[str] | None, decided: list[str]
) -> tuple[Sequence[object], Sequence[ArrayLike]]:
    is_frame = hasattr(scores, "columns")
    if labels is None and is_frame:
        labels = list(scores.columns)
    elif labels is None:
        labels = decided[0] if len(decided) == 1 else decided
    if isinstance(labels, str):
        return [labels], [scores]
    if np.shape(scores)[-1:] != (len(labels),):
        raise ValueError(
            f"scores have shape {np.shape(scores)} for {len(labels)} labels; "
            "give one entry a label on the last axis, or name the one label"
        )
    # A frame is taken column by column, since each may have its own precision.
    if is_frame:
        return labels, [scores[name] for name in scores.columns]
    return labels, list(np.moveaxis(np.asarray(scores), -1, 0))


def _scaled(values: ArrayLike, kind: str) -> FloatArray:
    array = np.asarray(values)
    if kind == "masks" and (scale := full_scale(array.dtype)):
        array = array / scale
    scores = as_scores(array)
    if np.isnan(scores).any():
        raise ValueError("scores hold NaN; leave out those items")
    return scores
