"""Numbers as people read them, and as JSON can hold them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

UNDEFINED = "n/a"


def percent(value: float, digits: int = 1) -> str:
    """Never rounds an imperfect share to 100% or a real one to 0%."""
    if math.isnan(value):
        return UNDEFINED
    if value < 0:
        return f"−{percent(-value, digits)}"
    step = 10.0**-digits
    if 0 < 100 * value < step / 2:
        return f"<{step:.{digits}f}%"
    if 100 - step / 2 <= 100 * value < 100:
        return f">{100 - step:.{digits}f}%"
    return f"{100 * value:.{digits}f}%"


def whole(count: int) -> str:
    return f"{count:,}"


def decimal(value: float, digits: int = 3) -> str:
    return UNDEFINED if math.isnan(value) else f"{value:,.{digits}f}"


def money(value: float, currency: str = "") -> str:
    if math.isnan(value):
        return UNDEFINED
    size = abs(value)
    digits = 0 if size >= 1000 or (not currency and size == round(size)) else 2
    if 0 < size < 0.01:
        digits = -math.floor(math.log10(size))
    gap = " " if currency[-1:].isalpha() else ""
    return f"{'−' if value < 0 else ''}{currency}{gap}{size:,.{digits}f}"


def threshold_text(threshold: float) -> str:
    """In full, because a rounded threshold can give other counts."""
    if math.isinf(threshold):
        return "flag nothing" if threshold > 0 else "flag everything"
    return repr(float(threshold)).removesuffix(".0")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    every = list(names)
    shown = ", ".join(str(name) for name in every[:most])
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


def joined(names: Sequence[str], most: int = 3, last: str = "and") -> str:
    """Names as in a sentence: "a, b and c", or "a, b, c and 4 others"."""
    shown = list(names)
    if len(names) > most + 1:
        shown[most:] = [f"{len(names) - most:,} others"]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def jsonable(value: Any) -> Any:
    """Plain Python values throughout, with None for NaN and infinity."""
    if isinstance(value, np.ndarray):
        if value.dtype.kind == "f":
            return np.where(np.isfinite(value), value.astype(object), None).tolist()  # type: ignore[call-overload]
        return value.tolist()
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    return value
