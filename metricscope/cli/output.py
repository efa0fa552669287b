"""What the commands print: results on standard output, progress and errors on standard error."""

import json
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from metricscope.formatting import jsonable, listed, plural
from metricscope.progress import watched_by

if TYPE_CHECKING:
    from metricscope.study.base import Study

_BAR = "{desc} {percentage:3.0f}%|{bar}| {n:,}/{total:,}, {remaining} left"


@dataclass(frozen=True)
class Table:
    """The first row of `cells` holds the headings."""

    cells: list[list[str]]
    text_columns: int

    def __str__(self) -> str:
        widths = [max(map(_width, column)) for column in zip(*self.cells, strict=True)]
        lines = []
        for row in (self.cells[0], ["-" * width for width in widths], *self.cells[1:]):
            gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
            padded = [
                cell + gap if column < self.text_columns else gap + cell
                for column, (cell, gap) in enumerate(zip(row, gaps, strict=True))
            ]
            lines.append("  ".join(padded).rstrip())
        return "\n".join(lines)


Block = str | Table
_print: ContextVar[Callable[[Block], None]] = ContextVar("print", default=print)


def printable(text: str) -> str:
    """Users' text cannot move the cursor, break a row or reverse one: controls are spelt out."""
    if text.isprintable():
        return text
    return "".join(repr(c)[1:-1] if _is_control(c) else c for c in text)


def _is_control(character: str) -> bool:
    turns = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")
    breaks = unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")
    return breaks or unicodedata.bidirectional(character) in turns


def print_json(document: Mapping[str, Any]) -> None:
    print(json.dumps(jsonable(document), indent=2, allow_nan=False))


def print_line(text: str = "") -> None:
    _print.get()(printable(text))


def print_error(text: str) -> None:
    print(f"metricscope: {printable(text)}", file=sys.stderr)


def print_notes(notes: Sequence[str], heading: str = "Notes") -> None:
    if notes:
        print_line()
        print_line(heading)
    for note in notes:
        print_line(f"- {note}")


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1
) -> None:
    """The first `text_columns` are set to the left, and the others, as numbers, to the right."""
    cells = [[printable(str(cell)) for cell in row] for row in (headings, *rows)]
    _print.get()(Table(cells, text_columns))


@contextmanager
def recorded() -> Iterator[list[Block]]:
    """Keeps the lines and tables of this thread, which are then not printed."""
    blocks: list[Block] = []
    token = _print.set(blocks.append)
    try:
        yield blocks
    finally:
        _print.reset(token)


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(unicodedata.combining(c) > 0 for c in text)


@contextmanager
def terminal_progress() -> Iterator[None]:
    """A bar with the time left for each task that lasts, where standard error is a terminal."""
    bars: dict[str, tqdm[Any]] = {}

    def close() -> None:
        while bars:
            bars.popitem()[1].close()

    def report(task: str, done: int, total: int) -> None:
        if task not in bars:
            close()
            bars[task] = tqdm(
                desc=printable(task),
                total=max(total, 1),
                initial=done,
                bar_format=_BAR,
                delay=0.5,
                leave=False,
                disable=None,
            )
        bars[task].total = max(total, 1)
        bars[task].update(done - bars[task].n)

    try:
        with watched_by(report):
            yield
    finally:
        close()


def print_reading(study: "Study") -> None:
    """What was read, and whatever changes the meaning of the figures that follow."""
    origins = [f"{name}: {study.origins.get(key)}" for name, key in study.sources.items()]
    labels = f"{plural(len(study.labels), 'label')}: {listed(study.labels)}"
    print_line(f"{'. '.join([*origins, labels])}.")
    for warning in study.warnings:
        print_line(f"Warning: {warning}")
