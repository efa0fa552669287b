"""Synthetic discs that touch, with a map of their outlines and one of their centres."""

from argparse import ArgumentParser

import numpy as np

from metricscope.cli import inputs
from metricscope.decide.record import decision_json
from tests.support.mask_files import encoded, study_of

# The centres in each image. At 0.5 the outlines are two, one and two patches.
CENTRES = {
    "a": [(12, 12), (12, 25), (32, 40)],
    "b": [(20, 14), (20, 27), (20, 40)],
    "c": [(10, 10), (30, 40)],
}
RADIUS = 8


def discs(centres, shape=(44, 56)):
    """True ids, and the two maps as floats."""
    places = np.moveaxis(np.indices(shape), 0, -1)
    distances = np.array([np.linalg.norm(places - centre, axis=-1) for centre in centres])
    nearest = distances.min(axis=0)
    ids = (distances.argmin(axis=0) + 1) * (nearest <= RADIUS)
    outlines, middles = (np.clip(1 - nearest / reach, 0, 1) for reach in (2 * RADIUS, RADIUS))
    return ids.astype(np.uint16), outlines, middles


def write_discs(folder):
    """The flags that load them, as 8-bit PNGs."""
    for name, centres in CENTRES.items():
        ids, *maps = discs(centres)
        each = [ids, *(np.rint(255 * scores).astype(np.uint8) for scores in maps)]
        for source, pixels in zip(("truth", "outlines", "centres"), each, strict=True):
            (folder / source).mkdir(exist_ok=True)
            (folder / source / f"{name}.png").write_bytes(encoded(pixels))
    return [
        "--truth",
        folder / "truth",
        "--pred",
        folder / "outlines",
        "--pred",
        folder / "centres",
    ]


def write_decision(path, *flags):
    """The decision that these files and flags put in use, with no recommendation applied."""
    parser = ArgumentParser()
    inputs.add_input_arguments(parser)
    project, study = inputs.read(parser.parse_args([*map(str, flags)]))
    path.write_bytes(decision_json(study, project.settings, project.choices))
    return path


def study_named(*models):
    truth, *maps = zip(*map(discs, CENTRES.values()), strict=True)
    arrays = ([np.rint(255 * each).astype(np.uint8) for each in scores] for scores in maps)
    return study_of(truth, dict(zip(models, arrays, strict=False)))
