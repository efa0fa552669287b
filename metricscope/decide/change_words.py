"""A project's changes, in words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from metrics_core.policy import Policy
from metricscope.decide.recipe_words import recipe_text
from metricscope.decide.review_story import band_text
from metricscope.decide.typed import typed_text
from metricscope.decide.wording import goal_text
from metricscope.formatting import capitalised, listed, plural, threshold_text
from metricscope.project.corrections import Correction
from metricscope.project.entries import ABSENT, Edit, Key
from metricscope.project.ledger import Change
from metricscope.project.naming import name_of
from metricscope.project.project import Dataset
from metricscope.project.settings import Goal, Settings

_NAMED_EDITS = 3
_KEPT_OR_REMOVED = ("live_files", "versions", "decisions")


def setting_text(settings: Settings, key: Key) -> str:
    """What holds for an entry under `settings`, whether or not it was set."""
    value: Any = settings
    match key[1:]:
        case ("policies", model, label):
            return _value_text(settings.policy(model, label))
        case ("labels", label, *path):
            value = settings.label(label)
        case (*path,):
            pass
    for name in path:
        value = getattr(value, name)
    return _value_text(value)


def change_text(change: Change) -> str:
    """One line, which holds the user's own text."""
    said = "; ".join(map(_edit_text, change.edits[:_NAMED_EDITS]))
    if (more := len(change.edits) - _NAMED_EDITS) > 0:
        said += f"; and {plural(more, 'other change')}"
    return f"Undo: {said}" if change.undoes else capitalised(said)


def _edit_text(edit: Edit) -> str:
    name, before, after = name_of(edit.key), edit.before, edit.after
    if isinstance(before, Dataset) and isinstance(after, Dataset):
        return _data_text(before, after)
    if edit.key[0] in _KEPT_OR_REMOVED:
        return f"{'removed' if after is ABSENT else 'kept'} {name}"
    if isinstance(before, Policy) and isinstance(after, Policy):
        if before.recipe == after.recipe:
            before, after = replace(before, recipe=None), replace(after, recipe=None)
        elif after == replace(before, recipe=after.recipe):
            was, now = recipe_text(before.recipe), recipe_text(after.recipe)
            whose = " for ".join(edit.key[2:4])
            return f"the objects of {whose} are now {now}; they were {was}"
    if after is ABSENT:
        return f"{name} was reset, from {_value_text(before)}"
    since = "" if before is ABSENT else f", from {_value_text(before)}"
    return f"{name} became {_value_text(after)}{since}"


def _data_text(before: Dataset, after: Dataset) -> str:
    old, new = before.inputs, after.inputs
    was, now = old.sources(), new.sources()
    sources = [name.removeprefix("pred:") for name in was | now if was.get(name) != now.get(name)]
    if sources:
        return f"the files of {listed(sources, 3)} changed"
    keys = {**old.choices, **new.choices}
    options = [key for key in keys if old.choices.get(key) != new.choices.get(key)]
    return f"the data was read another way ({listed(options, 3) or 'again'})"


def _value_text(value: object) -> str:
    if isinstance(value, Correction):
        return {True: "yes", False: "no", None: "unknown"}[value.truth]
    if isinstance(value, Policy):
        band = "" if value.review is None else f" (review: {band_text(value, exact=True)})"
        recipe = "" if value.recipe is None else f" (objects are {recipe_text(value.recipe)})"
        return threshold_text(value.threshold) + band + recipe
    if isinstance(value, Goal):
        return goal_text(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return typed_text(value)
    if isinstance(value, Sequence) and not isinstance(value, str):
        return listed(value) or "none"
    return str(value or "none")
