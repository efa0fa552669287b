"""The likely labelling mistakes of all the labels, as one finding."""

from metrics_core.stats.suspects import Suspect
from metricscope.audit.findings import Finding, item_name
from metricscope.audit.results import Results
from metricscope.formatting import joined, plural


def suspects(results: Results) -> list[tuple[str, Suspect]]:
    """Each with its label, the most doubtful first."""
    study = results.study
    found = [
        (label, suspect)
        for label in study.labels
        for suspect in study.suspects(results.model, label, results.policies[label])
    ]
    return sorted(found, key=lambda each: -each[1].doubt)


def suspects_finding(results: Results) -> list[Finding]:
    found = suspects(results)
    if not found:
        return []
    items = list(dict.fromkeys(suspect.item for _, suspect in found))
    count = plural(len(items), results.study.nouns.item)
    names = joined([item_name(results.study, item) for item in items])
    return [
        Finding(
            "labelling",
            "info",
            f"{count} may be labelled wrongly, as the model is sure of the opposite: {names}.",
            labels=tuple(dict.fromkeys(label for label, _ in found)),
            step=f"Check the labels of {count} where the model is sure of the opposite.",
        )
    ]
