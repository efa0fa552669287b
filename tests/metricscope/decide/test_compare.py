import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import average_precision_score

from metricscope.decide.calibration import calibration
from metricscope.decide.compare import compare
from metricscope.decide.recommendation import recommend
from metricscope.project.settings import LabelSettings, Settings
from metricscope.views.figures.decide import calibration_figure, gaps_figure, ranks_figure
from tests.support.decide_studies import label_study, mailbox, scored_rows

pytestmark = pytest.mark.filterwarnings("error")
TRUTH, SCORES = scored_rows(2000, rate=0.05, gap=3)
SETTINGS = Settings(LabelSettings(cost_fn=30), volume=100)


def study_of(groups=None, **models):
    return label_study({"a": TRUTH}, {name: {"a": s} for name, s in models.items()}, groups)


def standings(comparison, measure):
    ranking = next(each for each in comparison.rankings if each.measure.key == measure)
    return {each.contender.name: each for each in ranking.standings}


def test_figures_agree_with_the_recommendation_and_with_scikit_learn():
    study = study_of(model=SCORES)
    comparison = compare(study, "a", SETTINGS)
    cost, advice = standings(comparison, "cost")["model"], recommend(study, "model", "a", SETTINGS)
    assert (cost.value, cost.threshold) == (pytest.approx(advice.cost), advice.threshold)
    ap = standings(comparison, "ap")
    assert ap["model"].value == pytest.approx(average_precision_score(TRUTH, SCORES))
    assert ap["Flag everything"].value == pytest.approx(TRUTH.mean())
    assert standings(comparison, "accuracy")["Flag nothing"].value == pytest.approx(
        1 - TRUTH.mean()
    )
    assert any("Accuracy can be gamed" in sentence for sentence in comparison.verdicts())


def test_a_twin_is_too_close_to_call_and_a_weak_model_is_not():
    weak = scored_rows(2000, rate=0.05, gap=1)[1]
    comparison = compare(study_of(model=SCORES, twin=SCORES**1.01, weak=weak), "a", SETTINGS)
    assert "too close to call" in comparison.verdicts()[0]
    assert "weak" not in comparison.verdicts()[0]
    assert standings(comparison, "ap")["weak"].behind_low > 0


def test_people_are_taken_as_they_are_and_a_change_of_rank_is_marked():
    careful = (TRUTH & (np.arange(2000) % 10 < 8)).astype(float)
    comparison = compare(study_of(model=SCORES, people=careful), "a", SETTINGS)
    people = standings(comparison, "accuracy")["people"]
    assert people.value == pytest.approx(np.mean(careful == TRUTH))
    assert comparison.moved(comparison.rankings[0], people.contender) == 1
    assert "Accuracy would put people ahead of model" in comparison.verdicts()[1]


def test_only_rows_that_every_model_has_are_used():
    partial = np.where(np.arange(2000) < 500, np.nan, SCORES)
    comparison = compare(study_of(model=SCORES, partial=partial), "a", SETTINGS)
    assert comparison.left_out == 500
    assert standings(comparison, "cost")["partial"].behind == 0
    assert not compare(study_of(model=SCORES * np.nan), "a", SETTINGS).rankings


def test_all_labels_together_add_costs_and_average_the_defined_aps():
    study = mailbox(labels=("never", "a", "b", "nor this"))
    study.truth["never"][:] = study.truth["nor this"][:] = 0
    together = compare(study, None, SETTINGS)
    each = [
        standings(compare(study, name, SETTINGS), "cost")["model"].value for name in study.labels
    ]
    assert standings(together, "cost")["model"].value == pytest.approx(sum(each))
    assert standings(together, "ap")["model"].value == pytest.approx(
        study.mean_average_precision("model")
    )


@pytest.mark.parametrize("groups", [None, np.arange(2000) // 4])
def test_calibration_equals_scikit_learns(groups):
    _, bins = calibration(study_of(groups, model=SCORES), "model", "a")
    np.testing.assert_allclose(
        [bins.share_true, bins.mean_score], calibration_curve(TRUTH, SCORES, n_bins=10)
    )
    assert ((bins.low <= bins.share_true) & (bins.share_true <= bins.high)).all()
    assert calibration(study_of(model=SCORES * 9), "model", "a") is None


def test_names_stay_text_in_the_charts():
    name = "<a href=x>m</a>"
    study = study_of(**{name: SCORES})
    comparison = compare(study, "a", SETTINGS)
    for figure in (
        ranks_figure(comparison),
        gaps_figure(comparison.rankings[0]),
        calibration_figure({name: calibration(study, name, "a")[1]}),
    ):
        assert "&lt;a href" in str(figure)
        assert "<a " not in str(figure)
