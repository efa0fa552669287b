"""The Items page's filter on one column of the metadata, or one property."""

import datetime
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from metricscope.decide.typed import number_from
from metricscope.items.columns import Column, column, column_names
from metricscope.items.conditions import BLANK
from metricscope.items.selection import Selection, Where
from metricscope.ui import controls
from metricscope.ui.items_address import change
from metricscope.ui.session import Tab

_MOST_LEVELS = 1000
_EPOCH = datetime.date(1970, 1, 1)
_Store = Callable[..., None]


def column_filter(tab: Tab, now: Selection) -> None:
    names = column_names(tab.study)
    name = st.selectbox(
        "Column", names, None, key=f"items-column-{tab.revision}", placeholder="Choose one"
    )
    if name is None:
        return
    found, key = column(tab.study, name), f"items-where-{tab.revision}-{names.index(name)}"
    where = next((each for each in now.where if each.column == name), Where(name))

    def store(**parts: Any) -> None:
        wanted, rest = replace(where, **parts), [each for each in now.where if each != where]
        change(tab, where=(*rest, *[wanted] * (wanted != Where(name))))

    if found.has_range:
        _range(found, where, key, store)
    elif found.condition is not None and len(found.condition.levels) <= _MOST_LEVELS:
        controls.bound(
            st.multiselect,
            "Is one of",
            found.condition.levels,
            key=key,
            value=[level for level in where.levels if level in found.condition.levels],
            store=lambda levels: store(levels=tuple(levels)),
        )
        return
    else:
        contains = lambda text: store(contains=text, levels=_blank_only(where))  # noqa: E731
        controls.bound(st.text_input, "Contains", key=key, value=where.contains, store=contains)
    others = tuple(level for level in where.levels if level != BLANK)
    controls.bound(
        st.checkbox,
        "Or is blank" if replace(where, levels=others) != Where(name) else "Is blank",
        key=f"{key}-blank",
        value=BLANK in where.levels,
        store=lambda on: store(levels=others + (BLANK,) * on),
    )


def _blank_only(where: Where) -> tuple[str, ...]:
    """What is typed takes the place of the levels that a slice was opened on."""
    return (BLANK,) * (BLANK in where.levels)


def _range(found: Column, where: Where, key: str, store: _Store) -> None:
    def store_end(end: str, value: float | None) -> None:
        store(**{end: value, "levels": _blank_only(where)})

    box = _date_box if found.is_date else _number_box
    with st.container(horizontal=True):
        for end, title in (("low", "From"), ("high", "Up to and including")):
            box(title, f"{key}-{end}", getattr(where, end), partial(store_end, end))


def _number_box(title: str, key: str, value: float | None, store: _Store) -> None:
    def read(text: str) -> None:
        store(number_from(text) if text.strip() else None)

    controls.number_box(title, key=key, value=value, store=read, placeholder="any", width=160)


def _date_box(title: str, key: str, day: float | None, store: _Store) -> None:
    controls.bound(
        st.date_input,
        title,
        key=key,
        value=None if day is None else _EPOCH + datetime.timedelta(day),
        store=lambda date: store(date and float((date - _EPOCH).days)),
        min_value=datetime.date.min,
        max_value=datetime.date.max,
        format="YYYY-MM-DD",
        width=160,
    )
