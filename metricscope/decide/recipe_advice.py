"""The advice for masks whose recipe is in use, and so is kept, or is to be searched for."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, product

from metrics_core.arrays import sum_by
from metrics_core.confusion import Counts
from metrics_core.decide.advice import PROMISES, Advice, priced
from metrics_core.decide.images import number_units
from metrics_core.decide.pricing import Pricing
from metrics_core.recipes import Recipe
from metricscope.decide.advising import Basis, basis
from metricscope.decide.tuning import Tuning, tune
from metricscope.project.settings import Settings
from metricscope.study.base import Study


def is_searched(study: Study, model: str, settings: Settings) -> bool:
    """Today's process stays as it is."""
    return settings.tune and study.takes_recipes and model != settings.today


def recipe_in_use(study: Study, model: str, label: str, settings: Settings) -> Recipe | None:
    """A project's settings outlive a change of its files, which may then take none."""
    return settings.policy(model, label).recipe if study.takes_recipes else None


def has_recipes(
    study: Study, models: Iterable[str], labels: Iterable[str], settings: Settings
) -> bool:
    return any(recipe_in_use(study, *each, settings) for each in product(models, labels))


def recipe_doubts(study: Study, settings: Settings) -> list[str]:
    """Of every model and label, each said once."""
    each = (study.recipe_doubts(*pair, policy) for pair, policy in settings.policies.items())
    return [*dict.fromkeys(chain.from_iterable(each))]


def without_recipe(settings: Settings, model: str, label: str) -> Settings:
    """A copy under which the advice is a plain threshold."""
    plain = replace(settings.policy(model, label), recipe=None)
    return replace(settings, policies={**settings.policies, (model, label): plain}, tune=False)


def tuning_for(study: Study, model: str, label: str, settings: Settings) -> Tuning | None:
    """None where no recipe is in question."""
    if is_searched(study, model, settings):
        return tune(study, model, label, settings)
    kept = recipe_in_use(study, model, label, settings)
    return None if kept is None else tune(study, model, label, settings, kept)


def tuned_basis(study: Study, model: str, label: str, settings: Settings, found: Tuning) -> Basis:
    """What was `found`, as advice. With nothing held out, it is the plain refusal."""
    plain, goal = basis(study, model, label, settings), settings.label(label).goal
    if not found.by_fold:
        return plain
    key = ("tuned advice", found, settings.volume)
    advice = study.remember(key, lambda: _priced(study, model, label, settings, found))
    if found.keeps_goal:
        only = (found.policy.threshold,) * 2 if goal.kind in PROMISES else None
        return Basis(goal, replace(advice, guaranteed_range=only))
    refusal = plain.advice
    # How many more images a plain threshold would need says nothing of a recipe.
    if refusal.applied is not None or refusal.obstacle == "too_few":
        refusal = Advice(
            status="target_not_met",
            action="flag_everything" if goal.kind == "recall" else "flag_nothing",
            baseline=advice.baseline,
            obstacle="unmet",
        )
    return Basis(goal, refusal, advice if goal.kind in PROMISES else None)


def _priced(study: Study, model: str, label: str, settings: Settings, found: Tuning) -> Advice:
    costs = settings.costs(label)
    pricing = Pricing.of(study.evidence(model, label, settings.unit), costs, None)
    units = number_units(study.known(model, label), study.groups())
    each = found.counted.priced(settings.unit)
    counts = Counts(*(sum_by(cell, units, units.max() + 1) for cell in (each.tp, each.fp, each.fn)))
    baseline = pricing.baseline()
    advice = priced(pricing, found.policy, counts, baseline, pricing.saving(counts, baseline))
    return advice.times(costs.scale(pricing.evidence.items))
