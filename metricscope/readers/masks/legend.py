"""Legends: the names, and perhaps the ids and colours, of a set's classes."""

import csv
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from metricscope.errors import InputError
from metricscope.readers.decoding import decoded
from metricscope.readers.files import InputFile
from metricscope.readers.formats import JSON, YAML, suffixes
from metricscope.readers.normal_form import composed
from metricscope.readers.reading import Reading
from metricscope.readers.tables.opening import open_table

_MOST_BYTES = 2_000_000
_SUFFIXES = suffixes("names")
_USUAL_NAME = re.compile(r"legend|class|label(s|_?map)|2label|names|colou?r|palette|categor", re.I)
_HEX = re.compile(r"#[0-9a-f]{6}", re.I)
_WHOLE = re.compile(r"-?[0-9]{1,9}")
_RGB = r"[(\[]?\s*(\d{1,3})[\s,]+(\d{1,3})[\s,]+(\d{1,3})\s*[)\]]?"
_CVAT_LINE = re.compile(rf"([^:]+):(?:{_RGB})?:.*")
_CONTAINERS = ("id2label", "names", "classes", "labels", "categories", "legend", "label2id")
_FIELDS = {
    "name": ("name", "classname", "labelname", "title", "class", "label", "category"),
    "id": ("id", "classid", "labelid", "index", "value", "pixelvalue", "class", "label"),
    "colour": ("colour", "color", "rgb", "hex", "colorrgb"),
}
_NUMBERED = (*_FIELDS["id"], "r", "g", "b", "red", "green", "blue")


@dataclass(frozen=True)
class LegendEntry:
    name: str
    id: int | None = None
    colour: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", composed(self.name))


@dataclass(frozen=True)
class Legend:
    file: str
    entries: tuple[LegendEntry, ...]

    @property
    def by_colour(self) -> dict[int, str]:
        return {entry.colour: entry.name for entry in self.entries if entry.colour is not None}

    def by_id(self, highest: int) -> dict[int, str]:
        """A plain list counts from 0, unless it ends one short of the masks' `highest` id."""
        if all(entry.id is not None for entry in self.entries):
            return {entry.id: entry.name for entry in self.entries if entry.id is not None}
        names = [entry.name for entry in self.entries]
        if names[0] == "__ignore__":  # LabelMe lists it as -1.
            return dict(enumerate(names[1:]))
        if highest == len(names) and not is_background(names[0]):
            return dict(enumerate(["background", *names]))
        return dict(enumerate(names))


def is_background(name: str) -> bool:
    return name.strip("_ ").casefold() in ("background", "bg", "0", "#000000")


def could_be_legend(file: InputFile) -> bool:
    return file.suffix in _SUFFIXES and bool(_USUAL_NAME.search(file.stem + file.suffix))


def read_legend(file: InputFile) -> Legend:
    try:
        if file.size > _MOST_BYTES:
            raise ValueError("it is too large")
        text = decoded(file.read(), file.encoding)
        if file.suffix in (*JSON.suffixes, *YAML.suffixes):
            # JSON is YAML too, and the base loader keeps names such as "no" and "007" as text.
            entries = tuple(_from_document(yaml.load(text.expandtabs(), Loader=yaml.BaseLoader)))
        else:
            entries = tuple(_from_lines(text, file.name))
        _check(entries)
    except (ValueError, RecursionError, csv.Error, yaml.YAMLError) as error:
        raise InputError(
            file.name,
            f"is not a legend that can be read ({' '.join(str(error).split())[:120]})",
            "Give one class on each line: its name, and its id or its colour as #rrggbb.",
        ) from error
    return Legend(file.name, entries)


def _check(entries: tuple[LegendEntry, ...]) -> None:
    if not entries:
        raise ValueError("it names no class")
    for field in ("id", "colour"):
        names: dict[int, str] = {}
        for entry in entries:
            key = getattr(entry, field)
            if key is not None and names.setdefault(key, entry.name) != entry.name:
                raise ValueError(f"{names[key]} and {entry.name} have the same {field}")


def _from_document(document: Any) -> Iterator[LegendEntry]:
    if isinstance(document, dict):
        inner = (document[key] for key in _CONTAINERS if key in document)
        document = next((each for each in inner if isinstance(each, dict | list)), document)
    if isinstance(document, list):
        for item in document:
            yield LegendEntry(item) if isinstance(item, str) else _entry(_cells(item))
    elif isinstance(document, dict):
        for key, value in document.items():
            cells = _cells(value)
            named = isinstance(value, dict) and any(map(_is_name, cells))
            yield _entry(cells if named and not _WHOLE.fullmatch(key) else [key, *cells])


def _cells(value: Any) -> list[str]:
    return _named_cells(value) if isinstance(value, dict) else _flat(value)


