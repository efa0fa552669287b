"""The mistakes that a model is surest of, with their text or image."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from metrics_core.arrays import IntArray
from metricscope.decide.handles import reviewed_rows
from metricscope.formatting import plural
from metricscope.glossary import TERMS
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy
from metricscope.views import panels
from metricscope.views.panels import Panel, View
from metricscope.views.scenes import legend_panel, thumbnail_panel
from metricscope.views.subject import Subject

LONGEST_QUOTE = 400
THUMBNAILS = 4


def mistakes_view(subject: Subject, most: int = 8, style: str = "") -> View:
    if isinstance(subject.study, ImageStudy):
        return _gallery(subject.study, subject)
    false_alarms, misses = mistaken_rows(subject, most)
    which = "it was surest of" + ", that nobody reviews" * subject.banded
    row = [
        _quotes(subject, false_alarms, f"False alarms {which}", "false_alarm"),
        _quotes(subject, misses, f"Misses {which}", "miss"),
    ]
    return panels.view([row], style=style)


def mistaken_rows(subject: Subject, most: int) -> tuple[IntArray, IntArray]:
    """The false alarms from the highest score down, and the misses from the lowest up.

    Rows that a person reviews are not the model's to get wrong.
    """
    scores = subject.study.item_scores(subject.model)[subject.label]
    counts = subject.study.mistakes(subject.model, subject.label, subject.policy, "objects")

    def first(rows: IntArray, sign: int) -> IntArray:
        if subject.banded:
            rows = rows[~reviewed_rows(subject.study, subject.model, subject.settings)[rows]]
        ranked = pd.Series(sign * scores[rows].astype(np.float64), index=rows).nsmallest(most)
        return np.asarray(ranked.index, dtype=np.int64)

    return first(np.flatnonzero(counts.fp > 0), -1), first(np.flatnonzero(counts.fn > 0), 1)


def quotes_panel(
    study: Study, title: str, rows: ArrayLike, details: Sequence[str], test_id: str, help: str = ""
) -> Panel:
    """Rows by their text or, with none, by their id."""
    quotes = []
    for row, text, detail in zip(np.asarray(rows), study.texts(rows), details, strict=True):
        name = f"Row {study.ids[row]}"
        if text is None:
            quotes.append({"text": name, "detail": detail})
        else:
            excerpt = text[:LONGEST_QUOTE] + "…" * (len(text) > LONGEST_QUOTE)
            quotes.append({"text": excerpt, "detail": f"{name}. {detail}"})
    return {"type": "quotes", "title": title, "help": help, "quotes": quotes, "testId": test_id}


def _quotes(subject: Subject, rows: IntArray, title: str, term: str) -> Panel:
    scores = subject.study.item_scores(subject.model)[subject.label][rows]
    details = [f"Score {score:.4g}" for score in scores]
    return quotes_panel(subject.study, title, rows, details, term, TERMS[term])


def _mistaken_images(study: ImageStudy, subject: Subject) -> list[tuple[IntArray, IntArray]]:
    """For false alarms, then misses: the images in order, and every image's count.

    A false alarm is surer the higher the threshold it survives; a miss, the lower.
    """
    model, label, unit = subject.model, subject.label, subject.settings.unit
    now = study.item_counts(model, label, subject.policy, unit)

    def sureness() -> tuple[IntArray, IntArray]:
        swept = study.image_sweeps(model, label).counts(unit)
        return np.count_nonzero(swept.fp, axis=1), np.count_nonzero(swept.fn, axis=1)

    ranked = []
    lasting = study.remember(("sureness", model, label, unit), sureness)
    for count, levels in zip((now.fp, now.fn), lasting, strict=True):
        order = np.lexsort((-count, -levels))
        ranked.append((order[count[order] > 0][:THUMBNAILS], count))
    return ranked


def _gallery(study: ImageStudy, subject: Subject) -> View:
    rows = []
    pixels = bool(study.units) and subject.settings.unit == "pixels"
    kinds = (("false alarms", "spurious"), ("misses", "missed"))
    for (name, adjective), (images, count) in zip(
        kinds, _mistaken_images(study, subject), strict=True
    ):
        heading = f"The {name} it was surest of" if len(images) else f"There are no {name}"
        thumbnails = [
            thumbnail_panel(
                study,
                subject.model,
                subject.label,
                int(image),
                subject.policy,
                title=str(study.ids[image]),
                note=[
                    plural(count[image], f"{adjective} {study.nouns.scored}")
                    if pixels
                    else f"{count[image]:,} {adjective}"
                ],
            )
            for image in images
        ]
        rows.append([panels.sentence([heading], f"{adjective}-heading"), *thumbnails])
    return panels.view([*rows, [legend_panel(study, zoom=False)]], style="ms-gallery")
