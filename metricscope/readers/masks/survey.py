"""What the masks of one source have in common."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from metrics_core.grid import full_scale
from metrics_core.regions import areas, runs
from metricscope.readers.masks.layers import MaskFile
from metricscope.readers.masks.stored import GREY_TO_COLOUR
from metricscope.study.masks.source import Profile, value_text

T = TypeVar("T")

FEW_VALUES = 32
WHITE = 0xFFFFFF
_MASKS_EXAMINED = 8
_PIXELS_EXAMINED = 16_000_000
_RUNS_EXAMINED = 4_000_000
_SHARE_IN_ONE_REGION = 0.7
# In a score map a rare value is one region too, but only a pixel or two of it.
_SMALLEST_TYPICAL_OBJECT = 4
_SHARE_OF_GRADUAL_STEPS = 0.9
_SHARE_ON_SLOPES = 0.7


def spread(items: Sequence[T], most: int) -> list[T]:
    """At most this many, evenly spaced from the first to the last."""
    positions = np.linspace(0, len(items) - 1, min(most, len(items)))
    return [items[round(position)] for position in positions]


@dataclass(frozen=True, eq=False)
class Survey:
    """With `colours`, values are colours as 0xRRGGBB; else they are greys or palette indices.

    `left_out` is a value that the user said to ignore.
    """

    name: str
    files: Sequence[MaskFile]
    profiles: Sequence[Profile]
    colours: bool = False
    left_out: int | None = None

    @cached_property
    def value_sets(self) -> list[tuple[int, ...]]:
        held = map(self.held, self.profiles)
        if self.left_out is None:
            return list(held)
        return [tuple(value for value in values if value != self.left_out) for values in held]

    @cached_property
    def values(self) -> frozenset[int]:
        return frozenset[int]().union(*self.value_sets)

    @property
    def few(self) -> bool:
        return len(self.values) <= FEW_VALUES

    @property
    def stacked(self) -> bool:
        return self.profiles[0].form == "stack"

    @property
    def fractions(self) -> bool:
        return any(profile.fractions for profile in self.profiles)

    @property
    def lossy(self) -> bool:
        return any(profile.lossy for profile in self.profiles)

    @property
    def voc(self) -> bool:
        return any(profile.voc for profile in self.profiles)

    @property
    def coloured(self) -> bool:
        return any(profile.form in ("palette", "colour") for profile in self.profiles)

    @cached_property
    def palette(self) -> dict[int, int]:
        """The colour of each palette index in use."""
        return dict(self._palette_entries)

    @property
    def needs_colours(self) -> bool:
        """Whether some masks are in full colour, or their palettes disagree about the indices."""
        entries = self._palette_entries
        agree = len(entries) == len(self.palette)
        return not agree or any(p.form == "colour" and not p.lossy for p in self.profiles)

    @property
    def step(self) -> int:
        """What grey of 2 or 4 bits was multiplied by, if every mask has that depth."""
        depths = {profile.bits for profile in self.profiles}
        bits = depths.pop() if len(depths) == 1 else None
        return 1 if bits is None else 255 // ((1 << bits) - 1)

    @property
    def background(self) -> int:
        if 0 in self.values or len(self.values) < 2:
            return WHITE if self.colours and self.values == {WHITE} else 0
        if self.colours:
            return WHITE if WHITE in self.values else min(self.values, key=_brightness)
        return min(self.values) if len(self.values) == 2 else min(0, *self.values)

    @property
    def shared(self) -> bool:
        """Whether most values, the background apart, occur in several masks."""
        uses = Counter(value for values in self.value_sets for value in values)
        uses.pop(self.background, None)
        return 2 * sum(count > 1 for count in uses.values()) >= len(uses)

    @cached_property
    def one_region_each(self) -> bool:
        """Whether each value forms about one region, in masks from the richest to the poorest."""
        filled = [i for i, values in enumerate(self.value_sets) if len(values) > 1]
        filled.sort(key=lambda index: -len(self.value_sets[index]))
        single = total = pixels = 0
        for index in spread(filled, _MASKS_EXAMINED):
            stored = self.files[index].open().stored
            codes = stored.colours() if self.colours else stored.values
            whole = _in_one_region(codes, self.background, self.left_out, not self.coloured)
            single, total = single + int(whole.sum()), total + len(whole)
            if (pixels := pixels + codes.size) > _PIXELS_EXAMINED:
                break
        return single >= _SHARE_IN_ONE_REGION * total

    @property
    def anti_aliased(self) -> bool:
        """Whether these are black and white masks whose only greys smooth the edges."""
        white = full_scale(self.profiles[0].dtype) or 255
        greys = self.values - {0, white}
        if self.coloured or len(greys) < 3 or not {0, white} <= self.values:
            return False
        if not any(white / 4 < grey < white * 3 / 4 for grey in greys):
            return False
        richest = max(range(len(self.files)), key=lambda index: len(self.value_sets[index]))
        return _only_on_slopes(self.files[richest].open().stored.values, white)

    def held(self, profile: Profile) -> tuple[int, ...]:
        if self.colours and profile.form == "grey":
            return tuple(value * GREY_TO_COLOUR for value in profile.values)
        return profile.colours if self.colours and profile.form == "palette" else profile.values

    def text(self, value: int) -> str:
        return value_text(value, self.colours)

    @cached_property
    def _palette_entries(self) -> set[tuple[int, int]]:
        return {pair for p in self.profiles for pair in zip(p.values, p.colours, strict=False)}


def _brightness(colour: int) -> int:
    return sum((colour & WHITE).to_bytes(3))


def _in_one_region(
    codes: NDArray[Any], background: int, left_out: int | None, could_be_scores: bool
) -> NDArray[np.bool_]:
    """For each value but the background, whether it looks like one object."""
    from skimage.measure import label

    codes = _bounded(codes)
    starts, lengths = runs(codes)
    run_values = codes.take(starts)
    values, ranks = np.unique(run_values, return_inverse=True)
    counted = (values != background) & (values != left_out)
    ids = np.repeat(((ranks + 1) * counted[ranks]).astype(np.int32), lengths).reshape(codes.shape)
    if could_be_scores and len(values) > FEW_VALUES:
        specks = np.median(areas(ids, len(values))[1:]) < _SMALLEST_TYPICAL_OBJECT
        if specks or _is_gradual(ids):
            return np.zeros(len(values), dtype=bool)
    regions, count = label(ids, connectivity=ids.ndim, return_num=True)
    owners = np.zeros(count + 1, dtype=np.int64)
    owners[regions.take(starts)] = ids.take(starts)
    return np.asarray((np.bincount(owners, minlength=len(values) + 1)[1:] == 1)[counted])


def _bounded(codes: NDArray[Any]) -> NDArray[Any]:
    """Of a volume that changes too often to be examined whole, the slices where it changes most."""
    if codes.ndim == 2:
        return codes
    changes = np.array([np.count_nonzero(plane[:, 1:] != plane[:, :-1]) for plane in codes])
    depth = max(1, _RUNS_EXAMINED // max(changes.max(), 1))
    if changes.sum() <= _RUNS_EXAMINED:
        return codes
    first = int(np.convolve(changes, np.ones(depth), "valid").argmax())
    return codes[first : first + depth]


def _only_on_slopes(values: NDArray[Any], white: int) -> bool:
    """Whether the mid-greys lie between a darker and a brighter pixel, and are outnumbered."""
    values = _bounded(values).reshape(-1, values.shape[-1])
    inner = values[1:-1, 1:-1]
    rows, columns = np.nonzero((inner > white / 4) & (inner < white * 3 / 4))
    if not 0 < len(rows) < values.size / 4:
        return False
    around = np.array([values[rows + i, columns + j] for i, j in ((0, 1), (2, 1), (1, 0), (1, 2))])
    greys = inner[rows, columns]
    sloping = (around.min(axis=0) < greys) & (greys < around.max(axis=0))
    return bool(sloping.mean() >= _SHARE_ON_SLOPES)


def _is_gradual(ranks: NDArray[np.int32]) -> bool:
    """Whether values border only the next value up or down, like the bands of a smooth slope."""
    gradual = changes = 0
    for plane in ranks.reshape(-1, *ranks.shape[-2:]):
        steps = np.abs(np.concatenate([np.diff(plane, axis=axis).ravel() for axis in (0, 1)]))
        gradual += int(np.count_nonzero(steps == 1))
        changes += int(np.count_nonzero(steps))
    return gradual > _SHARE_OF_GRADUAL_STEPS * changes
