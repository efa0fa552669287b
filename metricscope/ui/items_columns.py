"""The Items page's filter on one column of the metadata, or one property."""

import datetime
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from metricscope.decide.typed import number_from
from metricscope.items.columns import Column, column, column_names
from metricscope.items.conditions import BLANK, day_text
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
    def store_end(end: str, text: str) -> None:
        value = (_day_from if found.is_date else number_from)(text) if text.strip() else None
        store(**{end: value, "levels": _blank_only(where)})

    with st.container(horizontal=True):
        for end, title in (("low", "From"), ("high", "Up to and including")):
            value = getattr(where, end)
            controls.number_box(
                title,
                key=f"{key}-{end}",
                value=day_text(value) if found.is_date and value is not None else value,
                store=partial(store_end, end),
                placeholder="YYYY-MM-DD" if found.is_date else "any",
                width=160,
            )


def _day_from(text: str) -> float:
    try:
        return float((datetime.date.fromisoformat(text.strip()) - _EPOCH).days)
    except ValueError as error:
        raise ValueError(f"“{text.strip():.30}” is not a date such as 2025-01-31") from error
