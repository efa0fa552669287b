"""A model's masks of new images, which have no truth, read as its labelled ones were."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.readers.files import Files
from metricscope.readers.images.arrays import size_text
from metricscope.readers.images.pairing import image_ids, pair_names
from metricscope.readers.inputs import Inputs
from metricscope.readers.masks.batches import unbatched
from metricscope.readers.masks.layers import MaskFile
from metricscope.readers.masks.new_image import NewImage, NewMask
from metricscope.readers.masks.new_values import settled
from metricscope.readers.masks.recorded import Recorded
from metricscope.readers.masks.sources import TRUTH, Source, read_source
from metricscope.readers.masks.survey import Survey, spread
from metricscope.readers.masks.volumes import SPACING, VOLUMES, Space, choose_spacing
from metricscope.readers.reading import Reading
from metricscope.study.masks.pair import RESIZE, Case

_IMAGES_SURVEYED, _VOLUMES_SURVEYED = 12, 2


def read_new_masks(
    files: Mapping[str, Files],
    recorded: Mapping[str, Recorded],
    labels: Sequence[str],
    reading: Reading,
) -> list[NewImage]:
    """`files` and `recorded` are by model. The first has the objects, and any others its seeds."""
    model, *others = files
    space = Space(volume=model in recorded and recorded[model].volume)
    if reading.chosen(VOLUMES) == "yes" and not space.volume:
        cause = "the decision was made on flat images, and does not hold for volumes"
        raise InputError(model, cause, "Make a decision on volumes, or set --volumes no.")
    sources = {}
    for name, own in files.items():
        masks = _masks(name, own, recorded.get(name), space, reading)
        seen = spread(masks, _VOLUMES_SURVEYED if space.volume else _IMAGES_SURVEYED)
        survey = Survey(name, seen, [mask.open().profile() for mask in seen])
        survey = replace(survey, colours=survey.needs_colours)
        how = settled(survey, recorded.get(name), labels, reading)
        sources[name] = {mask.name: NewMask(mask, how) for mask in masks}
    names = sorted(sources[model])
    partners = {other: _partners(names, other, sources[other], reading) for other in others}
    if reading.chosen(SPACING) is not None:
        space = choose_spacing([], space, Reading(reading.choices))
    rules = reading.object_rules(space.axes)
    resize = reading.chosen(RESIZE.key) == "yes" and not space.volume
    return [
        NewImage(
            image,
            sources[model][name],
            {other: partners[other][name] for other in others},
            rules,
            space.spacing,
            resize,
        )
        for image, name in zip(image_ids(names), names, strict=True)
    ]


def _masks(
    model: str, files: Files, recorded: Recorded | None, space: Space, reading: Reading
) -> list[MaskFile]:
    source = read_source(model, files, Inputs({}), reading, Source(TRUTH, {}))
    masks = [mask for mask in source.masks.values() if isinstance(mask, MaskFile)]
    if not masks:
        cause = "holds annotations, whose objects are drawn already"
        raise InputError(model, cause, "Give the model's masks as images or arrays.")
    if space.volume:
        return [replace(mask, volume=True) for mask in masks]
    first, has_planes = (
        replace(masks[0], volume=True).header(),
        bool(recorded and recorded.meaning.axis is not None),
    )
    if sum(length > 1 for length in first.shape) - (first.colour or has_planes) <= 2:
        return masks
    if reading.chosen(VOLUMES) != "no":
        cause = f"has the shape {size_text(first.shape)}, and the decision was made on flat images"
        fix = "If its first axis holds separate images, set --volumes no."
        raise InputError(masks[0].name, cause, fix)
    reading.note(f"The files of {model} hold separate images along their first axis.")
    cases = unbatched([Case(mask, {}) for mask in masks], [None] * len(masks), Reading())[0]
    return [case.truth for case in cases if isinstance(case.truth, MaskFile)]


def _partners(
    names: Sequence[str], model: str, seeds: Mapping[str, NewMask], reading: Reading
) -> dict[str, NewMask]:
    pairing = pair_names(names, seeds, lone=True)
    if without := pairing.left_only:
        cause = f"has no seeds for {plural(len(without), 'image')}: {listed(without)}"
        raise InputError(model, cause, "Give it a mask of the same name for each.")
    if pairing.loose:
        first, second = next(iter(pairing.pairs.items()))
        reading.note(f"The names in {model} differ: {second} gives the seeds of {first}.")
    if spare := pairing.right_only:
        reading.note(
            f"Skipped {plural(len(spare), 'mask')} of {model} with no partner: {listed(spare)}."
        )
    return {name: seeds[partner] for name, partner in pairing.pairs.items()}
