"""Predicted classes that a model calls by number, as Hugging Face's `LABEL_0` and `LABEL_1`."""

from collections.abc import Iterable
from dataclasses import replace

import pyarrow as pa

from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import TEXT, Column
from metricscope.readers.tables.outputs import Wanted


def by_order(names: Iterable[str], wanted: Wanted) -> dict[str, str]:
    """The label of each class number, counted from 0 or 1, where the truth has names."""
    numbers = {name: words.class_number(name) for name in names}
    known = {name: number for name, number in numbers.items() if number is not None}
    if not known or len(known) < len(numbers) or any(map(wanted.spellings.find, known)):
        return {}
    order = wanted.numbered
    start = int(min(known.values()) > 0 and max(known.values()) == len(order))
    if max(known.values()) - start >= len(order) or any(map(str.isdigit, order)):
        return {}
    return {name: order[number - start] for name, number in known.items()}


def is_confidence(column: Column) -> bool:
    """The likelier of two classes has at least half of the probability."""
    is_probability = column.has_fractions and column.in_unit_range and column.is_numeric
    return is_probability and not (column.numbers() < 0.5).any()


def as_yes_no(column: Column, beside: Iterable[Column], wanted: Wanted, reading: Reading) -> Column:
    """Two predicted classes as yes and no, like the truth; other columns as they are."""
    is_named = words.names_output(column.name) or wanted.is_named_like_truth(column)
    if not is_named or column.looks_numeric or column.is_yes_no or len(set(column.sample)) > 2:
        return column
    cells, codes = column.coded
    if len(cells) > 2:
        return column
    yes = _positive(cells, wanted.labels[0])
    has_confidence = (words.names_output(each.name) and is_confidence(each) for each in beside)
    is_unclear = yes is None and len(cells) == 2 and words.only(column.name, words.ROLE)
    if is_unclear and any(has_confidence):
        yes = reading.choose(
            "positive-label",
            title=f"The class for a truth of 1 in {column.file}",
            guess=None,
            among=cells,
            why=f"{column.name} holds {cells[0]} and {cells[1]}; either could be the truth's 1",
            file=column.file,
        )
    if yes is None:
        return column
    reading.note(f"{column.file}: in {column.name}, {yes} was read as the truth's 1.")
    marks = pa.array(["yes" if cell == yes else "no" for cell in cells], TEXT)
    return replace(column, cells=pa.chunked_array([marks.take(pa.array(codes, mask=codes < 0))]))


def _positive(cells: list[str], label: str) -> str | None:
    numbers = {words.class_number(cell): cell for cell in cells}
    if numbers.keys() <= {0, 1}:
        return numbers.get(1, "LABEL_1")
    keys = {words.key(label), words.key(words.stem(label, words.TRUTH_AFFIX))}
    if own := [cell for cell in cells if words.key(cell) in keys]:
        return own[0]
    # `is_genuine` may well be the truth of a model that says fraud and legit.
    is_usual = len(cells) == 2 and not words.has(label, words.NEGATIVE_CLASS)
    return words.positive_class(cells) if is_usual else None
