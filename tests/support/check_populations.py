"""Synthetic live rows whose true figures are known exactly, and repeated checks on them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr

from metrics_core.stats.spot_check import Claim, broken
from metricscope.check.live import Live, Scored
from metricscope.check.run import Labelled, check_rows
from metricscope.check.sample import draw_rows
from metricscope.check.terms import Terms
from metricscope.decide.record import Decision
from metricscope.decide.spot import Known, Routing, row_findings

MODEL = "model"


@dataclass(frozen=True)
class Label:
    """Scores are calibrated, but for the `hidden` share of positives, which score as negatives."""

    rate: float
    hidden: float = 0.0
    gap: float = 3.0
    threshold: float = 0.3
    miss: float = 25.0

    def draw(self, rows, random):
        truth = random.random(rows) < self.rate
        seen = truth & (random.random(rows) >= self.hidden)
        evidence = random.normal(self.gap * seen)
        return truth, expit(logit(self.rate) + self.gap * (evidence - self.gap / 2))

    @property
    def figures(self):
        """Of the process. The cost is one row's, with a false alarm at 1."""
        cut = (logit(self.threshold) - logit(self.rate)) / self.gap + self.gap / 2
        alarms = ndtr(-cut)
        recall = (1 - self.hidden) * ndtr(self.gap - cut) + self.hidden * alarms
        hits, false = self.rate * recall, (1 - self.rate) * alarms
        cost = false + self.miss * (self.rate - hits)
        return {"precision": hits / (hits + false), "recall": recall, "cost": cost}


def terms_for(labels, goal="precision", slack=0.0):
    """Each label promises its true figure less the `slack`. With none, it is only just sound."""
    entries = {
        name: {
            "cost_fp": 1.0,
            "cost_fn": label.miss,
            "goal": {"kind": goal, "target": label.figures[goal] - slack},
            "prevalence": None,
        }
        for name, label in labels.items()
    }
    cuts = {name: {"action": "threshold", "threshold": e.threshold} for name, e in labels.items()}
    shared = {"kind": "labels", "volume": 1.0, "currency": "", "unit": "objects", "floor": None}
    document = {**shared, "reading": {}, "labels": entries, "models": {MODEL: cuts}}
    return Terms(Decision("decision.json", document), MODEL)


def week(labels, terms, size, seed, rows=20_000, at_random=False):
    """One week's rows, and a sample of them with its truth."""
    random = np.random.default_rng([1, seed])
    drawn = {name: label.draw(rows, random) for name, label in labels.items()}
    scores = {name: pair[1] for name, pair in drawn.items()}
    live = Live(terms, Scored("live", pd.RangeIndex(rows), scores))
    if at_random:
        chosen, chances = np.arange(size), np.ones(size)
    else:
        sample = draw_rows(live, size)
        chosen, chances = np.array(sample.rows), np.array(sample.chances)
    marks = {name: pair[0][chosen].astype(float) for name, pair in drawn.items()}
    own = {name: values[chosen] for name, values in scores.items()}
    return live, Labelled(own, marks, chances, None)


def checked(*arguments, **options):
    return check_rows(*week(*arguments, **options))


def findings(labels, terms, *arguments, **options):
    """By label and measure. They are lazy, so this is quicker than a whole check."""
    live, sample = week(labels, terms, *arguments, **options)
    routing = Routing(sample.scores, MODEL, terms.settings)
    known = {name: Known(routing, sample.marks[name], 1 / sample.chances) for name in labels}
    return {name: row_findings(name, terms.settings, known[name], live.routing) for name in labels}


def estimates(label, size, runs, keys=("precision", "recall", "cost"), **options):
    """By measure, an array of runs by value, low and high."""
    labels = {"label": label}
    terms = terms_for(labels)
    found = [findings(labels, terms, size, seed, **options)["label"] for seed in range(runs)]
    return {key: np.array([each[key].estimate for each in found]) for key in keys}


def coverage(label, size, runs, **options):
    found = estimates(label, size, runs, **options)
    return {
        key: float(np.mean((found[key][:, 1] <= true) & (true <= found[key][:, 2])))
        for key, true in label.figures.items()
    }


def precision_errors(label, size, runs, **options):
    """The root mean square error, and the mean width of the range."""
    value, low, high = estimates(label, size, runs, ["precision"], **options)["precision"].T
    error = np.sqrt(np.mean((value - label.figures["precision"]) ** 2))
    return float(error), float(np.mean(high - low))


def many_labels(count=48):
    return {f"label {n}": Label(rate) for n, rate in enumerate(np.geomspace(0.01, 0.3, count))}


def share_called_broken(labels, goal, size, runs, slack=0.0, **options):
    """Of the checks, those in which any label is broken."""
    terms, alarms = terms_for(labels, goal, slack), 0
    for seed in range(runs):
        found = findings(labels, terms, size, seed, **options)
        goals = {name: terms.settings.label(name).goal.target for name in labels}
        alarms += any(broken([Claim(found[name][goal], goals[name], True) for name in labels]))
    return alarms / runs
