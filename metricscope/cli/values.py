"""Flag values, checked as they are parsed, so that a slip is caught before a long load."""

import math
from argparse import ArgumentTypeError
from collections.abc import Callable, Sequence
from typing import TypeVar

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.normal_form import composed

T = TypeVar("T")
# A label, or None for every label, and its number.
ForLabel = tuple[str | None, float]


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


def for_label(parse: Callable[[str], float]) -> Callable[[str], ForLabel]:
    """A parser for `[LABEL=]X`. The label may itself hold `=`."""

    def split(text: str) -> ForLabel:
        label, equals, value = text.rpartition("=")
        return (composed(label) if equals else None), parse(value)

    return split


def by_label(
    flag: str, given: Sequence[tuple[str | None, T]], labels: Sequence[str]
) -> dict[str, T]:
    """Each label's value. One that names its label wins over one for all, in either order."""
    values = {label: value for name, value in given if name is None for label in labels}
    for name, value in given:
        if name is None:
            continue
        if name not in labels:
            raise InputError(
                flag, f"there is no label {name!r}", f"Use one of: {listed(labels, 50)}."
            )
        values[name] = value
    return values
