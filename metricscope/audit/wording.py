"""Results in words that need no glossary."""

from metrics_core.measures import ACCURACY, IOU, CountMeasure
from metricscope.audit.findings import share


def subject(label: str | None) -> str:
    """A binary mask's one label has no name of its own, and a bare number reads as an amount."""
    if label is not None and label.isdecimal():
        return f"label {label}"
    return "the objects" if label == "foreground" else label or "the labels"


def performs(measure: CountMeasure, label: str | None, value: float) -> str:
    """To follow a slice or an item, as in "On Mondays, the model is right 40% of the time"."""
    if measure is ACCURACY:
        about = "" if label is None else f" about {subject(label)}"
        return f"the model is right{about} {share(value)} of the time"
    if measure is IOU:
        outline = "outlines" if label is None else f"outline of {subject(label)}"
        verb = "match" if label is None else "matches"
        return f"the model's {outline} {verb} the truth by {share(value)}"
    target = "what is there" if label is None else subject(label)
    return f"the model scores {share(value)} at finding {target}"
