"""The data of one call, as the values of a command's file flags.

What is in memory is copied into the bytes of a file that is never written. The readers then check
it as they do any file, it has a digest, it can be sent to another process or kept in a project,
and nothing that the caller does later can change it.
"""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metricscope.api.documents import image_files, json_file, names_file, places
from metricscope.api.indexes import BY_INDEX, is_fresh, keep_index, settle_indexes
from metricscope.api.models import models_in
from metricscope.api.tables import Rows, rows_of
from metricscope.api.values import Cells, Coco, Images, Paths, Value, is_coco, is_column, sorted_out
from metricscope.cli.inputs import Held, Source, files_of
from metricscope.errors import InputError
from metricscope.readers import formats
from metricscope.readers.kinds import MASK_OPTIONS, is_tall
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words

_WITH_IMAGES = ("images", "valid")
_BY_LABEL = (
    *("threshold", "review", "cost_fp", "cost_fn", "prevalence"),
    *("min_precision", "min_recall", "min_specificity", "max_flagged"),
)
_TOLERANCE = 0.011
_SLICES_COMPARED = 64
# Stands for a truth that a project holds.
KEPT = Paths(())


@dataclass
class _Given:
    """`model` is the NAME of a prediction."""

    role: str
    value: Value
    model: str | None = None
    rows: Rows | None = None

    @property
    def name(self) -> str:
        return self.model or self.role


def study_sources(
    truth: Any, pred: Any, options: Mapping[str, Any], reading: Reading
) -> dict[str, list[Source]]:
    """By flag. What the user should know of the conversion is noted in `reading`."""
    sources: dict[str, list[Source]] = {}
    true = None if truth is None else _Given("truth", sorted_out(truth, "truth"))
    found = [] if pred is None else models_in(pred, true and true.value, reading)
    models = [_Given("pred", value, name) for name, value in found]
    others = [
        _Given(role, sorted_out(options[role], role))
        for role in (*_WITH_IMAGES, "meta")
        if options.get(role) is not None
    ]
    judged = [true, *models] if true else models
    if true:
        for model in models:
            model.value = _as_meant(model, true.value, reading)
    if _are_images(judged, options):
        if _means_volumes(options):
            _stack_slices([*judged, *(each for each in others if each.role != "meta")])
        elif options.get("volumes") is None and true and _is_like_volume(truth, true.value):
            reading.note(
                f"truth was read as {len(truth):,} separate images, though each is much like the "
                "next. If it is one volume, set --volumes yes."
            )
        _prepare_images(judged, others)
    else:
        tables = [*judged, *(each for each in others if each.role == "meta")]
        for each in tables:
            each.rows = _rows(each)
        if true and true.rows and all(_is_unnamed(each.value) for each in judged):
            _name_lone_label(true.rows, options)
        id_column = options.get("id_column")
        if isinstance(id_column, str) and id_column == BY_INDEX:
            if (first := tables[0].rows) is None or BY_INDEX in first.names:
                id_column = [id_column]  # It is the name of a column.
            else:
                sources["id_column"] = []
        settle_indexes([each.rows for each in tables], id_column, reading)
    for each in (*judged, *others):
        sources.setdefault(each.role, []).extend(_sources(each))
    if (names := options.get("names")) is not None:
        is_path = isinstance(names, str | os.PathLike)
        sources["names"] = [os.fsdecode(names) if is_path else Held((names_file(names),))]
    return sources


def _is_unnamed(value: Value) -> bool:
    return isinstance(value, np.ndarray) or (isinstance(value, pd.Series) and value.name is None)


def _name_lone_label(truth: Rows, options: Mapping[str, Any]) -> None:
    """Yes and no with no name take that of the one label that the keywords speak of."""
    if any(options.get(each) is not None for each in ("names", "label_map", "positive_label")):
        return  # The name may then be that of the other class.
    by_label = (options.get(keyword) for keyword in _BY_LABEL)
    named = {key for each in by_label if isinstance(each, Mapping) for key in each} - {None}
    if len(named) != 1 or len(truth.names) != 1 or not isinstance(name := named.pop(), str):
        return
    is_name = words.key(name) not in words.YES | words.NO and not set(name) & set("*?[")
    is_yes_or_no = truth.column(truth.names[0]).isin([0, 1, False, True]).all()
    if is_name and is_yes_or_no:
        truth.names = [name]


def live_sources(live: Any, models: Collection[str]) -> list[Source]:
    """A dict is by model, unless it holds columns that are not named after these `models`."""
    if isinstance(live, Mapping):
        are_columns = all(is_column(sorted_out(each, "live")) for each in live.values())
        if not are_columns or set(map(str, live)) <= set(models):
            return [table_source(value, "live", str(model)) for model, value in live.items()]
    return [table_source(live, "live")]


