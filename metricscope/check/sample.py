"""Drawing the rows that are worth labelling, and writing them out for a person."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from metrics_core.arrays import FloatArray
from metrics_core.policy import Policy
from metrics_core.stats.sampling import draw, label_shares
from metricscope.check.live import Live
from metricscope.errors import InputError
from metricscope.project.checks import Draw
from metricscope.project.settings import TOP_CLASS
from metricscope.readers.tables.sample_sheet import CHANCE, ID, TEXT, heading

USUAL_SIZE = 300
# Nothing is promised about deferred rows. A few are drawn, in case the threshold is lowered.
_DEFERRED = 0.05
# The labels that a person gave to each row, by its position; None for one that they skipped.
Answers = Mapping[int, tuple[str, ...] | None]


def policies_for(live: Live, labels: Sequence[str]) -> dict[str, Policy]:
    terms = live.terms
    return {name: terms.policy(name) for name in terms.judged if name in (*labels, TOP_CLASS)}


def shares(live: Live, policies: Mapping[str, Policy]) -> FloatArray:
    total = np.zeros(len(live.scored.ids))
    for label, policy in policies.items():
        scores = live.routing.scores(label)
        own = label_shares(scores, policy)
        total += own * np.where(policy.flags(scores), 1, _DEFERRED) if label == TOP_CLASS else own
    return total


def draw_rows(live: Live, size: int, labels: Sequence[str] = ()) -> Draw:
    """For these of the decision's labels, or for all. A single choice needs all."""
    known = live.terms.labels
    asked = tuple(label for label in known if label in (labels or known))
    return resized(live, Draw(asked, policies_for(live, asked), (), ()), size)


def resized(live: Live, earlier: Draw, size: int) -> Draw:
    """A larger one holds the earlier rows, so that their labels still count."""
    rows, chances = draw(shares(live, earlier.policies), size)
    if not len(rows):
        raise InputError(live.scored.name, "has no scores to draw by", "Give rows with scores.")
    return Draw(earlier.labels, earlier.policies, tuple(rows.tolist()), tuple(chances.tolist()))


def fits(live: Live, drawn: Draw) -> bool:
    """Whether these rows and labels are still there, as the decision may have changed."""
    terms, size = live.terms, len(live.scored.ids)
    is_known = {*drawn.labels} <= {*terms.labels} and {*drawn.policies} <= {*terms.judged}
    return is_known and bool(drawn.rows) and max(drawn.rows) < size


def answered_marks(drawn: Draw, answers: Answers) -> dict[str, FloatArray]:
    given = [answers.get(row) for row in drawn.rows]
    return {
        label: np.array([np.nan if each is None else label in each for each in given], dtype=float)
        for label in drawn.labels
    }


def sheet(live: Live, drawn: Draw, answers: Answers | None = None) -> pd.DataFrame:
    """It shows no score. A label's cells are blank where there is no answer yet."""
    rows, texts = list(drawn.rows), live.scored.texts
    columns: dict[str, object] = {ID: live.scored.ids[rows]}
    if texts is not None:
        columns[TEXT] = texts.iloc[rows].to_numpy()
    columns[CHANCE] = [float(f"{chance:.6g}") for chance in drawn.chances]
    for label, marks in answered_marks(drawn, answers or {}).items():
        columns[heading(label)] = pd.Series(marks).astype("Int8")
    return pd.DataFrame(columns)
