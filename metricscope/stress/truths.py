"""The truth of a stress set: the photos' own, in its own format, once for each copy."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

import orjson
import pandas as pd

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers import formats
from metricscope.readers.decoding import read_utf8
from metricscope.readers.detections.name_files import is_names_file, names_files_near
from metricscope.readers.files import Files, InputFile
from metricscope.readers.image_meta import as_names, name_column
from metricscope.readers.images.pairing import pair_names
from metricscope.readers.reading import Reading
from metricscope.readers.tables import read_table
from metricscope.stress.photos import Copy, copies_of

# A name within the truth's folder, and the file's content.
Written = Iterator[tuple[str, bytes]]


class Truth(ABC):
    """`sources` are the ids of the photos that it covers."""

    sources: Sequence[str]

    @abstractmethod
    def written(self, photo_names: Mapping[Copy, str]) -> Written:
        """`photo_names` has the file name of each copy."""


def truth_of(files: Files, photos: Sequence[str], reading: Reading) -> Truth:
    data = [file for file in files if not is_names_file(file)]
    truth: Truth = _FileEach(files, photos)
    if len(data) == 1 and (coco := _coco(data[0], reading)):
        truth = _Coco(coco, photos)
    elif len(data) == 1 and not truth.sources and _is_table(data[0]):
        truth = _Table(data[0], photos, reading)
    if not truth.sources:
        raise InputError(
            listed((file.name for file in files), 3),
            f"names none of the photos, such as {listed(photos, 3)}",
            "Give a file or a folder for each photo, a COCO file, or a table that names them.",
        )
    return truth


def _is_table(file: InputFile) -> bool:
    found = formats.identify(file)
    return found is not None and "table" in found.roles and "array" not in found.roles


class _FileEach(Truth):
    """Masks, or YOLO, VOC or LabelMe files; or a folder for each photo, of a mask an object."""

    def __init__(self, files: Files, photos: Sequence[str]) -> None:
        self._own: dict[str, list[tuple[str, InputFile, str]]] = {}
        folders: dict[str, list[InputFile]] = {}
        for file in files:
            folders.setdefault(str(PurePosixPath(file.name).parent), []).append(file)
        # Each class may have a folder of its own, with a mask for each photo.
        for folder, inside in folders.items():
            by_name = {file.name: file for file in inside if not is_names_file(file)}
            for source, name in pair_names(photos, by_name).pairs.items():
                self._add(source, f"{folder}/", by_name[name], by_name[name].suffix)
        if not self._own:
            known = set(photos)
            for file in files:
                parts = file.name.split("/")
                if owner := next((part for part in parts[:-1] if part in known), None):
                    self._add(owner, "", file, "/".join(["", *parts[parts.index(owner) + 1 :]]))
        self.sources = [photo for photo in photos if photo in self._own]
        self._names = [file for file in files if is_names_file(file)]
        if not self._names and files[0].suffix == ".txt":
            self._names = next(filter(None, names_files_near(files[0])), [])

    def _add(self, source: str, before: str, file: InputFile, after: str) -> None:
        self._own.setdefault(source, []).append((before.removeprefix("./"), file, after))

    def written(self, photo_names: Mapping[Copy, str]) -> Written:
        yield from ((PurePosixPath(file.name).name, file.read()) for file in self._names)
        for source in self.sources:
            for before, file, after in self._own[source]:
                content = file.read()
                yield from ((before + copy.name + after, content) for copy in copies_of(source))


def _coco(file: InputFile, reading: Reading) -> dict[str, Any] | None:
    if file.suffix != ".json":
        return None
    try:
        document = orjson.loads(read_utf8(file, reading, "truth"))
    except orjson.JSONDecodeError as error:
        place = f"line {error.lineno}"
        raise InputError(file.name, "is not valid JSON", "Export it again.", place) from error
    if not isinstance(document, dict) or not {"images", "annotations"} <= document.keys():
        return None
    for section, keys in (("images", {"id", "file_name"}), ("annotations", {"image_id"})):
        entries = document[section]
        if not isinstance(entries, list) or not all(
            isinstance(each, dict) and all(isinstance(each.get(key), int | str) for key in keys)
            for each in entries
        ):
            cause = f"each entry needs {listed(sorted(keys))}"
            raise InputError(file.name, cause, "Export it again.", section)
    return document


class _Coco(Truth):
    def __init__(self, document: dict[str, Any], photos: Sequence[str]) -> None:
        images = {str(image["file_name"]): image for image in document["images"]}
        pairs = pair_names(photos, images).pairs
        self._document, self.sources = document, list(pairs)
        self._images = {source: images[name] for source, name in pairs.items()}

    def written(self, photo_names: Mapping[Copy, str]) -> Written:
        by_image: dict[str, list[dict[str, Any]]] = {}
        for annotation in self._document["annotations"]:
            by_image.setdefault(str(annotation["image_id"]), []).append(annotation)
        images, annotations = [], list[dict[str, Any]]()
        for number, (copy, name) in enumerate(photo_names.items(), 1):
            image = self._images[copy.source]
            size = {key: image[key] for key in ("width", "height") if key in image}
            images.append({"id": number, "file_name": name, **size})
            for own in by_image.get(str(image["id"]), ()):
                annotations.append({**own, "id": len(annotations) + 1, "image_id": number})
        content = {**self._document, "images": images, "annotations": annotations}
        yield "truth.json", orjson.dumps(content)


class _Table(Truth):
    """A classifier's labels, or Kaggle's runs. A photo may have several rows."""

    def __init__(self, file: InputFile, photos: Sequence[str], reading: Reading) -> None:
        self._rows = read_table(file, reading, "truth")
        self._column = name_column(self._rows, photos)
        names = as_names(self._rows[self._column]) if self._column else pd.Series([], dtype=object)
        pairs = pair_names(photos, names.dropna().unique()).pairs
        self._owners = names.map({name: source for source, name in pairs.items()})
        self.sources = list(pairs)

    def written(self, photo_names: Mapping[Copy, str]) -> Written:
        assert self._column is not None
        owners = self._owners.dropna()
        names = owners.map(lambda source: [copy.name for copy in copies_of(source)]).explode()
        rows = self._rows.loc[names.index].assign(**{self._column: names.to_numpy()})
        yield "truth.csv", rows.to_csv(index=False).encode()
