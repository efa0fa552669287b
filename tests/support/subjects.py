"""Small studies of one label, as the subject of a view."""

import numpy as np

from metricscope.project.settings import Settings
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.views.subject import Subject
from tests.support.mask_files import file


def subject_of(truth, scores, **settings):
    inputs = Inputs(
        {"m": (file("m.npy", scores),)}, truth=(file("t.npy", np.array(truth, np.uint8)),)
    )
    study = load_study(inputs)
    return Subject(study, "m", study.labels[0], Settings(**settings))


def noisy(rows=600, **settings):
    rng = np.random.default_rng(1)
    truth = rng.random(rows) < 0.3
    return subject_of(truth, 1 / (1 + np.exp(-rng.normal(4 * truth - 2, 1.3))), **settings)
