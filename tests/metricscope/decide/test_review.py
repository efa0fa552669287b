from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from metrics_core.policy import Policy
from metricscope.decide.plan import review_plan
from metricscope.decide.recommendation import apply_recommendations, recommend
from metricscope.decide.review_rivals import rivals_text
from metricscope.decide.review_saving import dearer_by
from metricscope.decide.review_story import in_use_text, plan_text
from metricscope.decide.saving import in_place, saving
from metricscope.decide.sheet import edit, label_sheet
from metricscope.decide.totals import totals
from metricscope.decide.workload import workload
from metricscope.documents.recommendation import recommendations
from metricscope.project.settings import Goal, LabelSettings, Review, Settings
from tests.support.decide_studies import label_study, mailbox, scored_rows
from tests.support.review_trials import REFERENCE_MISTAKES, banking, held_out, rows_of

STUDY = mailbox(labels=("a", "b", "c"), rows=1500)
BOTH = Goal("precision", 0.8, 0.9)


def staffed(volume=None, **team):
    return Settings(LabelSettings(cost_fp=2, cost_fn=5), volume=volume, review=Review(**team))


def one_label(truth, scores, groups=None):
    return label_study({"a": truth}, {"model": {"a": scores}}, groups)


def applied(study, settings):
    apply_recommendations(study, "model", settings)
    return settings


def test_on_held_out_banking_rows_the_load_fits_and_the_mistakes_are_as_few(data):
    found = held_out(banking(data), [*REFERENCE_MISTAKES], seed=0)
    for (share, reference), (load, mistakes) in zip(REFERENCE_MISTAKES.items(), found, strict=True):
        assert load == pytest.approx(share, rel=0.1)
        assert mistakes == pytest.approx(reference, rel=0.05)


@pytest.mark.parametrize("accuracy", [1, 0.9])
def test_the_ends_of_a_calibrated_band_are_where_the_prices_put_them(accuracy):
    random = np.random.default_rng(0)
    scores = expit(random.normal(-0.5, 2, 30_000))
    study, slip = one_label(random.random(30_000) < scores, scores), 1 - accuracy
    policy = recommend(study, "model", "a", staffed(cost=0.5, accuracy=accuracy)).policy
    odds = (0.5 + slip * 2) / (accuracy * 5 - 0.5), (accuracy * 2 - 0.5) / (0.5 + slip * 5)
    assert [policy.review, policy.threshold] == pytest.approx(expit(np.log(odds)), abs=0.02)


def test_the_expected_load_and_cost_are_those_on_new_rows_at_the_live_rate():
    fresh, inside = one_label(*scored_rows(200_000, rate=0.05, seed=99)), []
    for seed in range(20):
        study, settings = (
            one_label(*scored_rows(1500, seed=seed)),
            staffed(1000, cost=0.1, capacity=150),
        )
        settings.update_label("a", prevalence=0.05)
        plan = review_plan(study, "model", settings)
        live = workload(fresh, "model", applied(study, settings))
        inside.append(
            [
                plan.load.low <= live.load <= plan.load.high,
                plan.cost.low <= live.cost <= plan.cost.high,
            ]
        )
        assert 120 < plan.load.value <= 150
    assert (np.mean(inside, axis=0) >= 0.85).all()


def test_one_capacity_holds_for_all_the_labels_and_the_parts_add_up():
    settings = staffed(3000, wage=6, pace=30, capacity=600)
    plan, before = review_plan(STUDY, "model", settings), totals(STUDY, "model", settings)
    advised = [recommend(STUDY, "model", label, settings) for label in STUDY.labels]
    assert sum(each.cost for each in advised) == pytest.approx(before.recommended)
    saved = saving(STUDY, "model", STUDY.labels, settings)
    assert saved.value == pytest.approx(before.current - before.recommended)
    alone = totals(STUDY, "model", replace(settings, review=Review())).recommended
    assert plan.alone == pytest.approx(alone)
    assert plan.saving.value == pytest.approx(alone - before.recommended)

    used = workload(STUDY, "model", applied(STUDY, settings))
    assert 540 < min(used.load, plan.load.value) <= max(used.load, plan.load.value) <= 600
    assert used.rows < sum(each.review for each in used.labels.values())
    assert saving(STUDY, "model", STUDY.labels, settings).in_place
    assert totals(STUDY, "model", settings).current == pytest.approx(before.recommended)

    settings.review = replace(settings.review, capacity=600 + 8 * 30)
    larger = review_plan(STUDY, "model", settings)
    assert 0 < plan.more.value == pytest.approx(plan.cost.value - larger.cost.value)


def test_a_band_that_was_typed_is_priced_with_its_reviews():
    settings = staffed(cost=50)
    edit(STUDY, "model", "a", settings, "review", "0.2")
    assert label_sheet(STUDY, "model", settings)[0]["review"].text == "0.2"
    total = totals(STUDY, "model", settings)
    assert total.current == pytest.approx(workload(STUDY, "model", settings).cost)
    saved = saving(STUDY, "model", STUDY.labels, settings)
    assert saved.value == pytest.approx(total.current - total.recommended)
    with pytest.raises(ValueError, match="under the threshold"):
        edit(STUDY, "model", "a", settings, "review", "0.7")
    assert not applied(STUDY, settings).has_band("model", STUDY.labels)


@pytest.mark.parametrize(
    ("team", "reason"),
    [({"cost": 6}, "does not pay"), ({"cost": 0.1, "capacity": 0}, "no room")],
)
def test_where_review_is_of_no_use_the_advice_is_as_without_it(team, reason):
    settings = staffed(**team)
    assert reason in plan_text(review_plan(STUDY, "model", settings), STUDY, settings)
    assert totals(STUDY, "model", settings) == totals(STUDY, "model", staffed())


