"""The search for a recipe, on synthetic discs that touch."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest

import metricscope as ms
from metrics_core import Costs, Counts, ObjectRules
from metrics_core.policy import Policy
from metrics_core.recipes import Recipe
from metrics_core.splitting import Map, Splitter
from metricscope.decide import tuning
from metricscope.decide.outline_price import gives_up_outline, outline_price
from metricscope.decide.recipe_rule import Rule, Tried
from metricscope.decide.recommendation import apply_recommendations, recommend
from metricscope.decide.saving import in_place, saving
from metricscope.decide.story import advice_text, departures, kept_recipe_note
from metricscope.decide.totals import totals
from metricscope.decide.tuning import tune
from metricscope.errors import InputError
from metricscope.project.settings import Goal, Settings
from tests.support.command import run_command
from tests.support.touching import discs, write_discs

MODEL, LABEL = "model", "foreground"
MASKS = {"kind": "masks", "truth_kind": "instances"}
SHAPE = Recipe("shape", 8, split_distance=5)


def scenes(images=8):
    """True ids, noisy outlines with a speck or two, and centres."""
    random, made = np.random.default_rng(3), []
    for _ in range(images):
        y, x, gap = random.integers([10, 10, 10], [14, 16, 15])
        ids, outlines, centres = discs([(y, x), (y, x + gap), (33, random.integers(10, 45))])
        outlines = outlines + random.normal(0, 0.03, ids.shape)
        outlines[tuple(random.integers(0, 44, (2, 2)))] = 0.95
        made.append((ids, np.clip(outlines, 0, 1), centres))
    return [np.array(each) for each in zip(*made, strict=True)]


TRUTH, OUTLINES, CENTRES = scenes()


def study_of(truth=TRUTH, scores=OUTLINES, **options):
    return ms.load(truth, scores, **MASKS, **options).study


@pytest.fixture(scope="module")
def study():
    return study_of()


def folds(study):
    return tuning._folds(study, MODEL, LABEL, "objects")


def by_hand(truth, scores, policy):
    """Shared and joint pixels, then missed, spurious and outlined objects, with no sweep."""
    made = Splitter(Map(scores), ObjectRules()).objects(policy)
    true = [truth == number for number in np.unique(truth)[1:]]
    claimed, outlined = set(), 0
    for blob in (made.ids == number for number in range(1, made.n + 1)):
        shared = [(blob & each).sum() for each in true]
        if 10 * sum(shared) >= blob.sum():
            claimed.add(int(np.argmax(shared)))
        outlined += any(2 * (blob & each).sum() >= (blob | each).sum() for each in true)
    pixels = (made.pixels & (truth > 0)).sum(), (made.pixels | (truth > 0)).sum()
    return *pixels, len(true) - len(claimed), made.n - len(claimed), outlined


def test_the_search_gets_the_outline_and_the_count_together(study):
    found = tune(study, MODEL, LABEL, Settings())
    assert found.policy.recipe.split != "none"
    assert (found.held_out.missed, found.held_out.spurious, found.held_out.outlined) == (0, 0, 24)
    assert found.held_out.iou > 0.9 > tuning.Figures.of(found.plain).iou


def test_held_out_figures_add_up_each_image_under_the_choice_made_without_it():
    truth = TRUTH.copy()
    truth[::2][truth[::2] == 2] = 1  # Half of the pairs are now one object, so the folds disagree.
    study = study_of(truth)
    found = tune(study, MODEL, LABEL, Settings())
    assert len(set(found.by_fold)) > 1
    own = [found.by_fold[fold] for fold in folds(study)]
    shared, joint, *objects = np.sum([*map(by_hand, truth, OUTLINES, own)], axis=0)
    assert list(asdict(found.held_out).values()) == pytest.approx([shared / joint, *objects])


@pytest.mark.parametrize("goal", [Goal(), Goal("recall", 0.3)])
def test_the_truth_of_a_held_out_group_has_no_say_in_its_policy(goal):
    grouped = {"meta": {"slide": list("aabbccdd") * 2}, "group": "slide"}
    settings = Settings()
    settings.update_label(LABEL, goal=goal)
    truth, scores = np.tile(TRUTH, (2, 1, 1)), np.tile(OUTLINES, (2, 1, 1))
    study = study_of(truth, scores, **grouped)
    fold = folds(study)
    assert len(set(zip(fold, grouped["meta"]["slide"], strict=True))) == 4
    # Tiny objects, which would call for other thresholds, distances and areas.
    truth[fold == 0] *= scores[fold == 0] > 0.85
    before, after = (
        tune(each, MODEL, LABEL, settings) for each in (study, study_of(truth, scores, **grouped))
    )
    assert after.by_fold[0] == before.by_fold[0]
    assert after.held_out != before.held_out


def test_it_is_the_same_every_time(study):
    first, again = (tune(each, MODEL, LABEL, Settings()) for each in (study, study_of()))
    assert (first.policy, first.by_fold) == (again.policy, again.by_fold)


@pytest.mark.parametrize(
    "scores",
    [40 * OUTLINES - 31, np.exp(5 * OUTLINES), OUTLINES >= 0.5],
    ids=["shifted", "skewed", "hard"],
)
def test_scores_may_be_on_any_scale(scores):
    held_out = tune(study_of(scores=scores), MODEL, LABEL, Settings()).held_out
    assert held_out.iou > 0.85
    assert held_out.missed + held_out.spurious <= 1


def test_volumes_are_split_too():
    places = np.moveaxis(np.indices((14, 16, 28)), 0, -1)
    volumes = []
    for gap in (8, 9, 9):
        apart = np.array([np.linalg.norm(places - (7, 8, x), axis=-1) for x in (8, 8 + gap)])
        volumes.append(((apart.argmin(axis=0) + 1) * (apart.min(axis=0) <= 5)).astype(np.uint16))
    study = study_of(volumes, [each > 0 for each in volumes], volumes=True)
    assert tune(study, MODEL, LABEL, Settings()).held_out == tuning.Figures(1, 0, 0, 6)


def test_it_takes_seeds_from_another_model_where_shape_cannot_tell():
    truth = np.zeros((4, 30, 40), np.uint16)
    dots = np.zeros(truth.shape, bool)
    for image, left in enumerate(range(4, 8)):
        # Two halves of a square have no waist.
        truth[image, 5:25, left : left + 10], truth[image, 5:25, left + 10 : left + 20] = 1, 2
        dots[image, 14:16, [left + 4, left + 5, left + 14, left + 15]] = True
    found = tune(study_of(truth, {MODEL: truth > 0, "dots": dots}), MODEL, LABEL, Settings())
    assert found.policy.recipe.seeds == "dots"
    assert found.held_out.outlined == 8


def test_no_recipe_is_advised_where_none_is_needed():
    apart = np.array([discs([(10, 10 + n), (30, 40)])[0] for n in range(4)])
    advised = ms.recommend(apart, apart > 0, **MASKS, tune=True, split="shape").to_dict()
    entry = advised["models"][MODEL]["labels"][LABEL]["recommended"]
    assert entry["recipe"] is None
    assert entry["held_out"] == {"iou": 1, "missed": 0, "spurious": 0, "outlined": 8}
    assert "drop the one in use" in entry["message"]


def test_one_image_gives_no_held_out_figures():
    advised = ms.recommend(TRUTH[:1], OUTLINES[:1], **MASKS, tune=True).to_dict()
    entry = advised["models"][MODEL]["labels"][LABEL]["recommended"]
    assert (entry["status"], entry["recipe"], entry["held_out"]) == ("not_enough_data", None, None)
    assert "nothing could be held out" in entry["message"]


def test_a_promise_that_nothing_keeps_falls_back_to_the_lowest_cost(study):
    settings = Settings(tune=True)
    settings.update_label(LABEL, goal=Goal("recall", 0.99))
    advice = recommend(study, MODEL, LABEL, settings)
    assert advice.applied is None
    assert advice.policy == tune(study, MODEL, LABEL, Settings()).policy
    assert "not promised" in advice.message


def chosen(missed, spurious, outlined, goal, costs):
    """By the rule, from images by policies, with 100 objects in each image."""
    missed, spurious = np.array(missed), np.array(spurious)
    counts = Counts(100 - missed, spurious, missed)
    tried = Tried(counts, counts, np.broadcast_to(outlined, missed.shape))
    rule = Rule(np.arange(len(missed)), goal, costs, "objects")
    return rule.best(tried, rule.shortfall(tried))


def test_of_those_within_a_standard_error_the_one_that_outlines_most_is_taken():
    # The second costs 6 more, give or take 12. The third costs 8 more, on every image alike.
    missed = [[10, 17, 12], [10, 6, 12], [10, 16, 12], [10, 7, 12]]
    assert chosen(missed, np.zeros((4, 3), int), [50, 60, 70], Goal(), Costs()) == 1


@pytest.mark.parametrize(
    ("goal", "costs", "expected"),
    [
        (Goal(), Costs(1, 1), 1),
        (Goal(), Costs(1, 20), 0),
        (Goal(), Costs(20, 1), 2),
        (Goal("f1"), Costs(1, 20), 1),
        (Goal("recall", 0.92), Costs(1, 1), 0),
        (Goal("precision", 0.92), Costs(1, 1), 2),
        (Goal("capacity", 400 * 99), Costs(1, 1), 2),
    ],
)
def test_the_rule_follows_the_costs_and_the_goal(goal, costs, expected):
    assert chosen([[1, 10, 40]] * 400, [[40, 10, 1]] * 400, 0, goal, costs) == expected


def test_the_command_writes_the_recipe_and_its_figures(tmp_path):
    inputs, out = write_discs(tmp_path)[:4], tmp_path / "decision.json"
    finished = run_command("recommend", *inputs, "--tune", "--json", "--out", out)
    entry = json.loads(finished.out)["models"]["outlines"]["labels"][LABEL]["recommended"]
    stored = json.loads(out.read_text())["models"]["outlines"][LABEL]
    assert entry["recipe"]["split"] != "none"
    assert (stored["recipe"], stored["threshold"]) == (entry["recipe"], entry["threshold"])
    assert entry["cost"] == entry["held_out"]["missed"] + entry["held_out"]["spurious"]
    assert "played no part in the choice" in run_command("recommend", *inputs, "--tune").out
    assert "recipe" not in run_command("recommend", *inputs, "--json").out


def test_only_masks_are_tuned():
    with pytest.raises(InputError, match="is for masks"):
        ms.recommend([0, 1], [0.2, 0.7], tune=True)


def test_a_recipe_in_use_is_priced_and_kept(study):
    now = Policy(0.25, recipe=SHAPE)
    settings = Settings(policies={(MODEL, LABEL): now})
    mistakes = sum(sum(by_hand(*pair, now)[2:4]) for pair in zip(TRUTH, OUTLINES, strict=True))
    plain = study.counts(MODEL, LABEL, Policy(0.25))
    total = totals(study, MODEL, settings)
    assert total.current == mistakes != plain.fp + plain.fn
    assert saving(study, MODEL, [LABEL], settings).value == total.current - total.recommended
    assert advice_text(study, MODEL, LABEL, settings).startswith("Keep the recipe in use")
    price = outline_price(study, MODEL, LABEL, settings)
    assert price == outline_price(study, MODEL, LABEL, Settings())
    assert gives_up_outline(price)
    apply_recommendations(study, MODEL, settings)
    assert settings.policy(MODEL, LABEL).recipe == SHAPE
    assert in_place(study, MODEL, LABEL, settings)


def test_what_the_search_found_is_then_the_recommendation(study):
    settings = Settings(policies={(MODEL, LABEL): tune(study, MODEL, LABEL, Settings()).policy})
    assert departures(study, settings) == departures(study, replace(settings, tune=True)) == []


def test_a_hard_mask_without_its_recipe_is_not_as_recommended():
    hard = study_of(scores=TRUTH > 0)
    assert in_place(hard, MODEL, LABEL, Settings())
    assert not in_place(hard, MODEL, LABEL, Settings(tune=True))
    assert saving(hard, MODEL, [LABEL], Settings(tune=True)).low > 0


def test_a_limit_on_what_is_flagged_can_be_kept_by_dropping_small_objects():
    truth = np.zeros((8, 40, 60), np.uint16)
    for number, (left, side) in enumerate([(2, 12), (18, 12), (36, 4), (44, 4), (52, 4)], 1):
        truth[:, 5 : 5 + side, left : left + side] = number
    scores = 0.05 + 0.8 * (truth > 0)
    scores[:, 6, 3] = 1  # No threshold flags more than one object an image, and under five.
    settings = Settings()
    settings.update_label(LABEL, goal=Goal("capacity", 20))
    found = tune(study_of(truth, scores), MODEL, LABEL, settings)
    assert (found.held_out.missed, found.held_out.spurious) == (3 * 8, 0)


def test_the_totals_say_what_a_recipe_in_use_costs_as_counted(study):
    settings = Settings(policies={(MODEL, LABEL): Policy(0.25, recipe=SHAPE)})
    assert kept_recipe_note(study, MODEL, Settings()) is None
    assert kept_recipe_note(study, MODEL, settings).endswith("chosen on these images.")
    faint = OUTLINES * np.linspace(0.3, 1, 8)[:, None, None]  # The first is lost when held out.
    study = study_of(scores=faint)
    apply_recommendations(study, MODEL, settings)
    now = settings.policy(MODEL, LABEL)
    counted = sum(sum(by_hand(*pair, now)[2:4]) for pair in zip(TRUTH, faint, strict=True))
    assert totals(study, MODEL, settings).current > counted
    assert kept_recipe_note(study, MODEL, settings).endswith(f"in use costs {counted}.")


@pytest.mark.parametrize("flags", [[], ["--split", "shape"]])
def test_a_report_says_where_recipes_are_left_out_and_invites_no_missing_slider(tmp_path, flags):
    out = tmp_path / "report.html"
    assert run_command("report", *write_discs(tmp_path), *flags, "--out", out).code == 0
    text = out.read_text("utf-8").partition("<script")[0]
    assert ("leaves out the recipes" in text) == ("flatter a recipe" in text) == bool(flags)
    assert ("Drag the slider" in text) == ("at each threshold" in text) == (not flags)


@pytest.mark.parametrize("target", [0.6, 0.95])
def test_a_refused_promise_is_not_explained_by_what_a_plain_threshold_lacks(study, target):
    settings = Settings(policies={(MODEL, LABEL): Policy(0.5, recipe=SHAPE)})
    settings.update_label(LABEL, goal=Goal("recall", target))
    advice = recommend(study, MODEL, LABEL, settings)
    assert advice.message.startswith("With the recipe in use, no threshold that was tried can")
    assert (advice.status, advice.needed) == ("target_not_met", 0)


@pytest.mark.parametrize(("recipe", "harmful"), [(SHAPE, False), (Recipe(min_area=2000), True)])
def test_a_recipe_in_use_that_does_harm_is_not_left_with_nothing_to_save(study, recipe, harmful):
    settings = Settings(policies={(MODEL, LABEL): Policy(0.5, recipe=recipe)})
    apply_recommendations(study, MODEL, settings)
    text = advice_text(study, MODEL, LABEL, settings)
    assert ("would cost less with no recipe" in text) == harmful != ("nothing more to save" in text)
