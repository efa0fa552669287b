"""Whether the labelled sample is like live data, in its metadata and in its scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metrics_core.arrays import FloatArray, IntArray, mean_by, ratio
from metrics_core.policy import Policy
from metrics_core.stats.drift import Gap, level_gap, score_gap
from metricscope.audit.findings import Finding, also, share
from metricscope.audit.results import Results
from metricscope.audit.search import one_per_group
from metricscope.formatting import joined
from metricscope.items.columns import where_of
from metricscope.items.conditions import Condition, Slice, has_clock
from metricscope.items.selection import Selection
from metricscope.study.base import Study, group_numbers
from metricscope.study.live import LiveSample

# Four checks of the sample share 5%: two here, and two for shortcuts.
ALPHA = 0.05 / 4
_WORTH_FLAGGING = 0.1
_CYCLES = {"weekday": pd.Timedelta(days=6), "hour": pd.Timedelta(hours=20)}


@dataclass(frozen=True, eq=False)
class Mix:
    """Items by level of one condition. The last level is for values that only live data has."""

    condition: Condition
    labelled: IntArray
    live: IntArray

    @property
    def shares(self) -> tuple[FloatArray, FloatArray]:
        return ratio(self.labelled, self.labelled.sum()), ratio(self.live, self.live.sum())


def live_codes(condition: Condition, live: LiveSample) -> IntArray | None:
    """Each live item's level; None if the file lacks the column or spans too short a time."""
    if condition.source not in live.meta.columns:
        return None
    values = live.meta[condition.source]
    if cycle := _CYCLES.get(condition.form):
        if not pd.api.types.is_datetime64_any_dtype(values):
            return None
        if not values.max() - values.min() >= cycle:
            return None
        if condition.form == "hour" and not has_clock(values):
            return None
    return condition.encode(values)


def mix(
    condition: Condition,
    live: LiveSample,
    rows: tuple[IntArray | slice, IntArray | slice] = (slice(None), slice(None)),
) -> Mix | None:
    codes = live_codes(condition, live)
    if codes is None:
        return None
    levels = len(condition.levels) + 1
    labelled = np.bincount(condition.codes[rows[0]], minlength=levels)
    return Mix(condition, labelled, np.bincount(codes[rows[1]], minlength=levels))


def _independent_rows(study: Study, live: LiveSample) -> tuple[IntArray, IntArray]:
    groups = group_numbers(live.meta, study.group_column)
    return one_per_group(study.groups(), len(study.ids)), one_per_group(groups, live.size)


def metadata_drift(
    study: Study, model: str, conditions: Sequence[Condition], live: LiveSample
) -> tuple[list[Finding], int]:
    """The findings, and how many conditions could be compared."""
    rows = _independent_rows(study, live)
    gaps: dict[Condition, Gap] = {}
    skipped = []
    for condition in conditions:
        counts = mix(condition, live, rows)
        if counts is not None and (gap := level_gap(counts.labelled, counts.live)):
            gaps[condition] = gap
        else:
            skipped.append(condition.name)
    findings = [
        _describe_mix(study, model, whole, gap, gap.p * len(gaps))
        for condition, gap in gaps.items()
        if gap.p * len(gaps) <= ALPHA and (whole := mix(condition, live))
    ]
    if skipped:
        message = (
            f"Whether live data differs in {joined(skipped, last='or')} cannot be tested: the live "
            "file lacks the column, or has too few rows or too short a span of time."
        )
        findings.append(Finding("drift", "untested", message, column=skipped[0]))
    return findings, len(gaps)


def _describe_mix(study: Study, model: str, counts: Mix, gap: Gap, p: float) -> Finding:
    """Name the levels that live data has more of: the model is least tested there."""
    condition, noun = counts.condition, study.nouns.item
    labelled, live = counts.shares
    lacking = live - labelled
    levels = np.flatnonzero(lacking >= lacking.max() / 3)
    if lacking.argmax() == len(condition.levels):
        levels, name = np.array([len(condition.levels)]), "unseen"
        where, selection = f"where {condition.name} has a value that was never labelled", None
    else:
        levels = levels[levels < len(condition.levels)]
        part = Slice(condition, tuple(levels.tolist()))
        name, where = part.name, part.where
        selection = Selection(model, where=(where_of(part),))
    return Finding(
        "drift",
        "flagged" if gap.distance >= _WORTH_FLAGGING else "info",
        f"The labelled sample is not like live data: {noun}s {where} make up "
        f"{share(live[levels].sum())} of live data, "
        f"but {share(labelled[levels].sum())} of the sample.",
        column=condition.name,
        level=name,
        p=p,
        severity=gap.distance,
        step=f"Label more {noun}s {where}, so that the sample matches live data.",
        selection=selection,
    )


def flagged_share(scores: FloatArray, policy: Policy) -> float:
    return float(ratio(np.count_nonzero(policy.flags(scores)), np.sum(~np.isnan(scores))))


def label_rates(
    results: Results, condition: Condition, label: str, live: LiveSample | None
) -> tuple[FloatArray, FloatArray | None]:
    """By level: the share of labelled items that have the label, and of live ones flagged."""
    levels = len(condition.levels)
    true = mean_by(results.presence(label), condition.codes, levels)
    codes = None if live is None else live_codes(condition, live)
    if live is None or codes is None or label not in live.scores:
        return true, None
    scores = live.scores[label]
    flagged = np.where(np.isnan(scores), np.nan, results.policies[label].flags(scores))
    return true, mean_by(flagged, codes, levels)[:levels]


def score_drift(results: Results, live: LiveSample) -> tuple[list[Finding], int]:
    """One finding for all the labels whose scores have shifted, and how many were compared."""
    study = results.study
    if not (scores := study.item_scores(results.model)):
        return [], 0
    rows, live_rows = _independent_rows(study, live)
    shared = [label for label in study.labels if label in live.scores]
    found = study.map_labels(
        "Comparing with live data",
        lambda label: score_gap(scores[label][rows], live.scores[label][live_rows]),
        shared,
    )
    gaps = {label: gap for label, gap in zip(shared, found, strict=True) if gap}
    findings = []
    if missing := [label for label in study.labels if label not in gaps]:
        message = (
            f"Whether the scores for {joined(missing)} have shifted cannot be tested: "
            "the live file has too few of them, or none."
        )
        findings.append(Finding("drift", "untested", message, labels=tuple(missing)))
    shifted = [label for label, gap in gaps.items() if gap.p * len(gaps) <= ALPHA]
    if shifted:
        shifted.sort(key=lambda label: -gaps[label].distance)
        label, gap = shifted[0], gaps[shifted[0]]
        before, now = (
            flagged_share(each[label], results.policies[label]) for each in (scores, live.scores)
        )
        message = (
            f"The scores for {label} have shifted: the model flags {share(now)} of live rows "
            f"and {share(before)} of labelled ones."
        )
        serious = gap.distance >= _WORTH_FLAGGING or max(before, now) > 2 * min(before, now)
        findings.append(
            Finding(
                "drift",
                "flagged" if serious else "info",
                message,
                label,
                labels=tuple(shifted),
                p=gap.p * len(gaps),
                severity=gap.distance,
                step="Label a random sample of live rows: only that can show how often "
                "the model is right in live use.",
                detail=also("So have those for", shifted[1:]),
            )
        )
    return findings, len(gaps)
