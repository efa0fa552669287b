"""The Data page's upload form."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.project.project import Dataset
from metricscope.readers.files import Files
from metricscope.readers.formats import bare_stem
from metricscope.readers.inputs import Inputs
from metricscope.readers.normal_form import composed
from metricscope.ui.loading import try_loading
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views.rewording import UPLOADERS

Uploads = Sequence[UploadedFile]
_TRUTH = "True labels, masks or annotations. Leave it empty if one table holds truth and scores."
_OPTIONAL_ROLES = {
    "images": "Shown under the masks or boxes, or beside their rows, and paired by name.",
    "meta": "A table about the rows or images, such as site, date or weather.",
    "valid": "Masks of the pixels that count.",
    "names": "data.yaml, a names file or a legend table.",
}


@dataclass(frozen=True)
class Filled:
    models: list[tuple[str, Uploads]]
    roles: dict[str, Uploads]


def upload_form(tab: Tab) -> None:
    folders = st.toggle("Choose whole folders, not files or ZIPs")
    roles = {"truth": _uploader("truth", UPLOADERS["truth"], _TRUTH, folders)}
    models = [_model(number, folders) for number in range(st.session_state.get("models", 1))]
    st.button(
        "Add another model",
        icon=":material/add:",
        type="tertiary",
        on_click=lambda: st.session_state.update(models=len(models) + 1),
    )
    with st.expander("Photos, metadata and more", key=f"more-{st.session_state.get('form', 0)}"):
        for role, help in _OPTIONAL_ROLES.items():
            roles[role] = _uploader(role, UPLOADERS[role], help, folders)
    form = Filled([model for model in models if model[1]], {r: u for r, u in roles.items() if u})
    empty = not (form.models or form.roles)
    with st.container(horizontal=True):
        fresh = st.button("Load", type="primary", disabled=empty, width=120)
        adding = tab.project.dataset.example is None and st.button(
            "Add to the loaded data",
            disabled=empty,
            help="Keeps your thresholds and costs. Files replace those of the same role.",
        )
    taken = [name for name, _ in form.models if composed(name) in tab.study.models]
    asking = bool(taken) and not fresh and (adding or st.session_state.get("asking") == taken)
    st.session_state["asking"] = taken if asking else None
    if asking:
        answered = _ask_about(taken, form, tab.study.models)
        form, adding = answered or form, answered is not None
    if fresh or adding:
        st.session_state["asking"] = None
        if try_loading(tab, lambda: _dataset(tab, form, adding), keep_work=adding):
            clear_form()
        st.rerun()


def _ask_about(taken: list[str], form: Filled, loaded: Sequence[str]) -> Filled | None:
    """The form to add, once the user has said what becomes of models whose names are taken."""
    used = {*loaded, *(name for name, _ in form.models)}
    free = {n: next(f"{n} ({k})" for k in count(2) if f"{n} ({k})" not in used) for n in taken}
    st.warning(
        plain(
            f"There is already a model called {listed(taken)}. Add this as its new version, with "
            f"the old one kept in the history, or compare both and call the new one "
            f"{listed(free.values())}? You can also type another name above."
        )
    )
    with st.container(horizontal=True):
        both, replacing = st.button("Keep both", type="primary"), st.button("Add as a new version")
    if both:
        return replace(form, models=[(free.get(name, name), files) for name, files in form.models])
    return form if replacing else None


def clear_form() -> None:
    st.session_state.update(form=st.session_state.get("form", 0) + 1, models=1, just_loaded=True)
    release_uploads()


def release_uploads() -> None:
    """Streamlit would otherwise hold the uploads in memory for as long as the tab is open."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)


def _uploader(role: str, title: str, help: str, folders: bool) -> Uploads:
    prefix = f"upload-{role}-{st.session_state.get('form', 0)}"
    # An uploader that holds files stays as it is, so that files and folders can be mixed.
    if st.session_state.get(f"{prefix}-{not folders}"):
        folders = not folders
    key = f"{prefix}-{folders}"
    return st.file_uploader(
        title, accept_multiple_files="directory" if folders else True, key=key, help=help
    )


def _model(number: int, folders: bool) -> tuple[str, Uploads]:
    files, naming = st.columns([5, 2])
    with files:
        help = "Its scores, masks, probability maps or detections. People's answers count too."
        uploads = _uploader(f"model-{number}", f"Model {number + 1}", help, folders)
    default = _top_folder(uploads) or (bare_stem(uploads[0].name) if len(uploads) == 1 else "")
    default = default or f"Model {number + 1}"
    key = f"name-{number}-{st.session_state.get('form', 0)}"
    name = naming.text_input(f"Name of model {number + 1}", placeholder=default, key=key)
    return name.strip() or default, uploads


def _top_folder(uploads: Uploads) -> str:
    tops = {file.name.partition("/")[0] if "/" in file.name else "" for file in uploads}
    return tops.pop() if len(tops) == 1 else ""


def _kept(tab: Tab, uploads: Uploads) -> Files:
    """A chosen folder adds nothing to its files' names, just as on the command line."""
    top = _top_folder(uploads)
    return tab.work.keep((file.name.removeprefix(f"{top}/"), file) for file in uploads)


def _dataset(tab: Tab, form: Filled, adding: bool) -> Dataset:
    names = [name for name, _ in form.models]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(twice, "is the name of two models", "Give each model its own name.")
    base = tab.project.dataset.inputs if adding else Inputs({})
    roles = {role: _kept(tab, uploads) for role, uploads in form.roles.items()}
    models = {**base.predictions, **{name: _kept(tab, uploads) for name, uploads in form.models}}
    if not models and len(roles.get("truth", ())) == 1:
        # One table that holds both is as likely to be dropped under Truth as under Model.
        models = {roles["truth"][0].stem: roles.pop("truth")}
    inputs = replace(base, predictions=models, **roles)  # type: ignore[arg-type]
    return Dataset(inputs, scheduler=tab.project.dataset.scheduler if adding else None)
