"""The names of the classes, through which ids, colours, planes and shapes are joined."""

import re
from dataclasses import dataclass

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.masks.legend import Legend, is_background
from metricscope.readers.masks.stored import GREY_TO_COLOUR
from metricscope.readers.masks.survey import Survey
from metricscope.readers.reading import Reading
from metricscope.study.masks.source import value_text

BACKGROUND = "background"
_ADD_LEGEND = "Add a legend that gives each class's name, id and colour (--names)."


@dataclass(frozen=True)
class Classes:
    """`ids` are those of the truth and the legend; None if the truth's colours have none.

    `drawn` are the classes of the truth's shapes or colours, whether or not they have an id.
    """

    by_id: dict[int, str]
    by_colour: dict[int, str]
    ids: frozenset[int] | None
    colours_known: bool
    drawn: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        """Every class of the truth or the legend."""
        named = {*map(self.name, self.ids or ()), *self.by_colour.values()}
        return self.ordered(named.union(self.drawn))

    def name(self, class_id: int) -> str:
        return self.by_id.get(class_id, str(class_id))

    @property
    def background(self) -> str:
        if self.ids is None:
            return self.by_colour.get(0, value_text(0, colours=True))
        return self.name(0)

    def names_for(self, survey: Survey) -> dict[int, str]:
        """The names of a prediction's values."""
        if survey.colours and not self.colours_known:
            raise InputError(survey.name, "has colours where the truth has class ids", _ADD_LEGEND)
        if not survey.colours and self.ids is None:
            raise InputError(survey.name, "has class ids where the truth has colours", _ADD_LEGEND)
        return self.by_colour if survey.colours else self.by_id

    def planes(self, survey: Survey, count: int) -> dict[int, str]:
        """The class of each plane of a stack."""
        if self.ids is None:
            raise InputError(survey.name, "has planes where the truth has colours", _ADD_LEGEND)
        ids = sorted(self.ids)
        others = [class_id for class_id in ids if class_id]
        if not ids or (ids[0] >= 0 and count > ids[-1]):
            order = list(range(count))
        elif ids[0] >= 0 and count == ids[-1]:
            order = list(range(1, count + 1))
        elif count in (len(ids), len(others)):
            order = ids if count == len(ids) else others
        else:
            raise InputError(
                survey.files[0].name,
                f"has {count} planes, which do not fit the truth's classes ({listed(ids)})",
                "Save one plane for each class, in the order of their ids.",
            )
        return dict(enumerate(map(self.name, order)))

    def ordered(self, names: set[str]) -> list[str]:
        """By id or as in the legend."""
        places = {name: place for place, name in enumerate(self.by_colour.values())}
        places |= {name: class_id for class_id, name in self.by_id.items()}
        places |= {name: int(name) for name in names if re.fullmatch(r"-?[0-9]+", name)}
        return sorted(names, key=lambda name: (places.get(name, float("inf")), name))


def of_masks(truth: Survey, ignore: int | None, legend: Legend | None, reading: Reading) -> Classes:
    values = truth.values - {ignore}
    by_colour = legend.by_colour if legend else {}
    if truth.colours:
        _note_names(legend, {truth.text(v): by_colour.get(v) for v in sorted(values)}, reading)
        by_id = legend.by_id(0) if legend and by_colour else {}
        drawn = tuple(by_colour.get(value) or truth.text(value) for value in values)
        return Classes(by_id, by_colour, frozenset(by_id) or None, colours_known=True, drawn=drawn)
    ids = {value // truth.step for value in values}
    by_id = legend.by_id(max(ids, default=0)) if legend else {}
    colours = truth.palette or {value: value * GREY_TO_COLOUR for value in values}
    numbered = legend is not None and all(entry.id is not None for entry in legend.entries)
    by_its_colours = all(colours.get(value) in by_colour for value in values)
    if by_its_colours and not (numbered and ids <= set(by_id)):
        seen = {value // truth.step: by_colour[colours[value]] for value in values}
        by_id = {k: name for k, name in by_id.items() if name not in seen.values()} | seen
    _note_names(legend, {str(k): by_id.get(k) for k in sorted(ids)}, reading)
    painted = {colour: by_id.get(index, str(index)) for index, colour in truth.palette.items()}
    by_colour = by_colour | painted
    return Classes(by_id, by_colour, frozenset({*ids, *by_id} - {ignore}), bool(by_colour))


def of_shapes(names: tuple[str, ...], legend: Legend | None) -> Classes:
    """Without a legend, the classes count from 1 in the order of the annotation file."""
    by_id = legend.by_id(len(names)) if legend else dict(enumerate(names, start=1))
    by_id = {0: BACKGROUND} | by_id
    by_colour = legend.by_colour if legend else {}
    return Classes(by_id, {0: by_id[0]} | by_colour, frozenset(by_id), bool(by_colour), names)


def background_last(labels: list[str]) -> list[str]:
    """So that the pages open on a class of interest."""
    return sorted(labels, key=is_background)


def _note_names(legend: Legend | None, names: dict[str, str | None], reading: Reading) -> None:
    if legend is None:
        return
    if named := [f"{value} = {name}" for value, name in names.items() if name]:
        reading.note(f"The classes take their names from {legend.file}: {listed(named)}.")
    if unnamed := [value for value, name in names.items() if not name]:
        reading.note(f"{legend.file} has no name for {listed(unnamed)}.")
