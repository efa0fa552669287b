"""What mistakes cost."""

import math
from dataclasses import dataclass
from typing import Any, cast

from metrics_core.arrays import ratio
from metrics_core.confusion import Count, Outcomes, Rate


@dataclass(frozen=True)
class Costs:
    """The price of one false alarm and of one miss, and optionally how many items arrive a day."""

    false_alarm: float = 1.0
    miss: float = 1.0
    volume: float | None = None

    def __post_init__(self) -> None:
        if not all(math.isfinite(cost) and cost >= 0 for cost in (self.false_alarm, self.miss)):
            raise ValueError("a cost must be a finite number, 0 or more")
        if self.volume is not None and not (math.isfinite(self.volume) and self.volume > 0):
            raise ValueError("the volume must be a finite number above 0, or None")

    def scale(self, items: int) -> float:
        """The factor from counts on `items` rows or images to counts a day; 1 with no volume."""
        return 1.0 if self.volume is None else float(ratio(self.volume, items))

    def of(self, counts: Outcomes[Count, Rate], items: int) -> Rate:
        """The cost of these counts, taken on `items` rows or images. Of a sweep: its cost curve."""
        total: Any = counts.fp * self.false_alarm + counts.fn * self.miss
        return cast(Rate, total * self.scale(items))
