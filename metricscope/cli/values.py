"""Flag values, checked as they are parsed, so that a slip is caught before a long load."""

import math
from argparse import ArgumentTypeError
from collections.abc import Callable, Sequence
from typing import TypeVar

from metrics_core.policy import Policy
from metricscope.decide.families import matching
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.normal_form import composed

T = TypeVar("T")


def number(wanted: str, accept: Callable[[float], bool]) -> Callable[[str], float]:
    """A parser for numbers that pass `accept`; `wanted` describes them."""

    def parse(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if math.isnan(value) or not accept(value):
            raise ArgumentTypeError(f"{text!r} is not {wanted}")
        return value

    return parse


def band(text: str) -> Policy:
    """A parser for `LOW:HIGH`."""
    ends = [number("a number", lambda _: True)(end) for end in text.split(":")]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise ArgumentTypeError(f"{text!r} is not LOW:HIGH with LOW under HIGH, such as 0.2:0.8")
    return Policy(ends[1], ends[0])


def for_label(parse: Callable[[str], T]) -> Callable[[str], tuple[str | None, T]]:
    """A parser for `[LABEL=]X`, with None for every label. The label may itself hold `=`."""

    def split(text: str) -> tuple[str | None, T]:
        label, equals, value = text.rpartition("=")
        return (composed(label) if equals else None), parse(value)

    return split


def by_label(
    flag: str, given: Sequence[tuple[str | None, T]], labels: Sequence[str]
) -> dict[str, T]:
    """Each label's value. In any order, its name wins over a pattern, and that over one for all."""
    values: dict[str, T] = {}
    for name, value in sorted(given, key=lambda each: (each[0] is not None, each[0] in labels)):
        named = labels if name is None else matching(name, labels)
        if not named:
            raise InputError(
                flag, f"there is no label {name!r}", f"Use one of: {listed(labels, 50)}."
            )
        values |= dict.fromkeys(named, value)
    return values


def only_for_masks(flag: str, kind: str) -> InputError:
    return InputError(flag, f"is for masks, and these files hold {kind}", "Leave it out.")
