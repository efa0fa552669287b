"""Lemons: the model with the better outlines gives the worse count.

Both models are simulated. `outlines` traces the fruit closely but runs touching lemons together.
`dots` marks each centre and is unsure of a few. Both are a little tempted by yellowed leaves.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

from metrics_core.arrays import FloatArray
from metricscope.examples import Example
from metricscope.examples.lemon_tree import HEIGHT, WIDTH, Oval, hang, picture
from metricscope.examples.saving import image_file
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import Inputs

_SEED = 51
_YELLOWED_LEAVES = 7


@dataclass(frozen=True)
class Tree:
    """`faint` lemons get a weak dot. `wobble` is how far outlines stray, in pixels."""

    singles: int
    pairs: int
    triples: int
    faint: int
    wobble: float


_TREES = (
    Tree(singles=29, pairs=8, triples=2, faint=4, wobble=0.72),
    Tree(singles=26, pairs=4, triples=0, faint=2, wobble=0.8),
    Tree(singles=15, pairs=9, triples=3, faint=3, wobble=0.4),
    Tree(singles=19, pairs=2, triples=0, faint=1, wobble=0.5),
    Tree(singles=28, pairs=6, triples=1, faint=3, wobble=0.9),
    Tree(singles=20, pairs=7, triples=1, faint=2, wobble=0.6),
)


def build() -> Example:
    trees = [_files(number, tree) for number, tree in enumerate(_TREES, 1)]
    photos, truth, outlines, dots = zip(*trees, strict=True)
    return Example(
        Inputs({"outlines": outlines, "dots": dots}, truth=truth, images=photos), image=0
    )


def _files(number: int, tree: Tree) -> tuple[InputFile, ...]:
    rng = np.random.default_rng([_SEED, number])
    sizes = [3] * tree.triples + [2] * tree.pairs + [1] * (tree.singles + _YELLOWED_LEAVES)
    hung = hang(rng, sizes)
    bunches, leaves = hung[:-_YELLOWED_LEAVES], [leaf for (leaf,) in hung[-_YELLOWED_LEAVES:]]
    lemons = [lemon for bunch in bunches for lemon in bunch]
    masks = (
        _truth(lemons),
        _as_bytes(_outlines(rng, bunches, leaves, tree.wobble)),
        _as_bytes(_dots(rng, lemons, leaves, tree.faint)),
    )
    return (
        image_file(f"tree_{number}.jpg", picture(rng, lemons, leaves)),
        *(image_file(f"tree_{number}.png", Image.fromarray(m)) for m in masks),
    )


def _truth(lemons: list[Oval]) -> NDArray[np.uint8]:
    ids = np.zeros((HEIGHT, WIDTH), np.uint8)
    for number, lemon in enumerate(lemons, 1):
        window, depth = lemon.depth()
        ids[window][depth >= 0] = number
    return ids


def _outlines(
    rng: Generator, bunches: list[list[Oval]], leaves: list[Oval], wobble: float
) -> FloatArray:
    """Soft edges add up where lemons touch, so no dip parts them."""
    cover, confidence, nearest = np.zeros((3, HEIGHT, WIDTH), np.float32)
    seen = [(bunch, 0.99 - 0.3 * rng.random() ** 2) for bunch in bunches]
    seen += [([replace(leaf, size=9)], rng.uniform(0.15, 0.48)) for leaf in leaves]
    for bunch, sureness in seen:
        for lemon in bunch:
            dx, dy = rng.normal(0, wobble, 2)
            window, depth = replace(lemon, x=lemon.x + dx, y=lemon.y + dy).depth()
            soft = 1 / (1 + np.exp(-(depth + 0.45) / 1.5))
            cover[window] += soft
            confidence[window][soft > nearest[window]] = sureness
            nearest[window] = np.maximum(nearest[window], soft)
    return np.asarray(np.minimum(cover, 1) * confidence)


def _dots(rng: Generator, lemons: list[Oval], leaves: list[Oval], faint: int) -> FloatArray:
    scores = np.zeros((HEIGHT, WIDTH), np.float32)
    peaks = 0.99 - 0.4 * rng.random(len(lemons)) ** 2
    peaks[rng.choice(len(lemons), faint, replace=False)] = rng.uniform(0.2, 0.47, faint)
    leaf_peaks = rng.uniform(0.08, 0.38, len(leaves))
    for oval, peak in zip([*lemons, *leaves], [*peaks, *leaf_peaks], strict=True):
        window, dx, dy = oval.surroundings()
        dot = peak * (1 - (dx**2 + dy**2) / (0.505 * oval.size) ** 2)
        scores[window] = np.maximum(scores[window], dot)
    return scores


def _as_bytes(scores: FloatArray) -> NDArray[np.uint8]:
    return np.rint(scores * 255).astype(np.uint8)
