"""The calibration plot: how often the scores in each tenth of the scale came true."""

import pandas as pd

from metrics_core.arrays import ratio
from metrics_core.stats.calibration import Calibration
from metricscope.study.base import Study


def calibration(study: Study, model: str, label: str) -> tuple[Calibration, pd.DataFrame] | None:
    """With a row for each bin that holds any scores. None unless they lie between 0 and 1."""

    def compute() -> tuple[Calibration, pd.DataFrame] | None:
        scores = study.scored(model, label)
        if study.is_hard(model) or (bins := scores.calibration) is None:
            return None
        low, high = scores.by_bin(study.item_units()).limits()
        means = {"mean_score": bins.total, "share_true": bins.hits}
        table = pd.DataFrame({name: ratio(sums, bins.count) for name, sums in means.items()})
        return bins, table.assign(low=low, high=high, count=bins.count)[bins.count > 0]

    return study.remember(("calibration", model, label), compute)
