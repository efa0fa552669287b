"""Says what a judgement of the model alone leaves out of a decision that involves people."""

from metricscope.decide.single_choice import is_on
from metricscope.decide.workload import can_review
from metricscope.project.settings import Settings
from metricscope.study.base import Study


def alone_note(study: Study, model: str, settings: Settings) -> str:
    """Empty with no band and no single choice in use."""
    if is_on(study, settings):
        left_out = "label by label: it leaves out the one class a row, and the rows sent to people"
    elif can_review(study) and settings.has_band(model, study.labels):
        left_out = "on what it acts on: it leaves out what people put right in review"
    else:
        return ""
    return f"The rating judges the model alone, {left_out}."
