"""Whether masks are images or volumes, and how far apart their pixels are."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from metrics_core.object_rules import CONNECTIVITIES
from metricscope.errors import Guess, InputError
from metricscope.formatting import listed
from metricscope.readers.formats import PICTURE, TIFF
from metricscope.readers.images.arrays import size_text
from metricscope.readers.images.decode import read_header
from metricscope.readers.images.frames import Frame, unit_of
from metricscope.readers.images.raster import Header
from metricscope.readers.masks.layers import MaskFile
from metricscope.readers.masks.survey import spread
from metricscope.readers.reading import Reading
from metricscope.study.masks.source import Mask, Meaning

VOLUMES, SPACING = "volumes", "spacing"
_TITLE = "Read the masks as volumes"
_ANSWERS = (("yes", "as a volume"), ("no", "as separate images"))
_IF_SLICES = "If they are slices, set --volumes yes."
_FROM_HEADERS = "header"
_MASKS_ASKED = 12
# These have neither a third axis nor a spacing.
_PLAIN_PICTURES = set(PICTURE.suffixes) - set(TIFF.suffixes)
_LENGTHS = (1e-9, 1e9)


@dataclass(frozen=True)
class Space:
    """With `batches`, a file's first axis holds separate images. `spacing` is the user's.

    `doubt` says why images may be volumes after all.
    """

    volume: bool = False
    batches: bool = False
    spacing: tuple[float, ...] | None = None
    unit: str | None = None
    doubt: str | None = None

    @property
    def axes(self) -> int:
        return 2 + self.volume

    def measured(self, meaning: Meaning) -> Meaning:
        return replace(meaning, spacing=self.spacing, unit=self.unit)

    @contextmanager
    def doubted(self) -> Iterator[None]:
        """A refusal that has no question of its own then asks about the doubt."""
        try:
            yield
        except InputError as error:
            if self.doubt is None or error.question:
                raise
            cause, fix = f"{error.cause}. {self.doubt}", f"{_IF_SLICES} {error.fix}"
            question = _asked(cause, (_ANSWERS[0], ("no", "as colours")))
            raise InputError(error.file, cause, fix, question=question) from error


def implies_volumes(reading: Reading) -> str | None:
    """Which other choice, if any, only volumes can have."""
    if (reading.chosen(SPACING) or "").count(",") == 2:
        return "the spacing has three lengths"
    if reading.chosen("connectivity") in [*map(str, CONNECTIVITIES[3])]:
        return "only volumes have that connectivity"
    return None


def choose_space(masks: Sequence[Mask], reading: Reading) -> Space:
    """From the headers of a few. Unless they say what a third axis is, the user is asked."""
    files = [mask for mask in spread(masks, _MASKS_ASKED) if isinstance(mask, MaskFile)]
    found = [(file, _third_axis(file)) for file in files]
    deep = [(file, each) for file, each in found if each is not None]
    is_deep, implied = 2 * len(deep) > len(files), implies_volumes(reading)
    if reading.chosen(VOLUMES) is None and not is_deep:
        thin = [(file, *headers) for file in files if (headers := _flat_or_thin(file))]
        if 2 * len(thin) <= len(files):
            return Space()
        if not implied:
            return _as_images(*thin[0], reading)
    is_stated = any(isinstance(each, Header) and each.depth for _, each in deep)
    if reading.chosen(VOLUMES) is None and not implied and not is_stated:
        file, first = deep[0]
        raise first if isinstance(first, InputError) else _question(file.name, first)
    why = implied or "their headers say that the third axis is depth"
    answer = reading.choose(VOLUMES, title=_TITLE, guess="yes", among=("yes", "no"), why=why)
    return Space(volume=answer == "yes", batches=answer == "no" and is_deep)


def _third_axis(mask: MaskFile) -> Header | InputError | None:
    """Its header as a volume, or why it cannot be one. None if it is one flat picture."""
    if mask.file.suffix in _PLAIN_PICTURES:
        return None
    refusal = None
    try:
        flat = mask.header()
        if len(flat.shape) == 2 or flat.colour:
            return None
    except InputError as error:
        refusal = error
    try:
        return read_header(mask.file, mask.array, volume=True)
    except InputError as error:  # A file that fails alike either way is reported when it is read.
        return None if refusal and refusal.args == error.args else error


def _flat_or_thin(mask: MaskFile) -> tuple[Header, Header] | None:
    """Both headers of a file that may be an image, or a volume of 1, 3 or 4 slices."""
    if mask.file.suffix not in _PLAIN_PICTURES:
        with suppress(InputError):
            flat, deep = mask.header(), read_header(mask.file, mask.array, volume=True)
            if len(deep.shape) == 3 and not deep.colour and (len(flat.shape) == 2 or flat.colour):
                return flat, deep
    return None


def _as_images(mask: MaskFile, flat: Header, deep: Header, reading: Reading) -> Space:
    if not flat.colour:
        return Space()
    why = f"an axis of {flat.shape[2]} is taken for colours"
    reading.choose(VOLUMES, title=_TITLE, guess="no", among=("yes", "no"), why=why)
    if flat.shape == deep.shape:
        return Space()
    # Colours are seldom saved first, but tifffile tags any three or four slices as such.
    doubt = f"The {flat.shape[2]} planes of {mask.name} are tagged as colours, and were read so"
    reading.warn(f"{doubt}. {_IF_SLICES}")
    return Space(doubt=doubt)


def _asked(why: str, answers: tuple[tuple[str, str], ...] = _ANSWERS) -> Guess:
    return Guess(VOLUMES, _TITLE, None, ("yes", "no"), why, answers=answers)


def _question(name: str, header: Header) -> InputError:
    cause = (
        f"has the shape {size_text(header.shape)}, and does not say whether that is a volume, "
        "separate images or classes"
    )
    fix = (
        "Set --volumes yes for a volume, or --volumes no for separate images. "
        "True classes must be one map of class numbers."
    )
    return InputError(name, cause, fix, question=_asked(cause))


def choose_spacing(masks: Sequence[Mask], space: Space, reading: Reading) -> Space:
    """The masks have been placed. Without a choice, each has the spacing of its header."""
    frames = set(stated_frames(masks, space.volume))
    texts = {_text(frame, space) for frame in frames}
    is_stated = any(frame.spacing for frame in frames)
    names = ",".join("ZYX"[-space.axes :])
    text = reading.choose(
        SPACING,
        title=f"{'Voxel' if space.volume else 'Pixel'} spacing ({names})",
        guess=min(texts) if len(texts) == 1 else _FROM_HEADERS,
        why="the files state it" if is_stated else "the files state none",
    )
    if reading.chosen(SPACING) is not None and text.strip().casefold() != _FROM_HEADERS:
        given = _parsed(text, names)
        return replace(space, spacing=given.spacing, unit=given.unit)
    units = {each.unit or ("an unnamed unit" if each.spacing else "none") for each in frames}
    if len(units) > 1:
        reading.note(
            f"The masks' spacings are in different units ({listed(sorted(units))}), so their "
            "distances do not compare; --spacing sets one for all."
        )
    elif is_stated:
        reading.note(f"The spacing ({names}) is from the headers: {listed(sorted(texts), 3)}.")
    elif space.volume:
        reading.note(
            "No file states a spacing for all three axes, so voxels are taken for cubes; "
            "--spacing sets it."
        )
    return space


def stated_frames(masks: Sequence[Mask], volume: bool) -> list[Frame]:
    """The spacings in the headers: of every volume, or of some of the flat masks."""
    found = map(_stated, masks if volume else spread(masks, _MASKS_ASKED))
    return [frame for frame in found if frame] or [Frame()]


def _stated(mask: Mask) -> Frame | None:
    """None for a file that will be left out, which is reported when it is counted."""
    if isinstance(mask, MaskFile) and mask.volume and not mask.frame:
        return None
    if not isinstance(mask, MaskFile) or (mask.file.suffix in _PLAIN_PICTURES and not mask.frame):
        return Frame()
    try:
        frame = mask.frame or mask.header().frame
    except InputError:
        return None
    return Frame(frame.spacing, frame.unit)


def _text(frame: Frame, space: Space) -> str:
    lengths = ",".join(f"{length:g}" for length in frame.spacing or (1,) * space.axes)
    return f"{lengths} {frame.unit or ''}".strip()


def _parsed(text: str, names: str) -> Frame:
    numbers, unit = re.split(r"(?=[^\W\d]*$)", text.strip(), maxsplit=1)
    try:
        lengths = [float(number) for number in numbers.split(",")]
    except ValueError:
        lengths = [math.nan]
    if not all(_LENGTHS[0] <= length <= _LENGTHS[1] for length in lengths):
        cause = f"{text!r} is not a list of lengths above 0"
    elif len(lengths) != len(wanted := names.split(",")):
        kind = "volumes" if len(wanted) == 3 else "images"
        cause = f"the masks are {kind}, which need {len(wanted)} lengths, not {len(lengths)}"
    elif unit and unit_of(unit)[1] is None:
        cause = f"{unit!r} is not one of the units m, cm, mm, um and nm"
    else:
        return Frame.spaced(lengths, unit)
    example = "2,0.5,0.5" if "Z" in names else "0.5,0.5"
    fix = f"Give {names} with decimal points, as in {example}. A unit such as mm may follow."
    question = Guess(SPACING, f"The spacing, as {names}", None, (), cause)
    raise InputError(f"--{SPACING}", cause, fix, question=question)
