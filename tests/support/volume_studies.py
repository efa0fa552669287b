"""One small synthetic volume with its scores, and what the tests of its readers ask."""

import numpy as np
import pytest

from metricscope.errors import InputError
from tests.support.mask_files import file, study_of, tally
from tests.support.volume_files import boxes, scan_file

IDS = boxes()
SCORES = np.where(np.roll(IDS, 1, axis=2) > 0, 0.9, 0.1).astype(np.float32)
RIGHT = tally(IDS, SCORES > 0.5)
YES = {"volumes": "yes"}
TRUTH, ARRAY = scan_file("a.nii.gz", IDS), file("a.npy", SCORES)


def refusal(*arguments, **roles):
    with pytest.raises(InputError) as refused:
        study_of(*arguments, **roles)
    return refused.value


def spacing_of(study):
    return study.pixels.pair("m", 0).spacing, study.length_unit
