"""The folder that `metricscope apply` fills: an instance mask for each image, and the counts."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from PIL import Image

from metrics_core.regions import Ids
from metricscope.decide.routed import FORMAT
from metricscope.exports import without_formulas
from metricscope.instances.finding import Finder
from metricscope.readers.formats import PICTURE, TIFF
from metricscope.readers.images.writing import written_like
from metricscope.readers.masks.new_image import NewImage

COUNTS = "counts.csv"
# What some system would refuse, hide, or take for a formula or a way out of the folder.
_UNSAFE = re.compile(
    r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]|^[. =+@-]|[. ]$|^$'
    r"|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))",
    re.IGNORECASE,
)
_LONGEST_NAME_BYTES = 200


class _Row(NamedTuple):
    id: str
    label: str
    objects: int
    pixels: int
    file: str


@dataclass(frozen=True)
class Written:
    """`labels` has the `objects` and their `pixels` in all the images."""

    model: str
    images: int
    labels: dict[str, dict[str, int]]
    warnings: list[str]
    notes: list[str]

    def entry(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}


def write_instances(finder: Finder, folder: Path) -> Written:
    """Several labels each have a folder of their own."""
    stems = _file_names(image.id for image in finder.images)
    places = _file_names(finder.policies, taken=[COUNTS]) if len(finder.policies) > 1 else {}
    for place in places.values():
        (folder / place).mkdir()

    def write(image: NewImage, label: str, ids: Ids) -> _Row:
        suffix, content = _encoded(ids, image)
        name = Path(places.get(label, ""), stems[image.id] + suffix)
        with (folder / name).open("xb") as stream:
            stream.write(content)
        return _Row(image.id, label, int(ids.max()), int(np.count_nonzero(ids)), name.as_posix())

    rows = [row for each in finder.each(write) for row in each.values()]
    _write_counts(rows, folder / COUNTS)
    totals = {label: {"objects": 0, "pixels": 0} for label in finder.policies}
    for row in rows:
        totals[row.label]["objects"] += row.objects
        totals[row.label]["pixels"] += row.pixels
    warnings = finder.reading.warnings
    notes = [note for note in finder.reading.notes if note not in warnings]
    return Written(finder.model, len(finder.images), totals, warnings, notes)


def _encoded(ids: Ids, image: NewImage) -> tuple[str, bytes]:
    """A suffix and a file's content. A picture becomes a PNG, if that can number its objects."""
    file, stream = image.mask.file, io.BytesIO()
    if file.suffix not in PICTURE.suffixes or file.suffix in TIFF.suffixes:
        return written_like(file, ids, image.mask.array)
    if ids.max() > np.iinfo(np.uint16).max:
        Image.fromarray(ids.astype(np.int32)).save(stream, "TIFF", compression="tiff_deflate")
        return ".tif", stream.getvalue()
    Image.fromarray(ids.astype(np.uint16)).save(stream, "PNG")
    return ".png", stream.getvalue()


def _file_names(names: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """For each, one part of a path, unlike the others even where letter case is ignored."""
    used, found = set(taken), {}
    for name in names:
        short = _UNSAFE.sub("_", name).encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
        own, number = short, 1
        while own.casefold() in used:
            own = f"{short} ({(number := number + 1)})"
        used.add(own.casefold())
        found[name] = own
    return found


def _write_counts(rows: list[_Row], path: Path) -> None:
    """Plain UTF-8 for a program to read, so names are kept as they are unless they are formulas."""

    def guarded(cells: tuple[Any, ...]) -> Iterable[Any]:
        if not isinstance(cells[0], str):
            return cells
        texts = [cell.encode(errors="replace").decode() for cell in cells]
        return list(without_formulas(pa.chunked_array([texts], pa.large_string())).to_pylist())

    with path.open("x", encoding="utf-8", newline="") as stream:
        table = csv.writer(stream, lineterminator="\n")
        table.writerow(["id", "label", "count", "pixels", "file"])
        table.writerows(zip(*map(guarded, zip(*rows, strict=True)), strict=True))
