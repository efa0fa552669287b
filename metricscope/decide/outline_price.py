"""What choosing a threshold by IoU would do to the count, with no recipe."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from metrics_core.measures import COUNT_MAE
from metrics_core.policy import Policy
from metricscope.decide.recipe_advice import without_recipe
from metricscope.decide.recommendation import recommend
from metricscope.project.settings import Goal, Settings
from metricscope.study.base import Study

# Less IoU than this is not worth a search for a recipe.
_NOTICED = 0.05


@dataclass(frozen=True)
class Outcome:
    """The figures on the file at one threshold. `cost` is of objects, and cross-validated."""

    threshold: float
    iou: float
    missed: int
    spurious: int
    count_mae: float
    cost: float


def _outcome(
    study: Study, model: str, label: str, settings: Settings, goal: Goal
) -> Outcome | None:
    labels = {label: replace(settings.label(label), goal=goal)}
    trial = replace(without_recipe(settings, model, label), labels=labels, unit="objects")
    advice = recommend(study, model, label, trial)
    if advice.applied is None or study.overlap is None:
        return None
    policy = Policy(advice.applied)
    objects = study.counts(model, label, policy)
    iou, count_mae = (
        study.value(each, model, label, policy) for each in (study.overlap, COUNT_MAE)
    )
    return Outcome(advice.applied, iou, objects.fn, objects.fp, count_mae, advice.cost)


def gives_up_outline(price: Mapping[str, Outcome]) -> bool:
    return bool(price) and price["by_iou"].iou - price["by_count"].iou > _NOTICED


def outline_price(study: Study, model: str, label: str, settings: Settings) -> dict[str, Outcome]:
    """`by_iou` and `by_count`; empty with no outlines, or too few images to advise on either."""
    goals = {"by_iou": Goal("iou"), "by_count": Goal()} if study.overlap else {}
    found = {name: _outcome(study, model, label, settings, goal) for name, goal in goals.items()}
    return {name: each for name, each in found.items() if each and all(found.values())}
