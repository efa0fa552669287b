"""The Trust page's lists of items: the long tail, and likely labelling mistakes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from metrics_core.stats.suspects import Suspect
from metricscope.audit.findings import also, sentences, share
from metricscope.audit.results import Results
from metricscope.audit.suspects import suspects
from metricscope.audit.tail import LongTail, WorstItem, long_tail
from metricscope.formatting import percent, plural
from metricscope.items.selection import Selection
from metricscope.ui import controls, navigation
from metricscope.ui.charts import show_chart, show_view
from metricscope.ui.opening import open_items
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views import panels
from metricscope.views.counts import tile, tiles
from metricscope.views.figures.trust import tail_figure
from metricscope.views.mistakes import quotes_panel

_SHOWN = 10
_OF_ROW = "A row's result is 100% if it got exactly its true labels, and 0% if it got none right."
_OF_OTHERS = "Each {0}'s result is taken on that {0} alone, over the labels in it."


@dataclass(frozen=True)
class _Line:
    item: int
    label: str
    detail: str


def show_tail(tab: Tab, label: str | None) -> None:
    tail, noun = long_tail(tab.study, tab.model, tab.settings, label), tab.study.nouns.item
    explained = _OF_ROW if tab.study.of_rows else _OF_OTHERS.format(noun)
    spread, worst = st.columns(2)
    with spread:
        show_view(panels.view([[_tiles(tail, noun)]]), "tail-tiles")
        show_chart(
            tail_figure(tail, noun),
            f"Every {noun}'s result",
            "tail",
            f"{explained} Click a bar to open its {noun}s.",
            on_click=lambda bar: open_items(tab, tail.bars[bar]),
        )
        if tail.left_out:
            st.caption(f"Left out, with nothing to judge: {plural(tail.left_out, noun)}.")
        if tail.groups:
            named = (f"{name} ({share(value)})" for name, value in tail.groups[:5])
            st.markdown(f"**Worst groups:** {plain(', '.join(named))}")
    with worst:
        several = label is None and len(tab.study.labels) > 1
        entries = [_Line(each.item, each.label, _fault(each, several)) for each in tail.items]
        _show_entries(tab, f"The worst {noun}s", entries, "worst")


def show_suspects(tab: Tab, label: str | None) -> None:
    found = suspects(Results.of(tab.study, tab.model, tab.settings))
    st.caption(
        "The model is sure of the opposite of what the truth says. "
        "Either may be the one that is mistaken, so check each."
    )
    doubts: dict[int, list[tuple[str, Suspect]]] = {}
    for name, each in found:
        if label in (None, name):
            doubts.setdefault(each.item, []).append((name, each))
    entries = [
        _Line(item, pairs[0][0], sentences(*(_doubt(*pair) for pair in pairs)))
        for item, pairs in doubts.items()
    ]
    _show_entries(tab, "Likely labelling mistakes", entries, "suspects")
    if entries:
        selection = Selection(tab.model, label, suspects=True)
        step_through = partial(open_items, tab, selection, correcting=True)
        with st.container(horizontal=True):
            title = f"Open the {plural(len(entries), tab.study.nouns.item)}"
            st.button(title, key="open-suspects", on_click=open_items, args=(tab, selection))
            st.button("Confirm or correct them", type="primary", on_click=step_through)


def _tiles(tail: LongTail, noun: str) -> panels.Panel:
    figures = (
        ("Mean", tail.mean, "hit", f"all {noun}s"),
        ("Worst 5%", tail.worst_5, "miss", f"the worst {noun} in 20"),
        ("Worst 1%", tail.worst_1, "miss", f"the worst {noun} in 100"),
    )
    return tiles(
        [
            tile(name, percent(value), kind, f"The mean {tail.measure} of {which}.", f"tail-{at}")
            for at, (name, value, kind, which) in enumerate(figures)
        ]
    )


def _fault(item: WorstItem, several: bool) -> str:
    named = sentences(also("Missed", item.missed), also("Wrongly flagged", item.wrongly_flagged))
    return named or share(item.result) + (f", weakest on {item.label}" if several else "")


def _doubt(label: str, suspect: Suspect) -> str:
    truth = "Labelled" if suspect.labelled else "Not labelled"
    model = "the model sees it" if suspect.score is None else f"scored {suspect.score:.4g}"
    return f"{truth} {label}, but {model}."


def _show_entries(tab: Tab, title: str, entries: Sequence[_Line], key: str) -> None:
    """Rows are quoted. An image is a button that opens it."""
    study, items = tab.study, [entry.item for entry in entries]
    if not entries:
        st.markdown(f"**{title}:** none.")
        return
    table = pd.DataFrame({"id": study.ids[items], "detail": [each.detail for each in entries]})
    if study.overlap is None:
        table["text"] = study.texts(items)
        panel = quotes_panel(study, title, items[:_SHOWN], [*table["detail"][:_SHOWN]], key)
        show_view(panels.view([[panel]]), key)
    else:
        with st.container(border=True, gap=None, key=key):
            st.markdown(f"**{title}.** Click one to open it.")
            for place, entry in enumerate(entries[:_SHOWN]):
                st.button(
                    f"**{plain(study.ids[entry.item])}** · {plain(entry.detail)}",
                    key=f"{key}-{place}",
                    icon=":material/image:",
                    type="tertiary",
                    on_click=navigation.open_image,
                    args=(tab, entry.item, entry.label),
                )
    controls.download_table(table, key, f"{plural(len(table), study.nouns.item)} as CSV")
