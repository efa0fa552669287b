"""The Decide page's comparison of models, and their calibration."""

import pandas as pd
import streamlit as st

from metrics_core.measures import MISTAKES, CountMeasure
from metricscope.catalogue import title_of
from metricscope.decide.calibration import calibration
from metricscope.decide.compare import Comparison, Contender, Ranking, comparable, compare
from metricscope.decide.plan import wants_review
from metricscope.decide.review_rivals import rivals_text
from metricscope.decide.wording import short_threshold
from metricscope.formatting import UNDEFINED, joined, percent, plural
from metricscope.glossary import TERMS
from metricscope.ui.charts import show_chart
from metricscope.ui.controls import download_table, progress_bar
from metricscope.ui.display import measure_picker
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views.figures.decide import calibration_figure, gaps_figure, ranks_figure


def _cell(comparison: Comparison, ranking: Ranking, who: Contender, currency: str) -> str:
    """Markdown, with users' text escaped."""
    standing = ranking.of(who)
    if standing.rank is None:
        return UNDEFINED
    value = plain(ranking.spell(standing.value, currency))
    parts = [f"**{value}** :blue-badge[best]" if standing.rank == 1 else value]
    if standing.too_close and standing.rank > 1:
        parts.append(":gray-badge[too close to call]")
    if standing.unmet:
        parts.append(f":red-badge[misses {plural(standing.unmet, 'goal')}]")
    if moved := comparison.moved(ranking, who):
        parts.append(f":orange-badge[{'▲' if moved > 0 else '▼'} {abs(moved)}]")
    if standing.threshold is not None and who.fixed is None:
        cut = plain(short_threshold(standing.threshold, hedge=""))
        parts.append(f":small[:gray[({cut})]]")
    return " ".join(parts)


def show_comparison(tab: Tab) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        together = len(tab.study.labels) > 1 and st.toggle("All the labels together")
        label = None if together else tab.label
        with st.popover("Measures", icon=":material/visibility:"):
            chosen = measure_picker(tab, "comparison", comparable(tab.study, label))
    with progress_bar():
        comparison = compare(tab.study, label, tab.settings, tab.project.display)
        with_review = rivals_text(tab.study, tab.settings)
    if with_review:
        st.markdown(f"**With people.** {plain(with_review)}")
    subject = "All the labels" if together else plain(tab.label)
    subject += ", with no review" * bool(with_review)
    st.markdown(f"**{subject}.** {plain(' '.join(comparison.verdicts()))}")
    if not comparison.rankings:
        return
    order = [each.contender for each in comparison.rankings[-1].standings]
    cells = {
        ranking.title: [_cell(comparison, ranking, who, tab.settings.currency) for who in order]
        for ranking in comparison.rankings
    }
    st.table(pd.DataFrame({"Model": [plain(who.name) for who in order], **cells}), hide_index=True)
    one_sided = [
        title_of(m) for m in chosen if isinstance(m, CountMeasure) and m.tuned_for == "cost"
    ]
    with_iou = [title_of(m) for m in chosen if m.of_boundaries]
    study, settings = tab.study, tab.settings
    reviewed = wants_review(study, settings) or settings.has_band(tab.model, study.labels)
    st.caption(
        "Each model is at its own best threshold (in brackets) for each measure, and tested on "
        "data that played no part in choosing it; yes/no answers are taken as they are. ▲ and ▼ "
        "show places gained or lost against the order by cost."
        + " Cost is at the threshold that meets the label's goal." * comparison.under_goals
        + (f" {joined(one_sided, 9)}: at the same threshold as cost." if one_sided else "")
        + (f" {joined(with_iou, 9)}: at the best threshold for IoU." if with_iou else "")
        + (f" Distances are in {study.length_unit}, and leave out empty masks." if with_iou else "")
        + " The table leaves out review, and of two goals counts only the precision." * reviewed
        + (" Counts are per image." if MISTAKES in tab.study.measures else "")
    )
    left, right = st.columns(2)
    with left:
        help = "Lines that cross are models that the measures put in a different order."
        show_chart(ranks_figure(comparison), "Rank under each measure", "decide-ranks", help, 300)
        download_table(comparison.table(), "comparison")
    with right:
        by_title = {ranking.title: ranking for ranking in comparison.rankings}
        chart = st.container()
        title = st.pills(
            "Measure", list(by_title), default="Cost", required=True, label_visibility="collapsed"
        )
        with chart:
            help = "Bars are 95% ranges on the same items. One that crosses 0 is too close to call."
            show_chart(
                gaps_figure(by_title[title]), "How sure is the lead?", "decide-gaps", help, 300
            )


def show_calibration(tab: Tab) -> None:
    found = {model: calibration(tab.study, model, tab.label) for model in tab.study.models}
    models = {model: each[1] for model, each in found.items() if each}
    if not models:
        st.info("Calibration needs scores between 0 and 1, and no model here gives them.")
        return
    chart, words = st.columns([3, 2])
    with chart:
        show_chart(
            calibration_figure(models),
            "Calibration",
            "decide-calibration",
            TERMS["calibration"],
            340,
        )
    with words:
        st.write(
            "On the dotted line, a score of 0.8 comes true 8 times in 10. Below it the model is "
            "too sure; above it, too shy. The recommendations do not rely on this."
        )
        lines = [
            f"- **{plain(model)}**: "
            + (
                "gives no probabilities"
                if each is None
                else f"off by {plain(percent(each[0].error))} on average"
            )
            for model, each in found.items()
        ]
        st.markdown("\n".join(lines))
        tables = [
            pd.DataFrame({"model": model, **dict(bins.items())}) for model, bins in models.items()
        ]
        download_table(pd.concat(tables), "calibration")
