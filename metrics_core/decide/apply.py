"""Apply an exported decision to new scores."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from metrics_core.arrays import BoolArray, as_scores
from metrics_core.grid import full_scale
from metrics_core.policy import Policy

DECISION_TYPE, DECISION_FORMAT = "metricscope-decision", 1


def _one_of(name: str | None, names: Collection[str], noun: str) -> str:
    if name is None and len(names) == 1:
        return next(iter(names))
    if name is None or name not in names:
        fault = f"name a {noun}" if name is None else f"there is no {noun} {name!r}"
        raise ValueError(f"{fault}; the decision has: {', '.join(names)}")
    return name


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
    if decision.get("type") != DECISION_TYPE or decision.get("format") != DECISION_FORMAT:
        raise ValueError(f"this is not a Metricscope decision of format {DECISION_FORMAT}")
    entries = decision["models"][_one_of(model, decision["models"], "model")]

    def flagged(values: ArrayLike, label: object) -> BoolArray:
        array = np.asarray(values)
        if decision["kind"] == "masks" and (scale := full_scale(array.dtype)):
            array = array / scale
        if np.isnan(as_scores(array)).any():
            raise ValueError("scores hold NaN; leave out those items")
        return Policy.from_entry(entries[_one_of(str(label), entries, "label")]).flags(array)

    table: Any = scores
    is_frame = hasattr(table, "columns")
    if labels is None and is_frame:
        labels = list(table.columns)
    elif labels is None:
        labels = next(iter(entries)) if len(entries) == 1 else list(entries)
    if isinstance(labels, str):
        return flagged(scores, labels)
    if np.shape(scores)[-1:] != (len(labels),):
        raise ValueError(
            f"scores have shape {np.shape(scores)} for {len(labels)} labels; "
            "give one entry a label on the last axis, or name the one label"
        )
    # A frame is taken column by column, since each may have its own precision.
    columns = (
        [table[name] for name in table.columns]
        if is_frame
        else np.moveaxis(np.asarray(table), -1, 0)
    )
    return np.stack(list(map(flagged, columns, labels)), axis=-1)
