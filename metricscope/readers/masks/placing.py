"""The masks of one image on one grid: turned as their headers say, or else refused."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

from metricscope.errors import Guess, InputError
from metricscope.formatting import listed, plural
from metricscope.readers.formats import NIFTI, NRRD
from metricscope.readers.images.arrays import flat_error, size_text
from metricscope.readers.images.frames import Frame, Turn, difference, turn_onto
from metricscope.readers.images.raster import Header
from metricscope.readers.masks.layers import MaskFile
from metricscope.readers.masks.sources import TRUTH
from metricscope.readers.masks.volumes import Space
from metricscope.readers.reading import Reading
from metricscope.study.masks.pair import Case
from metricscope.study.masks.source import Extent, Mask

AXIS_ORDER = "axis-order"
SCAN_SUFFIXES = (*NIFTI.suffixes, *NRRD.suffixes)
_ORDERS = (("xyz", "as nibabel and pynrrd do (xyz)"), ("zyx", "as SimpleITK does (zyx)"))


class Role(NamedTuple):
    name: str
    is_model: bool = False


_TRUTH, _VALID = Role(TRUTH), Role("valid")
Headers = dict[Role, Header]


@dataclass(frozen=True)
class Anchor:
    """The grid that an image's files must share. `name` is the file that it is taken from."""

    name: str
    shape: Extent
    frame: Frame

    def turn(self, name: str, header: Header, reverse: bool = False) -> Turn:
        """What puts a file on this grid. With `reverse`, it is an array whose axes are x, y, z."""
        axes = len(self.shape)
        if len(header.shape) < axes:
            raise flat_error(name, header.shape)
        nearest: Turn | None = _plain_turn(axes, reverse)
        if header.frame.steps and self.frame.steps:
            nearest = turn_onto(header.frame, self.frame)
        turns = [replace(nearest or _plain_turn(axes), first=k) for k in _starts(header, axes)]
        turn = next((each for each in turns if each.shape(header.shape) == self.shape), None)
        if nearest is None or turn is None:
            differs: str | None = "shape" if nearest else "direction"
        elif not (differs := difference(header.frame, turn, self.frame, self.shape)):
            return turn
        own = _described(header.shape, header.frame, differs)
        if turns[0].shape(header.shape) != header.shape[-axes:] and differs == "shape":
            own += f" ({size_text(turns[0].shape(header.shape))} once turned)"
        cause = (
            f"is on another grid than {self.name}, with another {differs}: {own} against "
            f"{_described(self.shape, self.frame, differs)}"
        )
        fix = f"Resample it onto the grid of {self.name}, and save it with that file's header."
        if len(header.shape) > axes and _has_classes_within(header.shape, self.shape):
            fix = "Save it with its classes as the first or the last axis."
        raise InputError(name, cause, fix)


def _has_classes_within(shape: Extent, space: Extent) -> bool:
    return any(shape[:axis] + shape[axis + 1 :] == space for axis in range(1, len(space)))


def _plain_turn(axes: int, reverse: bool = False) -> Turn:
    return Turn(tuple(range(axes))[:: -1 if reverse else 1])


def _starts(header: Header, axes: int) -> tuple[int, ...]:
    """Where the axes of space may begin, as one of classes may be first or last."""
    if len(header.shape) == axes or header.colour:
        return (0,)
    return (1,) if header.frame.steps else (1, 0)


def _described(shape: Extent, frame: Frame, differs: str | None) -> str:
    words, unit = size_text(shape), f" {frame.unit}" if frame.unit else ""
    if differs == "origin" and frame.origin:
        return f"{words} from ({', '.join(f'{each + 0:g}' for each in frame.origin)}){unit}"
    if differs != "direction" and frame.spacing:
        return f"{words} spaced {','.join(f'{each:g}' for each in frame.spacing)}{unit}"
    return words


def is_placed(case: Case) -> bool:
    """Flat pictures and arrays have no grid but their size, which is compared later."""
    files = [mask for mask in _masks(case).values() if isinstance(mask, MaskFile)]
    return any(mask.volume or mask.file.suffix in SCAN_SUFFIXES for mask in files)


def placed(cases: Sequence[Case], space: Space, reading: Reading) -> list[Case]:
    """Only headers are read. A case of volumes gets its `shape`."""
    if space.volume:
        cases = [_with(case, {s: as_volume(m) for s, m in _masks(case).items()}) for case in cases]
    headers = [_headers(case) if is_placed(case) else {} for case in cases]
    sources = dict.fromkeys(source for each in headers for source in each)
    reverse = {source: _is_reversed(source, headers, space.axes, reading) for source in sources}
    done = [
        _placed(case, own, reverse, space.axes) if _has_grid(own, space.axes) else case
        for case, own in zip(cases, headers, strict=True)
    ]
    for source in sources:
        _note(source, done, headers, reading)
    return done


