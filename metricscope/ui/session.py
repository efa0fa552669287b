"""The workspace of the visitor whose page is being drawn."""

import copy
import threading
from functools import cache

import streamlit as st

from metricscope.examples import EXAMPLES, FIRST_EXAMPLE
from metricscope.examples.loaded import loaded_example
from metricscope.server.launch import opened
from metricscope.server.visitor import visitor_id
from metricscope.server.workspace import Dataset, Workspace
from metricscope.server.workspaces import Workspaces


@cache
def _workspaces() -> Workspaces:
    workspaces = Workspaces()
    threading.Thread(target=workspaces.sweep_for_ever, daemon=True).start()
    return workspaces


def workspace() -> Workspace:
    """Change it in widgets' callbacks. It is not available to a deferred download."""
    return _workspaces().of(visitor_id(), _start)


def delete_workspace() -> None:
    _workspaces().delete(visitor_id())
    st.session_state.clear()


def open_example(work: Workspace, name: str) -> None:
    loaded = loaded_example(name)
    dataset = Dataset(EXAMPLES[name].title, loaded.example.inputs, name, shared=loaded.study)
    work.model, work.label = "", loaded.example.label
    work.show(dataset, loaded.study, copy.deepcopy(loaded.example.settings), loaded.live)
    work.image = loaded.example.image


def _start(work: Workspace) -> None:
    if given := opened():
        title = ", ".join(given.study.models)
        dataset = Dataset(title, given.inputs, scheduler=given.scheduler, shared=given.study)
        work.show(dataset, given.study, given.settings, given.live)
    else:
        open_example(work, FIRST_EXAMPLE)