def _flat(value: Any) -> list[str]:
    cells = value if isinstance(value, list) else [value]
    if not all(isinstance(cell, str) for cell in cells):
        raise ValueError("it is nested too deeply")
    return cells


def _named_cells(record: dict[str, Any]) -> list[str]:
    """The id, colour and name among a record's fields."""
    fields = {_heading(key): value for key, value in record.items()}

    def given(field: str) -> list[list[str]]:
        return [_flat(fields[key]) for key in _FIELDS[field] if fields.get(key)]

    ids = [cells for cells in given("id") if _WHOLE.fullmatch(cells[0].strip())]
    names = [cells for cells in given("name") if _is_name(cells[0])]
    channels = [[fields.get(key, fields.get(key[0])) for key in ("red", "green", "blue")]]
    colours = given("colour") or [_flat(rgb) for rgb in channels if all(rgb)]
    return [cell for found in (ids, colours, names) for cells in found[:1] for cell in cells]


def _heading(text: object) -> str:
    return re.sub(r"[^a-z]", "", str(text).lower())


def _is_header(line: str) -> bool:
    """Whether it heads a column of names and one of ids or colours."""
    cells = [cell for cell in re.split(r"[\t;,|]", line) if cell.strip()]
    known = set(map(_heading, cells)) & {*_FIELDS["name"], *_FIELDS["colour"], *_NUMBERED}
    return len(known) > 1 and bool(known & set(_FIELDS["name"])) and all(map(_is_name, cells))


def _from_table(lines: list[str], file: str) -> Iterator[LegendEntry]:
    content = InputFile(file, "\n".join(lines).encode())
    table, columns = open_table(content, Reading({"header-row": "1"}), "names"), {}
    for column in table:
        cells = column.text.fill_null("").to_pylist()
        if _heading(column.name) in _NUMBERED and column.looks_numeric:
            cells = ["" if math.isnan(each) else f"{each:.10g}" for each in column.numbers()]
            if odd := [cell for cell in cells if cell and not _WHOLE.fullmatch(cell)]:
                raise ValueError(f"{odd[0]} under {column.name} is not a whole number")
        columns[column.name] = cells
    for row in zip(*columns.values(), strict=True):
        yield _entry(_named_cells(dict(zip(columns, row, strict=True))))


def _from_lines(text: str, file: str) -> Iterator[LegendEntry]:
    lines = [line.strip() for line in text.splitlines()]
    lines = [line for line in lines if line and (line[0] != "#" or _HEX.match(line))]
    lines = [line for line in lines if not line.startswith("```")]
    if not lines:
        return
    if starts := [at for at, line in enumerate(lines[:5]) if _is_header(line)]:
        yield from _from_table(lines[starts[0] :], file)
        return
    if all(matches := [_CVAT_LINE.fullmatch(line) for line in lines]):
        for match in filter(None, matches):
            yield LegendEntry(
                match[1].strip(), colour=_colour(match.groups()[1:]) if match[2] else None
            )
        return
    separator = next((mark for mark in "\t;,:=" if all(mark in line for line in lines)), None)
    rows = list(csv.reader(lines, delimiter=separator or "\n", skipinitialspace=True))
    header = [_heading(cell) for cell in rows[0]]
    if set(header) & set(_FIELDS["name"]) and all(map(_is_name, rows[0])):
        for row in rows[1:]:
            yield _entry(_named_cells(dict(zip(header, row, strict=False))))
    elif separator:
        yield from map(_entry, rows)
    elif all(" " in line and not all(map(_is_name, line.split())) for line in lines):
        yield from (_entry(line.split()) for line in lines)
    else:
        yield from map(LegendEntry, lines)


def _is_name(cell: str) -> bool:
    cell = cell.strip()
    return bool(cell) and not any(re.fullmatch(form, cell) for form in (_WHOLE, _HEX, _RGB))


def _entry(cells: Iterable[str]) -> LegendEntry:
    """One number is an id, three are a colour, and four are an id and then a colour."""
    given = [cell.strip() for cell in cells]
    name = " ".join(filter(_is_name, given))
    hexes = [int(cell[1:], 16) for cell in given if _HEX.fullmatch(cell)]
    rest = " ".join(cell for cell in given if not _is_name(cell) and not _HEX.fullmatch(cell))
    numbers = re.findall(_WHOLE, rest)
    if not name or len(numbers) not in (0, 1, 3, 4):
        raise ValueError(f"cannot make out the class {' '.join(given)[:40]!r}")
    colour = _colour(numbers[-3:]) if len(numbers) > 1 else next(iter(hexes), None)
    return LegendEntry(name, int(numbers[0]) if len(numbers) in (1, 4) else None, colour)


def _colour(channels: Iterable[str]) -> int:
    return int.from_bytes(bytes(map(int, channels)))
