"""How long the Items page takes to filter, sort and draw a million rows, and what it reads."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.harness import Result
from metricscope.items.columns import column_names
from metricscope.items.listing import select
from metricscope.items.selection import Selection, Span, Where
from metricscope.items.wording import cost_line, filters, headline
from metricscope.project.settings import Settings
from metricscope.views.item_pages import page_count, page_size, rows_html
from tests.support.audit_populations import MODEL, label_study, metadata

ROWS, LABELS, MANY_LABELS, MOST_SECONDS = 1_000_000, 10, 200, 0.5
_SENTENCE = "my Card has not come and the Transfer was refused so please close this account"
_FILTERS = {
    "none": {},
    "misses": {"outcome": "fn"},
    "score range": {"scores": Span(0.2, 0.6)},
    "by score": {"sort": "highest"},
    "category": {"where": (Where("site", ("A", "E")),)},
    "number range": {"where": (Where("age", low=30, high=70),)},
    "date range": {"where": (Where("time", high=20120),)},
    "weekday": {"where": (Where("time (weekday)", ("Monday",)),)},
    "text length": {"where": (Where("text length", low=40),)},
    "search": {"search": "card has"},
    "another search": {"search": "refused"},
    "all labels": {"label": None},
    "all labels' mistakes": {"label": None, "outcome": "wrong"},
    "all labels' misses": {"label": None, "outcome": "fn"},
}


def synthetic(rows, labels):
    rng = np.random.default_rng(0)
    meta = metadata(rng, rows)
    sentences = [" ".join(rng.choice(_SENTENCE.split(), rng.integers(4, 16))) for _ in range(5000)]
    meta["text"] = pd.array(sentences, "str").take(rng.integers(0, len(sentences), rows))
    meta["site"] = meta["site"].astype("str")
    truth = {f"label {number}": rng.random(rows) < 0.1 for number in range(labels)}
    noise = (rng.standard_normal(rows, dtype=np.float32) + 3 * has - 2 for has in truth.values())
    scores = {
        n: (1 / (1 + np.exp(-x))).astype(np.float32) for n, x in zip(truth, noise, strict=True)
    }
    return label_study(truth, scores, meta, text_column="text")


def drawn(study, selection, last=False, clock=time.perf_counter):
    """The seconds for all that the page asks of the data."""
    start = clock()
    listing = select(study, Settings(), selection)
    headline(listing), cost_line(listing), [*filters(listing)], column_names(study)
    rows_html(listing, page_count(listing) if last else 1)
    return clock() - start


def timings(rows=ROWS, labels=LABELS, clock=time.perf_counter):
    """Each filter the first time that it is used, and then its last page."""
    first = Selection(MODEL, "label 0")
    drawn(synthetic(100, 2), first)  # Imports are not part of the work.
    study = synthetic(rows, labels)
    return {
        name: [drawn(study, replace(first, **parts), last, clock) for last in (False, True)]
        for name, parts in _FILTERS.items()
    }


def run() -> Iterator[Result]:
    times = timings()
    for at, work in enumerate(("The slowest filter", "The slowest turn of a page")):
        name = max(times, key=lambda each: times[each][at])
        seconds, size = times[name][at], f"{ROWS:,} rows x {LABELS} labels"
        yield Result(
            f"{work}, {size}", f"{seconds:.2f} s ({name})", "0.5 s", seconds < MOST_SECONDS
        )
    wide = synthetic(ROWS, MANY_LABELS)
    for work, selection in (
        ("One label's misses", Selection(MODEL, "label 0", "fn")),
        ("All labels' costs, the first time", Selection(MODEL)),
    ):
        seconds, size = drawn(wide, selection), f"{ROWS:,} rows x {MANY_LABELS} labels"
        target = ("0.5 s", seconds < MOST_SECONDS) if selection.label else ()
        yield Result(f"{work}, {size}", f"{seconds:.2f} s", *target)
    read = []
    study = replace(synthetic(ROWS, 1), row_photos=read.append)
    drawn(study, Selection(MODEL, "label 0"))
    shown = page_size(study)
    yield Result("Photos read for one page", f"{len(read):,}", f"{shown} shown", len(read) == shown)
