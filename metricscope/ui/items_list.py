"""The Items page's list, a page at a time."""

import hashlib

import pandas as pd
import streamlit as st

from metricscope.assets import asset
from metricscope.decide.typed import number_from
from metricscope.items.listing import Listing
from metricscope.items.table import item_table
from metricscope.items.wording import cost_line, headline
from metricscope.ui import controls
from metricscope.ui.charts import show_view
from metricscope.ui.items_address import current_page, leave_for_image, turn_to
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views.item_pages import gallery_view, page_count, rows_html


def show_total(listing: Listing) -> None:
    with st.container(key="items-total", width="content"):
        st.markdown(f"**{plain(headline(listing))}** {plain(cost_line(listing))}")


def show_list(tab: Tab, listing: Listing) -> None:
    if not len(listing.items):
        st.info(f"No {tab.study.nouns.item} meets all of these filters.")
        return
    pages = page_count(listing)
    page = current_page(pages)
    st.html(f"<style>{asset('items.css')}</style>")
    with st.container(horizontal=True, vertical_alignment="center"):
        _download(tab, listing)
        st.space("stretch")
        _pager(page, pages, "above")
    if tab.images is None:
        st.html(rows_html(listing, page))
    else:
        key = ("items", listing.judging.key, listing.selection, tab.settings.currency, page)
        images = tab.images
        view = tab.work.views(key, lambda: gallery_view(images, listing, page))
        show_view(
            view,
            "gallery",
            on_event=lambda event: leave_for_image(tab, listing.selection, *event["value"]),
        )
    with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        _pager(page, pages, "below")


def _pager(page: int, pages: int, place: str) -> None:
    if pages == 1:
        return

    def typed(text: str) -> None:
        if not ((number := number_from(text)).is_integer() and 1 <= number <= pages):
            raise ValueError(f"the pages run from 1 to {pages:,}")
        turn_to(int(number))

    def step(title: str, to: int) -> None:
        there = 1 <= to <= pages
        st.button(title, key=f"{title}-{place}", disabled=not there, on_click=turn_to, args=(to,))

    step("Previous", page - 1)
    st.markdown("Page", width="content")
    box = {"width": 80, "label_visibility": "collapsed"}
    controls.number_box("Page", key=f"items-page-{place}", value=page, store=typed, **box)  # type: ignore[arg-type]
    st.markdown(f"of {pages:,}", width="content")
    step("Next", page + 1)


def _download(tab: Tab, listing: Listing) -> None:
    def table() -> pd.DataFrame:
        return item_table(listing.judging, listing.items[listing.order()])

    shown = repr((tab.revision, listing.judging.key, listing.selection)).encode()
    name = f"items-{hashlib.sha256(shown).hexdigest()[:10]}"
    controls.download_table_later(table, name, "This whole list, as CSV")
