"""The rating's formula."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

WEIGHTS = {
    "all_labels": 3,
    "weakest_labels": 1,
    "coverage": 1,
    "balance": 2,
    "worst_condition": 2,
    "enough_examples": 1,
}
BANDS = (("Poor", 0), ("Average", 50), ("Good", 70), ("Excellent", 90))
LEAD_OVER_LOWEST = 20
BEST_IF_UNTESTED = 89
_WORTH_SAYING = 5


def band(score: float) -> str:
    return next(name for name, least in reversed(BANDS) if score >= least)


@dataclass(frozen=True)
class Factor:
    """`score` is 0 to 100, or None if untested. `step` would raise it or get it tested.

    `mended` is the score with poor thresholds put right, for a factor that can tell.
    """

    key: str
    title: str
    score: int | None
    evidence: str
    step: str | None = None
    mended: int | None = None

    @property
    def band(self) -> str:
        return "Untested" if self.score is None else band(self.score)


@dataclass(frozen=True)
class Rating:
    """`limit` says what holds the score down, if something does."""

    score: int
    band: str
    factors: tuple[Factor, ...]
    limit: str | None = None


def points(share: float) -> int:
    return min(100, max(0, round(100 * share)))


def _held_down(lowest: Factor, factors: Sequence[Factor]) -> str:
    if lowest.key != "enough_examples":
        return f"Held down by its lowest factor: {lowest.title.lower()}."
    limit = f"Held down by too little data. {lowest.evidence}"
    others = [factor for factor in factors if factor is not lowest]
    if any(factor.key == "all_labels" and factor.score is not None for factor in others):
        limit += f" On the other factors alone it would be {_rate(others).band}."
    return limit


def rate(factors: Sequence[Factor]) -> Rating:
    """It says so where poor thresholds cost it points."""
    rating = _rate(factors)
    mendable = [e for e in factors if (e.mended or 0) >= (e.score or 0) + _WORTH_SAYING]
    if not mendable:
        return rating
    # Coverage follows the thresholds too.
    mended = [replace(each, score=each.mended or each.score) for each in factors]
    mended = [replace(each, score=100) if each.key == "coverage" else each for each in mended]
    most = min(mendable, key=lambda each: each.score or 0)
    if _rate(mended).score < rating.score + _WORTH_SAYING:
        return rating
    weak = any(band(each.mended) == "Poor" for each in factors if each.mended is not None)
    return replace(
        rating,
        limit=f"Poor thresholds, {'as well as' if weak else 'not'} the model, hold it down: at the "
        f"best ones for this data, “{most.title}” would score {most.mended}, not {most.score}.",
    )


def _rate(factors: Sequence[Factor]) -> Rating:
    """The weighted mean of the tested factors, held near the lowest of them."""
    tested = {factor: factor.score for factor in factors if factor.score is not None}
    weight = sum(WEIGHTS[factor.key] for factor in tested)
    score = sum(WEIGHTS[factor.key] * value for factor, value in tested.items()) // weight
    lowest, limit = min(tested, key=tested.__getitem__), None
    if score > tested[lowest] + LEAD_OVER_LOWEST:
        score = tested[lowest] + LEAD_OVER_LOWEST
        limit = _held_down(lowest, factors)
    if score > BEST_IF_UNTESTED and len(tested) < len(factors):
        score, limit = BEST_IF_UNTESTED, "It cannot be Excellent while a factor is untested."
    return Rating(score, band(score), tuple(factors), limit)
