"""The browser tab whose page is being drawn, and the work that it shows."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import streamlit as st
from cachetools import cached
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from metricscope.errors import InputError
from metricscope.examples import EXAMPLES
from metricscope.examples.loaded import loaded_example
from metricscope.formatting import listed
from metricscope.project.entries import entries_of
from metricscope.project.kept import KeptLedger
from metricscope.project.project import Project
from metricscope.project.settings import Settings
from metricscope.server.visitor import visitor_id
from metricscope.server.workspace import Address, Visitor
from metricscope.server.workspaces import Workspaces
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy, as_images
from metricscope.ui.working_copy import WorkingCopy

# What a visitor finds again on returning to some work, in any tab.
_VIEW = ("revision", "model", "label", "image", "image_label", "share_slider", "before_sharing")
_NOT_HERE = (
    "This link is to unsaved work that is not here, so other data is shown. Unsaved work stays in "
    "one browser, until it is replaced or the server stops. Keep it as a project to share it."
)


@dataclass(eq=False)
class Tab:
    """What one tab is looking at, in its work as it was at `revision`.

    `image` was chosen for `image_label`. `trial` holds thresholds that Outline vs count shows in
    place of the user's own. `before_sharing` has, by label, those that one slider took over from.
    `link` is the query that it arrived with, until that is read. `notices` wait to be shown.
    """

    work: WorkingCopy
    revision: str = ""
    model: str = ""
    label: str = ""
    image: int | None = None
    image_label: str = ""
    share_slider: bool = False
    before_sharing: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    trial: Settings | None = None
    link: Mapping[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    not_saved: InputError | None = None
    file_problems: list[str] = field(default_factory=list)

    @property
    def study(self) -> Study:
        return self.work.study

    @property
    def images(self) -> ImageStudy | None:
        return as_images(self.study)

    @property
    def project(self) -> Project:
        return self.work.project

    @property
    def kept(self) -> KeptLedger | None:
        """None while the work is unsaved."""
        ledger = self.work.ledger
        return ledger if isinstance(ledger, KeptLedger) else None

    @property
    def settings(self) -> Settings:
        return self.project.settings

    @property
    def threshold(self) -> float:
        return self.settings.policy(self.model, self.label).threshold

    def save(self) -> None:
        """Share this tab's edits and take in the others'. Every full run does; a fragment must."""
        try:
            refused, self.not_saved = self.work.sync(), None
        except InputError as error:
            refused, self.not_saved = [], InputError(*error.args)
        if refused:
            self.notices.append(
                f"Your change to {listed(refused)} was not kept, because another tab or person "
                "changed it first. This page now shows theirs; make yours again to replace it."
            )

    def save_page_edits(self) -> bool:
        """Save what a page changed as it ran. True if what it drew is then out of date."""
        if self.not_saved or not self.work.is_edited:
            return False
        drawn = entries_of(self.project)
        self.save()
        return self.not_saved is not None or entries_of(self.project) != drawn

    def follow(self) -> None:
        """Fit the view to the data, which this tab or another may have changed."""
        workspaces().seen(self.work.visitor, self.work.workspace)
        study = self.study
        self.model = self.model if self.model in study.models else study.models[0]
        self.label = self.label if self.label in study.labels else study.labels[0]
        if self.revision != self.work.revision:
            self.revision, self.image, self.trial = self.work.revision, None, None
            self.share_slider = not self.settings.policies
            self.image_label, self.before_sharing = "", {}
        self.remember()

    def remember(self) -> None:
        view = {name: getattr(self, name) for name in _VIEW}
        self.work.visitor.views[self.work.workspace.address] = view

    def open(self, address: Address) -> None:
        """Show other work in this tab alone. If that raises InputError, it stays where it is."""
        self.save()
        if (workspace := workspaces().find(self.work.visitor, address)) is None:
            self.notices.append(_NOT_HERE)
            return
        self.work.open(workspace)
        self.settle_in()

    def open_example(self, name: str) -> None:
        self.open(Address("data", name))

    def settle_in(self) -> None:
        """Take up the view that the visitor last had of this work, or else its first."""
        address, fresh = self.work.workspace.address, Tab(self.work)
        if address.parameter == "data" and address.value in EXAMPLES:
            example = loaded_example(address.value).example
            fresh.revision, fresh.label = self.work.revision, example.label
            fresh.share_slider = not self.settings.policies
            fresh.show_image(example.image)
        vars(self).update({name: getattr(fresh, name) for name in _VIEW}, trial=None)
        vars(self).update(self.work.visitor.views.get(address, {}), not_saved=None)
        self.check_files()

    def check_files(self) -> None:
        self.file_problems = []
        with suppress(InputError):  # The project itself is at fault, and `save` tells of that.
            self.file_problems = self.kept.file_problems() if self.kept else []

    def show_image(self, image: int | None) -> None:
        """None stands for the first in the page's order."""
        self.image, self.image_label = image, self.label


@cached({}, condition=threading.Condition())
def workspaces() -> Workspaces:
    every = Workspaces()
    threading.Thread(target=every.sweep_for_ever, daemon=True).start()
    return every


def current_tab() -> Tab:
    """Change it in widgets' callbacks. It is not available to a deferred download."""
    tab: Tab | None = st.session_state.get("tab")
    return tab or _arrive(_named_in(st.query_params.to_dict()), st.query_params.to_dict())


def catch_up(tab: Tab) -> Tab:
    """Before a page is drawn. If the tab's work is gone, another tab takes its place."""
    visitor, work = workspaces().visitor(visitor_id()), tab.work
    if not work.workspace.erased:
        tab.save()
        if work.visitor is visitor:
            return tab
    fresh = _arrive(None if work.workspace.erased else work.workspace.address, {})
    fresh.notices += tab.notices
    if work.workspace.erased:
        what = "The project" if tab.kept else "The unsaved work"
        fresh.notices.append(f"{what} that this tab showed was deleted, so other data is shown.")
    return fresh


def delete_workspace() -> None:
    workspaces().delete(visitor_id())
    st.session_state.clear()
    st.query_params.clear()  # Or it would be read as a link.
    st.session_state["deleted"] = True


def _named_in(query: Mapping[str, str]) -> Address | None:
    if project := query.get("project"):
        return Address("project", project)
    return Address("data", query["data"]) if query.get("data") else None


def _arrive(address: Address | None, link: Mapping[str, str]) -> Tab:
    visitor, notices = workspaces().visitor(visitor_id()), []
    work = None
    try:
        work = address and _copy_of(visitor, address)
        if address and work is None:
            notices.append(_NOT_HERE)
    except InputError as error:
        notices.append(f"{error} Other data is shown in its place.")
    tab = Tab(work or _first_work(visitor), link={} if notices else link, notices=notices)
    tab.settle_in()
    st.session_state["tab"] = tab
    return tab


def _first_work(visitor: Visitor) -> WorkingCopy:
    for address in workspaces().starts(visitor):
        with suppress(InputError):
            if work := _copy_of(visitor, address):
                return work
    raise AssertionError("the first example always opens")


def _copy_of(visitor: Visitor, address: Address) -> WorkingCopy | None:
    workspace = workspaces().find(visitor, address)
    return WorkingCopy(visitor, workspace, _connection()) if workspace else None


def _connection() -> Callable[[], bool]:
    context = get_script_run_ctx()
    assert context is not None
    return partial(runtime.get_instance().is_active_session, context.session_id)
