"""Advice must be true when it is followed to the letter."""

import re

import numpy as np
import pytest

from metrics_core.decide.rows import RowEvidence
from metricscope.decide.recommendation import recommend
from metricscope.decide.wording import money_range, threshold_span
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


@pytest.mark.parametrize(
    ("low", "high", "currency", "written"),
    [
        (35.2, 66.7, "", "35 to 67"),
        (0.23, 9.77, "", "0 to 10"),
        (12_345.6, 15_678.9, "£", "£12,300 to £15,700"),
        (1.234, 3.456, "£", "£1.23 to £3.46"),
    ],
)
def test_a_range_has_no_more_digits_than_its_width_supports(low, high, currency, written):
    assert money_range(low, high, currency) == written


@pytest.mark.parametrize(
    ("ends", "holding", "written"),
    [
        ((0.08887, 0.50497), 0.3, "0.089 to 0.5"),
        ((0.99912, 0.99987), 0.9995, "0.9992 to 0.9998"),
        ((-np.inf, 0.39551), 0.39551, "0.39551 or lower"),
    ],
)
def test_a_span_of_thresholds_is_rounded_inwards(ends, holding, written):
    assert threshold_span(ends, holding) == written


def test_a_promised_threshold_has_no_more_digits_than_the_scores():
    truth = np.arange(200) < 59
    scores = np.where(truth, np.linspace(0.596, 1, 200), 0.1).astype(np.float32)
    assert advised(truth, scores, goal=Goal("recall", 0.95)).threshold == 0.596


def test_half_precision_scores_are_counted_as_their_values():
    random = np.random.default_rng(0)
    truth = random.random(100_000) < 0.3
    scores = (random.normal(size=len(truth)) + truth).round()
    narrow, wide = RowEvidence(truth, scores.astype(np.float16)), RowEvidence(truth, scores)
    assert np.array_equal(narrow.by_fold.fp, wide.by_fold.fp)
