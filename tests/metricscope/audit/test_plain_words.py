"""What an audit says must be true of the data, and readable."""

import json

import numpy as np
import pandas as pd
import pytest

from metrics_core.stats.drift import score_gap
from metricscope.audit.results import Results
from metricscope.audit.run import audit
from metricscope.audit.suspects import suspects
from metricscope.examples.loaded import loaded_example
from metricscope.items.conditions import conditions_of
from metricscope.project.settings import Settings
from tests.support.audit_populations import MODEL, label_study
from tests.support.command import run_command
from tests.support.decide_studies import scored_rows


def study_of(truth, scores, meta=None, **more):
    rows = range(len(next(iter(truth.values()))))
    return label_study(truth, scores, pd.DataFrame(meta, index=rows), **more)


def audited(*arguments, **more):
    return audit(study_of(*arguments, **more), MODEL, Settings())


def test_close_values_get_only_the_digits_that_tell_them_apart():
    (condition,) = conditions_of("sharpness", pd.Series([5.21859460218, 5.21612345678, 6.63409827]))
    assert condition.levels == ("5.216", "5.219", "6.634")


def test_a_rating_held_down_by_few_examples_says_so():
    loaded = loaded_example("lemons")
    limits = [
        audit(loaded.study, model, loaded.example.settings).rating.limit
        for model in loaded.study.models
    ]
    assert any("too little data" in limit and "6 images" in limit for limit in limits)
    assert any("Good" in limit for limit in limits)


def test_a_label_that_the_model_lacks_is_named_and_not_counted_as_judged():
    truth, scores = scored_rows()
    result = audited({"cat": truth, "dog": truth}, {"cat": scores, "dog": scores * np.nan})
    factors = {factor.key: factor for factor in result.rating.factors}
    assert factors["enough_examples"].score == 50
    assert "dog (0)" in factors["enough_examples"].evidence
    assert "dog" in factors["all_labels"].evidence
    assert any("predictions" in step and "dog" in step for step in result.next_steps)
    assert not any(step.startswith("Label more") for step in result.next_steps)


def test_a_label_on_every_row_needs_rows_without_it():
    result = audited({"cat": np.ones(100)}, {"cat": np.full(100, 0.9)})
    assert "without cat" in result.next_steps[0]


def test_an_incident_is_not_given_a_level_that_most_of_it_lacks():
    truth, ward = np.arange(1500) % 2 == 0, np.arange(1500) // 15
    scores = np.where(truth ^ (ward == 42), 0.9, 0.1)
    meta = {"ward": ward, "shift": ["a", "b", "c"] * 500, "wing": np.where(ward < 50, "N", "S")}
    result = audited({"cat": truth}, {"cat": scores}, meta, group_column="ward")
    incident = result.findings[0]
    assert (incident.check, incident.column, incident.level) == ("incident", "ward", "42")
    assert "wing N" in incident.message
    assert "shift" not in incident.message


def test_a_model_with_two_scores_is_not_sure_of_its_mistakes():
    truth, scores = scored_rows(gap=4)
    study = study_of({"cat": truth}, {"cat": np.where(scores > 0.6, 0.8, 0.1)})
    assert not suspects(Results.of(study, MODEL, Settings()))


@pytest.mark.parametrize("seed", range(3))
def test_half_precision_scores_do_not_drift_from_their_own_values(seed):
    scores = (np.random.default_rng(seed).normal(size=100_000) + 0.3).round().astype(np.float16)
    assert score_gap(scores, np.sort(scores.astype(np.float64) + 0.0)).distance == 0


def test_a_weekday_shortcut_is_found_in_dates_written_as_eight_digits(tmp_path):
    days = pd.date_range("2024-01-01", periods=350)
    truth = (days.day_of_week == 0) * 1
    table = {"truth": truth, "score": truth * 0.8 + 0.1, "date": days.strftime("%Y%m%d")}
    pd.DataFrame(table).to_csv(tmp_path / "m.csv", index=False)
    printed = run_command("audit", "--pred", tmp_path / "m.csv", "--json").out
    first = json.loads(printed)["models"]["m"]["findings"][0]
    assert (first["check"], first["status"], first["level"]) == ("shortcut", "flagged", "Monday")
