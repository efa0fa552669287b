"""The slices where a model does worse than chance can explain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray, defined_mean, ratio
from metrics_core.measures import PRECISION, RECALL, CountMeasure
from metricscope.audit.findings import Finding, also, performs, sentences, share, subject
from metricscope.audit.pair_search import PairHit, pairs_of, search_pairs
from metricscope.audit.results import Results
from metricscope.audit.search import Hit, search
from metricscope.formatting import capitalised, plural
from metricscope.items.conditions import Condition, Slice

ALPHA = 0.05
_PAIRS_ALPHA = 0.005  # of ALPHA, where there are pairs of columns
_FEW_LABELS = 5
_MOST_PAIRS = 2
_MOST_FINDINGS = 5
_WORTH_FLAGGING = 0.05  # of the result elsewhere
_LEAST_MISTAKES = 5
_DOUBT = 3  # cases
_CANDIDATES_A_SLICE = 3


@dataclass(frozen=True)
class _Loss:
    """A shortfall in `measure` where the label is present or, with None, alarms where absent."""

    label: str | None
    measure: CountMeasure | None


@dataclass(frozen=True)
class _Fall:
    """A slice against the rest: in words, and as the share of the rest's result that it loses."""

    text: str
    lost: float
    cases: int
    mistakes: int

    @property
    def share(self) -> float:
        """The worst of many slices overstates its fall, and the more so the fewer its cases."""
        return self.lost * self.cases / (self.cases + _DOUBT)

    @property
    def serious(self) -> bool:
        noticeable = self.share >= _WORTH_FLAGGING and self.mistakes >= _LEAST_MISTAKES
        return noticeable or self.share > 0.5


@dataclass
class _Cluster:
    """Hits on much the same items, strongest first."""

    items: BoolArray
    hits: list[Hit] = field(default_factory=list)

    def takes(self, candidate: Slice, items: BoolArray) -> bool:
        shared = np.count_nonzero(items & self.items)
        if candidate.condition is self.hits[0].slice.condition:
            return bool(shared)
        smaller, larger = sorted(map(np.count_nonzero, (items, self.items)))
        return bool(shared >= 0.8 * smaller and shared >= 0.4 * larger)


def weak_slices(results: Results, conditions: Sequence[Condition]) -> list[Finding]:
    kinds = (*results.measures, None)
    losses = [_Loss(label, measure) for label in results.scopes for measure in kinds]
    # Pairs are searched on all labels together and, if they are few, on each.
    paired: dict[_Loss, FloatArray] = {}
    spared = _PAIRS_ALPHA if pairs_of(conditions) else 0.0
    few = len(results.study.labels) <= _FEW_LABELS

    def keeping() -> Iterator[FloatArray]:
        for loss, values in zip(losses, series(), strict=True):
            if spared and (few or loss.label is None):
                paired[loss] = values
            yield values

    def series() -> Iterator[FloatArray]:
        labels = results.study.labels
        totals, defined = np.zeros((2, len(kinds), len(results.study.ids)))
        for values in results.study.map_labels(
            "Searching the slices", lambda label: np.array(_losses(results, label))
        ):
            known = ~np.isnan(values)
            np.add(totals, values, out=totals, where=known)
            defined += known
            yield from values
        if len(labels) > 1:
            yield from ratio(totals, defined)

    hits = search(results.study, conditions, keeping, len(losses), alpha=ALPHA - spared)
    findings = [_describe(results, cluster, losses) for cluster in _clusters(hits)]
    if paired:
        cells = search_pairs(conditions, [*paired.values()], results.study.groups(), spared)
        findings += _pair_findings(results, cells, [*paired])
    findings.sort(key=lambda finding: -finding.severity)
    return [finding for finding in findings if finding.severity > 0][:_MOST_FINDINGS]


def _pair_findings(results: Results, hits: list[PairHit], losses: list[_Loss]) -> list[Finding]:
    """The strongest cells, without those that repeat another's items."""
    findings: list[Finding] = []
    told = np.zeros(len(results.study.ids), dtype=bool)
    for hit in hits[: 10 * _MOST_PAIRS]:
        (first, second), loss = hit.parts, losses[hit.series]
        items = first.items & second.items
        if len(findings) == _MOST_PAIRS or told[items].mean() > 0.5:
            continue
        told |= items
        fall, where = _fall(results, loss, items), f"{first.where} and {second.where}"
        size = plural(int(np.sum(items & results.known(loss.label))), results.study.nouns.item)
        finding = Finding(
            "slice",
            "flagged" if fall.serious else "info",
            f"{capitalised(where)} ({size}), {fall.text} elsewhere.",
            label=loss.label,
            column=f"{first.condition.name} and {second.condition.name}",
            level=f"{first.name} and {second.name}",
            labels=() if loss.label is None else (loss.label,),
            p=hit.p,
            severity=fall.share * results.weight(loss.label),
            step=weak_step(results, loss.label, where),
            selection=results.selection(loss.label, first, second, outcome="judged"),
            detail="Neither column explains this alone.",
        )
        findings.append(finding)
    return findings


def _losses(results: Results, label: str) -> list[FloatArray]:
    """Apart for items with and without the label, so that being common is not being hard."""
    losses = []
    for measure in results.measures:
        counts = results.counts(label, measure)
        present = counts.positives > 0
        top, bottom = measure.parts(counts.take(present))
        loss = np.full(len(present), np.nan)
        loss[present] = 1 - top / bottom
        losses.append(loss)
    return [*losses, np.where(results.known(label) & ~present, counts.fp > 0, np.nan)]


