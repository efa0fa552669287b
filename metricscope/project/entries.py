"""A project as a flat map, with one entry for each thing that can be edited alone.

A key is the way to the thing, such as `("settings", "labels", "Urgent", "cost_fn")`. Its value is
immutable. What has its usual value has no entry, so a new field with a default changes nothing.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from metrics_core.policy import Policy
from metricscope.project.project import Dataset, Project
from metricscope.project.settings import Goal, Settings
from metricscope.readers.inputs import Inputs

T = TypeVar("T")
Key = tuple[str, ...]
Entries = Mapping[Key, Any]

DATASET: Key = ("dataset",)
_NO_DATA = Dataset(Inputs({}))
# Their fields only make sense together.
_WHOLE = (Dataset, Policy, Goal)


class _Absent:
    def __repr__(self) -> str:
        return "ABSENT"


ABSENT: Any = _Absent()


@dataclass(frozen=True)
class Edit:
    """Either side may be ABSENT."""

    key: Key
    before: Any
    after: Any

    def reversed(self) -> "Edit":
        return Edit(self.key, self.after, self.before)


def entries_of(project: Project) -> dict[Key, Any]:
    return dict(_flattened(project, Project(_NO_DATA), ()))


def project_of(entries: Entries) -> Project:
    return _built(Project(_NO_DATA), entries)


def difference(before: Entries, after: Entries) -> list[Edit]:
    sides = ((key, before.get(key, ABSENT), after.get(key, ABSENT)) for key in {**before, **after})
    return [Edit(key, old, new) for key, old, new in sides if old != new]


def apply_edits(entries: dict[Key, Any], edits: Iterable[Edit]) -> None:
    for edit in edits:
        if edit.after is ABSENT:
            entries.pop(edit.key, None)
        else:
            entries[edit.key] = edit.after


def type_at(key: Key) -> Any:
    """The type of this entry's value. Raises KeyError if a project has no such entry."""
    usual: Any = Project(_NO_DATA)
    rest = key
    while rest and _is_split(usual):
        name, rest = rest[0], rest[1:]
        owner: type = type(usual)
        kind = _hints(owner)[name]
        if _is_labels(usual, name):
            usual, rest = usual.default, rest[1:]
        elif get_origin(kind) is dict:
            index, kind = get_args(kind)
            if len(rest) != (len(get_args(index)) or 1):
                raise KeyError(key)
            return kind
        else:
            usual = getattr(usual, name)
    if rest or _is_split(usual):
        raise KeyError(key)
    return kind


@cache
def _hints(owner: type) -> dict[str, Any]:
    hints = get_type_hints(owner)
    return {field.name: hints[field.name] for field in fields(owner)}


def _is_split(usual: Any) -> bool:
    return is_dataclass(usual) and not isinstance(usual, _WHOLE)


def _is_labels(owner: Any, name: str) -> bool:
    """A label's entries are where it differs from `Settings.default`."""
    return isinstance(owner, Settings) and name == "labels"


def _flattened(owner: Any, usual: Any, at: Key) -> Iterator[tuple[Key, Any]]:
    for field in fields(owner):
        key, value = (*at, field.name), getattr(owner, field.name)
        if _is_labels(owner, field.name):
            for label, own in value.items():
                yield from _flattened(own, owner.default, (*key, label))
        elif isinstance(value, dict):
            for index, item in value.items():
                yield (*key, *(index if isinstance(index, tuple) else (index,))), item
        elif _is_split(default := getattr(usual, field.name)):
            yield from _flattened(value, default, key)
        elif value != default:
            yield key, value


def _grouped(entries: Entries) -> dict[str, dict[Key, Any]]:
    groups: dict[str, dict[Key, Any]] = {}
    for key, value in entries.items():
        groups.setdefault(key[0], {})[key[1:]] = value
    return groups


def _built(usual: T, entries: Entries) -> T:
    groups, values = _grouped(entries), dict[str, Any]()
    labels = groups.pop("labels", {}) if isinstance(usual, Settings) else {}
    for name, inner in groups.items():
        if isinstance(default := getattr(usual, name), dict):
            values[name] = {key if len(key) > 1 else key[0]: item for key, item in inner.items()}
        else:
            values[name] = _built(default, inner) if _is_split(default) else inner[()]
    built: Any = replace(usual, **values)  # type: ignore[type-var]
    for label, own in _grouped(labels).items():
        built.labels[label] = _built(built.default, own)
    return built  # type: ignore[no-any-return]
