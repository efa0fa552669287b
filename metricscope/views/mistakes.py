"""The mistakes that a model is surest of, with their text or image."""

import numpy as np
import pandas as pd

from metrics_core.arrays import IntArray, flag
from metrics_core.policy import Policy
from metricscope.formatting import plural
from metricscope.glossary import TERMS
from metricscope.study.images import ImageStudy
from metricscope.study.labels.study import LabelStudy
from metricscope.views import panels
from metricscope.views.panels import Panel, View
from metricscope.views.scenes import THUMBNAIL_SIDE, legend_panel, photo_url, scene_panel
from metricscope.views.subject import Subject

LONGEST_QUOTE = 400
THUMBNAILS = 4


def mistakes_view(subject: Subject, most: int = 8, style: str = "") -> View:
    if isinstance(subject.study, ImageStudy):
        return _gallery(subject.study, subject)
    assert isinstance(subject.study, LabelStudy)
    false_alarms, misses = mistaken_rows(subject.study, subject, most)
    row = [
        _quotes(
            subject.study, subject, false_alarms, "False alarms it was surest of", "false_alarm"
        ),
        _quotes(subject.study, subject, misses, "Misses it was surest of", "miss"),
    ]
    return panels.view([row], style=style)


def mistaken_rows(study: LabelStudy, subject: Subject, most: int) -> tuple[IntArray, IntArray]:
    """The false alarms from the highest score down, and the misses from the lowest up."""
    scores, truth = study.scores[subject.model][subject.label], study.truth[subject.label]
    flagged = flag(scores, subject.threshold)

    def first(rows: IntArray, sign: int) -> IntArray:
        ranked = pd.Series(sign * scores[rows].astype(np.float64), index=rows).nsmallest(most)
        return np.asarray(ranked.index, dtype=np.int64)

    missed = ~flagged & (truth == 1) & ~np.isnan(scores)
    return first(np.flatnonzero(flagged & (truth == 0)), -1), first(np.flatnonzero(missed), 1)


def excerpt(text: object) -> str:
    return str(text)[:LONGEST_QUOTE] + "…" * (len(str(text)) > LONGEST_QUOTE)


def _quotes(study: LabelStudy, subject: Subject, rows: IntArray, title: str, term: str) -> Panel:
    quotes = []
    for row in rows:
        score = f"score {study.scores[subject.model][subject.label][row]:.4g}"
        name = f"Row {study.ids[row]}"
        text = None if study.text_column is None else study.meta[study.text_column].iloc[row]
        if pd.isna(text):
            quotes.append({"text": name, "detail": score})
        else:
            quotes.append({"text": excerpt(text), "detail": f"{name}, {score}"})
    return {"type": "quotes", "title": title, "help": TERMS[term], "quotes": quotes, "testId": term}


def _mistaken_images(study: ImageStudy, subject: Subject) -> list[tuple[IntArray, IntArray]]:
    """For false alarms, then misses: the images in order, and every image's count.

    A false alarm is surer the higher the threshold it survives; a miss, the lower.
    """
    model, label, unit = subject.model, subject.label, subject.settings.unit
    now = study.item_counts(model, label, Policy(subject.threshold), unit)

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
    pixels = study.kind == "masks" and subject.settings.unit == "pixels"
    kinds = (("false alarms", "spurious"), ("misses", "missed"))
    for (name, adjective), (images, count) in zip(
        kinds, _mistaken_images(study, subject), strict=True
    ):
        heading = f"The {name} it was surest of" if len(images) else f"No {name} at this threshold"
        thumbnails = [
            scene_panel(
                study,
                subject.model,
                subject.label,
                int(image),
                np.array([subject.threshold]),
                title=str(study.ids[image]),
                photo=photo_url(study, int(image), THUMBNAIL_SIDE),
                note=[
                    plural(count[image], f"{adjective} pixel")
                    if pixels
                    else f"{count[image]:,} {adjective}"
                ],
                height=190,
            )
            for image in images
        ]
        rows.append([panels.sentence([heading], f"{adjective}-heading"), *thumbnails])
    return panels.view([*rows, [legend_panel(study, zoom=False)]], style="ms-gallery")
