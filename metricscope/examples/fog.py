"""The foggy mile: the model with the better average loses the truck when it matters.

Both models are simulated. `Sharp` draws close outlines, but as visibility falls towards the
truck's distance it sees less and less of it. `Steady` is always rougher, and only slowly worse.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

from metrics_core.arrays import FloatArray
from metricscope.examples import Example
from metricscope.examples.road_scene import (
    CLASSES,
    TRUCK,
    Scene,
    class_map,
    picture,
    random_scene,
)
from metricscope.examples.saving import image_file
from metricscope.project.settings import Settings
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import Inputs

_SEED = 100
_MILES, _FRAMES_A_MILE = 100, 2
_HAZE_THEN_FOG = (520, 430, 340, 270, 210, 160, 110, 35)  # metres, in the last miles


def build() -> Example:
    rng = np.random.default_rng(_SEED)
    meta = _journey(rng)
    frames = [_files(rng, name, metres) for name, metres in meta["visibility"].items()]
    photos, truth, sharp, steady = zip(*frames, strict=True)
    legend = "id,name\n" + "".join(f"{number},{name}\n" for number, name in enumerate(CLASSES))
    inputs = Inputs(
        {"Sharp": sharp, "Steady": steady},
        truth=truth,
        images=photos,
        meta=(InputFile("journey.csv", meta.to_csv(index_label="image").encode()),),
        names=(InputFile("legend.csv", legend.encode()),),
        choices={"group": "mile"},
    )
    return Example(inputs, Settings(unit="pixels"), label=CLASSES[TRUCK])


def _journey(rng: Generator) -> pd.DataFrame:
    clear = rng.integers(70, 301, _MILES - len(_HAZE_THEN_FOG)) * 10
    miles = pd.DataFrame(
        {
            "mile": np.arange(1, _MILES + 1),
            "visibility": np.append(clear, _HAZE_THEN_FOG),
            "speed": rng.integers(45, 71, _MILES),
        }
    )
    frames = miles.loc[miles.index.repeat(_FRAMES_A_MILE)]
    letters = [chr(ord("a") + frame) for frame in range(_FRAMES_A_MILE)]
    return frames.set_axis([f"mile_{mile:03}{each}" for mile in miles["mile"] for each in letters])


def _files(rng: Generator, name: object, visibility: float) -> tuple[InputFile, ...]:
    scene = random_scene(rng)
    truth = class_map(scene)
    murk = np.log(3000 / visibility)
    masks = (
        truth,
        _strayed(rng, _lose_truck(scene, truth, visibility), 0.55 + 0.06 * murk),
        _strayed(rng, truth, 1.9 + 0.42 * murk),
    )
    return (
        image_file(f"{name}.jpg", picture(scene, visibility)),
        *(image_file(f"{name}.png", Image.fromarray(mask)) for mask in masks),
    )


def _lose_truck(scene: Scene, truth: NDArray[np.uint8], visibility: float) -> NDArray[np.uint8]:
    """The pale trailer merges with the fog from the top down; what is behind it is seen instead."""
    rows = np.flatnonzero((truth == TRUCK).any(axis=1))
    lost = round(len(rows) / (1 + (visibility / 105) ** 4))
    if not lost:
        return truth
    cars = tuple(vehicle for vehicle in scene.vehicles if vehicle.kind != TRUCK)
    behind, edge = class_map(replace(scene, vehicles=cars)), rows[0] + lost
    return np.vstack([behind[:edge], truth[edge:]])


def _strayed(rng: Generator, mask: NDArray[np.uint8], pixels: float) -> NDArray[np.uint8]:
    """The mask with its outlines wandering by about this many pixels."""
    height, width = mask.shape

    def wander() -> FloatArray:
        coarse = Image.fromarray(rng.normal(0, pixels, (9, 16)).astype(np.float32))
        return np.asarray(coarse.resize((width, height), Image.Resampling.BILINEAR))

    rows = (np.arange(height, dtype=np.float32)[:, None] + 0.5 + wander()).astype(np.int32)
    columns = (np.arange(width, dtype=np.float32) + 0.5 + wander()).astype(np.int32)
    return np.asarray(mask.take(rows.clip(0, height - 1) * width + columns.clip(0, width - 1)))
