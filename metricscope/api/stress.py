"""A stress set and a model's results on it, in one step and with no file written."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import orjson
import pandas as pd

from metricscope.api.documents import image_files, json_file, places
from metricscope.api.sources import study_sources
from metricscope.api.values import Images, Paths, sorted_out
from metricscope.cli.inputs import Held, files_of
from metricscope.errors import InputError
from metricscope.progress import steps
from metricscope.readers.files import Files, InputFile
from metricscope.readers.reading import Reading
from metricscope.stress.sets import IMAGES, META, TRUTH, StressSet

Model = Callable[[Any], Any]
_ONE_UNNAMED = pd.RangeIndex(1)


def stress_set(truth: Any, images: Any, seed: int) -> StressSet:
    photos = sorted_out(images, "images")
    if not isinstance(photos, Images | Paths):
        raise InputError("images", "does not hold images", "Give a list or a dict of arrays.")
    files = files_of(photos.paths) if isinstance(photos, Paths) else image_files(photos, "images")
    true = sorted_out(truth, "truth")
    if isinstance(photos, Images) and not photos.names and not isinstance(true, Images | Paths):
        truth = _named_rows(truth, len(files))
    given = study_sources(truth, None, {}, Reading())["truth"]
    return StressSet.of(files, files_of(given), seed)


def _named_rows(truth: Any, count: int) -> Any:
    """A classifier's labels, in the order of photos that have no names."""
    if isinstance(truth, Mapping) and "annotations" in truth:
        return truth
    rows = pd.DataFrame(truth).reset_index(drop=True)
    if len(rows) != count:
        cause = f"has {len(rows):,} rows for {count:,} images that have no names"
        raise InputError("truth", cause, "Give a row for each image, in their order.")
    rows = rows.set_axis(["label"], axis=1) if rows.columns.equals(_ONE_UNNAMED) else rows
    return rows.assign(image=places(count))


def stressed_sources(stressed: StressSet, models: Mapping[str, Model]) -> dict[str, list[Held]]:
    """The values of the flags that load it."""
    parts: dict[str, list[InputFile]] = {IMAGES: [], TRUTH: [], META: []}
    for name, content in stressed.files():
        part, _, inner = name.partition("/")
        parts[part].append(InputFile(inner or name, content))
    truth = tuple(parts[TRUTH])
    results = {
        name: Held(_results(stressed, run, name, truth), name) for name, run in models.items()
    }
    return {
        "truth": [Held(truth)],
        "images": [Held(tuple(parts[IMAGES]))],
        "meta": [Held(tuple(parts[META]))],
        "pred": list(results.values()),
    }


def _results(stressed: StressSet, model: Model, name: str, truth: Files) -> Files:
    found: dict[str, Any] = {}
    for source in steps(f"Running {name}", stressed.photos):
        for copy, pixels in stressed.pictures(source):
            result = model(pixels)
            # A model may give back the same buffer each time.
            found[copy.name] = result if isinstance(result, list | Mapping) else np.array(result)
    first = next(iter(found.values()))
    if all(
        isinstance(each, list) and all(isinstance(one, Mapping) for one in each)
        for each in found.values()
    ):
        ids = _image_ids(truth)
        objects = [{**one, "image_id": ids.get(at, at)} for at, own in found.items() for one in own]
        return (json_file(objects, name),)
    if not isinstance(first, Mapping) and np.ndim(first) >= 2:
        return image_files(Images([np.asarray(each) for each in found.values()], list(found)), name)
    rows = pd.DataFrame(
        [each if isinstance(each, Mapping) else np.ravel(each) for each in found.values()]
    )
    rows = (
        rows.set_axis(["score"], axis=1)
        if rows.columns.equals(_ONE_UNNAMED)
        else rows.rename(columns=str)
    )
    return (InputFile(f"{name}.parquet", rows.assign(image=list(found)).to_parquet(index=False)),)


def _image_ids(truth: Files) -> dict[str, int]:
    """COCO's results name an image by its number in the truth."""
    if [file.name for file in truth] != ["truth.json"]:
        return {}
    images = orjson.loads(truth[0].read())["images"]
    return {image["file_name"].rpartition(".")[0]: image["id"] for image in images}
