"""What do I hand over?"""

import streamlit as st

from metricscope.decide.single_choice import is_on
from metricscope.decide.single_choice_story import LABELS_ALONE
from metricscope.formatting import threshold_text
from metricscope.report.decision import decision_table, people_lines
from metricscope.report.page import Contents, build_report
from metricscope.ui import controls, navigation
from metricscope.ui.session import current_tab
from metricscope.ui.text import plain

tab = current_tab()
study, settings = tab.study, tab.settings

st.subheader("One file to hand over", anchor=False)
st.write(
    "The report holds the decision, the charts, the rating and its caveats. It opens in any "
    "browser with no network, any slider still works, and it prints cleanly."
)
with st.container(horizontal=True, vertical_alignment="bottom"):
    title = st.text_input(
        "Title", "Threshold report", key="title", persist_state="session", width=340
    )
    models = [tab.model]
    if len(study.models) > 1:
        key = f"report-models-{tab.revision}"
        models = st.multiselect("Models", study.models, models, key=key, width=420) or models
examples = st.checkbox(
    "Include examples of mistakes, with their text or images",
    help="Without this, no text or picture from your data goes in. Names of labels, files and "
    "metadata values do.",
)

contents = Contents(title, models, tab.label, examples)
if st.button("Make the report", type="primary"):
    with st.spinner("Making the report"), controls.progress_bar():
        report = build_report(study, tab.project, contents)
    size = f"{len(report) / 1e6:.1f} MB"
    controls.download(f"Download the report ({size})", report, "report", ".html", mime="text/html")

st.subheader(f"What it will say of {plain(models[0])}", anchor=False)
with controls.progress_bar():
    table = decision_table(study, models[0], settings)
for line in people_lines(study, models[0], settings):
    st.markdown(plain(line))
if is_on(study, settings):
    st.caption(LABELS_ALONE)
columns = {
    "label": "Label",
    "threshold": "Threshold in use",
    **({"band": "Reviewed"} if "band" in table else {}),
    "status": "Status",
    "advice": "Advice",
}
shown = table.assign(threshold=table["threshold"].map(threshold_text))[list(columns)]
st.table(shown.rename(columns=columns).map(plain), hide_index=True)
with st.container(horizontal=True, vertical_alignment="center"):
    st.page_link(navigation.page("decide"), label="Change the thresholds, costs or goals")
    controls.download_table(table, "decision-table", "The full table, as CSV")
