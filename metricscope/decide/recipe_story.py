"""What a recommendation says about a recipe. It holds users' names."""

from metrics_core.policy import Policy
from metricscope.decide.advising import basis
from metricscope.decide.recipe_advice import is_searched, recipe_in_use
from metricscope.decide.recipe_words import recipe_text
from metricscope.decide.tuning import Figures, Tuning
from metricscope.decide.wording import TRIVIAL_NAMES, about, goal_text, period, short_threshold
from metricscope.formatting import decimal, plural
from metricscope.project.settings import Goal, Settings
from metricscope.study.base import Study


def recipe_opening(study: Study, model: str, label: str, settings: Settings, found: Tuning) -> str:
    """The sentence before the one that gives the threshold."""
    recipe, now = found.policy.recipe, recipe_in_use(study, model, label, settings)
    if recipe is None:
        dropping = ", so drop the one in use" if now else ""
        return f"No recipe that was tried does better than none{dropping}."
    use = "Keep the recipe in use" if recipe == now else f"Use a{'nother' * bool(now)} recipe"
    return f"{use}: objects are {recipe_text(recipe, study.nouns.scored)}."


def unpromised(study: Study, model: str, goal: Goal, settings: Settings) -> str:
    tried = "No recipe or threshold that was tried"
    if not is_searched(study, model, settings):
        tried = "With the recipe in use, no threshold that was tried"
    return (
        f"{tried} can promise {goal_text(goal)} on this data. That may take more "
        f"{study.unit_noun}s, a lower target or a better model."
    )


def _figures(figures: Figures) -> str:
    return (
        f"an IoU of {decimal(figures.iou, 2)}, with {plural(figures.missed, 'object')} missed, "
        f"{figures.spurious:,} spurious and {figures.outlined:,} outlined"
    )


def _best(study: Study, model: str, policy: Policy) -> str:
    cut = "the model's yes/no answers" if study.is_hard(model) else None
    cut = (
        TRIVIAL_NAMES.get(policy.action, cut)
        or f"a threshold of {short_threshold(policy.threshold)}"
    )
    if policy.recipe is None:
        return f"{cut}, with no recipe"
    return f"{cut}, with objects {recipe_text(policy.recipe, study.nouns.scored)}"


def _search_figures(study: Study, found: Tuning) -> str:
    """Beside those of a plain threshold."""
    noun, ours = study.unit_noun, _figures(Figures.of(found.counted))
    rival = f" With no recipe it is {_figures(Figures.of(found.plain))}."
    rival *= found.policy.recipe is not None
    if found.by_fold:
        return f"On {noun}s that played no part in the choice, the search gives {ours}.{rival}"
    return (
        f"Only one {noun} has objects, so nothing could be held out, and the figures flatter the "
        f"choice: {ours}.{rival}"
    )


def finding_text(study: Study, model: str, goal: Goal, found: Tuning) -> str:
    """All that a search found."""
    best = f"The best found is {_best(study, model, found.policy)}."
    if not found.keeps_goal:
        best += f" It is for the lowest cost, as nothing tried can promise {goal_text(goal)}."
    return f"{best} {_search_figures(study, found)}"


def recipe_note(study: Study, model: str, label: str, settings: Settings, found: Tuning) -> str:
    """What follows the advice: how far its figures hold, and what they are with no recipe."""
    if not found.by_fold:
        return finding_text(study, model, settings.label(label).goal, found)
    if is_searched(study, model, settings):
        return _search_figures(study, found)
    note = f"If the recipe was chosen on these {study.nouns.item}s, its figures here flatter it."
    if (plain := basis(study, model, label, settings).usable).applied is None:
        return note
    cost = about(plain.cost, plain.cost_high - plain.cost_low, settings, [label])
    each = period(settings, study, study.item_total(model, label))
    other = _best(study, model, Policy(plain.applied))
    return f"{note} The alternative is {other}, at a cost of {cost} {each}."
