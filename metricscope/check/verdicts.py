"""Holds, broken or cannot tell: each label's findings against its terms."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from metrics_core.policy import NOTHING
from metrics_core.stats.intervals import Estimate
from metrics_core.stats.spot_check import Claim, Finding, broken
from metricscope.check.results import WORST_FIRST, LabelCheck, Ruling
from metricscope.check.terms import Term, Terms
from metricscope.progress import steps


@dataclass(frozen=True)
class Evidence:
    """One label's findings. They rest on `labelled` of the `items` that have its score."""

    findings: Mapping[str, Finding]
    items: int
    labelled: int
    blank: int = 0


def judge(terms: Terms, evidence: Mapping[str, Evidence]) -> tuple[LabelCheck, ...]:
    findings = {label: _scaled(terms, label, each) for label, each in evidence.items()}
    recorded = {label: terms.recorded(label) for label in evidence}
    promised = {label: terms.promised(label, recorded[label]) for label in evidence}
    claims = {
        (label, term): Claim(findings[label][term.measure], term.limit, term.at_least)
        for label in evidence
        for term in promised[label]
        if term.measure in findings[label] and not math.isnan(term.limit)
    }
    failed = dict(zip(claims, broken([*claims.values()]), strict=True))
    among = len(claims) - sum(failed.values())

    def rule(label: str, term: Term) -> Ruling:
        if term.measure == "precision" and terms.policy(label).threshold == NOTHING:
            return Ruling(term, "holds")
        if (claim := claims.get((label, term))) is None:
            return Ruling(term, "cannot_tell")
        if failed[label, term] or claim.holds():
            return Ruling(term, "broken" if failed[label, term] else "holds")
        return _unsettled(term, claim, among, evidence[label])

    checked = [
        LabelCheck(
            label,
            tuple(rule(label, term) for term in promised[label]),
            _estimates(findings[label]),
            recorded[label],
            evidence[label].labelled,
            evidence[label].blank,
        )
        for label in steps("Judging the labels", evidence)
    ]
    return tuple(sorted(checked, key=_urgency))


def _scaled(terms: Terms, label: str, evidence: Evidence) -> dict[str, Finding]:
    return {
        key: finding.times(terms.scale(label)) if key in ("cost", "flagged") else finding
        for key, finding in evidence.findings.items()
    }


def _estimates(findings: Mapping[str, Finding]) -> dict[str, Estimate[float]]:
    return {key: finding.estimate for key, finding in findings.items()}


def _unsettled(term: Term, claim: Claim, among: int, evidence: Evidence) -> Ruling:
    growth, more = claim.growth_to_settle(among), None
    if growth and (term.measure != "flagged" or evidence.labelled == evidence.items):
        exact = round(evidence.labelled * (growth.times - 1), 6)
        step = 10 ** max(math.floor(math.log10(max(exact, 1))) - 1, 0)
        more = step * math.ceil(exact / step)
        if not growth.longer:
            more = min(more, evidence.items - evidence.labelled)
    return Ruling(term, "cannot_tell", claim.fails(), more, bool(growth and growth.longer))


def _urgency(check: LabelCheck) -> tuple[int, bool, bool]:
    suspect = any(each.suspect for each in check.rulings)
    return WORST_FIRST.index(check.verdict), not suspect, not check.labelled
