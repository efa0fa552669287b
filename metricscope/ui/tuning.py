"""The button that searches for a recipe, and what it found."""

from collections.abc import Hashable, Iterator

import streamlit as st

from metrics_core.policy import Policy
from metricscope.decide.recipe_story import finding_text
from metricscope.decide.tuning import Tuning, tune
from metricscope.errors import InputError
from metricscope.ui.background import Job
from metricscope.ui.controls import progress_bar, show_error
from metricscope.ui.session import Tab
from metricscope.ui.text import plain

_KEY = "job-tuning"
_POLL_SECONDS = 0.5
_HELP = (
    "Tries thresholds, minimum areas and ways to split, under the costs and goal set on Decide. "
    "Of those about as cheap as any, it takes the one that outlines the most objects."
)


def _question(tab: Tab, model: str) -> Hashable:
    """Not the policy in use, so the search goes on while the user tries their own."""
    return tab.revision, model, tab.label, tab.settings.pricing(tab.label), tab.settings.unit


def _start(tab: Tab, model: str) -> None:
    study, label, settings = tab.study, tab.label, tab.project.copy().settings
    workspace, revision = tab.work, tab.revision

    def work() -> Iterator[Tuning | None]:
        yield tune(study, model, label, settings)

    st.session_state[_KEY] = (
        _question(tab, model),
        Job(work, lambda: workspace.revision == revision),
    )


def _forget() -> None:
    st.session_state.pop(_KEY, None)


def _use(tab: Tab, model: str, label: str, policy: Policy) -> None:
    tab.share_slider = False
    tab.settings.policies[model, label] = policy


@st.fragment(run_every=_POLL_SECONDS)
def _show_progress() -> None:
    """It looks the job up, because a fragment that held one would keep it running."""
    job: Job[Tuning | None] | None = st.session_state.get(_KEY, (None, None))[1]
    if job is None or job.ended:
        st.rerun()
    task, done, total = job.latest or ("Starting the search", 0, 0)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(done / (total or 1), f"{task}: {done} of {total} tried" if total else task)
        st.button("Stop the search", on_click=_forget)


def find_best_recipe(tab: Tab, model: str) -> None:
    """For the label on show. The rest of the page does not wait for it."""
    study, label = tab.study, tab.label
    job: Job[Tuning | None]
    asked, job = st.session_state.get(_KEY, (None, None))
    if asked != _question(tab, model):
        button = "Find the best recipe"
        st.button(button, icon=":material/search:", help=_HELP, on_click=_start, args=(tab, model))
        return
    if not job.ended:
        _show_progress()
        return
    try:
        with progress_bar():
            found = job.parts[0] if job.parts else tune(study, model, label, tab.settings)
    except InputError as error:
        _forget()
        show_error(error)
        return
    if found is None:
        st.info("This label has no true object to judge a recipe by.")
        return
    with st.container(key="recipe-found"):
        st.markdown(plain(finding_text(study, model, tab.settings.label(label).goal, found)))
        in_use = tab.settings.policy(model, label) == found.policy
        what = "recipe" if found.policy.recipe else "threshold"
        st.button(
            f"This {what} is in use" if in_use else f"Use this {what}",
            type="primary",
            disabled=in_use,
            on_click=_use,
            args=(tab, model, label, found.policy),
        )