def _clusters(hits: list[Hit]) -> list[_Cluster]:
    clusters: list[_Cluster] = []
    home: dict[Slice, _Cluster] = {}
    for hit in hits:
        if hit.slice not in home:
            items = hit.slice.items
            found = next((each for each in clusters if each.takes(hit.slice, items)), None)
            if found is None:
                if len(clusters) == 4 * _MOST_FINDINGS:
                    continue
                clusters.append(found := _Cluster(items))
            home[hit.slice] = found
        home[hit.slice].hits.append(hit)
    return clusters


def _describe(results: Results, cluster: _Cluster, losses: list[_Loss]) -> Finding:
    """Of the hits that are both clear and large, speak of the most telling."""
    named = [losses[hit.excess.series].label for hit in cluster.hits]
    labels = tuple(dict.fromkeys(filter(None, named)))
    by_slice: dict[Slice, list[Hit]] = {}
    for hit, label in zip(cluster.hits, named, strict=True):
        if label is not None or len(labels) != 1:
            by_slice.setdefault(hit.slice, []).append(hit)
    falls = {
        hit: _fall(results, losses[hit.excess.series], part.items)
        for part, hits in by_slice.items()
        for hit in hits[:_CANDIDATES_A_SLICE]
    }

    def severity(hit: Hit) -> float:
        return falls[hit].share * results.weight(losses[hit.excess.series].label)

    hit = max(falls, key=lambda each: (falls[each].serious, each.excess.strength * severity(each)))
    fall = falls[hit]
    loss, where = losses[hit.excess.series], hit.slice.where
    condition, noun = hit.slice.condition, results.study.nouns.item
    size = plural(int(np.sum(hit.slice.items & results.known(loss.label))), noun)
    alike = {each.slice.condition.name for each in cluster.hits} - {condition.name}
    others = [label for label in labels if label != loss.label]
    return Finding(
        "slice",
        "flagged" if fall.serious else "info",
        f"{capitalised(where)} ({size}), {fall.text} elsewhere.",
        label=loss.label,
        column=condition.name,
        level=hit.slice.name,
        labels=labels,
        p=hit.excess.p,
        severity=severity(hit),
        step=weak_step(results, loss.label, where),
        selection=results.selection(loss.label, hit.slice, outcome="judged"),
        detail=sentences(
            also("It also affects" if loss.label else "It is clearest for", others),
            also(f"These {noun}s also differ in", sorted(alike)),
        ),
    )


def weak_step(results: Results, label: str | None, where: str) -> str:
    about = "" if label in (None, "foreground") else f" on {subject(label)}"
    return (
        f"{capitalised(where)}, the model is weak{about}: train it on more such "
        f"{results.study.nouns.item}s, and have a person check them until then."
    )


def _fall(results: Results, loss: _Loss, items: BoolArray) -> _Fall:
    if loss.measure is None:
        return _more_alarms(results, loss.label, items)
    label, counts = loss.label, results.counts(loss.label, loss.measure)
    if results.study.of_rows:
        inside, outside = results.inside_and_out(RECALL, label, items)
        total, mistakes = counts.take(items).total(), counts.fn
        noun = "true label" if label is None else "example"
        among = plural(total.positives, noun) + ("" if label is None else f" of {subject(label)}")
        text = f"the model catches {total.tp:,} of {among}: {share(inside)}"
    else:
        # Averaged by image, as they were tested: pooled, a few crowded images would decide it.
        each = results.by_level(loss.measure, label, np.arange(len(items)), len(items))
        inside, outside = (
            defined_mean(each[part & (counts.positives > 0)]) for part in (items, ~items)
        )
        text = f"{performs(loss.measure, label, inside)} on average"
        mistakes = counts.fn + counts.fp
    text += f", against {share(outside)}"
    cases = int(np.count_nonzero(counts.positives[items]))
    return _Fall(text, _lost(inside, outside), cases, int(mistakes[items].sum()))


def _more_alarms(results: Results, label: str | None, items: BoolArray) -> _Fall:
    alarms, chances, purity = _alarms(results, label)
    inside, outside = (ratio(alarms[part].sum(), chances[part].sum()) for part in (items, ~items))
    lost = _lost(1 - inside, 1 - outside)
    if results.counts(label, purity).tp[items].any():
        lost = max(lost, _lost(*results.inside_and_out(purity, label, items)))
    wrong = int(alarms[items].sum())
    text = (
        f"the model flags {'a label' if label is None else subject(label)} in {wrong:,} of "
        f"{plural(chances[items].sum(), 'case')} where it should not: {share(inside)}, "
        f"against {share(outside)}"
    )
    return _Fall(text, lost, int(np.count_nonzero(chances[items])), wrong)


def _alarms(results: Results, label: str | None) -> tuple[IntArray, IntArray, CountMeasure]:
    """For each item, how many labels it was wrongly given, and how many it could have been;
    and the measure that false alarms lower.
    """
    if results.study.of_rows:
        counts = results.counts(label)
        return counts.fp, counts.fp + (0 if counts.tn is None else counts.tn), PRECISION
    labels = results.study.labels if label is None else (label,)
    each = np.array([_losses(results, name)[-1] for name in labels])
    return np.sum(each == 1, axis=0), np.sum(~np.isnan(each), axis=0), results.measures[0]


def _lost(inside: float, outside: float) -> float:
    return 1 - inside / outside if inside < outside else 0.0
