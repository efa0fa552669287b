"""What is left, and what is paid, when the rows that any label sends go to a person."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metrics_core.decide.picker import Prices
from metrics_core.lazy import lazy


@dataclass(frozen=True, eq=False)
class Handled:
    """One label's rows. One with no truth or no score is neither `having` it nor `lacking` it."""

    having: BoolArray
    lacking: BoolArray
    flagged: BoolArray
    prices: Prices

    def unaided(self) -> FloatArray:
        """The cost of each row if the model decides it."""
        return self._priced(self.lacking & self.flagged, self.having & ~self.flagged)

    def aided(self, accuracy: float) -> FloatArray:
        """Its expected cost if a person decides it, apart from their time."""
        return (1 - accuracy) * self._priced(self.lacking, self.having)

    def _priced(self, false_alarms: BoolArray, misses: BoolArray) -> FloatArray:
        return false_alarms * float(self.prices.false_alarm) + misses * float(self.prices.miss)


@dataclass(frozen=True, eq=False)
class Queue:
    """`senders` counts the labels that send each row, and `weights` the live rows it stands for.

    A row is reviewed and paid for once. All its labels are then settled, each rightly with the
    chance `accuracy`.
    """

    senders: IntArray
    weights: FloatArray
    price: float
    accuracy: float

    @classmethod
    def of(
        cls, sent: Iterable[IntArray], weights: FloatArray, price: float, accuracy: float
    ) -> "Queue":
        """`sent` holds the positions of each label's rows."""
        senders = np.zeros(len(weights), dtype=np.int64)
        for rows in sent:
            senders[rows] += 1
        return cls(senders, weights, price, accuracy)

    @lazy
    def reviewed(self) -> BoolArray:
        return self.senders > 0

    @property
    def load(self) -> float:
        return float(self.weights[self.reviewed].sum())

    def mistakes(self, label: Handled) -> tuple[float, float]:
        """The false alarms and the misses to expect, with the reviewers' own."""

        def left(rows: BoolArray, wrong: BoolArray) -> float:
            slips = (1 - self.accuracy) * np.count_nonzero(rows & self.reviewed)
            return float(np.count_nonzero(rows & wrong & ~self.reviewed) + slips)

        return left(label.lacking, label.flagged), left(label.having, ~label.flagged)

    def fees(self, sent: IntArray) -> FloatArray:
        """A label's part of the price of each row that it sends: the senders pay equally."""
        return self.price * self.weights[sent] / self.senders[sent]

    def costs(self, label: Handled, sent: IntArray) -> FloatArray:
        """The label's part of each row's cost. Over the labels, these add up to the whole."""
        costs = np.where(self.reviewed, label.aided(self.accuracy), label.unaided())
        costs[sent] += self.fees(sent)
        return costs
