"""What the Check page found: the load, the verdicts, and earlier checks."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from metricscope.assets import filled
from metricscope.check.history import checks_of, keep
from metricscope.check.live import Live
from metricscope.check.load import Load
from metricscope.check.results import Check
from metricscope.check.run import check_answers, check_files
from metricscope.check.tables import figure_rows, load_rows, verdict_rows
from metricscope.check.terms import Terms
from metricscope.check.wording import (
    VERDICT_NAMES,
    goal_text,
    headline,
    label_name,
    measure_name,
    message,
)
from metricscope.formatting import plural
from metricscope.project.checks import Draw
from metricscope.readers.inputs import Inputs
from metricscope.ui.charts import show_chart
from metricscope.ui.check_inputs import checking_of, held
from metricscope.ui.check_labelling import answers_of
from metricscope.ui.controls import download_table
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views.figures.check import measure_figure, verdicts_figure
from metricscope.views.rewording import without_flags

_FEW_LABELS = 4


def show_load(load: Load) -> None:
    with st.container(key="check-load"):
        st.markdown(plain(" ".join(load.sentences)))
    rows = load_rows(load)
    if len(rows) <= _FEW_LABELS:
        st.html(filled("load.html", rows=rows))
    else:
        st.expander(f"The load of all {len(rows):,} labels").html(filled("load.html", rows=rows))


def _kept(tab: Tab, inputs: object, compute: Callable[[], Check]) -> Check:
    def find() -> Check:
        keep(tab.project, check := compute(), checking_of(tab).live)
        return check

    return held("result", inputs, find)


def answers_check(tab: Tab, live: Live, drawn: Draw) -> Check:
    answers = answers_of(tab)
    return _kept(tab, (live, drawn, answers), lambda: check_answers(live, drawn, answers))


def files_check(tab: Tab, terms: Terms, live: Live | None) -> Check:
    """With no decision file, class names are those that the loaded data was read with."""
    now = checking_of(tab)
    names = () if now.decision else tab.project.dataset.inputs.names
    seeds = {model: now.seeds[model] for model in terms.decision.seeds_of(terms.model)}
    inputs = Inputs({terms.model: now.live, **seeds}, now.truth, names=names, choices=now.choices)
    scored = live.scored if live else None
    return _kept(tab, (terms, now), lambda: check_files(terms, inputs, scored))


def show_verdicts(check: Check) -> None:
    st.subheader("Verdicts", anchor=False)
    with st.container(key="check-headline"):
        st.markdown(f"**{plain(headline(check))}**")
    for warning in check.warnings:
        st.warning(plain(without_flags(warning)), icon=":material/warning:")
    labels = [
        {
            "name": label_name(each.label),
            "verdict": each.verdict,
            "title": VERDICT_NAMES[each.verdict],
            "goals": [goal_text(check.terms, each, ruling) for ruling in each.rulings],
            "message": message(check.terms, each),
            "figures": {row["Measure"]: row for row in figure_rows(check, each)},
        }
        for each in check.labels
    ]
    measures = dict.fromkeys(name for label in labels for name in label["figures"])
    st.html(filled("verdicts.html", labels=labels, measures=measures))
    notes = " ".join(["Ranges in brackets are 95% ranges.", *check.notes])
    st.caption(plain(without_flags(notes)))
    download_table(pd.DataFrame(verdict_rows(check)), "check")


def _remove(tab: Tab, key: str) -> None:
    tab.project.checks.pop(key, None)


def show_history(tab: Tab, model: str) -> None:
    if not (kept := checks_of(tab.project, model)):
        return
    checks = [*kept.values()]
    st.subheader("Checks over time", anchor=False)
    held_to = [*dict.fromkeys((f.label, f.measure) for c in checks[::-1] for f in c.figures)]
    if not held_to:
        return
    titles = [f"{label_name(label)}: {measure_name(key, label)}" for label, key in held_to]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = st.selectbox("Follow", titles, width=340) if len(titles) > 1 else titles[0]
        with st.popover(f"{plural(len(checks), 'check')} kept"):
            for key, each in kept.items():
                name = plain(f"{each.made:%d %b %Y}, {each.live}")
                st.button(f"Remove {name}", f"kept-{key}", on_click=_remove, args=(tab, key))
    several = any(len(each.verdicts) > 1 for each in checks)
    columns = st.columns(1 + several)
    with columns[0]:
        help = "Each check's figure with its 95% range, and the limit that it was held to."
        show_chart(measure_figure(checks, *held_to[titles.index(title)]), title, "checks", help)
    if several:
        with columns[1]:
            show_chart(verdicts_figure(checks), "Verdicts of every label", "verdicts")
