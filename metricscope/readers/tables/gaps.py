"""Scores that are missing or infinite."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import pyarrow as pa

from metrics_core.arrays import BoolArray, FloatArray
from metricscope.errors import Guess, InputError
from metricscope.formatting import listed, plural
from metricscope.readers.reading import Reading
from metricscope.readers.tables.column import Marks
from metricscope.readers.tables.hidden_positives import Hidden, hidden_positives
from metricscope.readers.tables.joining import list_ids, note_absent
from metricscope.readers.tables.table import Table

Scores = dict[str, FloatArray]

LEAVE_OUT, _AT_THE_ENDS, LOWEST = "leave out", "rank at the ends", "rank lowest"
MISSING = "missing-scores"


@dataclass(frozen=True)
class _Gaps:
    """How many each label has, and the rows that have any."""

    counts: dict[str, int]
    rows: BoolArray

    @classmethod
    def of(cls, by_label: Iterable[tuple[str, BoolArray]]) -> "_Gaps":
        counts, rows = {}, np.zeros(1, dtype=bool)
        for label, gaps in by_label:
            if count := int(np.count_nonzero(gaps)):
                counts[label], rows = count, rows | gaps
        return cls(counts, rows)

    def note(
        self, what: str, effect: str, model: str, ids: pa.ChunkedArray, reading: Reading
    ) -> None:
        labels = listed(f"{label} ({count:,})" for label, count in self.counts.items())
        total, items = plural(sum(self.counts.values()), what), list_ids(ids, self.rows)
        reading.note(f"{model} has {total}, {effect}. Labels: {labels}. Items: {items}.")


def settle_gaps(
    scores: Scores,
    model: str,
    table: Table,
    ids: pa.ChunkedArray,
    reading: Reading,
    truth: Mapping[str, Marks] = MappingProxyType({}),
) -> Scores:
    """Finite scores, or NaN for a row that is left out. Each gap is counted and listed.

    `scores` is changed a label at a time, so that they are never held twice.
    """
    present = table.rows > 0
    for label in () if present.all() else scores:
        scores[label] = np.where(present, scores[label], np.nan)
    faulty = [label for label, values in scores.items() if not np.isfinite(values).all()]
    if len(faulty) == len(scores) and not any(np.isfinite(v).any() for v in scores.values()):
        raise InputError(
            table.file, f"holds no scores for {model}", "Fill them in, or set --score-column."
        )
    if not faulty:
        return scores
    is_bounded, hidden = _are_probabilities(scores), hidden_positives(scores, truth, present)
    rows = present | (hidden is not None and hidden.whole_rows)
    missing = _Gaps.of((label, np.isnan(scores[label]) & rows) for label in faulty)
    infinite = _Gaps.of((label, np.isinf(scores[label])) for label in faulty)
    rule = LEAVE_OUT
    if infinite.counts:
        rule = _choose("infinite", _AT_THE_ENDS, not is_bounded, table, reading)
        effect = "left out" if rule == LEAVE_OUT else "placed just beyond the finite scores"
        infinite.note("infinite score", effect, model, ids, reading)
    for label in infinite.counts if rule == _AT_THE_ENDS else ():
        low, high = _beyond(scores[label])
        scores[label] = np.nan_to_num(scores[label], nan=np.nan, neginf=low, posinf=high)
    is_ranked = bool(missing.counts) and _is_ranked_lowest(hidden, table, reading)
    fate = "ranked lowest" if is_ranked and rows.all() else "left out of its figures"
    note_absent(table, ~present, fate, ids, reading)
    if is_ranked:
        _rank_lowest(scores, missing.counts, rows, is_bounded)
    if is_ranked and hidden:
        # A label that never came near the top is low everywhere.
        lowest = np.where(rows, np.float32(0 if is_bounded else _floor(scores)), np.nan)
        scores.update({label: lowest for label in truth if label not in scores})
    if missing.counts:
        effect = "ranked lowest" if is_ranked else "left out for that label"
        missing.note("missing score", effect, model, ids, reading)
    for label in infinite.counts if rule == LEAVE_OUT else ():
        scores[label] = np.where(np.isinf(scores[label]), np.nan, scores[label])
    return scores


def _rank_lowest(scores: Scores, labels: Iterable[str], rows: BoolArray, is_bounded: bool) -> None:
    for label in labels:
        values = scores[label]
        lowest = 0 if is_bounded else _beyond(values)[0]
        scores[label] = np.where(np.isnan(values) & rows, lowest, values)


def _floor(scores: Scores) -> float:
    return min(_beyond(values)[0] for values in scores.values())


def _is_ranked_lowest(hidden: Hidden | None, table: Table, reading: Reading) -> bool:
    if hidden is not None and reading.chosen(MISSING, table.source) is None:
        share = f"{hidden.count:,} of the {plural(hidden.positives, 'positive')}"
        cause = (
            f"has no score for {share}, as if only the top labels or the high scores were saved, "
            "and leaving those out would inflate recall"
        )
        fix = (
            f"Use --{MISSING} '{LOWEST}' if the missing scores were low, "
            f"or --{MISSING} '{LEAVE_OUT}' if they were lost by accident."
        )
        answers = ((LOWEST, "the missing scores were low"), (LEAVE_OUT, "they were lost"))
        key, title = f"{MISSING}:{table.source}", _title("missing", table)
        question = Guess(key, title, None, (LEAVE_OUT, LOWEST), cause, answers=answers)
        raise InputError(table.file, cause, fix, question=question)
    return _choose("missing", LOWEST, False, table, reading) == LOWEST


def _title(gap: str, table: Table) -> str:
    return f"What to do with {gap} scores in {table.file}"


def _choose(gap: str, remedy: str, is_remedied: bool, table: Table, reading: Reading) -> str:
    guess = remedy if is_remedied else LEAVE_OUT
    why = "the scores are unbounded" if is_remedied else "nothing is known of those rows"
    return table.ask(reading, f"{gap}-scores", _title(gap, table), guess, (LEAVE_OUT, remedy), why)


def _are_probabilities(scores: Scores) -> bool:
    return not any((((v < 0) | (v > 1)) & np.isfinite(v)).any() for v in scores.values())


def _beyond(values: FloatArray) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = float(finite.min(initial=0)), float(finite.max(initial=0))
    margin, limit = max(1, (high - low) / 100), float(np.finfo(values.dtype).max)
    return max(low - margin, -limit), min(high + margin, limit)
