"""The nuclei data set, as arrays."""

import numpy as np
from PIL import Image

from benchmarks.harness import DATA


def load_nuclei(model: str = "outlines") -> list[tuple[np.ndarray, np.ndarray]]:
    """Each image's instance truth and the model's 8-bit map."""
    folder = DATA / "nuclei"
    return [
        (np.array(Image.open(path)), np.array(Image.open(folder / model / path.name)))
        for path in sorted((folder / "truth").glob("*.png"))
    ]
