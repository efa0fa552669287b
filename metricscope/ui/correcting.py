"""The Items page's queue, in which the truth is confirmed or corrected by keyboard."""

import hashlib

import streamlit as st

from metricscope.corrections.files import corrections_table, read_corrections, truth_table
from metricscope.corrections.queue import (
    Made,
    Question,
    answered,
    class_of,
    classed,
    queue,
    rival_class,
    unanswered,
)
from metricscope.decide.single_choice import is_offered
from metricscope.errors import InputError
from metricscope.items.listing import Listing
from metricscope.project.corrections import as_read, in_force, item_names
from metricscope.ui import controls, navigation
from metricscope.ui.charts import show_view
from metricscope.ui.opening import CORRECTING
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views import panels
from metricscope.views.item_pages import drawn_labels
from metricscope.views.scenes import THUMBNAIL_SIDE, legend_panel, photo_url, thumbnail_panel

_SKIPPED, _GIVEN = "skipped questions", "given answers"
_SUSPECTS, _LISTED = "The suspects", "This list"
_MOST_LISTED, _LONGEST_TEXT = 500, 5000


def switch() -> bool:
    """A button, since the keys would be dead while a toggle had the focus."""
    is_on = bool(st.session_state.get(CORRECTING))
    st.button(
        "Back to the list" if is_on else "Correct the truth",
        icon=":material/list:" if is_on else ":material/edit:",
        help=None if is_on else "Check items one at a time. Your files are never changed.",
        on_click=st.session_state.update,
        args=({CORRECTING: not is_on},),
    )
    return is_on


def show_queue(tab: Tab, listing: Listing) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        options = {"required": True, "label_visibility": "collapsed"}
        source = st.segmented_control("Check", (_SUSPECTS, _LISTED), default=_SUSPECTS, **options)  # type: ignore[call-overload]
        _files(tab)
    if source == _SUSPECTS:
        label = listing.selection.label if listing.selection.label in tab.study.labels else None
        questions = queue(tab.study, tab.model, label, tab.settings)
        st.caption(
            "Where the model is sure that the truth is wrong, mixed with random ones that it "
            "agrees with. You are not told which is which."
        )
    else:
        items = listing.items[listing.order()[:_MOST_LISTED]]
        labels = drawn_labels(listing, items) if len(items) else []
        questions = [*map(Question, items.tolist(), labels)]
    left = unanswered(tab.study, questions, tab.project.corrections)
    skipped = st.session_state.setdefault(_SKIPPED, [])
    left.sort(key=lambda each: skipped.index(each) if each in skipped else -1)
    with st.container(border=True, key="question"):
        st.caption(f"{len(questions) - len(left):,} checked, {len(left):,} to go.")
        if left:
            _show_item(tab, left[0])
        with st.container(horizontal=True, vertical_alignment="center"):
            if left:
                _answers(tab, left[0])
                st.button("Skip", shortcut="S", on_click=_skip, args=(left[0],))
            given = st.session_state.setdefault(_GIVEN, [])
            st.button("Undo", shortcut="Z", disabled=not given, on_click=_undo, args=(tab,))


def _show_item(tab: Tab, question: Question) -> None:
    """A row's score is not shown, as it would sway the answer."""
    study, item, label = as_read(tab.study), question.item, question.label
    st.markdown(f"**{study.nouns.item.capitalize()} {plain(item_names(study)[item])}**")
    if (images := tab.images) is not None:
        policy = tab.settings.policy(tab.model, label)
        scene = thumbnail_panel(images, tab.model, label, item, policy, title=label)
        view = panels.view([[legend_panel(images, zoom=False), scene]], style="ms-gallery")
        show_view(view, "asked", on_event=lambda _: navigation.open_image(tab, item, label))
        return
    try:
        photo = photo_url(study, item, THUMBNAIL_SIDE) if study.row_photos else None
    except InputError as error:  # The row can still be skipped.
        controls.show_error(error)
        photo = None
    if photo:
        st.image(photo)
    facts = ", ".join(f"{name}: {value}" for name, value in study.meta.iloc[item].items())
    if text := study.texts([item])[0] or facts:
        st.text(text[:_LONGEST_TEXT])
    elif not photo:
        st.caption("This row has no text: look it up by its id.")


