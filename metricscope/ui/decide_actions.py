"""The Decide page's buttons: apply, set many labels at once, import, export and load."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from metricscope.decide.cost_table import import_costs
from metricscope.decide.editing import (
    BOTH_GOALS,
    GOAL_NAMES,
    PRESETS,
    USUAL_TARGETS,
    goal_from,
    prevalence_from,
    score_range,
    to_percent,
    with_recall,
)
from metricscope.decide.families import matching
from metricscope.decide.recommendation import apply_everywhere, apply_recommendations
from metricscope.decide.record import Decision, decision_csv, decision_json, read_decision
from metricscope.decide.story import departures
from metricscope.decide.typed import amount_from, threshold_from, typed_text
from metricscope.decide.wording import goal_text
from metricscope.errors import InputError
from metricscope.exports import download_name
from metricscope.formatting import listed, money, plural, threshold_text
from metricscope.project.project import Dataset
from metricscope.project.settings import MAX_AMOUNT
from metricscope.readers.files import InputFile
from metricscope.readers.groups import NO_GROUP
from metricscope.readers.mapping import parse_map
from metricscope.readers.normal_form import composed
from metricscope.study.base import Study
from metricscope.ui.controls import download_table, progress_bar, show_error
from metricscope.ui.decide_table import goal_names, tell
from metricscope.ui.questions import ask
from metricscope.ui.session import Tab
from metricscope.ui.text import plain

# Changes to `LabelSettings`.
Changes = dict[str, Any]


def apply_all(tab: Tab) -> None:
    tab.share_slider = False
    with progress_bar():
        apply_everywhere(tab.study, tab.settings)
    for note in departures(tab.study, tab.settings):
        tell("warning", note)


def apply_to_label(tab: Tab) -> None:
    tab.share_slider = False
    apply_recommendations(tab.study, tab.model, tab.settings, [tab.label])


def _preset(tab: Tab) -> Changes:
    name = st.selectbox("Which mistake is worse?", list(PRESETS), index=1)
    st.caption(
        "Only the ratio decides the threshold. Costs are then in units of the lesser mistake."
    )
    return dict(zip(("cost_fp", "cost_fn"), PRESETS[name], strict=True))


def _amount(tab: Tab, text: str) -> float:
    return amount_from(text, tab.settings.currency)


def _amounts(tab: Tab) -> Changes:
    names = {"cost_fn": "a miss", "cost_fp": "a false alarm"}
    typed = {
        field: column.text_input(f"Cost of {name}", placeholder="leave as it is")
        for column, (field, name) in zip(st.columns(2), names.items(), strict=True)
    }
    costs = {field: _amount(tab, text) for field, text in typed.items() if text.strip()}
    st.caption(" ".join(f"The cost of {names[f]} becomes {typed_text(costs[f])}." for f in costs))
    return costs


def _from_wage(tab: Tab) -> Changes:
    left, right = st.columns(2)
    typed = left.text_input("Hourly wage", "20"), right.text_input("Fixes an hour", "100")
    fields = {"A false alarm": ["cost_fp"], "A miss": ["cost_fn"], "Both": ["cost_fp", "cost_fn"]}
    which = st.radio("What takes a fix?", list(fields), horizontal=True)
    wage, fixes = (_amount(tab, text) for text in typed)
    if not fixes or wage / fixes > MAX_AMOUNT:
        raise ValueError("that is too few fixes an hour")
    rate = f"{typed_text(wage)} an hour for {typed_text(fixes)} fixes"
    st.caption(plain(f"At {rate}, one costs {money(wage / fixes, tab.settings.currency)}."))
    return dict.fromkeys(fields[which], wage / fixes)


def _goal(tab: Tab) -> Changes:
    left, right = st.columns(2)
    chosen = left.selectbox("Goal", goal_names(tab))
    kinds = {name: kind for kind, name in GOAL_NAMES.items()}
    kind = kinds.get(chosen, "precision")
    if kind not in USUAL_TARGETS:
        return {"goal": goal_from(kind)}
    most = "Items a day" if tab.settings.volume else "Items in the loaded data"
    name = most if kind == "capacity" else f"{kind.capitalize()}, %"
    goal = goal_from(kind, right.text_input(name, typed_text(USUAL_TARGETS[kind])))
    if chosen == BOTH_GOALS:
        goal = with_recall(goal, right.text_input("Recall, %", typed_text(USUAL_TARGETS["recall"])))
        st.caption("Where no one threshold keeps both, the scores between go to a person.")
    promise = "" if kind == "capacity" else ", with 95% confidence"
    st.caption(plain(f"For each label by itself: {goal_text(goal)}{promise}."))
    return {"goal": goal}


def _threshold(labels: Sequence[str], tab: Tab) -> Changes:
    typed = st.text_input("Threshold", "0.5", help="A number, flag nothing or flag everything.")
    threshold = threshold_from(typed, *score_range(tab.study, tab.model, labels))
    st.caption(plain(f"The threshold becomes {threshold_text(threshold)}."))
    return {"threshold": threshold}


def _live_rate(tab: Tab) -> Changes:
    st.caption("If the label is rarer or commoner in live use than here, costs are reweighted.")
    rate = prevalence_from(st.text_input("Live rate, %", placeholder="as in the data"))
    if rate is not None:
        st.caption(f"The live rate becomes {typed_text(to_percent(rate))}%.")
    return {"prevalence": rate}


def _chosen_labels(every: Sequence[str]) -> Sequence[str]:
    """Empty if a pattern fits none."""
    left, right = st.columns([2, 1])
    named = left.multiselect("Labels", every, placeholder="All labels")
    help = "A family of labels: `*` stands for any text."
    if not (pattern := right.text_input("Or a pattern", placeholder="Cards/*", help=help).strip()):
        return named or every
    if family := matching(composed(pattern), every):
        st.caption(plain(f"The pattern fits {listed(family)}."))
        return [*dict.fromkeys([*named, *family])]
    st.error(plain(f"No label fits {pattern}. Use * for any text; capitals matter."))
    return []


@st.dialog("Set costs and goals", width="medium")
def set_many(tab: Tab) -> None:
    if not (labels := _chosen_labels(tab.study.labels)):
        return
    forms: dict[str, Callable[[Tab], Changes]] = {
        "Preset": _preset,
        "Costs": _amounts,
        "From a wage": _from_wage,
        "Goal": _goal,
        "Threshold": partial(_threshold, labels),
        **({"Live rate": _live_rate} if tab.study.live_rate(0.5) else {}),
    }
    form = st.segmented_control("What to set", list(forms), default="Preset", required=True)
    try:
        changes = forms[form](tab)
    except ValueError as error:
        st.error(plain(f"That cannot be set: {error}."))
        return
    if st.button(f"Set for {plural(len(labels), 'label')}", type="primary"):
        for label in labels:
            if "threshold" in changes:
                tab.settings.set_threshold(tab.model, label, changes["threshold"])
            else:
                tab.settings.update_label(label, **changes)
        st.rerun()


def _uploaded(title: str, key: str, use: Callable[[InputFile], list[str]]) -> None:
    """`use` returns what it did, and then whatever the user should know."""
    if (upload := st.file_uploader(title, key=key, max_upload_size=100)) is None:
        return
    try:
        done, *notes = use(InputFile(upload.name, upload.getvalue()))
    except InputError as error:
        show_error(error)
        return
    tell("warning" if notes else "success", " ".join([done, *notes]))
    st.rerun()


@st.dialog("Import costs")
def import_table(tab: Tab) -> None:
    st.write("A table with the columns `label`, `cost_fp` (a false alarm) and `cost_fn` (a miss).")
    st.caption("A pattern such as `Cards/*` in place of a label sets a whole family.")
    costs = ((name, tab.settings.costs(name)) for name in tab.study.labels)
    rows = [(name, each.false_alarm, each.miss) for name, each in costs]
    template = pd.DataFrame(rows, columns=["label", "cost_fp", "cost_fn"])
    download_table(template, "costs", "The present costs, to fill in")
    use = partial(import_costs, labels=tab.study.labels, settings=tab.settings)
    _uploaded("Table of costs", "decide-costs", use)


def _read_again(tab: Tab, choices: dict[str, str]) -> tuple[Dataset, Study]:
    if choices == dict(tab.project.choices):
        return tab.project.dataset, tab.study
    dataset = tab.project.dataset.choosing(choices)
    with progress_bar():
        return dataset, dataset.read()


def _paired(decision: Decision, models: Sequence[str]) -> Decision:
    """Where no model's name matches, the dialog goes no further until the user has paired them."""
    try:
        decision.choices_for(models)
    except InputError as error:
        if (question := error.question) is None:
            raise
        chosen = parse_map(ask(error, question) or "", question.parts, question.among)
        if not (pairs := {model: stored for model, stored in chosen.items() if stored}):
            st.stop()
        return replace(decision, pairs=pairs)
    return decision


