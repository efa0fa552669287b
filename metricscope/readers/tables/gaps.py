"""Scores that are missing or infinite."""

import numpy as np
import pyarrow as pa

from metrics_core.arrays import FloatArray
from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.readers.reading import Reading
from metricscope.readers.tables.joining import list_ids
from metricscope.readers.tables.table import Table

Scores = dict[str, FloatArray]

_LEAVE_OUT, _AT_THE_ENDS, _LOWEST = "leave out", "rank at the ends", "rank lowest"


def settle_gaps(
    scores: Scores, model: str, table: Table, ids: pa.ChunkedArray, reading: Reading
) -> Scores:
    """Finite scores, or NaN for a row that is left out. Each gap is counted and listed."""
    present = table.rows > 0
    if not present.all():
        scores = {label: np.where(present, values, np.nan) for label, values in scores.items()}
    faulty = {label: v for label, v in scores.items() if not np.isfinite(v).all(where=present)}
    if len(faulty) == len(scores) and not any(np.isfinite(v).any() for v in faulty.values()):
        raise InputError(
            table.file, f"holds no scores for {model}", "Fill them in, or set --score-column."
        )
    settled = dict(scores)
    if infinite := {label: bad for label, v in faulty.items() if (bad := np.isinf(v)).any()}:
        rule = _choose("infinite", _AT_THE_ENDS, not _are_probabilities(scores), table, reading)
        for label in infinite:
            low, high = _beyond(scores[label]) if rule == _AT_THE_ENDS else (np.nan, np.nan)
            settled[label] = np.nan_to_num(scores[label], nan=np.nan, neginf=low, posinf=high)
        effect = "left out" if rule == _LEAVE_OUT else "placed just beyond the finite scores"
        _note(infinite, "infinite score", effect, model, ids, reading)
    if missing := {name: bad for name, v in faulty.items() if (bad := np.isnan(v) & present).any()}:
        rule = _choose("missing", _LOWEST, False, table, reading)
        for label in missing if rule == _LOWEST else ():
            lowest = 0 if _are_probabilities(scores) else _beyond(settled[label])[0]
            settled[label] = np.where(missing[label], lowest, settled[label])
        effect = "left out for that label" if rule == _LEAVE_OUT else "ranked lowest"
        _note(missing, "missing score", effect, model, ids, reading)
    return settled


def _choose(gap: str, remedy: str, is_remedied: bool, table: Table, reading: Reading) -> str:
    title = f"What to do with {gap} scores in {table.file}"
    guess = remedy if is_remedied else _LEAVE_OUT
    why = "the scores are unbounded" if is_remedied else "nothing is known of those rows"
    return table.ask(reading, f"{gap}-scores", title, guess, (_LEAVE_OUT, remedy), why)


def _are_probabilities(scores: Scores) -> bool:
    return not any((((v < 0) | (v > 1)) & np.isfinite(v)).any() for v in scores.values())


def _beyond(values: FloatArray) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = float(finite.min(initial=0)), float(finite.max(initial=0))
    margin, limit = max(1, (high - low) / 100), float(np.finfo(values.dtype).max)
    return max(low - margin, -limit), min(high + margin, limit)


def _note(
    gaps: dict[str, np.ndarray],
    what: str,
    effect: str,
    model: str,
    ids: pa.ChunkedArray,
    reading: Reading,
) -> None:
    counts = {label: int(np.count_nonzero(rows)) for label, rows in gaps.items()}
    labels = listed(f"{label} ({count:,})" for label, count in counts.items())
    rows = list_ids(ids, np.any(list(gaps.values()), axis=0))
    total = plural(sum(counts.values()), what)
    reading.note(f"{model} has {total}, {effect}. Labels: {labels}. Items: {rows}.")
