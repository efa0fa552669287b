"""The rating's factors but the labels' quality, each with its evidence in plain words."""

import math
from collections.abc import Sequence

import numpy as np

from metrics_core.arrays import ratio
from metrics_core.decide.advice import ENOUGH_EXAMPLES
from metricscope.audit.findings import Finding, sentences, share, subject
from metricscope.audit.rating import Factor, points
from metricscope.audit.results import Results
from metricscope.formatting import joined, plural
from metricscope.study.live import LiveSample

WEAK_SPOTS = ("slice", "floor", "incident")


def coverage(results: Results, live: LiveSample | None) -> list[Factor]:
    """Dropped for class maps, where every pixel gets a class, and where nothing is true."""
    study, noun = results.study, results.study.nouns.item
    labels = [label for label in study.labels if live is not None and label in live.scores]
    if study.is_class_map:
        return []
    if live is not None and labels:
        true = np.zeros(len(study.ids), dtype=bool)
        flagged, scored = np.zeros((2, live.size), dtype=bool)
        for label in labels:
            true |= results.presence(label) == 1
            flagged |= results.policies[label].flags(live.scores[label])
            scored |= ~np.isnan(live.scores[label])
        given, which = ratio(flagged.sum(), scored.sum()), f"live {noun}s"
    else:
        counts = results.counts(None, results.measures[0])
        true = counts.positives > 0
        given, which = ratio(np.sum(counts.predicted > 0), results.known(None).sum()), f"{noun}s"
    expected = ratio(true.sum(), results.known(None).sum())
    if not expected > 0 or math.isnan(given):
        return []
    return [
        Factor(
            "coverage",
            "Coverage",
            points(given / expected),
            f"It gives some label to {share(given)} of {which}; "
            f"in the truth, {share(expected)} have one.",
            f"Too many {which} get no label: lower the thresholds, or train on those it skips.",
        )
    ]


def balance(results: Results, findings: Sequence[Finding], compared: bool) -> Factor:
    """What is left after the widest gap to live data and the strongest flagged shortcut."""
    drifts = [each for each in findings if each.check == "drift" and each.status != "untested"]
    faults = [each for each in findings if each.check == "shortcut" and each.status == "flagged"]
    worst = [max(part, key=lambda each: each.severity) for part in (faults, drifts) if part]
    if worst:
        left = math.prod(1 - each.severity for each in worst)
        return Factor("balance", "Fair sample", points(left), worst[0].headline)
    if compared:
        return Factor("balance", "Fair sample", 100, "No difference from live data was found.")
    noun = results.study.nouns.item
    return Factor(
        "balance",
        "Fair sample",
        None,
        "It takes a file of live data to tell whether the sample is typical.",
        f"Add a file of unlabelled live {noun}s, to check that the labelled ones are typical.",
    )


def worst_spot(findings: Sequence[Finding]) -> Finding | None:
    spots = [each for each in findings if each.check in WEAK_SPOTS and each.status == "flagged"]
    return max(spots, key=lambda each: each.severity, default=None)


def is_blind_spot(finding: Finding) -> bool:
    """Whether it says that a label has no examples outside some levels of a column."""
    return finding.check == "shortcut" and finding.status == "untested" and bool(finding.label)


def worst_condition(findings: Sequence[Finding], searched: Sequence[str]) -> Factor:
    key, title = "worst_condition", "Worst condition"
    if worst := worst_spot(findings):
        return Factor(key, title, points(1 - worst.severity), worst.headline)
    if blind := next(filter(is_blind_spot, findings), None):
        return Factor(key, title, None, blind.headline)
    if searched:
        evidence = f"No condition makes it much worse. Searched: {joined(searched)}."
        return Factor(key, title, 100, evidence)
    step = "Add columns that describe each item, such as its source or time, to find weak spots."
    return Factor(key, title, None, "There is nothing to slice the data by.", step)


def _more_examples(results: Results, few: dict[str, tuple[int, ...]], needed: str) -> str | None:
    """The step for the labels that have too few examples."""
    unscored = [
        label
        for label in few
        if not results.known(label).any() and (results.presence(label) == 1).any()
    ]
    common = [label for label, counts in few.items() if counts[-1] < counts[0]]
    rare = [label for label in few if label not in unscored + common]
    steps = [
        f"{opening} {joined([*map(subject, labels)])}, to have at least {needed}."
        for opening, labels in (
            ("Add the model's predictions for", unscored),
            (f"Label more {results.study.nouns.item}s with", rare),
            ("Label more rows without", common),
        )
        if labels
    ]
    return sentences(*steps) or None


def enough_examples(results: Results) -> Factor:
    """Independent examples of each label, or of its absence in rows if that is rarer."""
    by_class = {label: results.examples(label) for label in results.study.labels}
    examples = {label: min(counts) for label, counts in by_class.items()}
    ranked = sorted(examples, key=examples.__getitem__)
    few = {label: by_class[label] for label in ranked if examples[label] < ENOUGH_EXAMPLES}
    noun = results.study.unit_noun
    needed, least = plural(ENOUGH_EXAMPLES, noun), plural(examples[ranked[0]], noun)
    if len(ranked) == 1:
        evidence = f"It is judged on {least}; {ENOUGH_EXAMPLES} or more are needed."
    elif few:
        evidence = f"Fewer than {needed}: {joined([f'{one} ({examples[one]})' for one in few])}."
    else:
        evidence = f"Every label is judged on at least {least}."
    enough = np.mean([min(1, count / ENOUGH_EXAMPLES) for count in examples.values()])
    step = _more_examples(results, few, needed)
    return Factor("enough_examples", "Enough examples", points(float(enough)), evidence, step)