def table_source(value: Any, role: str, model: str | None = None) -> Source:
    """A table whose index is lined up with no other. One that has a name becomes a column."""
    given = _Given(role, sorted_out(value, role), model)
    given.rows = _rows(given)
    if given.rows:
        given.rows.name = role
        keep_index(given.rows, only_named=True)
    return _sources(given)[0]


def _rows(given: _Given) -> Rows | None:
    value = given.value
    if isinstance(value, Images):
        cause = f"holds arrays of shape {value.arrays[0].shape}, where rows are expected"
        raise InputError(given.name, cause, "Give each item a row and each label a column.")
    if isinstance(value, Paths | Coco):
        return None
    return rows_of(value, given.name, given.role)


def _sources(given: _Given) -> list[Source]:
    value, model = given.value, given.model
    if given.rows:
        return [Held((given.rows.as_file(),), model)]
    if isinstance(value, Paths):
        if model is None:
            return list(value.paths)
        return [Held(files_of(value.paths), model)]
    if isinstance(value, Coco):
        return [Held((json_file(value.content, given.name),), model)]
    if not isinstance(value, Images):
        raise InputError(given.name, "does not hold images", "Give a list or a dict of arrays.")
    return [Held(image_files(value, given.name), model)]


def _as_meant(model: _Given, truth: Value, reading: Reading) -> Value:
    """What only the truth explains."""
    value = model.value
    if isinstance(truth, Coco) and isinstance(value, pd.DataFrame):
        return Coco(records) if is_coco(records := value.to_dict("records")) else value
    if isinstance(truth, Coco) and isinstance(value, Cells) and not value.cells:
        return Coco([])
    # For several labels, scikit-learn's `predict_proba` gives an array of two columns for each.
    if isinstance(value, Images) and not value.names and len(_shape(truth)) == 2:
        rows, labels = _shape(truth)
        if [each.shape for each in value.arrays] == [(rows, 2)] * labels and all(
            np.allclose(each.sum(axis=1), 1, atol=_TOLERANCE) for each in value.arrays
        ):
            reading.note(f"{model.name} has two columns for each label; the second is its score.")
            return np.stack([each[:, 1] for each in value.arrays], axis=1)
    return value


def _shape(value: Value) -> tuple[int, ...]:
    return getattr(value, "shape", ())


def _are_images(judged: list[_Given], options: Mapping[str, Any]) -> bool:
    """Whether what is in memory is to be read as images, or as annotations of them."""
    if (kind := options.get("kind")) is not None:
        return str(kind).casefold() != "labels"
    held = [each for each in judged if not isinstance(each.value, Paths)]
    flat = [each for each in held if isinstance(each.value, np.ndarray) and each.value.ndim == 2]
    if any(isinstance(each.value, Images | Coco) for each in held):
        return isinstance(judged[0].value, Images | Coco | Paths) or judged[0] in flat
    keywords = (*_WITH_IMAGES, *(option.replace("-", "_") for option in MASK_OPTIONS))
    has_options = any(options.get(word) is not None for word in keywords)
    paths = [each.value.paths for each in judged if isinstance(each.value, Paths)]
    if not held and options.get("meta") is None:
        return has_options
    if any(_holds_images(each) for each in paths):
        return True
    if len(flat) < len(held) or not flat:
        return False
    shape = _shape(flat[0].value)
    if has_options or paths or is_tall(shape) or shape[1] < min(shape[0], 4):
        return has_options
    cause = f"has the shape {shape}, so it could be one mask, or rows with a column for each label"
    raise InputError(flat[0].name, cause, "Say which, with --kind 'masks' or --kind 'labels'.")


def _holds_images(paths: tuple[str, ...]) -> bool:
    from metricscope.readers.detections.formats import is_annotation

    files = files_of(paths)
    suffixes = formats.IMAGE_SUFFIXES if len(files) > 1 else formats.suffixes("picture")
    return any(file.suffix in suffixes for file in files) or is_annotation(files)


def _means_volumes(options: Mapping[str, Any]) -> bool:
    from metricscope.readers.masks.volumes import VOLUMES, implies_volumes

    spacing: Any = options.get("spacing")
    lengths = spacing if isinstance(spacing, str) else ",".join(map(str, np.ravel(spacing)))
    if (said := options.get(VOLUMES)) is not None:
        return str(said).casefold() in ("yes", "true")
    told = {"spacing": lengths, "connectivity": str(options.get("connectivity"))}
    return implies_volumes(Reading(told)) is not None


