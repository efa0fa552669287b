"""What choosing a threshold by IoU would do to the count."""

from dataclasses import dataclass, replace

from metrics_core.measures import COUNT_MAE, Measure
from metrics_core.policy import Policy
from metricscope.decide.recommendation import recommend
from metricscope.project.settings import Goal, Settings
from metricscope.study.base import Study


@dataclass(frozen=True)
class Outcome:
    """The figures on the file at one threshold. `cost` is of objects, and cross-validated."""

    threshold: float
    iou: float
    missed: int
    spurious: int
    count_mae: float
    cost: float


@dataclass(frozen=True)
class OutlinePrice:
    by_iou: Outcome
    by_count: Outcome


def _outcome(
    study: Study, overlap: Measure, model: str, label: str, settings: Settings, goal: Goal
) -> Outcome | None:
    trial = replace(
        settings, labels={label: replace(settings.label(label), goal=goal)}, unit="objects"
    )
    advice = recommend(study, model, label, trial)
    if advice.applied is None:
        return None
    policy = Policy(advice.applied)
    objects = study.counts(model, label, policy)
    iou, count_mae = (study.value(each, model, label, policy) for each in (overlap, COUNT_MAE))
    return Outcome(advice.applied, iou, objects.fn, objects.fp, count_mae, advice.cost)


def outline_price(study: Study, model: str, label: str, settings: Settings) -> OutlinePrice | None:
    """None with no outlines, or too few images to advise on either."""
    if (overlap := study.overlap) is None:
        return None
    by_iou, by_count = (
        _outcome(study, overlap, model, label, settings, goal) for goal in (Goal("iou"), Goal())
    )
    return OutlinePrice(by_iou, by_count) if by_iou and by_count else None
