"""Cells that name a class or list labels, and matching one spelling of a label to another."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Mapping

import numpy as np
import orjson

from metrics_core.arrays import BoolArray
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.decoding import python_literal
from metricscope.readers.limits import check_dense
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Column

MAX_LABELS = 10_000
# Joins the labels of a long table's item; no label holds it.
JOINER = "\x1f"

_BRACKETED = re.compile(r"\[.*\]|\{.*\}|\((['\"].*|)\)|set\(\)", re.DOTALL)
_LIST_MARK = re.compile(r"[\x1f;|\n, +/\[{(]")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_WHOLE = re.compile(r"(-?\d+)\.0+")


class Spellings:
    """Finds a label by its exact name, or else by the only one that is spelt much the same."""

    def __init__(self, labels: Iterable[str], aliases: Mapping[str, str] | None = None) -> None:
        self._exact = {**(aliases or {}), **{label: label for label in labels}}
        self._loose: dict[str, set[str]] = defaultdict(set)
        for name, label in self._exact.items():
            self._loose[words.key(name)].add(label)

    def find(self, name: str) -> str | None:
        if name in self._exact:
            return self._exact[name]
        alike = self._loose.get(words.key(name), ())
        if not alike and not name.isdigit() and (number := words.class_number(name)) is not None:
            return self._exact.get(str(number))
        return next(iter(alike)) if len(alike) == 1 else None


def usual_spellings(
    uses: Counter[str], file: str, reading: Reading, distinct: Container[str] = ()
) -> dict[str, str]:
    """Each name's commonest spelling. Single letters, and names both in `distinct`, stay apart."""
    labels: dict[str, str] = {}
    commonest: dict[str, str] = {}
    for name, _ in uses.most_common():
        usual = commonest.setdefault(words.key(name), name)
        is_distinct = len(name) == 1 or (name in distinct and usual in distinct)
        labels[name] = name if is_distinct else usual
    if merged := [f"{name} as {label}" for name, label in labels.items() if name != label]:
        reading.note(f"{file} spells labels in several ways. Read {listed(merged)}.")
    return labels


def check_label_count(column: Column, count: int) -> None:
    if count > MAX_LABELS:
        raise InputError(
            column.file,
            f"names {count:,} labels, over the limit of {MAX_LABELS:,}",
            "Check that this is the column of labels.",
            f"column {column.name}",
        )


def separator_in(cells: list[str], is_label: Callable[[str], bool]) -> str | None:
    """What separates the labels in these cells, if they are lists; "" for bracketed lists."""
    unknown = [cell for cell in cells if _LIST_MARK.search(cell) and not is_label(cell)]
    bare = [cell for cell in unknown if not _BRACKETED.fullmatch(cell)]
    for mark in (JOINER, ";", "|", "\n"):
        if any(mark in cell for cell in (cells if mark == JOINER else bare)):
            return mark
    if any("," in cell for cell in bare):
        # `Food, drink` is one class, unless its parts are also met elsewhere.
        uses = Counter(part for cell in set(cells) for part in set(_split(cell, ",")))
        parts = (part for cell in bare if "," in cell for part in _split(cell, ","))
        if any(uses[part] > 1 or is_label(part) for part in parts):
            return ","
    if len(bare) < len(unknown):
        return ""
    for mark in (" ", "+", "/"):
        pieces = [part for cell in bare if mark in cell for part in _split(cell, mark)]
        is_in_names = any(mark in cell and is_label(cell) for cell in cells)
        if 2 * sum(map(is_label, pieces)) > len(pieces) and not is_in_names:
            return mark
    return None


def _split(cell: str, separator: str) -> list[str]:
    return [part for part in map(str.strip, cell.split(separator)) if part]


def _bracketed(cell: str) -> list[str]:
    """A list as JSON, Python, NumPy or PostgreSQL writes it."""
    try:
        if isinstance(parsed := orjson.loads(cell), list):
            return [str(part).strip() for part in parsed if part not in (None, "")]
    except orjson.JSONDecodeError:
        pass
    inner = "" if cell == "set()" else cell[1:-1].strip()
    if inner[:1] in ("'", '"') or inner.startswith("np.str_("):
        try:
            return [python_literal(part).strip() for part in _QUOTED.findall(inner)]
        except (SyntaxError, ValueError):
            return [part[1:-1] for part in _QUOTED.findall(inner)]
    is_numbers = re.fullmatch(r"[\d\s.]+", inner)
    return inner.split() if is_numbers else _split(inner.replace(";", ","), ",")


def labels_in(cell: str, separator: str | None) -> list[str]:
    """The labels that a cell names. With no separator, the cell is one class."""
    if separator is None:
        names = [cell]
    elif separator != JOINER and _BRACKETED.fullmatch(cell):
        names = _bracketed(cell)
    else:
        names = _split(cell, separator or ";")
    return [whole[1] if (whole := _WHOLE.fullmatch(name)) else name for name in names if name]


def memberships(
    column: Column,
    separator: str | None,
    rename: Callable[[Counter[str]], Mapping[str, str]],
    given: int = 0,
) -> dict[str, BoolArray]:
    """The rows that name each label. `rename` gives the label for each name; others are dropped.

    `given` counts the scores beside them: a full table of those leaves room for the labels too.
    """
    cells, codes = column.coded
    named = [labels_in(cell, separator) for cell in cells]
    uses: Counter[str] = Counter()
    for names, count in zip(
        named, np.bincount(codes + 1, minlength=len(cells) + 1)[1:], strict=True
    ):
        uses.update(dict.fromkeys(names, int(count)))
    check_label_count(column, len(uses))
    check_dense(column.file, len(column), len(uses), max(len(column), uses.total(), given))
    labels = rename(uses)
    holders = defaultdict(list)
    for code, names in enumerate(named):
        for name in names:
            if name in labels:
                holders[labels[name]].append(code)
    rows = {}
    for label in sorted(holders, key=words.natural_order):
        holds = np.zeros(len(cells) + 1, dtype=bool)
        holds[holders[label]] = True
        rows[label] = holds[codes]
    return rows
