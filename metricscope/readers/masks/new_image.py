"""One image that has no truth: a model's mask and its seeds, opened on one grid."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from metrics_core import ObjectRules
from metrics_core.policy import Policy
from metrics_core.regions import Ids
from metrics_core.splitting import Map, Splitter
from metricscope.errors import InputError
from metricscope.readers.images.arrays import flat_error, size_text
from metricscope.readers.images.frames import Turn
from metricscope.readers.masks.layers import MaskFile
from metricscope.readers.masks.new_values import check_alike
from metricscope.readers.masks.placing import Anchor, is_placed
from metricscope.readers.masks.recorded import Recorded
from metricscope.study.masks.maps import map_of
from metricscope.study.masks.pair import Case
from metricscope.study.masks.resizing import Resized
from metricscope.study.masks.room import room_for
from metricscope.study.masks.source import Layers, Meaning


@dataclass(frozen=True)
class NewMask:
    mask: MaskFile
    how: Recorded

    @property
    def is_reversed(self) -> bool:
        """Whether it is an array that was saved as x, y, z."""
        return self.how.arrays and self.how.turn_of(self.mask) is not None

    def layers(self) -> Layers:
        opened = self.mask.open()
        check_alike(self.mask.name, opened.profile(), self.how)
        layers = opened.layers(self.how.meaning, None)
        if len(layers.shape) < 2 + self.mask.volume:
            raise flat_error(self.mask.name, layers.shape)
        return layers


@dataclass(frozen=True, eq=False)
class Opened:
    """`seeds` are by model, and on the grid of its `own`. `spacing` is that after the `turn`."""

    own: tuple[Layers, Meaning]
    seeds: Mapping[str, tuple[Layers, Meaning]]
    rules: ObjectRules
    turn: Turn
    spacing: tuple[float, ...] | None

    @property
    def labels(self) -> list[str]:
        return self.own[0].labels

    @property
    def states_spacing(self) -> bool:
        return self.own[0].spacing is not None

    def objects(self, label: str, policy: Policy) -> Ids:
        """As the file is stored. They are found as the truth lay, since order settles ties."""

        def turned(layers: Layers, meaning: Meaning) -> Map:
            own = map_of(layers, meaning, label)
            return replace(own, values=np.ascontiguousarray(self.turn.of(own.values)))

        left_out = self.own[0].no_data
        splitter = Splitter(
            turned(*self.own),
            self.rules,
            others={model: turned(*each) for model, each in self.seeds.items()},
            valid=None if left_out is None else ~self.turn.of(left_out),
            spacing=self.spacing,
        )
        ids = splitter.objects(policy).ids
        return np.flip(ids, self.turn.flips).transpose(np.argsort(self.turn.order))


@dataclass(frozen=True, eq=False)
class NewImage:
    """`spacing` is the user's. With `resize`, seeds of another size are fitted to its own."""

    id: str
    own: NewMask
    seeds: Mapping[str, NewMask]
    rules: ObjectRules
    spacing: tuple[float, ...] | None
    resize: bool

    @property
    def mask(self) -> MaskFile:
        return self.own.mask

    @contextmanager
    def opened(self) -> Iterator[Opened]:
        """Large volumes wait for one another, to bound the memory."""
        with room_for(self.mask.header().shape if self.mask.volume else None):
            own, how = self.own.layers(), self.own.how
            seeds = {
                model: (self._fitted(each, own), each.how.meaning)
                for model, each in self.seeds.items()
            }
            turn = how.turn_of(self.mask) or Turn(tuple(range(len(own.shape))))
            stated = own.spacing and tuple(own.spacing[axis] for axis in turn.order)
            if not (self.mask.volume or how.spacing):
                stated = None  # The labelled ones were split in pixels, whatever they stated.
            spacing = self.spacing or stated or how.spacing
            yield Opened((own, how.meaning), seeds, self.rules, turn, spacing)

    def _fitted(self, seeds: NewMask, own: Layers) -> Layers:
        if is_placed(Case(self.mask, {"seeds": seeds.mask})):
            anchor = Anchor(self.mask.name, own.shape, self.mask.header().frame)
            reverse = seeds.is_reversed != self.own.is_reversed
            turn = anchor.turn(seeds.mask.name, seeds.mask.header(), reverse)
            seeds = replace(seeds, mask=replace(seeds.mask, turn=turn))
        layers = seeds.layers()
        if layers.shape == own.shape:
            return layers
        if not self.resize:
            sizes = size_text(layers.shape), size_text(own.shape)
            cause = f"has seeds of {sizes[0]} for {self.mask.name}, which is {sizes[1]}"
            raise InputError(seeds.mask.name, cause, "Save both models' masks at one size.")
        return Resized(layers, own.shape, seeds.how.meaning.hard)
