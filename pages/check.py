"""Does the decision still hold on this week's data?"""

import streamlit as st

from metricscope.assets import asset
from metricscope.ui import check_inputs as inputs
from metricscope.ui import check_results as results
from metricscope.ui import controls
from metricscope.ui.check_labelling import show_labelling
from metricscope.ui.session import current_tab
from metricscope.ui.text import plain

tab = current_tab()
checking, model = inputs.checking_of(tab), tab.model
st.html(f"<style>{asset('check.css')}</style>")

with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.model_picker(tab)
    help = "A decision that was exported from the Decide page, to check in place of the one in use."
    inputs.add_file(tab, "decision", "Use a decision file", help, several=False)
    if checking.live:
        inputs.other_scores(tab)
    inputs.removers(tab)
decision = inputs.named(checking.decision) if checking.decision else "the decision in use"
scores = f" on {inputs.named(checking.live)}" if checking.live else " on new data"
st.subheader(f"Does {decision} still hold{scores}?", anchor=False)

with inputs.asking(tab):
    terms = inputs.terms_of(tab)
    model, live, lacking = terms.model, None, inputs.lacking_seeds(tab, terms)
    if model != tab.model:
        st.caption(f"These are taken to be the scores of its model {plain(model)}.")
    if not checking.live:
        inputs.ask_for_scores(tab, terms)
    elif terms.of_rows:
        live = inputs.live_of(tab, terms)
        results.show_load(live.load)
    elif lacking:
        inputs.ask_for_seeds(tab, lacking[0])
    elif not checking.truth:
        inputs.uploader(tab, "truth", "The true masks or annotations of the same images.")

    if checking.live and not lacking and (checking.truth or not terms.needs_truth):
        results.show_verdicts(results.files_check(tab, terms, live))
    elif live:
        st.subheader("Label a sample", anchor=False)
        if drawn := show_labelling(tab, live):
            results.show_verdicts(results.answers_check(tab, live, drawn))

results.show_history(tab, model)
