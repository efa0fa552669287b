"""The top of the Trust page: the rating, the findings and the next steps."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from metricscope.assets import asset
from metricscope.audit import Audit, Factor, Finding, Rating
from metricscope.audit.rating import BANDS, LEAD_OVER_LOWEST

FORMULA = (
    "The rating is a weighted mean of the factors that could be tested. It is never more than "
    f"{LEAD_OVER_LOWEST} points above the lowest, and an untested factor bars Excellent."
)
_STATUS_NAMES = {"flagged": "▲ Flagged", "info": "Worth knowing", "untested": "Not tested"}
_OPEN_FINDINGS = 4


def show_summary(audit: Audit) -> None:
    sections = _rating(audit.rating) + _findings(audit.findings) + _steps(audit.next_steps)
    st.html(f"<style>{asset('trust.css')}</style>")
    st.html(f'<div class="trust">{sections}</div>')


def _rating(rating: Rating) -> str:
    scale = ", ".join(f"{name} from {least}" for name, least in BANDS[1:])
    return f"""
        <section class="trust-rating" aria-label="Rating">
          <div class="trust-score trust-{rating.band.lower()}">
            <span>Model rating</span>
            <strong data-testid="rating-band">{rating.band}</strong>
            <span><b data-testid="rating-score">{rating.score}</b> out of 100</span>
            <small>{escape(rating.limit or f"{scale}.")}</small>
          </div>
          <table class="trust-factors">{"".join(map(_factor, rating.factors))}</table>
        </section>"""


def _factor(factor: Factor) -> str:
    score = "" if factor.score is None else f"<b>{factor.score}</b> "
    return f"""
        <tr class="trust-{factor.band.lower()}" data-testid="factor-{factor.key}">
          <th scope="row">{factor.title}</th>
          <td class="trust-bar"><div style="--share: {factor.score or 0}%"></div></td>
          <td class="trust-points">{score}<small>{factor.band}</small></td>
          <td>{escape(factor.evidence)}</td>
        </tr>"""


def _findings(findings: Sequence[Finding]) -> str:
    def listed(part: Sequence[Finding]) -> str:
        items = "".join(
            f'<li class="trust-{each.status}" data-testid="finding-{each.status}">'
            f"<b>{_STATUS_NAMES[each.status]}:</b> {escape(each.headline)} "
            f"<small>{escape(each.detail)}</small></li>"
            for each in part
        )
        return f'<ul class="trust-findings">{items}</ul>'

    body = listed(findings[:_OPEN_FINDINGS]) if findings else "<p>Every check passed.</p>"
    if rest := findings[_OPEN_FINDINGS:]:
        flagged = sum(each.status == "flagged" for each in rest)
        among = f", {flagged} of them flagged" if flagged else ""
        body += f"<details><summary>{len(rest)} more{among}</summary>{listed(rest)}</details>"
    return f"<section><h2>What the checks found</h2>{body}</section>"


def _steps(steps: Sequence[str]) -> str:
    items = "".join(f'<li data-testid="next-step">{escape(step)}</li>' for step in steps)
    body = f"<ol>{items}</ol>" if steps else "<p>Nothing needs doing now.</p>"
    return f"<section><h2>What to do next</h2>{body}</section>"
