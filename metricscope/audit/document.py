"""An audit as part of the commands' JSON document."""

from typing import Any

from metricscope.audit.run import Audit
from metricscope.formatting import jsonable

_FINDING_KEYS = ("check", "status", "label", "column", "level", "message", "labels", "p")


def audit_figures(audit: Audit) -> dict[str, Any]:
    """The keys that an audit adds to its model's entry."""
    factors = {
        factor.key: {"title": factor.title, "score": factor.score, "evidence": factor.evidence}
        for factor in audit.rating.factors
    }
    rating = audit.rating
    findings = [{key: getattr(each, key) for key in _FINDING_KEYS} for each in audit.findings]
    return {
        "rating": {
            "score": rating.score,
            "band": rating.band,
            "limit": rating.limit,
            "factors": factors,
        },
        "findings": jsonable(findings),
        "next_steps": list(audit.next_steps),
    }
