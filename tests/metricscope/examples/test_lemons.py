import numpy as np
import pytest
from PIL import Image
from skimage.measure import label

from metrics_core.measures import COUNT_MAE
from metricscope.examples import EXAMPLES
from metricscope.examples.loaded import loaded_example
from metricscope.readers.digests import source_digests


@pytest.fixture(scope="module")
def lemons():
    return loaded_example("lemons")


@pytest.mark.parametrize(("model", "count", "iou"), [("outlines", 39, 0.91), ("dots", 47, 0.12)])
def test_the_first_tree_has_the_figures_of_the_story(lemons, model, count, iou):
    inputs = lemons.example.inputs
    truth, scores = (
        np.array(Image.open(files[0].open())) for files in (inputs.truth, inputs.predictions[model])
    )
    assert len(np.unique(truth[truth > 0])) == 51
    assert label(scores / 255 >= 0.5).max() == count
    sweeps = lemons.study.image_sweeps_at(model, "foreground", [0.5])
    assert (sweeps.objects.positives[0, 0], sweeps.objects.predicted[0, 0]) == (51, count)
    assert sweeps.pixels.iou[0, 0] == pytest.approx(iou, abs=0.005)
    assert sweeps.pixels.total().iou == pytest.approx(iou, abs=0.005)


def test_at_their_best_thresholds_dots_count_better_and_outlines_overlap_better(lemons):
    outlines, dots = (lemons.study.image_sweeps(m, "foreground") for m in ("outlines", "dots"))
    mistakes = [(each.objects.fp + each.objects.fn) for each in (outlines, dots)]
    assert (mistakes[1].min(axis=1) < mistakes[0].min(axis=1)).all()
    assert 3 * mistakes[1].sum(axis=0).min() < mistakes[0].sum(axis=0).min()
    errors = [COUNT_MAE.total(each.counts("objects")).min() for each in (outlines, dots)]
    assert errors[1] < errors[0]
    assert outlines.pixels.sum().iou.max() > dots.pixels.sum().iou.max() + 0.2


@pytest.mark.parametrize("model", ["outlines", "dots"])
def test_dragging_moves_both_measures(lemons, model):
    sweeps = lemons.study.image_sweeps_at(model, "foreground", [0.1, 0.3, 0.5, 0.7, 0.9])
    assert (np.diff(sweeps.pixels.predicted[0]) < 0).all()
    assert len(set(sweeps.objects.predicted[0])) >= 4


def test_every_tree_has_its_photo_and_the_files_are_the_same_each_time(lemons):
    assert [lemons.study.photo(tree).shape for tree in range(6)] == [(640, 768, 3)] * 6
    assert source_digests(EXAMPLES["lemons"].build().inputs) == lemons.study.digests
