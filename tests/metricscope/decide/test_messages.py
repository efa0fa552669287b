"""Advice must be true when it is followed to the letter."""

import re

import numpy as np
import pytest

from metrics_core.decide.rows import RowEvidence
from metricscope.decide.recommendation import recommend
from metricscope.project.settings import Goal, Settings
from tests.support.decide_studies import label_study, scored_rows


def advised(truth, scores, **chosen):
    settings = Settings()
    settings.update_label("a", **chosen)
    return recommend(label_study({"a": truth}, {"m": {"a": scores}}), "m", "a", settings)


def test_the_threshold_in_the_sentence_keeps_the_promise():
    truth = np.arange(200) < 59
    scores = np.where(truth, np.linspace(0.39551234, 1, 200), 0.1)
    message = advised(truth, scores, goal=Goal("recall", 0.95)).message
    assert (scores[truth] >= float(re.search(r"0\.\d+", message)[0])).all()


def test_a_model_without_the_label_is_not_told_that_it_never_occurs():
    truth, scores = scored_rows()
    advice = advised(truth, scores * np.nan)
    assert advice.status == "not_enough_data"
    assert "score" in advice.message
    assert "never" not in advice.message


def test_an_absent_label_needs_as_many_examples_as_its_promise():
    truth, scores = scored_rows()
    assert advised(truth & False, scores, goal=Goal("recall", 0.95)).needed == 59
    assert advised(truth & False, scores, goal=Goal("recall", 0.5)).needed == 30


@pytest.mark.parametrize("free", ["cost_fp", "cost_fn"])
def test_a_choice_that_can_only_make_free_mistakes_surely_costs_nothing(free):
    advice = advised(*scored_rows(), **{free: 0.0})
    assert (advice.status, advice.cost, advice.cost_high) == ("do_not_automate", 0, 0)


def test_yes_no_answers_are_not_called_scores():
    truth, scores = scored_rows()
    assert "yes/no" in advised(truth, (scores > 0.7) * 1.0).message


def test_a_range_of_dozens_of_mistakes_is_in_whole_numbers():
    advice = advised(*scored_rows(400))
    assert 10 < advice.saving_low < advice.saving_high < 100
    assert f"{advice.saving_low:.0f} to {advice.saving_high:.0f})" in advice.message


def test_half_precision_scores_are_counted_as_their_values():
    random = np.random.default_rng(0)
    truth = random.random(100_000) < 0.3
    scores = (random.normal(size=len(truth)) + truth).round()
    narrow, wide = RowEvidence(truth, scores.astype(np.float16)), RowEvidence(truth, scores)
    assert np.array_equal(narrow.by_fold.fp, wide.by_fold.fp)
