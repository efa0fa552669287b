"""How runs of pixels are laid out: their direction, and what their starts are counted from."""

from collections.abc import Iterable, Sequence

import numpy as np

from metrics_core.arrays import IntArray
from metricscope.readers.detections.geometry import Runs
from metricscope.readers.reading import Reading
from metricscope.study.detections.outlines import Size

ORDER = "rle-order"
_TITLE = "How the runs of pixels are laid out"
_ORDERS = ("columns", "rows", "columns-relative", "rows-relative")


def is_relative(order: str) -> bool:
    return order.casefold().endswith("-relative")


def is_by_rows(order: str) -> bool:
    return order.startswith("rows")


def order_name(by_rows: bool, relative: bool) -> str:
    return _ORDERS[by_rows + 2 * relative]


def are_relative(masks: Sequence[IntArray], reading: Reading, source: str, file: str) -> bool:
    """Whether each start is the gap after the last run. Read as pixels, such runs pile up."""
    long = [pairs for pairs in masks if len(pairs) > 2]
    tangled = sum(map(_is_tangled, long))
    why = f"in {tangled:,} of its {len(masks):,} masks the runs are out of order and overlap"
    if (chosen := reading.chosen(ORDER, source)) is not None:
        if tangled and not is_relative(chosen):
            reading.warn(f"Check how {file} was read: {why}.")
        return is_relative(chosen)
    if 0 < tangled <= len(long) / 2:
        why += ", as if each start were relative to the last run"
        reading.choose(
            ORDER, title=_TITLE, guess=None, among=_ORDERS, why=why, source=source, file=file
        )
    if tangled:
        reading.note(f"Each start in {file} was read as the gap after the last run: {why}.")
    return bool(tangled)


def _is_tangled(pairs: IntArray) -> bool:
    if (np.diff(pairs[:, 0]) >= 0).all() and len(np.unique(pairs[:, 0])) > len(pairs) / 2:
        return False
    starts, lengths = pairs[np.argsort(pairs[:, 0])].T
    return bool((starts[1:] < (starts + lengths)[:-1]).any())


def runs_of(pairs: IntArray, relative: bool) -> Runs:
    """A start is a pixel numbered from 1, in any order, or if `relative` the pixels skipped."""
    if relative:
        pairs = np.column_stack([np.cumsum(pairs.sum(axis=1)) - pairs[:, 1] + 1, pairs[:, 1]])
    pairs = pairs[pairs[:, 1] > 0]
    if pairs[:, 0].min() == 0:
        raise ValueError("a run starts at 0, but pixels are numbered from 1")
    pairs = pairs[np.argsort(pairs[:, 0])]
    starts = pairs[:, 0] - 1
    ends = np.maximum.accumulate(starts + pairs[:, 1])
    apart = starts[1:] > ends[:-1]
    return Runs(starts[np.append(True, apart)], ends[np.append(apart, True)])


def choose_direction(
    sized: Iterable[tuple[object, Size]], relative: bool, reading: Reading, source: str, file: str
) -> bool:
    """Whether the runs go along the rows: an object's then lie one row apart, not one column."""
    like_rows = like_columns = 0
    for runs, (width, height) in sized:
        if isinstance(runs, Runs) and width != height:
            gaps = np.diff([runs.starts, runs.ends])
            like_rows += int(np.count_nonzero(gaps == width))
            like_columns += int(np.count_nonzero(gaps == height))
    order = reading.choose(
        ORDER,
        title=_TITLE,
        guess=order_name(like_rows > 10 + 5 * like_columns, relative),
        among=_ORDERS,
        why="most Kaggle files run down the columns, unless the runs' spacing says otherwise",
        source=source,
        file=file,
    )
    return is_by_rows(order)