def _restore(tab: Tab, file: InputFile) -> list[str]:
    decision = read_decision(file)
    decision.check_kind(tab.study)
    decision = _paired(decision, tab.study.models)
    choices = decision.choices_for(tab.study.models)
    # Other files may have needed reading options of their own.
    same = decision.made_on(tab.study)
    dataset, study = _read_again(tab, choices if same else {**tab.project.choices, **choices})
    settings, notes = decision.settings_for(study)
    tab.work.show(replace(tab.project, dataset=dataset, settings=settings), study)
    origin = "these same files" if same else "other files, and is now applied to these"
    return [f"The decision is restored. It was made on {origin}.", *notes]


@st.dialog("Load a decision")
def load_decision(tab: Tab) -> None:
    st.write(
        "Restores the thresholds, any recipes, costs, goals and reading options from an "
        "exported JSON file."
    )
    _uploaded("Decision file", "decide-file", partial(_restore, tab))


def group_picker(tab: Tab) -> None:
    if tab.study.meta.columns.empty:
        return
    options, now = [NO_GROUP, *tab.study.meta.columns], tab.study.group_column or NO_GROUP
    chosen = st.selectbox(
        "Group related items by",
        options,
        options.index(now),
        key=f"decide-group-{tab.revision}",
        width=200,
        help="Items from one thread, patient or video are not independent. Name the column that "
        "groups them, or the ranges and promises will be too confident.",
    )
    if chosen != now:
        dataset, study = _read_again(tab, {**tab.project.choices, "group": chosen})
        tab.work.show(replace(tab.project, dataset=dataset), study)
        st.rerun()


def export(tab: Tab, ready: bool) -> None:
    study, choices, settings = tab.study, dict(tab.project.choices), tab.project.copy().settings
    content = repr((study.digests, settings, choices)).encode(errors="replace")
    popover = st.popover(
        "Export", icon=":material/download:", disabled=not ready, key="export", on_change="rerun"
    )
    with popover:
        st.write(
            "The thresholds and any bands or recipes **in use**, with their costs, goals and "
            "reading options."
        )
        # Every model's recommendations are needed, so the work waits until this is open.
        if popover.open:
            with progress_bar():
                notes = departures(study, settings)
            for note in notes:
                st.warning(plain(note))
        for title, suffix, write in (
            ("Decision file (JSON)", ".json", decision_json),
            ("For a spreadsheet (CSV)", ".csv", decision_csv),
        ):
            name = download_name("decision", suffix, content)
            st.download_button(
                title,
                partial(write, study, settings, choices),
                name,
                on_click="ignore",
                width="stretch",
            )
        st.caption("To check new data, load it and then press **Load a decision**.")
