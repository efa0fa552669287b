"""The top of the Trust page: the rating, the findings and the next steps."""

import streamlit as st

from metricscope.assets import asset, filled
from metricscope.audit.rating import BANDS, LEAD_OVER_LOWEST
from metricscope.audit.run import Audit

FORMULA = (
    "The rating is a weighted mean of the factors that could be tested. It is never more than "
    f"{LEAD_OVER_LOWEST} points above the lowest, and an untested factor bars Excellent."
)
_STATUS_NAMES = {"flagged": "▲ Flagged", "info": "Worth knowing", "untested": "Not tested"}


def show_summary(audit: Audit) -> None:
    scale = ", ".join(f"{name} from {least}" for name, least in BANDS[1:])
    st.html(f"<style>{asset('trust.css')}</style>")
    st.html(filled("trust.html", audit=audit, scale=f"{scale}.", statuses=_STATUS_NAMES))
