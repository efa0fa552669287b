"""The likely labelling mistakes of all the labels, as one finding."""

from itertools import chain

from metrics_core.stats.suspects import Suspect
from metricscope.audit.findings import Finding, item_name
from metricscope.audit.results import Results
from metricscope.formatting import joined, plural

_NAMED = 3


def suspects(results: Results) -> list[tuple[str, Suspect]]:
    """Each with its label, the most doubtful first."""
    study = results.study

    def of(label: str) -> list[tuple[str, Suspect]]:
        found = study.suspects(results.model, label, results.policies[label])
        return [(label, suspect) for suspect in found]

    found = chain.from_iterable(study.map_labels("Checking the truth", of))
    return sorted(found, key=lambda each: -each[1].doubt)


def suspects_finding(results: Results) -> list[Finding]:
    found = suspects(results)
    if not found:
        return []
    items = list(dict.fromkeys(suspect.item for _, suspect in found))
    count = plural(len(items), results.study.nouns.item)
    first = [item_name(results.study, item) for item in items[: _NAMED + 1]]
    names = joined(first + [""] * (len(items) - len(first)), _NAMED)  # The rest are only counted.
    return [
        Finding(
            "labelling",
            "info",
            f"{count} may be labelled wrongly, as the model is sure of the opposite: {names}.",
            labels=tuple(dict.fromkeys(label for label, _ in found)),
            step=f"Check the labels of {count} where the model is sure of the opposite.",
            selection=results.selection(None, suspects=True),
        )
    ]
