"""A study's conditions: its metadata or, with none, properties of the images or text."""

from dataclasses import replace

import pandas as pd

from metrics_core.arrays import FloatArray
from metricscope.items.conditions import Condition, category, conditions_of
from metricscope.study.base import Study


def conditions(study: Study) -> tuple[Condition, ...]:
    """Everything that the study can be sliced by. The group column is never among them."""
    given = tuple(condition for condition in given_conditions(study) if condition.varies)
    return given or derived_conditions(study)


def properties(study: Study) -> dict[str, tuple[FloatArray, str]]:
    return study.remember("properties", study.properties)


def derived_conditions(study: Study) -> tuple[Condition, ...]:
    def derive() -> tuple[Condition, ...]:
        return tuple(
            replace(condition, units=units)
            for name, (values, units) in properties(study).items()
            if name not in study.meta.columns
            for condition in conditions_of(name, pd.Series(values))
            if condition.varies
        )

    return study.remember("derived conditions", derive)


def sampling_conditions(study: Study) -> tuple[Condition, ...]:
    """What can show a biased sample. That includes a column with one value, unlike live data."""
    return tuple(condition for condition in given_conditions(study) if not condition.slices_only)


def given_conditions(study: Study) -> tuple[Condition, ...]:
    names = [
        name for name in study.meta.columns if name not in (study.group_column, study.text_column)
    ]
    return tuple(each for name in names for each in made_from(study, name))


def made_from(study: Study, column: str) -> list[Condition]:
    return study.remember(("conditions", column), lambda: conditions_of(column, study.meta[column]))


def group_condition(study: Study) -> Condition | None:
    """The groups as levels: for listing them, never for testing."""
    name = study.group_column
    if name is None:
        return None
    return study.remember(("group condition", name), lambda: category(name, study.meta[name]))
