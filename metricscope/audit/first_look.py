"""What can be said of a model long before its audit is done."""

import math

from metrics_core import Confusion
from metricscope.audit.results import Results


def weakest_first(results: Results) -> list[tuple[str, Confusion]]:
    """The counts at the thresholds in use, from the lowest F1, of each label that has one."""
    study = results.study

    def count(label: str) -> tuple[str, Confusion]:
        return label, study.counts(results.model, label, results.policies[label], results.unit)

    counted = study.map_labels("Counting the mistakes", count)
    judged = (each for each in counted if not math.isnan(each[1].f1))
    return sorted(judged, key=lambda each: each[1].f1)
