"""The JSON Schema of a decision file. Keys that it does not name are kept for the reader only."""

from typing import Any, get_args

from metrics_core.decide.advice import GoalKind
from metrics_core.policy import TRIVIAL
from metrics_core.recipes import FARTHEST, SPLITS
from metricscope.project.settings import MAX_AMOUNT, Purpose
from metricscope.study.base import Kind, Unit

RULE = "score >= threshold"


def _record(optional: dict[str, Any] | None = None, /, **fields: Any) -> dict[str, Any]:
    return {"type": "object", "properties": fields | (optional or {}), "required": list(fields)}


def _by_name(value: dict[str, Any], least: int = 0) -> dict[str, Any]:
    return {"type": "object", "additionalProperties": value, "minProperties": least}


_TEXT = {"type": "string"}
_TEXT_OR_NULL = {"type": ["string", "null"]}
_NUMBER_OR_NULL = {"type": ["number", "null"]}
_COST = {"type": "number", "minimum": 0, "maximum": MAX_AMOUNT}
_COST_OR_NULL = {**_COST, **_NUMBER_OR_NULL}
_SHARE_OR_NULL = {**_NUMBER_OR_NULL, "exclusiveMinimum": 0, "exclusiveMaximum": 1}
_LABEL = _record(
    cost_fp=_COST,
    cost_fn=_COST,
    goal=_record(
        {"recall": _SHARE_OR_NULL}, kind={"enum": get_args(GoalKind)}, target=_NUMBER_OR_NULL
    ),
    prevalence=_SHARE_OR_NULL,
)
_PIXELS = {"type": "integer", "minimum": 1, "maximum": 2**53}
_RECIPE = {
    **_record(
        {
            "seed_threshold": _NUMBER_OR_NULL,
            "seeds": _TEXT_OR_NULL,
            "split_distance": {"type": ["integer", "null"], "minimum": 1, "maximum": FARTHEST},
        },
        split={"enum": SPLITS},
        min_area=_PIXELS,
    ),
    # A step that this release does not know must not be passed over.
    "additionalProperties": False,
}
_CHOICE = {
    **_record(
        {"review": _record(low=_NUMBER_OR_NULL, high=_NUMBER_OR_NULL), "recipe": _RECIPE},
        action={"enum": ["threshold", *TRIVIAL]},
        threshold=_NUMBER_OR_NULL,
    ),
    "if": {"properties": {"action": {"const": "threshold"}}},
    "then": {"properties": {"threshold": {"type": "number"}}},
    "else": {"properties": {"threshold": {"type": "null"}}},
}
_REVIEW = _record(
    cost=_COST_OR_NULL,
    wage=_COST_OR_NULL,
    pace={**_COST_OR_NULL, "exclusiveMinimum": 0},
    accuracy={"type": "number", "exclusiveMinimum": 0.5, "maximum": 1},
    capacity=_COST_OR_NULL,
)
_SINGLE_CHOICE = _record(**_LABEL["properties"], models=_by_name(_CHOICE, least=1))
_SCORING = _record(
    columns=_by_name(_TEXT_OR_NULL),
    bounded={"type": ["boolean", "null"]},
    hard={"type": "boolean"},
)
_VALUE = {"type": "integer", "minimum": -(2**63), "maximum": 2**63 - 1}
_AXES = {"type": "array", "items": {"enum": [0, 1, 2]}}
_MASKS = _record(
    {
        "volume": {"type": "boolean"},
        "spacing": {
            "type": "array",
            "items": {"type": "number", "minimum": 1e-30, "maximum": 1e30},
        },
        "turn": _record(order=_AXES, flips=_AXES, arrays={"type": "boolean"}),
    },
    kind={"enum": ["scores", "binary", "instances", "classes", "soft"]},
    label=_TEXT_OR_NULL,
    colours={"type": "boolean"},
    background=_VALUE,
    ignore={**_VALUE, "type": ["integer", "null"]},
    step={"type": "integer", "minimum": 1, "maximum": 255},
    names={**_by_name(_TEXT), "propertyNames": {"pattern": "^-?[0-9]{1,19}$"}},
    axis={"type": ["integer", "null"], "minimum": 0, "maximum": 3},
    planes=_PIXELS,
    inverted={"type": "boolean"},
    mirror={"enum": [0, 1]},
    bounded={"type": ["boolean", "null"]},
)

SCHEMA = _record(
    {
        "review": _REVIEW,
        "single_choice": _SINGLE_CHOICE,
        "scoring": _by_name(_SCORING),
        "masks": _by_name(_MASKS),
        "purpose": {"enum": get_args(Purpose)},
        "tolerance": _COST,
    },
    kind={"enum": get_args(Kind)},
    rule={"const": RULE},
    volume={**_NUMBER_OR_NULL, "exclusiveMinimum": 0, "maximum": MAX_AMOUNT},
    currency=_TEXT,
    unit={"enum": get_args(Unit)},
    floor=_NUMBER_OR_NULL,
    reading=_by_name(_TEXT),
    digests=_by_name(_TEXT),
    labels=_by_name(_LABEL, least=1),
    models=_by_name(_by_name(_CHOICE, least=1), least=1),
)
