"""A memory for what depends on every label's settings, and is asked for by each label."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

from metricscope.project.settings import Settings
from metricscope.study.base import Study

T = TypeVar("T")
_KEPT = 4


def latest(study: Study, key: tuple[str, str], settings: Settings, compute: Callable[[], T]) -> T:
    """Hashing all the settings each time would be quadratic in the labels.

    A shallow copy shares its parts with the settings, so comparing the two takes next to no time.
    """
    slot: list[tuple[int, Settings, Any]] = study.remember(("latest", *key), list)
    recent = sorted(slot, key=lambda entry: entry[0] != id(settings))
    found = next((entry for entry in recent if entry[1] == settings), None)
    if found and found[0] == id(settings):
        return cast(T, found[2])
    seen = replace(settings, labels=dict(settings.labels), policies=dict(settings.policies))
    value = cast(T, found[2]) if found else compute()
    slot[:] = [(id(settings), seen, value), *slot[: _KEPT - 1]]
    return value
