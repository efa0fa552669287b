"""One page of a list of items. Photos and masks are read for that page alone."""

from typing import Any

import numpy as np
import pandas as pd

from metrics_core.arrays import FloatArray, IntArray
from metrics_core.policy import Policy
from metricscope.assets import filled
from metricscope.errors import InputError
from metricscope.formatting import capitalised, money, plural, whole
from metricscope.items.conditions import value_text
from metricscope.items.judging import Judging
from metricscope.items.listing import Listing
from metricscope.items.table import item_figures, item_metadata
from metricscope.items.wording import counted_noun, score_text
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy
from metricscope.views import panels
from metricscope.views.scenes import legend_panel, photo_url, thumbnail_panel

_ROWS, _ROWS_WITH_PHOTOS, _IMAGES = 50, 20, 12
_ROW_PHOTO_SIDE = 192
_LONGEST_CELL = 2000


def page_size(study: Study) -> int:
    if study.overlap:
        return _IMAGES
    return _ROWS_WITH_PHOTOS if study.row_photos else _ROWS


def page_count(listing: Listing) -> int:
    return max(1, -(-len(listing.items) // page_size(listing.judging.study)))


def on_page(listing: Listing, page: int) -> IntArray:
    """Positions in the listing. The first page is 1."""
    size = page_size(listing.judging.study)
    return listing.order()[(page - 1) * size : page * size]


def _spelt(judging: Judging, items: IntArray) -> pd.DataFrame:
    figures = item_figures(judging, items)
    policy = Policy() if judging.label is None else judging.policy(judging.label)

    def figure(name: str, value: Any) -> str:
        if name == "cost":
            return money(value, judging.settings.currency)
        if isinstance(value, float | np.floating) and not pd.isna(value):
            return score_text(value, policy)
        return whole(int(value)) if isinstance(value, int | np.integer) else _text(value)

    columns = [
        (capitalised(name), [figure(name, value) for value in values])
        for name, values in figures.items()
    ]
    columns += [
        (str(name), [*map(_text, values)])
        for name, values in item_metadata(judging.study, items).items()
    ]
    cells = np.array([texts for _, texts in columns], dtype=object).T
    return pd.DataFrame(cells, columns=[name for name, _ in columns])


def _text(value: Any) -> str:
    text = "" if pd.isna(value) else value_text(value)
    if isinstance(value, pd.Timestamp):
        return text.removesuffix(" 00:00:00")
    return text[:_LONGEST_CELL] + "…" * (len(text) > _LONGEST_CELL)


def _row_photo(study: Study, item: int) -> dict[str, str | None]:
    try:
        return {"url": photo_url(study, item, _ROW_PHOTO_SIDE), "fault": None}
    except InputError as error:
        return {"url": None, "fault": str(error)}


def rows_html(listing: Listing, page: int) -> str:
    judging, items = listing.judging, listing.items[on_page(listing, page)]
    study, table = judging.study, _spelt(listing.judging, items)
    return filled(
        "items.html",
        headings=list(table.columns),
        rows=table.to_numpy().tolist(),
        wrong=judging.are_wrong(items).tolist(),
        text_at=None if study.text_column is None else 1,
        photos=[_row_photo(study, item) for item in items.tolist()] if study.row_photos else None,
    )


def drawn_labels(listing: Listing, items: IntArray) -> list[str]:
    """Of several labels, an image is drawn with the one that has most of what was asked for."""
    judging, outcome = listing.judging, listing.selection.outcome

    def weight(label: str) -> FloatArray:
        counts = judging.counts(label).take(items)
        asked = getattr(counts, outcome) if outcome in ("tp", "fp", "fn") else counts.fp + counts.fn
        return np.asarray(asked + (counts.tp > 0) / 2)

    weights = [*map(weight, judging.labels)]
    return [judging.labels[at] for at in np.argmax(weights, axis=0).tolist()]


def gallery_view(study: ImageStudy, listing: Listing, page: int) -> panels.View:
    judging, places = listing.judging, on_page(listing, page)
    items, noun = listing.items[places], counted_noun(listing)
    table, cards = _spelt(judging, items), []
    for at, label in enumerate(drawn_labels(listing, items)):
        image, facts = int(items[at]), list(zip(table.columns[1:], table.iloc[at, 1:], strict=True))
        if noun is not None:
            facts.insert(0, ("In this list", plural(int(listing.amounts[places[at]]), noun)))
        if len(judging.labels) > 1:
            facts.append(("Drawn", label))
        card = thumbnail_panel(
            study,
            judging.model,
            label,
            image,
            judging.policy(label),
            title=str(study.ids[image]),
            figures=[panels.figure_of(name, value) for name, value in facts if value],
        )
        cards.append(card | {"opens": [image, label]})
    return panels.view([[legend_panel(study, zoom=False), *cards]], style="ms-gallery ms-items")
