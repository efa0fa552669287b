"""Each source's masks, and which of them belong to one image."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.readers.detections.formats import is_annotation
from metricscope.readers.detections.shape_masks import ShapeImage, ShapeMasks, read_shape_masks
from metricscope.readers.files import Files, InputFile
from metricscope.readers.formats import IMAGE_SUFFIXES
from metricscope.readers.images.decode import array_names, image_size
from metricscope.readers.images.pairing import pair_names
from metricscope.readers.inputs import Inputs
from metricscope.readers.masks.exports import masks_and_photos
from metricscope.readers.masks.ignore import follows_tags
from metricscope.readers.masks.layers import MaskFile
from metricscope.readers.masks.legend import Legend, could_be_legend, read_legend
from metricscope.readers.masks.survey import Survey, spread
from metricscope.readers.reading import Reading
from metricscope.study.masks.pair import Case
from metricscope.study.masks.source import Extent, Mask

TRUTH = "truth"
_USUAL_ARRAYS = ("prob", "score", "logit", "pred", "mask", "label", "seg")
# Predictions with no truth may be of empty images, whose false alarms then go uncounted.
_SPARE_SHARE = 0.1
_SIZES_SOUGHT = 4


@dataclass(frozen=True)
class Source:
    """The truth or one model. Annotation files give `shapes`; other masks later get a `survey`."""

    name: str
    masks: Mapping[str, Mask]
    shapes: ShapeMasks | None = None
    legends: Files = ()
    photos: Files = ()
    survey: Survey | None = None


def read_source(
    name: str, files: Files, inputs: Inputs, reading: Reading, truth: Source | None = None
) -> Source:
    pictures = tuple(file for file in files if file.suffix in IMAGE_SUFFIXES)
    others = tuple(file for file in files if file.suffix not in IMAGE_SUFFIXES)
    legends = tuple(filter(could_be_legend, others)) if pictures else ()
    others = tuple(file for file in others if file not in legends) if legends else others
    if others and is_annotation(others):
        known = truth.shapes if truth else None
        shapes = read_shape_masks(files, reading, name, truth=known, names=inputs.names)
        return Source(name, shapes.images, shapes)
    if not pictures:
        raise InputError(
            listed(file.name for file in files) or name,
            f"{name} has no mask or annotation that can be read",
            "Give PNG, TIFF, JPEG, NPY, NIfTI or NRRD masks, or COCO, LabelMe or Kaggle RLE.",
        )
    if others:
        skipped = listed(file.name for file in others)
        reading.note(f"Skipped {plural(len(others), 'file')} of {name}, not masks: {skipped}.")
    pictures, photos = masks_and_photos(name, pictures, reading)
    array = _choose_array(name, pictures, reading)
    planes = truth is not None and reading.chosen("pred-kind", name) == "scores"
    masks = {file.name: MaskFile(file, array, planes, follows_tags(reading)) for file in pictures}
    if len(masks) < len(pictures):
        raise InputError(name, "has several files of one name", "Give each a name of its own.")
    return Source(name, masks, legends=legends, photos=photos)


def find_legend(inputs: Inputs, sources: Sequence[Source], reading: Reading) -> Legend | None:
    """The one that was given, or else the first beside the masks."""
    if all(source.shapes for source in sources):
        return None
    candidates = [*inputs.names, *(file for source in sources for file in source.legends)]
    legend = None
    for file in candidates:
        try:
            found = read_legend(file)
        except InputError as error:
            if file in inputs.names:
                raise
            reading.note(f"Skipped {file.name}, which {error.cause}.")
            continue
        legend = legend or found
        if found.entries != legend.entries:
            reading.warn(f"The legend {file.name} was not used: it differs from {legend.file}.")
    return legend


def gather_cases(
    truth: Source, models: Sequence[Source], inputs: Inputs, reading: Reading
) -> tuple[list[Case], list[InputFile | None]]:
    """A case and a photo for each image that some model has."""
    paired = {model.name: _predictions(truth, model, reading) for model in models}
    names = sorted(name for name in truth.masks if any(name in each for each in paired.values()))
    photos = _companions(truth, names, inputs.images or truth.photos, "photo", reading)
    regions = _valid_regions(truth, names, inputs.valid, reading)
    cases = [
        Case(
            truth.masks[name],
            {model: masks[name] for model, masks in paired.items() if name in masks},
            MaskFile(regions[name]) if name in regions else None,
            _shape_from_photo(truth.masks[name], photos.get(name)),
        )
        for name in names
    ]
    return cases, [photos.get(name) for name in names]


def settle_runs(source: Source, cases: Sequence[Case], reading: Reading) -> None:
    """Runs that came with no size show their direction once photos or other masks give one."""
    if source.shapes is None or not source.shapes.awaits_sizes:
        return
    sizes: dict[str, Extent] = {}
    for case in spread(cases, _SIZES_SOUGHT):
        own = case.truth if source.name == TRUTH else case.predictions.get(source.name)
        known = (case.shape or _extent(mask) for mask in (case.truth, *case.predictions.values()))
        if own is not None and (shape := next(filter(None, known), None)):
            sizes[own.name] = shape
    source.shapes.turn_runs(sizes, reading)


def _extent(mask: Mask) -> Extent | None:
    if isinstance(mask, ShapeImage):
        return mask.size and mask.size[::-1]
    try:
        profile = mask.open().profile()
    except InputError:  # Reported when it is counted.
        return None
    assert profile is not None
    shape = list(profile.shape)
    if len(shape) == 3:
        del shape[0 if shape[0] <= shape[2] else 2]
    return shape[0], shape[1]


def tell_of(names: Sequence[str], what: str, matters: bool, reading: Reading) -> None:
    """A warning names a few images, and the notes many."""
    if matters:
        reading.warn(f"{what}: {listed(names, 3)}.")
    reading.note(f"{what}: {listed(names, 50)}.")


def _choose_array(source: str, files: Sequence[InputFile], reading: Reading) -> str | None:
    archive = next((file for file in files if file.suffix == ".npz"), None)
    try:
        names = array_names(archive) if archive else []
    except InputError:  # Reported when the file is read.
        return reading.chosen("array", source)
    if archive is None or len(names) < 2:
        return None
    usual = [name for name in names if name.lower().startswith(_USUAL_ARRAYS)]
    return reading.choose(
        "array",
        title=f"The array to read in the NPZ files of {source}",
        guess=usual[0] if len(usual) == 1 else None,
        among=names,
        why=f"holds {len(names)} arrays",
        source=source,
        file=archive.name,
    )


def _predictions(truth: Source, model: Source, reading: Reading) -> dict[str, Mask]:
    pairing = pair_names(truth.masks, model.masks, lone=True)
    if not pairing.pairs:
        twice = f"; several could be {listed(pairing.ambiguous, 4)}" if pairing.ambiguous else ""
        raise InputError(
            model.name,
            f"none of its masks ({listed(model.masks, 3)}) pairs by name with a true mask "
            f"({listed(truth.masks, 3)}){twice}",
            "Give each prediction the name of its truth, and each model a folder of its own.",
        )
    if pairing.loose:
        first, second = next(iter(pairing.pairs.items()))
        reading.note(f"The names in {model.name} differ from the truth's: {second} is for {first}.")
    many_spare = len(pairing.right_only) > _SPARE_SHARE * len(model.masks)
    for names, what, matters in (
        (pairing.left_only, f"with no prediction from {model.name}", True),
        (pairing.right_only, f"of {model.name} with no truth", many_spare),
    ):
        if names:
            tell_of(names, f"Left out {plural(len(names), 'image')} {what}", matters, reading)
    if pairing.ambiguous:
        names = pairing.ambiguous
        reading.note(f"These names have several possible partners: {listed(names, 20)}.")
    return {name: model.masks[partner] for name, partner in pairing.pairs.items()}


def _companions(
    truth: Source, names: Sequence[str], given: Files, noun: str, reading: Reading
) -> Mapping[str, InputFile]:
    if not given:
        return {}
    files = {file.name: file for file in given if file.suffix in IMAGE_SUFFIXES}
    pairs = pair_names(truth.masks, files, lone=True).pairs
    if without := [name for name in names if name not in pairs]:
        reading.note(f"There is no {noun} for {plural(len(without), 'image')}: {listed(without)}.")
    used = set(pairs.values())
    if spare := [file.name for file in given if file.name not in used]:
        reading.note(f"Skipped {plural(len(spare), noun)} with no true mask: {listed(spare)}.")
    return {name: files[partner] for name, partner in pairs.items()}


def _valid_regions(
    truth: Source, names: Sequence[str], given: Files, reading: Reading
) -> Mapping[str, InputFile]:
    if len(given) == 1 and len(names) > 1 and not pair_names(truth.masks, [given[0].name]).pairs:
        reading.note(f"Only the pixels marked in {given[0].name} count, in every image.")
        return dict.fromkeys(names, given[0])
    regions = _companions(truth, names, given, "valid region", reading)
    if given and not regions:
        raise InputError(
            listed((file.name for file in given), 3),
            f"no valid region pairs by name with a true mask ({listed(names, 3)})",
            "Give each the name of its truth, or give a single one for all the images.",
        )
    if regions:
        reading.note("In an image with a valid region, only the pixels marked in it count.")
    return regions


def _shape_from_photo(mask: Mask, photo: InputFile | None) -> Extent | None:
    if photo is None or not isinstance(mask, ShapeImage) or mask.size:
        return None
    try:
        width, height = image_size(photo)
    except InputError:  # The prediction's size serves instead.
        return None
    return height, width