def _is_like_volume(given: Any, value: Value) -> bool:
    if (
        getattr(given, "ndim", 0) != 3
        or not isinstance(value, Images)
        or value.arrays[0].dtype.kind not in "biuf"
    ):
        return False
    marked = np.stack([each != 0 for each in value.arrays[:_SLICES_COMPARED]])
    shared = np.count_nonzero(marked[1:] & marked[:-1])
    return bool(shared > max(0.5, 1.5 * marked.mean()) * np.count_nonzero(marked[1:]))


def _stack_slices(pictured: list[_Given]) -> None:
    """Three axes are then one volume, and beside a lone one a fourth holds classes or colours."""
    is_single = False
    for each in pictured:
        value = each.value
        if not isinstance(value, Images) or value.names:
            continue
        if len({array.shape for array in value.arrays}) == 1 and (
            is_single or value.arrays[0].ndim == 2
        ):
            each.value = Images([np.ma.stack(list(value.arrays))])
            is_single = is_single or each is pictured[0]


def _prepare_images(judged: list[_Given], others: list[_Given]) -> None:
    truth, metas = judged[0], [each for each in others if each.role == "meta"]
    pictured = [each for each in (*judged, *others) if each not in metas]
    is_single = isinstance(truth.value, np.ndarray)
    for each in pictured:
        value = each.value
        if isinstance(value, np.ndarray):
            each.value = Images([value])
        elif not isinstance(value, Images | Paths | Coco):
            each.rows = _rows(each)
        elif is_single and isinstance(value, Images) and _is_one_picture(value, truth.value):
            each.value = Images([np.stack(list(value.arrays))])
    if isinstance(truth.value, Images) and _could_be_colours(truth.value):
        cause = "could be one mask in colour, or a stack of very narrow masks"
        raise InputError(truth.name, cause, "Put one mask in a list, as [mask].")
    for each in pictured[1:]:
        _check_pairable(truth, each)
        if each.role == "valid" and isinstance(each.value, Images) and len(each.value.arrays) == 1:
            # As image 0, it would be for that image alone.
            each.value = Images(each.value.arrays, each.value.names or ["the region"])
    for meta in metas:
        meta.rows = _rows(meta)
        if meta.rows:
            _name_images(meta.rows, truth.value)


def _is_one_picture(value: Images, truth: Any) -> bool:
    """Beside a lone mask, a third axis holds classes or colours."""
    shapes = {each.shape for each in value.arrays}
    if value.names or len(shapes) > 1 or value.arrays[0].ndim != 2:
        return False
    shape = (len(value.arrays), *shapes.pop())
    return truth.arrays[0].shape in (shape[1:], shape[:2])


def _could_be_colours(truth: Images) -> bool:
    shapes = {each.shape[1:] for each in truth.arrays}
    return not truth.names and len(truth.arrays) > 4 and shapes in ({(3,)}, {(4,)})


def _check_pairable(truth: _Given, other: _Given) -> None:
    """Images with no names pair by their places, so both sides must have the same places."""
    counts = [
        len(value.arrays) if isinstance(value, Images) and not value.names else None
        for value in (truth.value, other.value)
    ]
    if counts[0] == counts[1] or (counts[1] == 1 and other.role == "valid"):
        return
    if None not in counts:
        cause = f"has {counts[1]:,} images but {truth.name} has {counts[0]:,}"
        raise InputError(other.name, cause, "Give the same images in the same order.")
    if 1 not in counts:
        unnamed, named = (truth, other) if counts[0] else (other, truth)
        cause = f"its images have no names to pair with those of {named.name}"
        raise InputError(unnamed.name, cause, "Give a dict of arrays by the images' names.")


def _name_images(meta: Rows, truth: Value) -> None:
    """Metadata is joined to images by name: its index, or else the rows' places."""
    has_index = meta.index is not None and not is_fresh(meta.index)
    name = "image" if "image" not in meta.names else "image name"
    if isinstance(truth, Images) and not truth.names:
        count = len(truth.arrays)
        if len(meta) != count:
            cause = f"has {len(meta):,} rows for {count:,} images that have no names"
            raise InputError(meta.name, cause, "Give a row for each image, in their order.")
        if has_index and set(meta.index) == set(range(count)):  # type: ignore[arg-type]
            cause = "its index numbers the images in another order than its rows"
            raise InputError(meta.name, cause, "Use sort_index() or reset_index(drop=True).")
        meta.add_first(name, pd.Index(places(count)))
    elif meta.index is not None and has_index:
        meta.add_first(name, meta.index.map(str))
