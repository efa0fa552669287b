"""What one model or decision fixes and breaks, against plain NumPy and SciPy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

import metricscope as ms
from metrics_core.policy import Policy
from metricscope.audit.changes import changes
from metricscope.items.listing import select
from metricscope.items.query import from_link, to_link
from metricscope.items.selection import Side
from metricscope.project.settings import TOP_CLASS, Settings
from tests.support import item_studies


def test_characters_against_words_on_banking(data):
    folder = data / "banking"
    models = {name: folder / f"{name}.csv" for name in ("words", "characters")}
    study = ms.evaluate(folder / "truth.csv", models)._study
    found = changes(study, Settings(), "characters", Side("words"))
    assert (found.overall.fixed, found.overall.broken) == (262, 127)
    assert found.overall.p == pytest.approx(2 * binomtest(127, 389).pvalue, rel=1e-6, abs=0)


def arrays(study, model):
    """The truth and the scores, with a row for each label."""
    parts = study.truth, study.scores[model]
    return [np.array([part[label] for label in study.labels]) for part in parts]


def judged(study, model, threshold):
    """Where each label is known, a false alarm, and a miss."""
    truth, scores = arrays(study, model)
    flagged = scores >= threshold
    return (truth >= 0) & ~np.isnan(scores), flagged & (truth == 0), ~flagged & (truth == 1)


def row_named(found, name):
    return next(row for row in (found.overall, *found.labels, *found.slices) if row.name == name)


@pytest.mark.parametrize(("other", "threshold"), [("other", 0.5), ("m", 0.75)])
@pytest.mark.parametrize("name", ["Overall", "b", "site: south"])
def test_counts_and_cost_against_a_model_or_a_decision(other, threshold, name):
    study, settings = item_studies.rows(1), Settings()
    prices = np.array([[1, 5], [2, 7], [3, 0.5]])
    for label, (alarm, miss) in zip(study.labels, prices, strict=True):
        settings.update_label(label, cost_fp=alarm, cost_fn=miss)
    against = Side(other, tuple((label, Policy(threshold)) for label in study.labels))
    row = row_named(changes(study, settings, "m", against), name)

    labels = [1] if name == "b" else [0, 1, 2]
    inside = (study.meta["site"] == "south").to_numpy() | (name != "site: south")
    wrong, cost = [], []
    for side in (("m", 0.5), (other, threshold)):
        known, alarms, misses = (part[labels] for part in judged(study, *side))
        inside &= known.all(axis=0)
        wrong.append((alarms | misses).any(axis=0))
        cost.append(prices[labels, 0] @ alarms + prices[labels, 1] @ misses)
    assert row.fixed == np.sum(inside & wrong[1] & ~wrong[0]) > 0
    assert row.broken == np.sum(inside & wrong[0] & ~wrong[1])
    assert row.cost == pytest.approx((cost[0] - cost[1])[inside].sum())


@pytest.mark.parametrize("grouped", [False, True])
def test_the_paired_test_gives_a_group_one_vote(grouped):
    random = np.random.default_rng(0)
    patient, truth = np.arange(400) // 5, random.random(400) < 0.5
    right = {"new": random.random(400) < 0.85, "old": random.random(400) < 0.65}
    models = {name: (truth == each) * 0.8 + 0.1 for name, each in right.items()}
    site = np.where(patient % 2, "north", "south")
    study = ms.evaluate(truth.astype(int), models, meta={"site": site})._study
    if grouped:
        study = replace(study, meta=study.meta.assign(patient=patient), group_column="patient")
    found = changes(study, Settings(), "new", Side("old"))
    net = right["new"].astype(int) - right["old"]
    cases = ("Overall", net, 2), ("site: north", net[site == "north"], 2 * len(found.slices))
    for name, part, correction in cases:
        votes = part.reshape(-1, 5).sum(axis=1) if grouped else part
        p = binomtest(np.sum(votes > 0), np.count_nonzero(votes)).pvalue * correction
        assert p < 1
        assert row_named(found, name).p == pytest.approx(p, rel=1e-6, abs=0)


@pytest.mark.parametrize(("other", "threshold"), [("other", 0.5), ("m", 0.75)])
def test_with_one_class_a_row_the_top_class_is_judged(other, threshold):
    study, settings = item_studies.classes(1), Settings(single_choice=True)
    filled = {
        model: {label: np.nan_to_num(scores) for label, scores in each.items()}
        for model, each in study.scores.items()
    }
    study = replace(study, scores=filled)
    settings.update_label(TOP_CLASS, cost_fp=9, cost_fn=2)
    found = changes(study, settings, "m", Side(other, ((TOP_CLASS, Policy(threshold)),)))
    right, cost = [], []
    for model, cut in (("m", 0.5), (other, threshold)):
        truth, scores = arrays(study, model)
        right.append(scores.argmax(axis=0) == truth.argmax(axis=0))
        cost.append(np.where(scores.max(axis=0) >= cut, 9 * ~right[-1], 2))
    for name, inside in (("Overall", truth[0] >= 0), ("b", truth[1] == 1)):
        row = row_named(found, name)
        assert row.fixed == np.sum(inside & right[0] & ~right[1])
        assert row.broken == np.sum(inside & right[1] & ~right[0])
        assert row.cost == pytest.approx((cost[0] - cost[1])[inside].sum())


def test_counts_of_top_classes_open_their_items():
    study, settings = item_studies.classes(1), Settings(single_choice=True)
    found = changes(study, settings, "m", Side("other"))
    assert found.overall.fixed == sum(row.fixed for row in found.labels) > 0
    for row in (found.overall, *found.labels, *found.slices):
        for change, count in (("fixed", row.fixed), ("broken", row.broken)):
            link = to_link(replace(row.selection, change=change))
            assert select(study, settings, from_link(link)).total == count
