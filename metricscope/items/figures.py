"""The selections behind figures that several pages draw."""

import math
from itertools import pairwise

from metrics_core.arrays import FloatArray
from metricscope.items.columns import where_of
from metricscope.items.conditions import Condition, Slice
from metricscope.items.query import to_link
from metricscope.items.selection import Selection, Span


def bar_spans(edges: FloatArray) -> list[Span]:
    """The last bar holds its upper edge too."""
    return [Span(*ends) for ends in pairwise([*edges[:-1].tolist(), math.inf])]


def score_bar_links(model: str, label: str, edges: FloatArray) -> list[list[str]]:
    """For the bars of what has the label, and then of what has not."""
    return [
        [to_link(Selection(model, label, truth=truth, scores=span)) for span in bar_spans(edges)]
        for truth in (True, False)
    ]


def at_level(model: str, label: str | None, condition: Condition, level: int) -> Selection:
    return Selection(model, label, where=(where_of(Slice(condition, (level,))),))