def test_the_order_of_the_rows_plays_no_part():
    shuffled = rows_of(STUDY, np.random.default_rng(0).permutation(1500))
    first, second = (review_plan(each, "model", staffed(cost=0.6)) for each in (STUDY, shuffled))
    assert first.cost == pytest.approx(second.cost)
    assert first.labels["b"].policy == second.labels["b"].policy


def test_copies_of_a_row_in_one_group_do_not_narrow_the_ranges():
    truth, scores = scored_rows(400)
    copies = (np.repeat(each, 9) for each in (truth, scores, np.arange(400)))
    settings = staffed(1000, cost=0.3, capacity=200)
    plain, grouped = (
        review_plan(study, "model", settings)
        for study in (one_label(truth, scores), one_label(*copies))
    )
    for name in ("load", "cost"):
        widths = [getattr(plan, name).high - getattr(plan, name).low for plan in (plain, grouped)]
        assert widths[1] == pytest.approx(widths[0], rel=0.25)


def test_two_goals_are_kept_by_a_band_on_new_rows():
    truth, scores = scored_rows(200_000, seed=99)
    kept = []
    for seed in range(40):
        study = one_label(*scored_rows(1500, seed=seed))
        advice = recommend(study, "model", "a", Settings(LabelSettings(goal=BOTH)))
        if advice.fallback is None:
            assert advice.review < advice.applied
            precision = truth[scores >= advice.applied].mean()
            kept.append([precision >= 0.8, (scores[truth] >= advice.review).mean() >= 0.9])
    assert len(kept) >= 30
    assert (np.mean(kept, axis=0) >= 0.9).all()


def test_two_goals_that_the_team_cannot_carry_are_not_promised():
    settings = staffed(cost=0.2)
    settings.update_label("a", goal=BOTH)
    required = review_plan(STUDY, "model", settings).required
    for capacity, status in ((required / 2, "target_not_met"), (required * 1.5, "ok")):
        settings.review = replace(settings.review, capacity=capacity)
        assert recommend(STUDY, "model", "a", settings).status == status
        assert not workload(STUDY, "model", applied(STUDY, settings)).over_capacity


@pytest.mark.parametrize(("kind", "end"), [("recall", "review"), ("precision", "threshold")])
def test_a_promise_stays_at_its_end_of_the_band(kind, end):
    settings = staffed(cost=0.2)
    settings.update_label("a", goal=Goal(kind, 0.8))
    advice = recommend(STUDY, "model", "a", settings)
    assert advice.review is not None
    assert getattr(advice.policy, end) == advice.alone.threshold


def test_savings_against_todays_process_count_its_reviews():
    study = mailbox(models=("model", "old"))
    settings = replace(staffed(cost=0.4), today="old")
    settings.policies["old", "Spam"] = Policy(0.9, 0.1)
    expected = workload(study, "old", settings).cost - totals(study, "model", settings).recommended
    assert saving(study, "model", study.labels, settings).value == pytest.approx(expected)


@pytest.mark.parametrize("rows", [1, 3, 300])
@pytest.mark.parametrize("price", [0, 1e100])
def test_awkward_labels_get_a_plan_that_can_be_applied(rows, price):
    truth, scores = scored_rows(rows)
    gaps = np.where(np.arange(rows) % 3 == 1, np.nan, scores)
    columns = {
        "never": (truth & False, scores),
        "unscored": (truth, scores * np.nan),
        "constant": (truth, scores * 0),
        "hard": (truth, scores.round()),
        "gaps": (np.where(np.arange(rows) % 5 == 2, -1, truth), gaps),
        "free": (truth, scores),
    }
    truths, scored = ({name: pair[side] for name, pair in columns.items()} for side in (0, 1))
    study, settings = (
        label_study(truths, {"model": scored}),
        staffed(1e100, cost=price, capacity=5e99),
    )
    settings.update_label("free", cost_fp=0)
    settings.policies["model", "never"] = Policy(0.5, 0.45)
    review = recommendations(study, settings)["models"]["model"]["review"]
    assert review["share"] <= 0.5
    assert applied(study, settings).policy("model", "never") == Policy(0.5, 0.45)
    assert all(in_place(study, "model", label, settings) for label in study.labels)
    assert not workload(study, "model", settings).over_capacity


def test_models_are_compared_each_with_its_own_bands():
    random = np.random.default_rng(0)
    logits = random.normal(-1, 2.5, 2000)
    scores = {"blunt": expit(logits + random.normal(0, 3, 2000)), "sharp": expit(logits)}
    truth = {"a": random.random(2000) < expit(logits)}
    study = label_study(truth, {model: {"a": each} for model, each in scores.items()})
    settings = staffed(cost=0.3, capacity=400)
    blunt, sharp = (review_plan(study, model, settings).cost.value for model in scores)
    gap = dearer_by(study, "blunt", "sharp", settings)
    assert gap.value == pytest.approx(blunt - sharp)
    assert 0 < gap.low < gap.value < gap.high
    assert "sharp costs" in rivals_text(study, settings)
    assert "too close" not in rivals_text(study, settings)
    assert rivals_text(study, staffed(cost=50)) == ""


def test_the_load_in_use_is_also_given_at_the_live_rate():
    truth, scores = np.arange(100) < 50, np.where(np.arange(100) < 40, 0.5, 0.1)
    study, settings = one_label(truth, scores), staffed(volume=1000, capacity=100)
    settings.policies["model", "a"] = Policy(0.8, 0.3)
    settings.update_label("a", prevalence=0.1)
    measured, live = in_use_text(study, "model", settings).split("At the live rates")
    assert "400 rows" in measured
    assert "80 rows" in live
