"""Controls that several pages share. Each shows and changes a part of the workspace."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from inspect import signature
from typing import Any, NoReturn

import pandas as pd
import streamlit as st
from tqdm import tqdm

from metricscope.decide.typed import amount_from, typed_text
from metricscope.errors import InputError
from metricscope.examples import EXAMPLES
from metricscope.exports import csv_bytes, download_name
from metricscope.glossary import TERMS
from metricscope.progress import watched_by
from metricscope.ui.navigation import visits
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views.rewording import without_flags

PROGRESS_SECONDS = 0.2
_MISSING = object()
_DOWNLOAD = {"icon": ":material/download:", "on_click": "ignore"}


def bound(
    widget: Callable[..., Any],
    label: str,
    *args: Any,
    key: str,
    value: Any,
    store: Callable[[Any], None],
    **options: Any,
) -> None:
    """A widget that shows `value` and calls `store` with a new one before the page reruns."""
    # Under an old key, a new page's widget would be taken to show the value already.
    key = f"{key}-{visits()}"
    # Only on a difference: setting it on every run would wipe out what is being typed.
    if st.session_state.get(key, _MISSING) != value:
        st.session_state[key] = value
    options = _as_default(partial(widget, **options), args, value) | options
    widget(label, *args, key=key, on_change=lambda: store(st.session_state[key]), **options)


def _as_default(widget: Callable[..., Any], args: tuple[Any, ...], value: Any) -> dict[str, Any]:
    """A widget in a closed popover misses what is set, and opens with its default."""
    takes = signature(widget).parameters
    if "index" in takes:
        choices = list(args[0] if args else takes["options"].default)
        return {"index": choices.index(value)} if value in choices else {}
    return {"default" if "default" in takes else "value": value}


def refusal(error: ValueError) -> str:
    return f"Not changed: {error}."


def number_box(
    label: str,
    *,
    key: str,
    value: float | None,
    store: Callable[[str], None],
    width: int,
    **options: Any,
) -> None:
    """A box that shows `value` as it was understood. A ValueError from `store` stands below it."""
    refused = f"refused-{key}-{visits()}"

    def attempt(text: str) -> None:
        st.session_state.pop(refused, None)
        try:
            store(text)
        except ValueError as error:
            st.session_state[refused] = refusal(error)

    # Streamlit's own number box drops a comma without a word, so that 2,5 becomes 25.
    with st.container(width=width, gap=None):
        bound(st.text_input, label, key=key, value=typed_text(value), store=attempt, **options)
        if reason := st.session_state.get(refused):
            st.markdown(f":red[:small[{plain(reason)}]]")


def _picker(tab: Tab, field: str, choices: tuple[str, ...], help: str | None) -> None:
    if len(choices) > 1:
        bound(
            st.selectbox,
            field.capitalize(),
            choices,
            key=f"{field}-{tab.revision}",
            value=getattr(tab, field),
            store=lambda chosen: setattr(tab, field, chosen),
            help=help,
            width=230,
        )


def model_picker(tab: Tab) -> None:
    _picker(tab, "model", tab.study.models, None)


def label_picker(tab: Tab) -> None:
    _picker(tab, "label", tab.study.labels, TERMS["label"])


def unit_switch(tab: Tab) -> None:
    nouns = tab.study.nouns
    if tab.study.units:
        bound(
            st.segmented_control,
            "Count",
            tab.study.units,
            format_func=lambda unit: nouns.unit_name(unit).capitalize(),
            required=True,
            key="unit",
            value=tab.settings.unit,
            store=lambda unit: setattr(tab.settings, "unit", unit),
            help=TERMS["unit"],
        )


def cost_inputs(tab: Tab) -> None:
    """The current label's two costs."""
    label = tab.label

    def store(field: str, text: str) -> None:
        tab.settings.update_label(label, **{field: amount_from(text, tab.settings.currency)})

    for term, field in (("miss", "cost_fn"), ("false_alarm", "cost_fp")):
        number_box(
            f"Cost of a {term.replace('_', ' ')}",
            key=f"{field}-{tab.revision}-{tab.study.labels.index(label)}",
            value=getattr(tab.settings.label(label), field),
            store=partial(store, field),
            help=TERMS[term],
            width=170,
        )


def volume_inputs(tab: Tab) -> None:
    """The volume a day and the currency."""
    settings = tab.settings

    def store(text: str) -> None:
        settings.volume = amount_from(text.strip() or "0") or None

    number_box(
        f"{tab.study.nouns.item.capitalize()}s a day",
        placeholder="not set",
        key=f"volume-{tab.revision}",
        value=settings.volume,
        store=store,
        help=TERMS["volume"],
        width=170,
    )
    bound(
        st.text_input,
        "Currency",
        max_chars=8,
        key=f"currency-{tab.revision}",
        value=settings.currency,
        store=lambda currency: setattr(settings, "currency", currency.strip()),
        width=90,
    )


def does_not_apply(tab: Tab, reason: str, example: str) -> NoReturn:
    """End the page with the reason, and an offer of an example that it does apply to."""
    st.info(reason)
    if st.button(f"Open the {EXAMPLES[example].title} example", type="primary"):
        with st.spinner("Preparing the example"):
            tab.open_example(example)
        st.rerun()
    if tab.project.dataset.example is None:
        st.caption("Your own data is kept: return to it from the Data page.")
    st.stop()


def show_error(error: InputError) -> None:
    st.error(plain(without_flags(error)), icon=":material/error:")


def download(label: str, content: bytes, stem: str, suffix: str, **options: Any) -> None:
    options = {**_DOWNLOAD, **options}
    st.download_button(label, content, download_name(stem, suffix, content), **options)


def download_table(table: pd.DataFrame, stem: str, label: str = "CSV") -> None:
    download(label, csv_bytes(table), stem, ".csv", key=f"csv-{stem}", type="tertiary")


def download_table_later(make: Callable[[], pd.DataFrame], name: str, label: str) -> None:
    """For a table that is slow to write. `name` must differ whenever the content does."""
    options: dict[str, Any] = {**_DOWNLOAD, "type": "tertiary", "key": f"csv-{label}"}
    st.download_button(label, lambda: csv_bytes(make()), f"{name}.csv", "text/csv", **options)


@contextmanager
def progress_bar() -> Iterator[None]:
    """A bar with the time left, which goes when the work ends."""
    slot = st.empty()
    started: dict[str, tuple[float, int]] = {}
    shown = 0.0

    def report(task: str, done: int, total: int) -> None:
        nonlocal shown
        now = time.monotonic()
        since, before = started.setdefault(task, (now, done))
        elapsed = now - since
        if done >= total:
            del started[task]
            slot.empty()
        if done >= total or min(elapsed, now - shown) < PROGRESS_SECONDS:
            return
        shown = now
        text = f"{task}: {done:,} of {total:,}"
        if done > before and elapsed > 1:
            left = elapsed * (total - done) / (done - before)
            text += f", about {tqdm.format_interval(left)} left"
        slot.progress(min(done / total, 1.0), plain(text))

    try:
        with watched_by(report):
            yield
    finally:
        slot.empty()
