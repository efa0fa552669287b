"""Why a count is off, and the measures of matching and of boundaries, from files to figures."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

import metricscope
from metrics_core import ObjectRules
from metrics_core.arrays import defined_mean
from metrics_core.confusion import ItemCounts
from metrics_core.measures import BOUNDARY_MEASURES, HD95, IOU, MEAN_F1, PANOPTIC_QUALITY
from metrics_core.policy import Policy
from metrics_core.recipes import Recipe
from metrics_core.stats.influence import Partition, estimate, measured
from metricscope.decide.compare import compare
from metricscope.documents.evaluation import evaluation
from metricscope.errors import InputError
from metricscope.glossary import TERMS
from metricscope.project.settings import Settings
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.sources import collect
from metricscope.study.masks.loader import Loader
from metricscope.study.masks.tally import TallyBuilder
from metricscope.views.boundary import whole_curve
from metricscope.views.outlines import Outlines, verdict, why_off
from metricscope.views.subject import Subject
from metricscope.views.threshold_view import threshold_view
from tests.support.command import evaluated, run_command
from tests.support.mask_files import blobs, encoded, file, files, study_of
from tests.support.measure_oracles import boundary_measures
from tests.support.object_oracle import components, figures_of, objects_of, seeds

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
LABEL, RULES = "foreground", ObjectRules()
AS_SCORES = {"truth-kind": "instances", "pred-kind": "scores"}
FOR_BOUNDARY = Settings(purpose="boundary")


def scenes(seed, images=4):
    """Discs, and blurred noisy scores in which they merge and split. The last has no score."""
    random = np.random.default_rng(seed)
    truth = [blobs(random, random.integers(2, 9), (24, 24)) for _ in range(images)]
    blurred = (ndimage.gaussian_filter(1.0 * (each > 0), 1.5) for each in truth)
    scores = [np.clip(each + random.normal(0, 0.15, each.shape), 0, 1) for each in blurred]
    scores[-1] *= 0
    return truth, scores


def scored_study(truth, scores):
    return study_of(truth, files(scores, ".npy"), AS_SCORES)


def figures(study, policy, chosen=FOR_BOUNDARY):
    chosen = replace(chosen, policies={("m", LABEL): policy})
    return evaluation(study, chosen)["models"]["m"]["labels"][LABEL]


def shown(subject):
    """The figures beside the counts at the threshold in use, by their test ids, in order."""
    panels = (panel for row in json.loads(threshold_view(subject).json)["rows"] for panel in row)
    counts = next(panel for panel in panels if "tiles" in panel)
    parts = [part for tile in counts["tiles"] for part in tile.get("parts", ())]
    stop = subject.stops.values.tolist().index(subject.threshold)
    return {each["testId"]: each["value"]["values"][stop] for each in (*counts["figures"], *parts)}


@pytest.fixture
def on_disk(tmp_path):
    for name, arrays in zip(("truth", "m"), scenes(0), strict=True):
        (tmp_path / name).mkdir()
        for number, array in enumerate(arrays):
            (tmp_path / name / f"{number}.npy").write_bytes(encoded(array, ".npy"))
    return "--truth", tmp_path / "truth", "--pred", tmp_path / "m", "--truth-kind", "instances"


def test_most_missed_nuclei_were_merged(data):
    words = ("--truth", data / "nuclei/truth", "--pred", data / "nuclei/outlines")
    found = evaluated(*words)["models"]["outlines"]["labels"][LABEL]
    objects = found["objects"]
    assert [objects[key] for key in ("missed", "merged", "spurious", "split")] == [
        1906,
        1743,
        738,
        145,
    ]
    assert objects["panoptic_quality"] == pytest.approx(0.36157, abs=5e-6)
    assert "boundary" not in found
    lines = [" ".join(line.split()) for line in run_command("evaluate", *words).out.splitlines()]
    assert any(line.startswith("foreground 1,743 163 145 593 0.362") for line in lines)


@settings(max_examples=10)
@given(seeds, st.sampled_from([0.3, 0.5, 0.61234, 2]), st.sampled_from([None, 4]))
def test_the_figures_equal_scipy_on_the_grid_off_it_and_under_a_recipe(seed, threshold, least):
    truth, scores = scenes(seed)
    policy = Policy(threshold, recipe=least and Recipe(min_area=least))
    found = figures(scored_study(truth, scores), policy, replace(FOR_BOUNDARY, tolerance=1))
    predicted = [components(each >= threshold, ObjectRules(min_area=least or 1)) for each in scores]
    true = [objects_of(each, RULES) for each in truth]
    each = pd.DataFrame(map(figures_of, true, predicted, [RULES] * len(true)))
    half = sum(map(len, true + predicted)) / 2
    expected = {
        "merged": each["merged"].sum(),
        "split": each["split"].sum(),
        "panoptic_quality": sum(iou.expected for iou in each["iou_sum"]) / half,
        "mean_f1": each["matches"].sum() / 10 / half,
    }
    assert {key: found["objects"][key] for key in expected} == pytest.approx(expected, abs=1e-8)
    pixels = [sum(objects, np.zeros((24, 24))) > 0 for objects in predicted]
    by_image = np.array(
        [boundary_measures(t > 0, p, tolerance=1) for t, p in zip(truth, pixels, strict=True)]
    )
    values = np.array([found["boundary"][m.key] for m in BOUNDARY_MEASURES], dtype=float)
    assert values == pytest.approx(defined_mean(by_image, axis=0), nan_ok=True)
    assert found["boundary"]["images_without_distances"] == np.isnan(by_image[:, 0]).sum() > 0


def test_counts_of_objects_that_outgrow_16_bits_are_kept():
    builder = TallyBuilder(2)
    for image, count in enumerate((7, 70_000)):
        builder.add(image, {LABEL: np.array([1, count, 5], dtype=np.int32)})
    assert builder.take(LABEL, np.arange(2)).narrow.tolist() == [[7], [70_000]]


def test_each_can_be_required_and_a_bound_on_boundaries_asks_for_them(on_disk):
    found = evaluated(*on_disk, "--boundary")["models"]["m"]["labels"][LABEL]
    values = found["objects"] | found["boundary"]
    assert (values["tolerance"], values["unit"]) == (2, "pixels")
    for key in ("merged", "split", "panoptic_quality", "mean_f1", "hd95", "assd", "nsd"):
        bounds = (f"{key}{sign}{values[key]}" for sign in ("<=", "<"))
        codes = [run_command("evaluate", *on_disk, "--require", each).code for each in bounds]
        assert codes == [0, 1], key


def test_python_takes_the_flags_as_keywords(on_disk):
    result = metricscope.evaluate(
        on_disk[1], {"m": on_disk[3]}, truth_kind="instances", tolerance=0
    )
    expected = evaluated(*on_disk, "--boundary", "--tolerance", 0)["models"]["m"]["labels"][LABEL]
    assert result.to_frame()["boundary_nsd"].item() == expected["boundary"]["nsd"]
    assert expected["boundary"]["tolerance"] == 0


def test_a_project_keeps_the_purpose_and_the_tolerance(on_disk, tmp_path, monkeypatch):
    monkeypatch.setenv("METRICSCOPE_HOME", str(tmp_path / "home"))
    assert run_command("project", "create", "edges", *on_disk, "--tolerance", 3).code == 0
    kept, given = evaluated("--project", "edges"), evaluated(*on_disk, "--tolerance", 3)
    assert kept["models"] == given["models"]
    assert kept["models"]["m"]["labels"][LABEL]["boundary"]["tolerance"] == 3


def test_boundaries_of_a_table_and_a_negative_tolerance_are_refused(on_disk, tmp_path):
    (table := tmp_path / "m.csv").write_text("label,score\n1,0.9\n0,0.1\n")
    refused = run_command("evaluate", "--pred", table, "--boundary")
    assert (refused.code, "is for masks" in refused.err) == (2, True)
    assert run_command("evaluate", "--pred", table, "--require", "hd95<=3").code != 0
    assert run_command("evaluate", *on_disk, "--tolerance=-1").code == 2


def test_distances_in_different_units_are_never_averaged():
    volume, files_in = np.stack(scenes(0)[0]), ({"unit": "mm"}, {"unit": "um"})
    stated = [{"imagej": True, "metadata": {"axes": "ZYX", "spacing": 2} | u} for u in files_in]
    truth = [
        file(f"{n}.tif", volume.astype(np.uint8), **o) for n, o in zip("ab", stated, strict=True)
    ]
    study = study_of(truth, truth, {"truth-kind": "instances", "pred-kind": "instances"})
    assert figures(study, Policy(), Settings())["iou"] == 1
    with pytest.raises(InputError, match="in µm and the first mask in mm"):
        figures(study, Policy())


def test_the_report_explains_the_measures_that_were_asked_for(on_disk, tmp_path):
    out = tmp_path / "report.html"
    assert run_command("report", *on_disk, "--boundary", "--out", out).code == 0
    assert all(TERMS[term][:40] in out.read_text("utf-8") for term in ("assd", "merged"))


def test_boundaries_are_measured_only_when_asked(monkeypatch):
    monkeypatch.delattr(Loader, "boundaries")
    study, chosen = scored_study(*scenes(1)), Settings(purpose="count")
    assert "boundary" not in figures(study, Policy(), chosen)
    assert [*shown(Subject(study, "m", LABEL, chosen))][:2] == ["panoptic_quality", "mean_f1"]
    assert compare(study, LABEL, chosen).rankings[0].measure is PANOPTIC_QUALITY


@pytest.mark.parametrize("recipe", [None, Recipe("shape", 3, split_distance=2)])
def test_the_threshold_view_shows_the_figures_of_the_document(recipe):
    study, policy = scored_study(*scenes(2)), Policy(0.37, recipe=recipe)
    chosen = replace(FOR_BOUNDARY, policies={("m", LABEL): policy})
    on_show, found = shown(Subject(study, "m", LABEL, chosen)), figures(study, policy)
    assert [*on_show][:3] == ["hd95", "assd", "nsd"]
    assert on_show["hd95"] == f"{found['boundary']['hd95']:.2f}"
    assert on_show["no-distances"] == "1"
    objects = found["objects"]
    assert int(on_show["count-split"]) == objects["split"]
    assert int(on_show["count-unseen"]) == objects["missed"] - objects["merged"]


def test_the_curve_has_the_recommended_threshold_among_its_few():
    subject = Subject(scored_study(*scenes(3, images=10)), "m", LABEL, FOR_BOUNDARY)
    tenths = {tenth / 10 for tenth in range(1, 10)}
    assert set(whole_curve(subject)) == tenths | {subject.advice.usable.applied}


def test_a_view_with_boundaries_is_not_reused_at_another_threshold_or_tolerance():
    study = scored_study(*scenes(2))
    moved = replace(FOR_BOUNDARY, policies={("m", LABEL): Policy(0.25)})
    each = (Settings(), FOR_BOUNDARY, moved, replace(moved, tolerance=1))
    assert len({Subject(study, "m", LABEL, chosen).view_key for chosen in each}) == len(each)


def test_a_model_cannot_win_on_distance_by_leaving_the_hard_images_empty():
    study = scored_study(*scenes(3, images=10))
    rankings = {each.measure: each for each in compare(study, LABEL, FOR_BOUNDARY).rankings}
    (model, *_), by_iou = rankings[HD95].standings, rankings[IOU].standings[0]
    assert (model.contender.name, model.threshold) == ("m", by_iou.threshold)
    assert rankings[HD95].standings[-1].rank is None


@pytest.mark.parametrize(
    "policy", [Policy(0.4), Policy(0.41234), Policy(0.3, recipe=Recipe("seeds", 2, 0.7))]
)
def test_one_image_is_counted_without_the_others(policy, monkeypatch):
    arrays = scenes(4)
    whole = scored_study(*arrays).image_sweeps_at("m", LABEL, [policy.threshold], policy.recipe)
    monkeypatch.delattr(Loader, "tally")
    study = scored_study(*arrays)
    alone = study.sweeps_of_image("m", LABEL, 1, policy)
    for name, counts in whole.object_counts.items():
        assert alone.object_counts[name].tolist() == counts[[1]].tolist()
    assert alone.matching.iou_sum == whole.matching.iou_sum[1]
    if policy.recipe:
        outlines = Outlines(study, "m", LABEL, recipe=policy.recipe)
        row = outlines.of_image(1, np.array([policy.threshold])).iloc[0]
        assert row["iou"] == whole.pixels.iou[1, 0]
        assert verdict([outlines]) == verdict([Outlines(study, "m", LABEL)])


def test_seeds_that_can_split_nothing_are_doubted():
    study = scored_study(*scenes(4))
    doubts = (
        study.recipe_doubts("m", LABEL, Policy(0.5, recipe=Recipe("seeds", 1, cut)))
        for cut in (0.5, 0.6)
    )
    assert [*map(len, doubts)] == [1, 0]


def test_the_verdict_says_why_the_count_is_off():
    truth = np.zeros((12, 30), dtype=np.int64)
    truth[2:6, 2:6], truth[2:6, 6:10], truth[2:6, 10:14], truth[8:11, 20:27] = 1, 2, 3, 4
    found = truth > 0
    found[:, 23] = False
    said = verdict([Outlines(study_of([truth], [found], {"truth-kind": "instances"}), "m", LABEL)])
    assert "2 missed (2 seen but merged, 0 unseen)" in said
    assert "1 spurious (1 split off a true one, 0 invented)" in said
    assert "Splitting touching objects" in said


def test_splitting_is_not_offered_for_objects_that_were_never_seen():
    row = {"missed": 9, "merged": 1, "unseen": 8, "spurious": 0, "split": 0, "invented": 0}
    said = why_off(pd.DataFrame([row | {"model": "m", "threshold": 0.5}]))
    assert said == "At 0.5, “m” has 9 missed (1 seen but merged, 8 unseen)."


@pytest.mark.parametrize(
    "measure", [PANOPTIC_QUALITY, MEAN_F1, *BOUNDARY_MEASURES], ids=lambda m: m.key
)
@pytest.mark.parametrize("size", [20, 65])
def test_intervals_cover_on_random_slices_of_the_nuclei(nuclei, measure, size):
    runs, counts = 1000, nuclei[measure.of_boundaries]
    drawn = np.random.default_rng(0).integers(0, 65, runs * size)
    sample = ItemCounts(
        **vars(counts.take(drawn)),
        known=counts.known[drawn],
        matching=counts.matching and counts.matching.take(drawn),
        boundaries=counts.boundaries and counts.boundaries.mapped(lambda each: each[drawn]),
    )
    levels, true = Partition(np.arange(runs * size) // size, runs), measure.total(counts)
    found = estimate(measure, measured(measure, sample, levels), levels)
    cover = np.mean((found.low <= true) & (true <= found.high))
    print("COVER", measure.key, size, cover, np.median(found.low), true, np.median(found.high))
    assert cover >= 0.93


@pytest.fixture(scope="module")
def nuclei(data):
    """Each image's counts of objects, and of pixels with their boundaries."""
    maps, truth = (collect([data / "nuclei" / name]) for name in ("outlines", "truth"))
    study = load_study(Inputs({"m": maps}, truth))
    return study.item_counts("m", LABEL, Policy()), study.boundary_counts("m", LABEL, Policy(), 2)
