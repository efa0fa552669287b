"""What the engine asks of a mask, whatever it is stored in. The readers provide it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from numpy.typing import NDArray

from metrics_core.arrays import BoolArray

Extent = tuple[int, ...]  # (height, width), or for a volume (depth, height, width)
Storage = Literal["grey", "palette", "colour", "stack"]
# Names, and each pixel's position among them.
ClassMap = tuple[list[str], NDArray[Any]]


@dataclass(frozen=True)
class Profile:
    """The few facts about one mask's values from which the meaning of a whole set is decided.

    `values` stops one past the most classes in an image; for a palette, `colours` are theirs.
    `landmarks` are values from all over a range that may hold outliers.
    """

    shape: tuple[int, ...]
    dtype: str
    form: Storage
    low: float
    high: float
    landmarks: tuple[float, ...]
    fractions: bool
    values: tuple[int, ...]
    colours: tuple[int, ...]
    voc: bool
    lossy: bool
    mid_greys: bool
    bits: int | None
    no_data: bool


def value_text(value: int, colours: bool) -> str:
    return f"#{value:06x}" if colours else str(value)


@dataclass(frozen=True)
class Meaning:
    """How to read every mask of one source.

    `kind` is binary, soft, instances, classes, scores or (of valid pixels) region. `label` names
    the one label of a study with no classes. `names` holds the class of each value, plane along
    `axis` or kind of shape. `rest` is the class of the pixels that nothing covers.
    If `inverted`, the one label is where the mask is not, or where its scores are low: those
    that are not fractions of white are then taken from `mirror`.
    `spacing` is the user's, in `unit`, and overrules what the files say.
    """

    kind: str
    label: str | None = None
    colours: bool = False
    background: int = 0
    ignore: int | None = None
    step: int = 1
    names: dict[int, str] = field(default_factory=dict)
    axis: int | None = None
    planes: int = 1
    rest: str | None = None
    rest_below: float = 0.5
    inverted: bool = False
    mirror: int = 1
    spacing: tuple[float, ...] | None = None
    unit: str | None = None

    @property
    def hard(self) -> bool:
        return self.kind != "scores"

    def name(self, value: int) -> str:
        value //= self.step
        return self.names.get(value) or value_text(value, self.colours)


class Layers(ABC):
    """A plane is bool, instance ids or scores, according to the meaning."""

    shape: Extent
    labels: list[str]
    # The pixels for which the file says that it has no value.
    no_data: BoolArray | None = None
    # From one pixel's centre to the next along each axis of `shape`, in `unit`: mm, µm or unknown.
    spacing: tuple[float, ...] | None = None
    unit: str | None = None

    @abstractmethod
    def plane(self, label: str) -> NDArray[Any] | None:
        """None if the mask has nothing of this label."""

    def ignored(self, label: str | None = None) -> BoolArray | None:
        """The pixels that do not count, for one label or for all."""
        return None

    def class_map(self) -> ClassMap | None:
        """Each pixel's one class, where there are classes."""
        return None


class OpenMask(Protocol):
    @property
    def name(self) -> str: ...

    def profile(self) -> Profile | None:
        """None for drawn outlines, whose meaning is known."""

    def layers(self, meaning: Meaning, shape: Extent | None) -> Layers | None:
        """`shape` serves a mask that has no size of its own; None if that leaves it unknown."""


class Mask(Protocol):
    """One image's mask, in a file of its own or drawn in an annotation file."""

    @property
    def name(self) -> str: ...

    def digest(self) -> str: ...

    def open(self) -> OpenMask: ...

    def portable(self) -> "Mask":
        """The same with its bytes in it, for a worker that cannot see our disk."""
