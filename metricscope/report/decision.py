"""The report's table of decisions."""

import pandas as pd

from metricscope.decide.recommendation import recommend
from metricscope.decide.story import advice_text
from metricscope.decide.wording import STATUS_NAMES, goal_text
from metricscope.project.settings import Settings
from metricscope.study.base import Study


def decision_table(study: Study, model: str, settings: Settings) -> pd.DataFrame:
    """Counts are at the threshold in use; the expected cost is that of the recommended one."""

    def row(label: str) -> dict[str, object]:
        policy, costs = settings.policy(model, label), settings.costs(label)
        counts = study.counts(model, label, policy, settings.unit)
        advice = recommend(study, model, label, settings)
        usable = advice.usable
        return {
            "label": label,
            "goal": goal_text(settings.label(label).goal)
            + " (not promised)" * bool(advice.fallback),
            "cost_of_miss": costs.miss,
            "cost_of_false_alarm": costs.false_alarm,
            "threshold": policy.threshold,
            "caught": counts.tp,
            "missed": counts.fn,
            "false_alarms": counts.fp,
            "recommended": float("nan") if usable.applied is None else usable.applied,
            "expected_cost": usable.cost,
            "cost_low": usable.cost_low,
            "cost_high": usable.cost_high,
            "status": STATUS_NAMES[advice.status],
            "advice": advice_text(study, model, label, settings),
            "live_rate": study.live_rate(settings.label(label).prevalence),
        }

    rows = [*study.map_labels("Working out recommendations", row)]
    return pd.DataFrame(rows)
