"""What is done to a photo. It is height x width x channels, with values from 0 to 1."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from metrics_core.arrays import FloatArray

Condition = Callable[[FloatArray, float, np.random.Generator], FloatArray]
STRENGTHS = (1, 2, 3, 4, 5)
# Blur grows with a photo's shorter side, once that is longer than this.
_SIDE = 256
_FOG_GREY, _FOG_BANKS = 0.85, 5
_PATCHES_A_SIDE = 8


def _blurred(photo: FloatArray, sigma: float, _: np.random.Generator) -> FloatArray:
    sigma *= max(1, min(photo.shape[:2]) / _SIDE)
    return np.asarray(ndimage.gaussian_filter(photo, (sigma, sigma, 0)))


def _noisy(photo: FloatArray, spread: float, random: np.random.Generator) -> FloatArray:
    return photo + spread * random.standard_normal(photo.shape, dtype=np.float32)


def _foggy(photo: FloatArray, depth: float, random: np.random.Generator) -> FloatArray:
    """Light falls off exponentially through fog, whose depth varies smoothly over the photo."""
    banks = random.uniform(0.5, 1.5, (_FOG_BANKS, _FOG_BANKS)).astype(np.float32)
    density = ndimage.zoom(banks, np.divide(photo.shape[:2], _FOG_BANKS), mode="nearest")
    through = np.exp(-depth * density)[..., None]
    return np.asarray(photo * through + _FOG_GREY * (1 - through))


def _faded(photo: FloatArray, kept: float, _: np.random.Generator) -> FloatArray:
    return np.asarray(photo.mean() + kept * (photo - photo.mean()))


def _occluded(photo: FloatArray, share: float, random: np.random.Generator) -> FloatArray:
    """Patches of the photo's mean colour cover this share of it."""
    order = random.permutation(_PATCHES_A_SIDE**2).reshape(_PATCHES_A_SIDE, -1)
    rows, columns = (np.arange(size) * _PATCHES_A_SIDE // size for size in photo.shape[:2])
    hidden = order[np.ix_(rows, columns)] < round(share * order.size)
    return np.where(hidden[..., None], photo.mean(axis=(0, 1)), photo)


# Each kind, and its amount at each strength.
KINDS: dict[str, tuple[Condition, tuple[float, ...]]] = {
    "blur": (_blurred, (0.5, 1, 2, 3, 5)),
    "noise": (_noisy, (0.02, 0.05, 0.1, 0.18, 0.3)),
    "fog": (_foggy, (0.15, 0.4, 0.8, 1.3, 2)),
    "low contrast": (_faded, (0.8, 0.6, 0.4, 0.2, 0.1)),
    "occlusion": (_occluded, (0.05, 0.1, 0.2, 0.3, 0.45)),
}


def worsened(photo: FloatArray, kind: str, strength: int, seed: list[int]) -> FloatArray:
    """A kind's strengths share their random numbers, so each is the one before made worse."""
    condition, amounts = KINDS[kind]
    random = np.random.default_rng([*seed, list(KINDS).index(kind)])
    return np.clip(condition(photo, amounts[strength - 1], random), 0, 1)
