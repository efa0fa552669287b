"""What a check found."""

from collections.abc import Mapping
from dataclasses import dataclass

from metrics_core.stats.intervals import Estimate
from metricscope.check.load import Load
from metricscope.check.terms import Term, Terms
from metricscope.project.checks import Verdict

WORST_FIRST: tuple[Verdict, ...] = ("broken", "cannot_tell", "holds")


@dataclass(frozen=True)
class Ruling:
    """On one term. About `more` labels would settle it, perhaps only from a `longer` period.

    It is `suspect` if its range is wholly on the wrong side, but luck could do that to one of so
    many labels.
    """

    term: Term
    verdict: Verdict
    suspect: bool = False
    more: int | None = None
    longer: bool = False


@dataclass(frozen=True)
class LabelCheck:
    """`figures` are the live ones, by measure. They rest on `labelled` rows or images."""

    label: str
    rulings: tuple[Ruling, ...]
    figures: Mapping[str, Estimate[float]]
    recorded: Mapping[str, Estimate[float]]
    labelled: int
    blank: int

    @property
    def verdict(self) -> Verdict:
        return min((each.verdict for each in self.rulings), key=WORST_FIRST.index)

    @property
    def has_evidence(self) -> bool:
        return any(each.term.measure in self.figures for each in self.rulings)

    @property
    def more(self) -> int | None:
        """Enough to settle every term, or to break one."""
        unsettled = [each.more for each in self.rulings if each.verdict == "cannot_tell"]
        known = [each for each in unsettled if each is not None]
        return max(known) if known and self.verdict == "cannot_tell" else None


@dataclass(frozen=True)
class Check:
    """`labels` has the broken ones first. Of the rows given to label, `blank` had no answer.

    Images have no `load`. `warnings` change what the verdicts mean.
    """

    terms: Terms
    live: str
    items: int
    labelled: int
    blank: int
    load: Load | None
    labels: tuple[LabelCheck, ...]
    warnings: tuple[str, ...]
    notes: tuple[str, ...]

    def with_verdict(self, verdict: Verdict) -> list[str]:
        return [each.label for each in self.labels if each.verdict == verdict]