def arrays_are_reversed(case: Case, reading: Reading) -> bool:
    """Of a placed case: as its first array is, or with only scans as the user says."""
    headers = _headers(case)
    for role, header in headers.items():
        if header.bare:
            return cast(MaskFile, _masks(case)[role]).turn is not None
    return any(each.scan for each in headers.values()) and reading.chosen(AXIS_ORDER) == "xyz"


def _masks(case: Case) -> dict[Role, Mask]:
    models = {Role(model, is_model=True): mask for model, mask in case.predictions.items()}
    return {_TRUTH: case.truth, **models, **({_VALID: case.valid} if case.valid else {})}


def _with(case: Case, masks: Mapping[Role, Mask]) -> Case:
    models = {role.name: mask for role, mask in masks.items() if role.is_model}
    return Case(masks[_TRUTH], models, masks.get(_VALID), case.shape)


def as_volume(mask: Mask) -> MaskFile:
    if not isinstance(mask, MaskFile):
        fix = "Give volumes as TIFF, NPY, NIfTI or NRRD files, or set --volumes no."
        raise InputError(mask.name, "has flat outlines, where a volume is needed", fix)
    return replace(mask, volume=True)


def _headers(case: Case) -> Headers:
    found = {}
    for role, mask in _masks(case).items():
        with suppress(InputError):  # Reported when it is counted.
            if isinstance(mask, MaskFile):
                found[role] = mask.header()
    return found


def _has_grid(headers: Headers, axes: int) -> bool:
    """A truth with other axes is reported when it is counted."""
    return _TRUTH in headers and len(headers[_TRUTH].shape) - headers[_TRUTH].colour == axes


def _is_reversed(role: Role, headers: Sequence[Headers], axes: int, reading: Reading) -> bool:
    """nibabel and pynrrd load a scan as x, y, z, and SimpleITK as z, y, x."""
    pairs = [
        (each[role], scan.shape[-axes:])
        for each in headers
        if role in each and each[role].bare and len(each[role].shape) >= axes
        for scan in [other for other in each.values() if other.scan][:1]
    ]
    if not pairs:
        return False
    fits = {
        order: sum(
            any(own.shape[k : k + axes][::step] == shape for k in _starts(own, axes))
            for own, shape in pairs
        )
        for order, step in (("zyx", 1), ("xyz", -1))
    }
    title, guess = (
        f"The order of the axes in the arrays of {role.name}",
        max(fits, key=fits.__getitem__),
    )
    if fits["zyx"] == fits["xyz"] > 0 and reading.chosen(AXIS_ORDER, role.name) is None:
        cause = (
            f"its arrays ({size_text(pairs[0][0].shape)}) have no header, and fit the NIfTI or "
            "NRRD files with their axes in either order"
        )
        fix = "Set --axis-order xyz if nibabel or pynrrd loaded them, or zyx if SimpleITK did."
        question = Guess(f"{AXIS_ORDER}:{role.name}", title, None, (*fits,), cause, answers=_ORDERS)
        raise InputError(role.name, cause, fix, question=question)
    why = "that order fits the shape of the NIfTI or NRRD files"
    order = reading.choose(
        AXIS_ORDER, title=title, guess=guess, among=(*fits,), why=why, source=role.name
    )
    return order == "xyz"


def _placed(case: Case, headers: Headers, reverse: Mapping[Role, bool], axes: int) -> Case:
    masks, true = _masks(case), headers[_TRUTH]
    shape = _plain_turn(axes, reverse[_TRUTH] and true.bare).shape(true.shape)
    anchor = Anchor(case.truth.name, shape, true.frame)
    # What the truth does not state is taken from the first file that does.
    for role, header in headers.items():
        own, known = header.frame, anchor.frame
        says_more = (own.spacing and not known.spacing) or (own.steps and not known.steps)
        if says_more and header.shape[-axes:] == shape:
            anchor.turn(masks[role].name, header)
            anchor = Anchor(masks[role].name, shape, own)
    for role, header in headers.items():
        mask = cast(MaskFile, masks[role])
        turn = anchor.turn(mask.name, header, reverse[role] and header.bare)
        masks[role] = replace(mask, turn=turn if turn.changes else None, frame=anchor.frame)
    return replace(_with(case, masks), shape=shape if axes == 3 else case.shape)


def _note(role: Role, cases: Sequence[Case], headers: Sequence[Headers], reading: Reading) -> None:
    turned, unoriented = [], []
    for case, each in zip(cases, headers, strict=True):
        if role not in each:
            continue
        mask = cast(MaskFile, _masks(case)[role])
        if each[role].frame.steps and mask.turn:
            turned.append(mask.name)
        elif not each[role].frame.steps and mask.frame and mask.frame.steps:
            unoriented.append(mask.name)
    if turned:
        reading.note(
            f"Turned {plural(len(turned), 'file')} of {role.name} to the orientation of the "
            f"others, as the headers say: {listed(turned, 3)}."
        )
    if unoriented:
        reading.note(
            f"No orientation is stated in {listed(unoriented, 3)} of {role.name}, so the values "
            "are taken to lie as those of the NIfTI or NRRD files are stored."
        )
