"""The dashboard: `streamlit run app.py`."""

import streamlit as st

from metrics_core.measures import IOU
from metricscope.assets import app_folder, asset
from metricscope.errors import InputError
from metricscope.server import app_options
from metricscope.ui import navigation
from metricscope.ui.address import read_address, write_address
from metricscope.ui.controls import progress_bar, show_error
from metricscope.ui.faults import show_fault
from metricscope.ui.header import say_what_is_loaded, show_notices
from metricscope.ui.releases import acknowledge_releases, store_releases
from metricscope.ui.session import Tab, catch_up, current_tab
from metricscope.ui.unreadable import show_unreadable


def home() -> None:
    navigation.go_to("outline" if IOU in current_tab().study.measures else "threshold")


def draw(tab: Tab) -> None:
    try:
        tab.follow()
    except InputError as error:
        show_unreadable(tab, error)
        return
    current = navigation.menu(tab, home)
    read_address(tab)
    if acknowledge_releases():  # Its URL was no link, and only lagged behind the work.
        tab.work.withdraw_offer()
    navigation.arrive(tab, current)
    write_address(tab)
    if current.url_path != "stories":
        say_what_is_loaded(tab, current.url_path)
    told = show_notices(tab)
    current.run()
    del tab.notices[:told]  # Only now, as a page may start again before anyone could read them.
    tab.remember()


def main() -> None:
    logo = app_folder() / "assets" / "logo.svg"
    st.set_page_config("Metricscope", str(logo), layout="wide")
    st.logo(logo, size="large")
    st.html(f"<style>{asset('view.css')}{asset('app.css')}</style>")
    try:
        with progress_bar():
            # Callbacks and releases act on the work as this tab last saw it.
            store_releases(tab := current_tab())
            tab = catch_up(tab)
            try:
                draw(tab)
            finally:
                outdated = tab.save_page_edits()
            if outdated:
                st.rerun()
    except InputError as error:  # Pixels are read on demand, and a file may have changed since.
        show_error(error)


app = st.App(main, on_script_error=show_fault, **app_options())
