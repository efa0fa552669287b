"""The top of the Trust page: the rating, the findings and the next steps."""

from functools import partial

import streamlit as st

from metricscope.assets import asset, filled
from metricscope.audit.findings import Finding, items_of
from metricscope.audit.rating import BANDS, LEAD_OVER_LOWEST
from metricscope.audit.run import Audit
from metricscope.formatting import plural
from metricscope.items.judging import Judging
from metricscope.items.query import to_link
from metricscope.ui.opening import follow_links
from metricscope.ui.session import Tab, current_tab

FORMULA = (
    "The rating is a weighted mean of the factors that could be tested. It is never more than "
    f"{LEAD_OVER_LOWEST} points above the lowest, and an untested factor bars Excellent."
)
_STATUS_NAMES = {"flagged": "▲ Flagged", "info": "Worth knowing", "untested": "Not tested"}


def show_summary(audit: Audit) -> None:
    scale = ", ".join(f"{name} from {least}" for name, least in BANDS[1:])
    st.html(f"<style>{asset('trust.css')}</style>")
    tab = current_tab()
    words = {"scale": f"{scale}.", "statuses": _STATUS_NAMES}
    st.html(filled("trust.html", audit=audit, opener=partial(_opener, tab), **words))
    follow_links(tab)


def _opener(tab: Tab, finding: Finding) -> tuple[str, str] | None:
    """The words and the link of the button that opens its items."""
    study, settings = tab.study, tab.settings
    if finding.selection is None:
        return None
    key = ("finding size", Judging.of(study, settings, finding.selection).key, finding.selection)
    size = study.remember(key, lambda: len(items_of(study, settings, finding)))
    return (f"Open {plural(size, study.nouns.item)}", to_link(finding.selection)) if size else None
