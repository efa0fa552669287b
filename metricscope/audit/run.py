"""Run every check on one model, and rank what they found."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass

from metricscope.audit import factors
from metricscope.audit.drift import metadata_drift, score_drift
from metricscope.audit.findings import Finding, subject
from metricscope.audit.floor import under_floor
from metricscope.audit.incidents import incidents
from metricscope.audit.quality import label_factors
from metricscope.audit.rating import Factor, Rating, rate
from metricscope.audit.results import Results
from metricscope.audit.shortcuts import find_links, shortcuts
from metricscope.audit.suspects import suspects_finding
from metricscope.audit.weak_slices import weak_slices
from metricscope.formatting import joined
from metricscope.items.properties import conditions, group_condition, sampling_conditions
from metricscope.project.settings import Settings
from metricscope.study.base import Study
from metricscope.study.live import LiveSample

_STATUSES = ("flagged", "info", "untested")
_MOST_STEPS = 6
_MOST_WEAK_STEPS = 2
_NEEDS_WORK = 90
# With enough rows any difference is significant, but only this much makes a tie suspect.
_REAL_DRIFT = 0.05


@dataclass(frozen=True)
class Audit:
    """Findings are ranked: flagged, then information, then untested; the most severe first."""

    model: str
    rating: Rating
    findings: tuple[Finding, ...]
    next_steps: tuple[str, ...]

    @property
    def untested(self) -> tuple[str, ...]:
        return tuple(each.message for each in self.findings if each.status == "untested")

    def brief(self, factor: Factor) -> str:
        """Its evidence or, where that is one of the findings, a pointer to it."""
        found = next((each for each in self.findings if each.headline == factor.evidence), None)
        if found is None or found.status == "info":
            return factor.evidence
        about = joined([*filter(None, [found.label and subject(found.label), found.column])])
        return f"See the finding{f' on {about}' if about else 's'} below."


def audit(
    study: Study,
    model: str,
    settings: Settings,
    live: LiveSample | None = None,
) -> Audit:
    """Audit a model at its current thresholds. The same inputs always give the same audit."""
    results = Results.of(study, model, settings)
    # A weak reference lets a live file that was replaced be freed.
    sample = None if live is None else weakref.ref(live)
    key = ("audit", results.key, settings.floor, sample, *map(settings.pricing, study.labels))
    return study.remember(key, lambda: _audit(results, settings, live))


def _audit(results: Results, settings: Settings, live: LiveSample | None) -> Audit:
    study, floor = results.study, settings.floor
    every, groups = conditions(study), group_condition(study)
    found = study.remember(
        ("weak spots", results.key),
        lambda: (*weak_slices(results, every), *incidents(results, every)),
    )
    sampling, compared = _sampling(results, live)
    # Where a label keeps to one level, its mistakes do too: that is no second finding.
    confined = {(each.column, each.label) for each in sampling if factors.is_blind_spot(each)}
    findings = [each for each in found if (each.column, each.label) not in confined]
    if floor is not None:
        findings += under_floor(results, [*every, *filter(None, [groups])], floor)
    if not every:
        message = "Weak spots cannot be tested for: there is no metadata or text to slice by."
        findings.append(Finding("slice", "untested", message))
    findings += sampling + suspects_finding(results)
    findings.sort(key=lambda each: (_STATUSES.index(each.status), -_urgency(each)))
    rating = rate(
        [
            *label_factors(results, settings),
            *factors.coverage(results, live),
            factors.balance(results, findings, compared),
            factors.worst_condition(findings, [condition.name for condition in every]),
            factors.enough_examples(results),
        ]
    )
    return Audit(results.model, rating, tuple(findings), _next_steps(findings, rating.factors))


def _urgency(finding: Finding) -> float:
    """A flagged shortcut comes first, since it puts every other figure in doubt."""
    return finding.severity + (finding.check == "shortcut" and finding.status == "flagged")


def _sampling(results: Results, live: LiveSample | None) -> tuple[list[Finding], bool]:
    """Drift and shortcuts, and whether anything could be compared with live data."""
    study = results.study
    given = sampling_conditions(study)
    varying = [condition for condition in given if condition.varies]
    if live is None:
        message = (
            f"Whether the labelled {study.nouns.item}s are like live data cannot be tested "
            "without a live file."
        )
        findings, compared = [Finding("drift", "untested", message)], 0
    else:
        by_column, columns = metadata_drift(study, results.model, given, live)
        by_score, labels = score_drift(results, live)
        findings, compared = by_column + by_score, columns + labels
    if not varying:
        message = "Shortcuts cannot be tested for: there is no metadata that a label could follow."
        return [*findings, Finding("shortcut", "untested", message)], compared > 0
    links = study.remember(
        ("links", results.model, study.group_column), lambda: find_links(results, varying)
    )
    drifted = {each.column for each in findings if each.severity >= _REAL_DRIFT}
    return shortcuts(results, links, drifted, live) + findings, compared > 0


def _next_steps(findings: Sequence[Finding], rated: Sequence[Factor]) -> tuple[str, ...]:
    """By the points that each would win back; then what is untested; then what is minor."""
    topics: dict[tuple[str | None, str | None], Finding] = {}
    for finding in findings:
        if finding.status == "flagged" or finding.check == "labelling":
            topics.setdefault((finding.column or finding.check, finding.label), finding)
    weak = [each for each in topics.values() if each.check in factors.WEAK_SPOTS]
    chosen = [each for each in topics.values() if each not in weak[_MOST_WEAK_STEPS:]]
    steps = [(100 * _urgency(each), each.step) for each in chosen]
    drifted = any(each.check == "drift" and each.status == "flagged" for each in findings)
    for factor in rated:
        if factor.key == "coverage" and drifted:
            continue  # The truth's share is no guide to what live data should get.
        if factor.score is None:
            steps.append((1, factor.step))
        elif factor.score < _NEEDS_WORK or factor.key == "enough_examples":
            steps.append((100 - factor.score, factor.step))
    ranked = [step for _, step in sorted(steps, key=lambda pair: -pair[0]) if step]
    return tuple(dict.fromkeys(ranked))[:_MOST_STEPS]
