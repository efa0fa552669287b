"""The slices where a model does worse than chance can explain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, ratio
from metricscope.audit.conditions import Condition, Slice
from metricscope.audit.findings import Finding, also, capitalised, item_noun, sentences, share
from metricscope.audit.results import PRECISION, RECALL, Measure, Results
from metricscope.audit.search import Hit, search
from metricscope.audit.wording import performs, subject
from metricscope.formatting import plural
from metricscope.readers.reading import Progress

ALPHA = 0.05
_MOST_FINDINGS = 5
_WORTH_FLAGGING = 0.05  # of the result elsewhere
_LEAST_MISTAKES = 5


@dataclass(frozen=True)
class _Loss:
    """A shortfall in `measure` where the label is present or, with None, alarms where absent."""

    label: str | None
    measure: Measure | None


@dataclass
class _Cluster:
    """Hits on much the same items, strongest first."""

    items: BoolArray
    hits: list[Hit] = field(default_factory=list)

    def takes(self, candidate: Slice, items: BoolArray) -> bool:
        shared = np.count_nonzero(items & self.items)
        if candidate.condition is self.hits[0].slice.condition:
            return bool(shared)
        return bool(shared >= 0.6 * np.count_nonzero(items | self.items))


def weak_slices(
    results: Results, conditions: Sequence[Condition], progress: Progress
) -> list[Finding]:
    kinds = (*results.measures, None)
    losses = [_Loss(label, measure) for label in results.scopes for measure in kinds]

    def series() -> Iterator[FloatArray]:
        labels = results.study.labels
        totals, defined = np.zeros((2, len(kinds), len(results.study.ids)))
        for done, label in enumerate(labels):
            progress("Searching the slices", done, len(labels))
            values = np.array(_losses(results, label))
            known = ~np.isnan(values)
            np.add(totals, values, out=totals, where=known)
            defined += known
            yield from values
        progress("Searching the slices", len(labels), len(labels))
        if len(labels) > 1:
            yield from ratio(totals, defined)

    hits = search(results.study, conditions, series, len(losses), alpha=ALPHA)
    findings = [_describe(results, cluster, losses) for cluster in _clusters(hits)]
    return sorted(findings, key=lambda finding: -finding.severity)[:_MOST_FINDINGS]


def _losses(results: Results, label: str) -> list[FloatArray]:
    """Apart for items with and without the label, so that being common is not being hard."""
    losses = []
    for measure in results.measures:
        counts = results.counts(label, measure.unit)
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
    single = [hit for hit in cluster.hits if losses[hit.excess.series].label is not None]
    labels = tuple(dict.fromkeys(str(losses[hit.excess.series].label) for hit in single))
    hit = single[0] if len(labels) == 1 else cluster.hits[0]
    loss, where, items = losses[hit.excess.series], hit.slice.where, hit.slice.items
    text, kept = _compare(results, loss, items)
    size = plural(int(np.sum(items & results.known(loss.label))), item_noun(results.study))
    counts = results.counts(loss.label, results.measures[0].unit)
    mistakes = (counts.fp if loss.measure is None else counts.fn + counts.fp)[items].sum()
    serious = kept < 0.5 or (1 - kept >= _WORTH_FLAGGING and mistakes >= _LEAST_MISTAKES)
    condition, noun = hit.slice.condition, item_noun(results.study)
    alike = {each.slice.condition.name for each in cluster.hits} - {condition.name}
    others = [label for label in labels if label != loss.label]
    return Finding(
        "slice",
        "flagged" if serious else "info",
        f"{capitalised(where)} ({size}), {text} elsewhere.",
        label=loss.label,
        column=condition.name,
        level=hit.slice.name,
        labels=labels,
        p=hit.excess.p,
        severity=1 - kept,
        step=weak_step(results, loss.label, where),
        detail=sentences(
            also("It also affects" if loss.label else "It is clearest for", others),
            also(f"These {noun}s also differ in", sorted(alike)),
        ),
    )


def weak_step(results: Results, label: str | None, where: str) -> str:
    about = "" if label in (None, "foreground") else f" on {label}"
    return (
        f"The model is weak{about} {where}: train it on more such {item_noun(results.study)}s, "
        "and have a person check them until then."
    )


def _compare(results: Results, loss: _Loss, items: BoolArray) -> tuple[str, float]:
    """The slice against the rest in words, and the share of the rest's result that it keeps."""
    study, label = results.study, loss.label
    if loss.measure is not None:
        measure = RECALL if study.kind == "labels" else loss.measure
        inside, outside = results.inside_and_out(measure, label, items)
        text = f"{performs(measure, label, inside)}, against {share(outside)}"
        return text, _kept(inside, outside)
    alarms = np.zeros((2, 2))
    for name in study.labels if label is None else (label,):
        values = _losses(results, name)[-1]
        for row, part in zip(alarms, (values[items], values[~items]), strict=True):
            row += np.nansum(part), np.count_nonzero(~np.isnan(part))
    inside, outside = ratio(alarms[:, 0], alarms[:, 1])
    kept = _kept(1 - inside, 1 - outside)
    main = PRECISION if study.kind == "labels" else results.measures[0]
    if results.counts(label, main.unit).tp[items].any():
        kept = min(kept, _kept(*results.inside_and_out(main, label, items)))
    flags = "a label" if label is None else subject(label)
    text = f"the model wrongly flags {flags} {share(inside)} of the time, against {share(outside)}"
    return text, kept


def _kept(inside: float, outside: float) -> float:
    return inside / outside if inside < outside else 1.0
