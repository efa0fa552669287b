"""The dashboard: `streamlit run app.py`."""

import streamlit as st

from metrics_core.measures import IOU
from metricscope.assets import app_folder, asset
from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.server import app_options
from metricscope.ui import navigation
from metricscope.ui.address import sync_address
from metricscope.ui.controls import progress_bar, show_error
from metricscope.ui.faults import show_fault
from metricscope.ui.releases import acknowledge_releases, store_releases
from metricscope.ui.rewording import without_flags
from metricscope.ui.session import Tab, current_tab
from metricscope.ui.text import plain

PURPOSE = "Metricscope shows what a model's mistakes cost, and which threshold to use."


def home() -> None:
    navigation.go_to("outline" if IOU in current_tab().study.measures else "threshold")


def say_what_is_loaded(tab: Tab, page: str) -> None:
    study, example = tab.study, tab.project.dataset.example
    origin = "Synthetic example" if example else "Your data"
    items = plural(len(study.ids), study.nouns.item)
    others = len(study.notes) - len(study.warnings)
    notes = f" · {plural(others, 'note')} on the Data page" if others else ""
    title = example or listed(study.models)
    loaded = f"{origin}: **{plain(title)}** · {items}{notes}"
    with st.container(horizontal=True, vertical_alignment="center", key="loaded"):
        welcoming = example and page == "threshold"
        st.caption(f"{PURPOSE} {loaded}" if welcoming else loaded, width="content")
        if welcoming:
            st.page_link(navigation.page("data"), label="Load your own", icon=":material/upload:")
    if study.warnings:
        warnings = (plain(without_flags(each, study.guesses)) for each in study.warnings)
        with st.container(key="reading-warnings"):
            st.warning("  \n".join(warnings), icon=":material/warning:")


def main() -> None:
    logo = app_folder() / "assets" / "logo.svg"
    st.set_page_config("Metricscope", str(logo), layout="wide")
    st.logo(logo, size="large")
    st.html(f"<style>{asset('view.css')}{asset('app.css')}</style>")
    try:
        with progress_bar():
            tab = current_tab()
            current = navigation.menu(tab, home)
            store_releases(tab)
            acknowledge_releases()
            navigation.arrive(tab, current)
            sync_address(tab)
            while tab.notices:
                st.warning(plain(tab.notices.pop(0)))
            if current.url_path != "stories":
                say_what_is_loaded(tab, current.url_path)
            current.run()
    except InputError as error:  # Pixels are read on demand, and a file may have changed since.
        show_error(error)


app = st.App(main, on_script_error=show_fault, **app_options())
