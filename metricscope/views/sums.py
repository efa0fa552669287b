"""Values that follow two handles, as the data that assets/sums.js adds up and spells.

There are too many pairs of stops to spell them all here, so each value says how it is spelt.
"""

import math
from typing import Any

import numpy as np

from metricscope.decide.handles import Split
from metricscope.formatting import decimal, money
from metricscope.views.panels import ByStop

_FIGURES = 12


def columns(split: Split) -> dict[str, Any]:
    """Sums are rounded to a `step`, which is far over the error in the columns."""
    size = float(max(np.abs(split.low).max(), np.abs(split.high).max())) or 1.0
    digits = _FIGURES - math.ceil(math.log10(size))
    low, high = np.round(split.low, digits), np.round(split.high, digits)
    return {"low": low, "high": high, "step": 10.0 ** (1 - digits)}


def number(name: str, times: float = 1.0) -> ByStop:
    return {"sum": name, "times": times}


def amount(name: str, digits: int = 0, times: float = 1.0) -> ByStop:
    """Something never rounds to nothing."""
    tiny = f"under {decimal(10**-digits, digits)}"
    return {**number(name, times), "spell": "amount", "digits": digits, "tiny": tiny}


def priced(name: str, currency: str, times: float = 1.0) -> ByStop:
    """As `formatting.money` spells it."""
    sign = money(1000, currency).removesuffix("1,000")
    return {**number(name, times), "spell": "money", "sign": sign}


def beyond(name: str, limit: float, text: str) -> ByStop:
    """The text while the sum is over the limit, and otherwise none."""
    return {**number(name), "spell": "beyond", "limit": limit, "text": text}
