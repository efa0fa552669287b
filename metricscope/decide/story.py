"""What every page, the report and the command say about a decision. It holds users' names."""

import math
from collections.abc import Sequence

from metrics_core.decide.picker import ABOUT_AS_GOOD
from metricscope.decide.advising import basis
from metricscope.decide.recipe_advice import has_recipes, is_searched, recipe_in_use
from metricscope.decide.recipe_story import recipe_note
from metricscope.decide.recommendation import recommend
from metricscope.decide.saving import in_place, saving
from metricscope.decide.single_choice import advise_choice, is_on
from metricscope.decide.totals import cost_at, flagged_in_all, totals
from metricscope.decide.wording import about, money_range, period, rough
from metricscope.formatting import listed, money, plural
from metricscope.project.settings import TOP_CLASS, Settings
from metricscope.study.base import Study

_IN_USE = "That is what is in use now"


def _dearer_by_recipe(
    study: Study, model: str, labels: Sequence[str], settings: Settings
) -> list[str]:
    """Of those that aim at the lowest cost. The advice keeps a recipe in use, however bad."""

    def is_dearer(label: str) -> bool:
        kept = recommend(study, model, label, settings).usable
        plain = basis(study, model, label, settings).usable
        return plain.cost < (1 - ABOUT_AS_GOOD) * kept.cost

    if is_searched(study, model, settings):
        return []
    with_one = (label for label in labels if recipe_in_use(study, model, label, settings))
    return [n for n in with_one if settings.label(n).goal.kind == "cost" and is_dearer(n)]


def saving_sentence(
    study: Study, model: str, labels: Sequence[str], settings: Settings, noun: str = "threshold"
) -> str:
    """It names no negative amount: a loss is called a loss. `noun` names a threshold."""
    said = _saving_sentence(study, model, labels, settings, noun)
    if dearer := _dearer_by_recipe(study, model, labels, settings):
        which = listed(dearer, 5) if len(labels) > 1 else "it"
        return f"{said or _IN_USE + '.'} But {which} would cost less with no recipe."
    return said or f"{_IN_USE}, so there is nothing more to save."


def _saving_sentence(
    study: Study, model: str, labels: Sequence[str], settings: Settings, noun: str
) -> str | None:
    """None where the advice is in use."""
    saved, currency = saving(study, model, labels, settings), settings.currency
    if saved.in_place:
        return None
    in_use, width = f"the {noun}{'s' * (len(labels) > 1)} in use", saved.high - saved.low
    if settings.has_band(model, labels):
        in_use = in_use.replace(" in use", f" and band{'s' * (len(labels) > 1)} in use")
    if has_recipes(study, [model], labels, settings):
        in_use = in_use.replace(" in use", f" and recipe{'s' * (len(labels) > 1)} in use")
    other = in_use if saved.today is None else f"today's process, {saved.today}"
    if math.isnan(width):
        return f"There is too little data to set that against {other}."
    amount = about(abs(saved.value), width, settings, labels)
    amount += f" {period(settings, study, saved.items)}"
    if saved.low >= 0:
        limits = money_range(saved.low, saved.high, currency)
        return f"That saves {amount} against {other} (likely {limits})."
    if saved.high <= 0:
        limits = money_range(-saved.high, -saved.low, currency)
        return f"That adds {amount} against {other} (likely {limits})."
    loss, gain = (rough(end, currency, width) for end in (-saved.low, saved.high))
    if not set(rough(saved.value, currency, width)) & set("123456789"):
        return f"That makes no clear difference against {other}."
    return (
        f"That {'saves' if saved.value >= 0 else 'adds'} {amount} against {other}, which is too "
        f"close to call: it could save up to {gain}, or add up to {loss}."
    )


def advice_text(study: Study, model: str, label: str, settings: Settings) -> str:
    """What to do about one label, and what that saves."""
    advice = recommend(study, model, label, settings)
    parts = [advice.message]
    if advice.usable.applied is not None:
        parts.append(saving_sentence(study, model, [label], settings))
    if advice.tuning:
        parts.append(recipe_note(study, model, label, settings, advice.tuning))
    return " ".join(parts)


def total_text(study: Study, model: str, settings: Settings) -> str:
    """The same for all the labels together."""
    advised = [recommend(study, model, label, settings).usable for label in study.labels]
    if all(each.applied is None for each in advised):
        return "It is too early to recommend a threshold."
    s, banded = "s" * (len(study.labels) > 1), any(each.review is not None for each in advised)
    also = f" and review band{s}" * banded
    if any(each.policy and each.policy.recipe for each in advised):
        searched = is_searched(study, model, settings)
        also = f" and recipe{s}" if searched else f", and keep the recipe{s} in use"
    opening = f"Use the recommended threshold{s}{also}."
    return f"{opening} {saving_sentence(study, model, study.labels, settings)}"


def flagged_note(study: Study, model: str, settings: Settings) -> str | None:
    if len(study.labels) == 1 or (flagged := flagged_in_all(study, model, settings)) is None:
        return None
    whole = f"{settings.volume:,.10g} a day" if settings.volume else f"{len(study.ids):,}"
    return (
        "A limit on what is flagged is for each label by itself. Together the labels flag "
        f"{plural(round(flagged), 'row')} of the {whole}. A review capacity is shared by all."
    )


def kept_recipe_note(study: Study, model: str, settings: Settings) -> str | None:
    """Why the totals differ from the counts, and that they do not test a recipe in use."""
    labels = study.labels
    if is_searched(study, model, settings) or not has_recipes(study, [model], labels, settings):
        return None
    items = f"these {study.nouns.item}s"
    note = (
        f"Only thresholds are held out, so the totals flatter a recipe that was chosen on {items}."
    )
    counted = sum(cost_at(study, model, n, settings.policy(model, n), settings) for n in labels)
    if math.isclose(counted, totals(study, model, settings).current):
        return note
    return (
        f"{note} A recommended threshold in use is given its held-out cost; counted on {items}, "
        f"what is in use costs {money(counted, settings.currency)}."
    )


def live_rate_note(study: Study, settings: Settings) -> str | None:
    rates = {label: study.live_rate(settings.label(label).prevalence) for label in study.labels}
    given = [f"{label} {100 * rate:.6g}%" for label, rate in rates.items() if rate is not None]
    if not given:
        return None
    return (
        f"Expected costs and savings are for the live rate ({listed(given)}), not for the rate in "
        "this data. Counts, and the costs beside a slider, are as measured."
    )


def departures(study: Study, settings: Settings) -> list[str]:
    """Where the thresholds in use, which are what is exported, are not recommended ones."""
    notes = []
    for model in study.models:
        if model == settings.today:
            notes.append(f"{model} is today's process, so it keeps the thresholds that it has.")
            continue
        if is_on(study, settings):
            if advise_choice(study, model, settings).policy != settings.policy(model, TOP_CLASS):
                notes.append(f"{model} is not at the recommended threshold for its top class.")
            continue
        labels = study.labels
        if other := [label for label in labels if not in_place(study, model, label, settings)]:
            banded = settings.has_band(model, other) or any(
                recommend(study, model, label, settings).usable.review is not None
                for label in other
            )
            what = "threshold or band" if banded else "threshold"
            notes.append(f"{model} is not at the recommended {what} for {listed(other, 5)}.")
        if kept := [
            n for n in labels if recommend(study, model, n, settings).usable.applied is None
        ]:
            notes.append(
                f"{model} has no recommendation for {listed(kept, 5)}, so the threshold in use "
                "there is untested."
            )
    return notes
