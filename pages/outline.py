"""Does the best outline give the best count?"""

import streamlit as st

from metricscope.glossary import TERMS
from metricscope.ui import controls, outline, outline_totals, purpose, recipes
from metricscope.ui.charts import show_chart, show_view
from metricscope.ui.classes import show_classes
from metricscope.ui.session import current_tab
from metricscope.ui.text import plain
from metricscope.views.outline_view import outline_view
from metricscope.views.recipes import recipe_effects
from metricscope.views.subject import Subject

tab = current_tab()
if (study := tab.images) is None:
    reason = "This page is for masks and detections, and the loaded data is a table of scores."
    controls.does_not_apply(tab, reason, "lemons")

with (pickers := st.container(horizontal=True, vertical_alignment="bottom")):
    controls.label_picker(tab)
    purpose.purpose_input(tab)
    lineup = outline.choose_models(tab, study)
    if lineup.tolerance is not None:
        purpose.tolerance_input(tab)
    staying = outline.image_before_totals(tab, lineup)
    image = outline.choose_image(tab, lineup) if staying is None else staying

first = Subject(study, lineup.models[0], tab.label, tab.settings, display=tab.project.display)
stretch = first.log_odds is not None
outline.say_if_trial(tab)
with st.container():
    recipes.recipe_inputs(tab, lineup)
show_view(
    tab.work.views(
        ("outline", image, lineup.view_key, stretch),
        lambda: outline_view(lineup, image, with_charts=not lineup.recipes, stretch=stretch),
    ),
    "outline",
    lineup.positions,
    settings=lineup.settings,
    subject=f"{tab.revision} {tab.label} {image}",
)
outline.reveal("outline")

with outline_totals.await_totals(tab, lineup):
    if lineup.recipes:
        st.container(key="recipe-effects").markdown(plain(recipe_effects(lineup)))
    show_chart(
        lineup.scatter(),
        f"Each {study.nouns.item}: outline against count. Click one to open it above",
        "scatter",
        f"{TERMS['count_error']} Where many dots overlap, one stands for them all.",
        on_click=lambda chosen: outline.open_and_reveal(tab, chosen),
    )
    outline_totals.show_table(lineup)
if staying is not None:
    with pickers:
        outline.choose_image(tab, lineup)
show_classes(tab, with_picker=True)
