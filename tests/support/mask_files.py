"""Arrays as the files that people upload, and studies read from them."""

import io

import numpy as np
import tifffile
from PIL import Image

from metrics_core.policy import Policy
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study

VOC_PALETTE = np.array(
    [
        [
            sum((index >> 3 * bit + channel & 1) << 7 - bit for bit in range(3))
            for channel in range(3)
        ]
        for index in range(256)
    ],
    dtype=np.uint8,
)


def encoded(pixels, suffix=".png", palette=None, **options):
    stream = io.BytesIO()
    if suffix == ".npy":
        np.save(stream, pixels, **options)
    elif suffix == ".npz":
        np.savez_compressed(stream, **pixels if isinstance(pixels, dict) else {"only": pixels})
    elif suffix == ".tif":
        tifffile.imwrite(stream, pixels, **options)
    else:
        array = np.asarray(pixels)
        image = Image.fromarray(array.astype(np.uint8) if array.dtype == np.int64 else array)
        if palette is not None:
            image.putpalette(np.asarray(palette, dtype=np.uint8).ravel().tolist())
        image.save(stream, Image.registered_extensions()[suffix], **options)
    return stream.getvalue()


def file(name, content, **options):
    if isinstance(content, str):
        content = content.encode()
    if not isinstance(content, bytes):
        content = encoded(content, name[name.rindex(".") :], **options)
    return InputFile(name, content)


def files(arrays, suffix=".png", **options):
    """Named a, b, c and so on. Files that are ready pass through."""
    return tuple(
        each if isinstance(each, InputFile) else file(chr(97 + k) + suffix, each, **options)
        for k, each in enumerate(arrays)
    )


def study_of(truth, prediction, choices=None, **roles):
    """The one model is called m, unless `prediction` is a dict of several."""
    models = prediction if isinstance(prediction, dict) else {"m": prediction}
    return load_study(
        Inputs(
            {name: files(each) for name, each in models.items()},
            files(truth),
            choices={"kind": "masks", **(choices or {})},
            **{role: files(each) for role, each in roles.items()},
        )
    )


def guessed(study, key):
    return next(guess.value for guess in study.guesses if guess.key == key)


def noted(study, *words):
    return any(all(word in note for word in words) for note in study.notes)


def pixels_at(study, threshold=0.5, label="foreground", model="m"):
    counts = study.counts(model, label, Policy(threshold), "pixels")
    return counts.tp, counts.fp, counts.fn, counts.tn


def objects_at(study, threshold=0.5, label="foreground", model="m"):
    """True, predicted, found and outlined."""
    sweeps = study.image_sweeps_at(model, label, [threshold])
    total = sweeps.objects.total()
    return total.positives, total.predicted, total.tp, int(sweeps.outlined.sum())


def tally(truth, flagged):
    """tp, fp, fn and tn, written out."""
    truth, flagged = np.asarray(truth, dtype=bool), np.asarray(flagged, dtype=bool)
    cells = (truth & flagged, ~truth & flagged, truth & ~flagged, ~truth & ~flagged)
    return tuple(int(cell.sum()) for cell in cells)


def patches(seed, classes=3, shape=(12, 16)):
    """A class map in which every class has several regions."""
    coarse = np.random.default_rng(seed).integers(0, classes, (shape[0] // 2, shape[1] // 2))
    return np.kron(coarse, np.ones((2, 2), dtype=np.int64))


def disc(side=64, radius=20):
    rows, columns = np.ogrid[:side, :side]
    return np.hypot(rows - side / 2, columns - side / 2) <= radius


def blobs(random, count, shape=(40, 40)):
    """Up to nine discs that do not touch, numbered from 1."""
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    ids, cell = np.zeros(shape, dtype=np.int64), np.array(shape) / 3
    for number, place in enumerate(random.permutation(9)[:count], start=1):
        row, column = (np.array(divmod(place, 3)) + random.uniform(0.4, 0.6, 2)) * cell
        ids[np.hypot(rows - row, columns - column) <= random.uniform(0.2, 0.33) * min(cell)] = (
            number
        )
    return ids


def run_table(masks, order="F", relative=False):
    """Kaggle's runs of masks named a, b, c and so on."""
    lines = ["ImageId,EncodedPixels"]
    for k, mask in enumerate(masks):
        edges = np.flatnonzero(np.diff(mask.ravel(order), prepend=False, append=False))
        numbers = np.diff(edges, prepend=0)
        if not relative:
            numbers[::2] = edges[::2] + 1
        lines.append(f"{chr(97 + k)},{' '.join(map(str, numbers))}")
    return [file("runs.csv", "\n".join(lines))]
