"""Whether scores are missing because they were low, as when only the top few labels are saved.

Leaving such rows out drops the model's misses, and so inflates its recall.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray
from metricscope.readers.tables.column import Marks

# Gaps are not by chance if they hold so many deviations fewer positives than their share.
_DEVIATIONS = 3
# So large a share of gaps is asked about whatever it holds: a weak model's misses fall anywhere.
_MANY_GAPS, _FEWEST_HIDDEN = 0.2, 5


@dataclass(frozen=True)
class Hidden:
    """`count` of the `positives` have no score. With `whole_rows`, absent items are such gaps."""

    count: int
    positives: int
    whole_rows: bool


@dataclass
class _Tally:
    """The positives among gaps, against those that gaps at random would hold, over all labels."""

    hidden: int = 0
    positives: int = 0
    gaps: int = 0
    cells: int = 0
    expected: float = 0
    variance: float = 0

    def add(self, gaps: BoolArray, known: BoolArray, marks: Marks) -> None:
        gaps, positive = gaps & known, (marks == 1) & known
        cells, missing, positives = (
            int(np.count_nonzero(each)) for each in (known, gaps, positive)
        )
        self.hidden += int(np.count_nonzero(gaps & positive))
        self.positives += positives
        self.gaps += missing
        self.cells += cells
        share, rate = missing / max(cells, 1), positives / max(cells, 1)
        self.expected += share * positives
        self.variance += cells * share * (1 - share) * rate * (1 - rate)

    def holds_few(self, share: float = 1) -> bool:
        return bool(share * self.expected - self.hidden > _DEVIATIONS * self.variance**0.5)


def hidden_positives(
    scores: Mapping[str, FloatArray], truth: Mapping[str, Marks], present: BoolArray
) -> Hidden | None:
    """None if the gaps hide no positive, or look like accidents. Absent items are not `present`."""
    blanks, absences, scored = _Tally(), _Tally(), np.zeros(len(present), dtype=np.int32)
    labels = 0
    for label, values in scores.items():
        gaps = np.isnan(values) | ~present
        scored += ~gaps
        labels += not gaps.all()
        if label in truth and not gaps.all():
            known = truth[label] >= 0
            blanks.add(gaps, known & present, truth[label])
            absences.add(~present, known, truth[label])
    counts = scored[scored > 0]
    is_top_few = len(counts) > 1 and counts.min() == counts.max() < labels
    is_many = blanks.hidden >= _FEWEST_HIDDEN and blanks.gaps >= _MANY_GAPS * blanks.cells
    is_cut = is_top_few or is_many or blanks.holds_few()
    # Past a cut-off an item may have no score at all, but every item has its top few.
    whole_rows = absences.holds_few(0.5) or (is_cut and not is_top_few and labels > 1)
    count = blanks.hidden + (absences.hidden if whole_rows else 0)
    if count and (is_cut or whole_rows):
        return Hidden(count, (absences if whole_rows else blanks).positives, whole_rows)
    return None
