"""Likely labelling mistakes: items on which a good model is sure that the truth is wrong."""

from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import sorted_scores
from metricscope.audit.findings import Finding, item_name
from metricscope.audit.results import Results
from metricscope.formatting import joined, plural
from metricscope.study.images import ImageStudy
from metricscope.study.labels.study import LabelStudy

_LEAST_EXAMPLES = 10
_CREDIBLE = 0.8  # the precision of the model's surer half
_CLEAN = 0.95


@dataclass(frozen=True)
class Suspect:
    """`labelled` is what the truth says. `doubt`, from 0 to 1, ranks the suspects."""

    item: int
    label: str
    labelled: bool
    doubt: float
    score: float | None = None


def suspects(results: Results) -> tuple[Suspect, ...]:
    study = results.study

    def find() -> tuple[Suspect, ...]:
        found: list[Suspect] = []
        for label in study.labels:
            if isinstance(study, LabelStudy):
                found += _rows(study, results.model, label)
            elif isinstance(study, ImageStudy) and study.kind == "detections":
                found += _unlabelled_objects(study, results.model, label)
            else:
                found += _empty_masks(results, label)
        return tuple(sorted(found, key=lambda suspect: -suspect.doubt))

    return study.remember(
        ("suspects", results.key if study.kind == "masks" else results.model), find
    )


def suspects_finding(results: Results) -> list[Finding]:
    found = suspects(results)
    if not found:
        return []
    items = list(dict.fromkeys(suspect.item for suspect in found))
    count = plural(len(items), results.study.item_noun)
    names = joined([item_name(results.study, item) for item in items])
    return [
        Finding(
            "labelling",
            "info",
            f"{count} may be labelled wrongly, as the model is sure of the opposite: {names}.",
            labels=tuple(dict.fromkeys(suspect.label for suspect in found)),
            step=f"Check the labels of {count} where the model is sure of the opposite.",
        )
    ]


def _rows(study: LabelStudy, model: str, label: str) -> list[Suspect]:
    """Rows past the other class's median or, if the classes barely mix, anywhere in its bulk."""
    rows, (truth, scores) = np.flatnonzero(study.known(model, label)), study.pair(model, label)
    having, lacking = sorted_scores(scores[truth]), sorted_scores(scores[~truth])
    if min(len(having), len(lacking)) < _LEAST_EXAMPLES:
        return []
    if np.isin(scores, (scores.min(), scores.max())).all():
        return []  # Two scores are yes and no, which cannot say how sure the model is.
    high, low = having[len(having) // 2], lacking[len(lacking) // 2]
    if high <= low or truth[scores >= high].mean() < _CREDIBLE:
        return []
    bulk_high, bulk_low = having[len(having) // 10], lacking[-1 - len(lacking) // 10]
    if bulk_high > bulk_low and truth[(scores >= bulk_high) & (scores <= high)].mean() >= _CLEAN:
        high, low = bulk_high, bulk_low
    found = []
    for row in np.flatnonzero(np.where(truth, scores <= low, scores >= high)):
        other = lacking if truth[row] else having
        below = sum(np.searchsorted(other, scores[row], side) for side in ("left", "right"))
        doubt = abs(below / (2 * len(other)) - bool(truth[row]))
        found.append(Suspect(int(rows[row]), label, bool(truth[row]), doubt, float(scores[row])))
    return found


def _unlabelled_objects(study: ImageStudy, model: str, label: str) -> list[Suspect]:
    """Images with a spurious detection that is surer than most of the right ones."""
    sweeps = study.image_sweeps(model, label)
    sweep = sweeps.objects.sum()
    if not len(sweep.tp) or sweep.tp[0] < _LEAST_EXAMPLES:
        return []
    level = np.flatnonzero(2 * sweep.tp >= sweep.tp[0])[-1]
    if sweep.precision[level] < _CREDIBLE:
        return []
    spurious = sweeps.objects.fp
    found = []
    for image in np.flatnonzero(spurious[:, level]):
        last = np.flatnonzero(spurious[image])[-1]
        doubt = 1 - sweep.tp[last] / sweep.tp[0]
        found.append(Suspect(int(image), label, False, doubt, float(sweeps.thresholds[last])))
    return found


def _empty_masks(results: Results, label: str) -> list[Suspect]:
    """Images whose truth lacks the label, where the model sees half its usual area or more."""
    counts = results.counts(label, "pixels")
    present = counts.positives > 0
    if np.count_nonzero(present) < _LEAST_EXAMPLES or not counts.total().precision >= _CREDIBLE:
        return []
    size = counts.fp / np.median(counts.positives[present])
    return [
        Suspect(int(image), label, False, min(1.0, size[image]))
        for image in np.flatnonzero(~present & (size >= 0.5))
    ]
