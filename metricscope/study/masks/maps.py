"""One label of a prediction, as a recipe takes it."""

import numpy as np

from metrics_core.splitting import Map
from metricscope.study.masks.source import Layers, Meaning


def map_of(layers: Layers, meaning: Meaning, label: str) -> Map:
    plane = layers.plane(label)
    if plane is not None:
        return Map(plane, meaning.hard)
    # A hard mask still scores 0 there; NaN is under every threshold.
    nothing = False if meaning.hard else np.float16(np.nan)
    return Map(np.broadcast_to(nothing, layers.shape), meaning.hard)