def _answers(tab: Tab, question: Question) -> None:
    study = tab.study

    def offer(title: str, shortcut: str, made: Made) -> None:
        # Under the question's own key, a second press cannot answer the next one unseen.
        key = hashlib.sha256(repr((shortcut, question)).encode()).hexdigest()[:12]
        st.button(title, f"answer-{key}", shortcut=shortcut, on_click=_give, args=(tab, made))

    if not study.of_rows:
        offer("Its truth is right", "K", answered(study, question, True))
        offer("Leave it out", "X", answered(study, question, None))
    elif is_offered(as_read(study)):
        own, rival = class_of(study, question.item), rival_class(study, tab.model, question.item)
        if own is not None:
            offer(f"Confirm: it is **{plain(own)}**", "K", classed(study, question, own))
        offer(f"Correct it to **{plain(rival)}**", "X", classed(study, question, rival))
        offer("Unknown", "U", classed(study, question, None))
        key = f"other-class-{question.item}"
        st.selectbox(
            "Another class",
            study.labels,
            None,
            key=key,
            placeholder="Another class",
            label_visibility="collapsed",
            width=200,
            on_change=lambda: _give(tab, classed(study, question, st.session_state[key])),
        )
    else:
        has, name = study.truth_of(question.item, question.label), f"**{plain(question.label)}**"
        said = {True: f"it has {name}", False: f"it does not have {name}"}
        first, second = ("Confirm: ", "Correct: ") if has is not None else ("Set: ", "Set: ")
        offer(first + said[bool(has)], "K", answered(study, question, bool(has)))
        offer(second + said[not has], "X", answered(study, question, not has))
        offer("Unknown", "U", answered(study, question, None))


def _give(tab: Tab, made: Made) -> None:
    corrections = tab.project.corrections
    before = {key: corrections.get(key) for key in made}
    st.session_state.setdefault(_GIVEN, []).append((tab.work.workspace.address, before))
    corrections.update(made)


def _undo(tab: Tab) -> None:
    if not (given := st.session_state.get(_GIVEN)):
        return
    address, before = given.pop()
    if address != tab.work.workspace.address:  # Those answers were about other data.
        given.clear()
        return
    for key, earlier in before.items():
        tab.project.corrections.pop(key, None)
        if earlier is not None:
            tab.project.corrections[key] = earlier


def _skip(question: Question) -> None:
    others = [each for each in st.session_state[_SKIPPED] if each != question]
    st.session_state[_SKIPPED] = [*others, question]


def _files(tab: Tab) -> None:
    study, corrections = tab.study, tab.project.corrections
    if in_force(study, corrections):
        controls.download_table(corrections_table(study, corrections), "corrections", "Corrections")
        if study.of_rows:
            name = f"corrected-truth-{tab.revision}"
            controls.download_table_later(lambda: truth_table(study), name, "Corrected truth")
    with st.popover("Load corrections", icon=":material/upload:"):
        upload = st.file_uploader("A table of id, label and truth", key="corrections-file")
        if upload and st.button("Make these corrections", type="primary"):
            try:
                _give(tab, read_corrections(tab.work.keep([(upload.name, upload)]), study))
            except InputError as error:
                controls.show_error(error)
            else:
                st.rerun()
    if corrections:
        st.button("Remove them all", type="tertiary", on_click=_remove_all, args=(tab,))


def _remove_all(tab: Tab) -> None:
    before = dict(tab.project.corrections)
    st.session_state.setdefault(_GIVEN, []).append((tab.work.workspace.address, before))
    tab.project.corrections.clear()
