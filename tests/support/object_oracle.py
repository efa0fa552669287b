"""The rules for objects, written out slowly with SciPy, and images and volumes to try them on."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy import ndimage
from scipy.optimize import linear_sum_assignment

from metrics_core import ObjectRules

# By connectivity: the number of axes, and along how many of them neighbours may differ.
NEIGHBOURS = {4: (2, 1), 8: (2, 2), 6: (3, 1), 18: (3, 2), 26: (3, 3)}
IN_IMAGES = ObjectRules()
seeds = st.integers(0, 2**32 - 1)


def rules_of(*connectivities):
    return st.builds(
        ObjectRules,
        connectivity=st.sampled_from(connectivities),
        min_area=st.sampled_from([1, 1, 2, 5]),
        iou=st.sampled_from([0.5, 0.5, 0.55, 0.75, 0.95]),
    )


any_rules, rules_with_volumes = rules_of(4, 8), rules_of(*NEIGHBOURS)


def components(mask, rules):
    structure = ndimage.generate_binary_structure(*NEIGHBOURS[rules.connectivity])
    labelled, _ = ndimage.label(mask, structure)
    objects = [labelled == k for k in range(1, labelled.max() + 1)]
    return [pixels for pixels in objects if pixels.sum() >= rules.min_area]


def objects_of(mask, rules):
    """One boolean image for each object, lowest id first."""
    ids = np.unique(mask[mask != 0])
    return [mask == k for k in ids] if len(ids) > 1 else components(mask != 0, rules)


def claim_of(blob, true):
    shared = [int((blob & pixels).sum()) for pixels in true]
    enough = Fraction(sum(shared), int(blob.sum())) >= Fraction(1, 10)
    return shared.index(max(shared)) if enough else None


def is_seen(pixels, predicted):
    return 2 * sum(int((pixels & blob).sum()) for blob in predicted) >= pixels.sum()


def figures_of(true, predicted, rules):
    """The fields of `ObjectFigures`. The sum of IoUs is compared to within its fixed point."""
    claims = [claim for blob in predicted if (claim := claim_of(blob, true)) is not None]
    missed = [pixels for k, pixels in enumerate(true) if k not in claims]
    ious = np.zeros((len(true), len(predicted)), dtype=object)
    for i, j in np.ndindex(ious.shape):
        if shared := int((true[i] & predicted[j]).sum()):
            ious[i, j] = Fraction(shared, int((true[i] | predicted[j]).sum()))

    def matched(least):
        close = ious >= least
        return int(close[linear_sum_assignment(close, maximize=True)].sum())

    return {
        "predicted": len(predicted),
        "found": len(set(claims)),
        "outlined": matched(Fraction(str(rules.iou))),
        "merged": sum(is_seen(pixels, predicted) for pixels in missed),
        "split": sum(claim in claims[:k] for k, claim in enumerate(claims)),
        "matches": sum(matched(Fraction(percent, 100)) for percent in range(50, 100, 5)),
        "iou_sum": pytest.approx(float(ious[ious > Fraction(1, 2)].sum()), abs=1e-8),
    }


def judged(true, predicted, rules):
    """The numbers of true, predicted, found and outlined objects."""
    figures = figures_of(true, predicted, rules)
    return len(true), figures["predicted"], figures["found"], figures["outlined"]


def random_scene(seed, rules=IN_IMAGES, steps=5):
    """Instance truth and whole scores below `steps`: small, so ties and exact halves abound."""
    rng = np.random.default_rng(seed)
    ndim, _ = NEIGHBOURS[rules.connectivity]
    shape = tuple(rng.integers(1, rng.choice([4, 9, 18] if ndim == 2 else [3, 5, 8]), ndim))
    truth = np.zeros(shape, dtype=np.int64)
    for object_id in rng.choice([1, 2, 3, 7, 40, 255, 2**31, 2**40], rng.integers(0, 9)):
        corner = rng.integers(0, shape)
        truth[tuple(map(slice, corner, corner + rng.integers(1, 5, ndim)))] = object_id
    field = ndimage.gaussian_filter(rng.normal(size=shape), rng.choice([0, 0.7]))
    field += rng.choice([0, 1, 3]) * (truth > 0) + rng.choice([-1, 0, 1])
    return truth, np.clip(np.rint(field * steps / 3), 0, steps - 1).astype(np.uint8)
