"""Numbers as people type them in the dashboard. Each refusal is a ValueError in their words."""

import math
import re
import unicodedata

from metrics_core.policy import EVERYTHING, NOTHING
from metricscope.formatting import threshold_text
from metricscope.project.settings import MAX_AMOUNT


def _notation(thousands: str, decimal: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|\d*"
    return re.compile(rf"([-+]?)({whole})(?:[{decimal}](\d*))?(?:e([-+]?\d{{1,3}}))?", re.I)


# Where both fit, as for 1,200 and 1.200, the first is the usual reading.
_NOTATIONS = (_notation(",", "."), _notation(".", ","))


def _read(text: str, shift: int = 0) -> float | None:
    """The number times ten to the `shift`, which is exact where dividing by 100 is not."""
    tidy = " ".join(text.replace("−", "-").split())
    for notation in _NOTATIONS:
        if (found := notation.fullmatch(tidy)) and (found[2] or found[3]):
            sign, whole, fraction, exponent = found.groups("")
            digits = "".join(filter(str.isdecimal, whole))
            value = float(f"{sign}0{digits}.{fraction}e{int(exponent or 0) + shift}")
            return value + 0.0 if math.isfinite(value) else None
    return None


def _or_refuse(value: float | None, text: str, example: str) -> float:
    if value is None:
        raise ValueError(f"“{text.strip():.30}” is not a number such as {example}")
    return value


def typed_text(value: float | None) -> str:
    """How a number is shown back: with no thousands mark, so that it has only one reading."""
    return "" if value is None else f"{value:.12g}"


def number_from(text: str) -> float:
    """95% is 0.95."""
    bare = text.strip().removesuffix("%")
    return _or_refuse(_read(bare, -2 if bare != text.strip() else 0), text, "0.35")


def percentage_from(text: str) -> float:
    """95% and 95 are both 95."""
    return _or_refuse(_read(text.strip().removesuffix("%")), text, "95")


def amount_from(text: str, currency: str = "") -> float:
    """A cost, wage or number of items. Any currency sign, or this `currency`, may go with it."""
    signs = "".join(each for each in text if unicodedata.category(each) == "Sc")
    # A currency such as "1" must not eat the number's digits.
    named = "" if any(map(str.isdecimal, currency)) else currency.strip(".,- ")
    bare = text.strip()
    for mark in (named, signs[:1]):
        bare = bare.removeprefix(mark).removesuffix(mark)
    amount = _or_refuse(_read(bare), text, "2.5")
    if not 0 <= amount <= MAX_AMOUNT:
        raise ValueError(f"{typed_text(amount)} is not from 0 to {MAX_AMOUNT:g}")
    return amount


def distance_from(text: str) -> float:
    if not 0 <= (distance := _or_refuse(_read(text), text, "2.5")) <= MAX_AMOUNT:
        raise ValueError(f"{typed_text(distance)} is not from 0 to {MAX_AMOUNT:g}")
    return distance


def share_from(text: str) -> float:
    if not 0 <= (share := number_from(text)) <= 1:
        raise ValueError(f"{typed_text(share)} is not from 0 to 1{_as_percentage(share)}")
    return share


def threshold_from(text: str, low: float, high: float) -> float:
    """`low` to `high` is the range of the scores."""
    for trivial in (NOTHING, EVERYTHING):
        if text.strip().lower().removeprefix("flag ") == threshold_text(trivial).split()[-1]:
            return trivial
    try:
        threshold = number_from(text)
    except ValueError as error:
        raise ValueError(f"{error}, flag nothing or flag everything") from error
    if not low <= threshold <= high:
        beyond = threshold_text(NOTHING if threshold > high else EVERYTHING)
        hint = (low, high) == (0, 1) and _as_percentage(threshold)
        raise ValueError(
            f"{typed_text(threshold)} is outside the scores' range, {low:g} to {high:g}"
            + (hint or f"; to {beyond}, type those words")
        )
    return threshold


def _as_percentage(number: float) -> str:
    meant = f"; for {typed_text(number)}%, type {typed_text(number / 100)}"
    return meant if 1 < number <= 100 else ""
