"""Labels that are tied to metadata, and scores that lean on it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from metrics_core.arrays import FloatArray, ratio
from metrics_core.stats.search import mid_ranks
from metricscope.audit.drift import ALPHA, flagged_share, live_codes
from metricscope.audit.findings import Finding, also, sentences, share
from metricscope.audit.results import Results
from metricscope.audit.search import search
from metricscope.formatting import joined
from metricscope.items.conditions import Condition, Slice
from metricscope.study.live import LiveSample

# A column all but separates a label if its levels hold nearly all the examples and few other items.
_NEARLY_ALL = 0.95
_FEW_OTHERS = 1 / 3
_FEW_OTHERS_BY_WEEKDAY = 1 / 2
_LEAST_EXAMPLES = 20
_MOST_FLAGGED = 4


@dataclass(frozen=True)
class _Tie:
    """The levels where a label is commoner, and their share of the items with and without it."""

    label: str
    slice: Slice
    with_label: float
    without_label: float
    examples: int
    p: float

    @property
    def strength(self) -> float:
        return self.with_label - self.without_label

    @property
    def separates(self) -> bool:
        few = _FEW_OTHERS_BY_WEEKDAY if self.slice.condition.form == "weekday" else _FEW_OTHERS
        enough = self.examples >= _LEAST_EXAMPLES
        return enough and self.with_label >= _NEARLY_ALL and self.without_label <= few


@dataclass(frozen=True)
class Links:
    """What the labelled data shows, whatever the thresholds: ties, and leaning by label."""

    ties: tuple[_Tie, ...]
    leaning: dict[tuple[Condition, str], float]


def find_links(results: Results, conditions: Sequence[Condition]) -> Links:
    study, labels = results.study, results.study.labels

    def ranks_within_class(label: str) -> FloatArray:
        scores, present = study.item_scores(results.model)[label], results.presence(label)
        ranks = np.full(len(scores), np.nan)
        for truth in (0, 1):
            rows = present == truth
            ranks[rows] = mid_ranks(scores[rows])
        return ranks

    def strongest(task: str, of: Callable[[str], FloatArray]) -> dict[tuple[Condition, str], float]:
        series = partial(study.map_labels, task, of)
        hits = search(study, conditions, series, len(labels), alpha=ALPHA, two_sided=True)
        return {(h.slice.condition, labels[h.excess.series]): h.excess.p for h in reversed(hits)}

    tied = strongest("Looking for ties", results.presence)
    scored = study.item_scores(results.model)
    leaning = strongest("Looking for shortcuts", ranks_within_class) if scored else {}
    ties = [_tie(results, condition, label, p) for (condition, label), p in tied.items()]
    return Links(tuple(sorted(ties, key=lambda tie: -tie.strength)), leaning)


def _tie(results: Results, condition: Condition, label: str, p: float) -> _Tie:
    truth, levels = results.presence(label), len(condition.levels)
    having, lacking = (np.bincount(condition.codes[truth == v], minlength=levels) for v in (1, 0))
    lead = ratio(having, having.sum()) - ratio(lacking, lacking.sum())
    chosen = np.flatnonzero(lead > 0) if (lead > 0).any() else np.array([lead.argmax()])
    if condition.ordered and chosen[-1] < condition.ordered and condition.form != "hour":
        # One unbroken range reads better than scattered bins, and fits noise less.
        total = np.append(0, np.cumsum(lead[: condition.ordered]))
        gains = np.triu(total[None, :] - total[:, None])
        chosen = (
            np.arange(*np.unravel_index(gains.argmax(), gains.shape)) if gains.any() else chosen
        )
    return _Tie(
        label,
        Slice(condition, tuple(chosen.tolist())),
        ratio(having[chosen].sum(), having.sum()),
        ratio(lacking[chosen].sum(), lacking.sum()),
        int(having.sum()),
        p,
    )


def shortcuts(
    results: Results, links: Links, drifted: Collection[str | None], live: LiveSample | None
) -> list[Finding]:
    """A tie is a fault only if it is almost perfect, or its column is among the `drifted`."""
    faults: dict[Slice, list[_Tie]] = {}
    harmless: dict[Condition, list[_Tie]] = {}
    for tie in links.ties:
        if tie.separates or tie.slice.condition.name in drifted:
            faults.setdefault(tie.slice, []).append(tie)
        else:
            harmless.setdefault(tie.slice.condition, []).append(tie)
    shown, rest = [*faults.values()][:_MOST_FLAGGED], [*faults.values()][_MOST_FLAGGED:]
    findings = [_fault(results, ties, links, live) for ties in shown]
    if more := list(dict.fromkeys(tie.label for ties in rest for tie in ties)):
        last = findings.pop()
        detail = sentences(last.detail, also("There are similar ties for", more))
        findings.append(replace(last, detail=detail, labels=(*last.labels, *more)))
    findings += [_information(results, ties, links) for ties in harmless.values()]
    findings += _leaning(links, drifted)
    return findings + _blind_spots(results, [ties[0] for ties in shown])


def _tie_text(results: Results, tie: _Tie) -> str:
    noun, where = results.study.nouns.item, tie.slice.where
    if tie.with_label == 1:
        return f"{tie.label} was labelled only {where} (all {tie.examples:,} examples)."
    return (
        f"{tie.label} is commoner {where}: that covers {share(tie.with_label)} of its examples, "
        f"but {share(tie.without_label)} of other {noun}s."
    )


def _finding(results: Results, ties: list[_Tie], detail: str) -> Finding:
    tie = ties[0]
    return Finding(
        "shortcut",
        "info",
        _tie_text(results, tie),
        label=tie.label,
        column=tie.slice.condition.name,
        level=tie.slice.name,
        labels=tuple(each.label for each in ties),
        p=tie.p,
        severity=tie.strength,
        detail=detail,
        selection=results.selection(tie.label, tie.slice, truth=True, unit=results.unit),
    )


def _fault(results: Results, ties: list[_Tie], links: Links, live: LiveSample | None) -> Finding:
    tie, condition = ties[0], ties[0].slice.condition
    evidence = "A model could score well on this sample by learning that alone."
    if (condition, tie.label) in links.leaning:
        evidence = "The model's scores lean on this too."
    if live is not None:
        evidence = _live_text(results, tie, live) or evidence
    detail = sentences(evidence, also("The same goes for", [each.label for each in ties[1:]]))
    others = "other days" if condition.form == "weekday" else f"other values of {condition.name}"
    extent = "only" if tie.with_label == 1 else "mostly" if tie.with_label > 0.5 else "more often"
    step = f"{tie.label} was labelled {extent} {tie.slice.where}: label some from {others}."
    return replace(_finding(results, ties, detail), status="flagged", step=step)


def _live_text(results: Results, tie: _Tie, live: LiveSample) -> str | None:
    codes = live_codes(tie.slice.condition, live)
    if codes is None or tie.label not in live.scores:
        return None
    inside, scores = np.isin(codes, tie.slice.levels), live.scores[tie.label]
    rates = [flagged_share(scores[rows], results.policies[tie.label]) for rows in (inside, ~inside)]
    if np.isnan(rates).any():
        return None
    return (
        f"In live data the model flags {share(rates[0])} of the rows {tie.slice.where}, "
        f"and {share(rates[1])} of the rest."
    )


def _information(results: Results, ties: list[_Tie], links: Links) -> Finding:
    condition = ties[0].slice.condition
    leaning = [tie.label for tie in ties if (condition, tie.label) in links.leaning]
    detail = sentences(
        "That may be natural.",
        also("The same column is tied to", [tie.label for tie in ties[1:]]),
        also("The model leans on it for", leaning),
    )
    return _finding(results, ties, detail)


def _leaning(links: Links, drifted: Collection[str | None]) -> list[Finding]:
    """Scores that follow a column which their own label does not."""
    tied = {(tie.slice.condition, tie.label) for tie in links.ties}
    by_condition: dict[Condition, list[str]] = {}
    for condition, label in sorted(links.leaning, key=links.leaning.__getitem__):
        if (condition, label) not in tied:
            by_condition.setdefault(condition, []).append(label)
    return [
        Finding(
            "shortcut",
            "flagged" if condition.name in drifted else "info",
            f"The scores for {joined(labels)} change with {condition.name}, "
            "even among rows with the same true answer.",
            label=labels[0],
            column=condition.name,
            labels=tuple(labels),
            p=links.leaning[condition, labels[0]],
            detail="Live data differs in that column." if condition.name in drifted else "",
        )
        for condition, labels in by_condition.items()
    ]


def _blind_spots(results: Results, ties: list[_Tie]) -> list[Finding]:
    """Where a label has no examples, labelled data cannot show what the model would do."""
    return [
        Finding(
            "shortcut",
            "untested",
            f"Whether the model finds {tie.label} anywhere but {tie.slice.where} cannot be "
            f"tested: no other {results.study.nouns.item} has that label.",
            tie.label,
            tie.slice.condition.name,
        )
        for tie in ties
        if tie.with_label == 1
    ]
