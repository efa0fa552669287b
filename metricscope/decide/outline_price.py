"""What choosing a threshold by IoU would do to the count."""

from dataclasses import dataclass, replace

from metricscope.decide.recommendation import recommend
from metricscope.project.settings import Goal, Settings
from metricscope.study.images import ImageStudy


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
    study: ImageStudy, model: str, label: str, settings: Settings, goal: Goal
) -> Outcome | None:
    trial = replace(
        settings, labels={label: replace(settings.label(label), goal=goal)}, unit="objects"
    )
    advice = recommend(study, model, label, trial)
    if advice.applied is None:
        return None
    sweeps = study.image_sweeps_at(model, label, [advice.applied])
    objects = sweeps.objects.total()
    iou, count_mae = float(sweeps.pooled_iou[0]), float(sweeps.count_mae[0])
    return Outcome(advice.applied, iou, objects.fn, objects.fp, count_mae, advice.cost)


def outline_price(
    study: ImageStudy, model: str, label: str, settings: Settings
) -> OutlinePrice | None:
    """None where there are too few images to advise on either."""
    by_iou, by_count = (
        _outcome(study, model, label, settings, goal) for goal in (Goal("iou"), Goal())
    )
    return OutlinePrice(by_iou, by_count) if by_iou and by_count else None
