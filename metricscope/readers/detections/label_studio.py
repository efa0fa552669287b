"""Label Studio's tasks, in its JSON or JSON-MIN export."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.readers.detections.annotations import (
    Annotations,
    Entry,
    Page,
    from_pages,
    note_without_area,
)
from metricscope.readers.detections.geometry import confidence, stated_size
from metricscope.readers.detections.label_studio_regions import region_entry
from metricscope.readers.detections.text import as_name, head, read_json, text_of
from metricscope.readers.files import InputFile
from metricscope.readers.formats import IMAGE_SUFFIXES
from metricscope.readers.reading import Reading
from metricscope.study.names import FOREGROUND

LABEL_STUDIO = "Label Studio"
_REGION = re.compile(r'"(rectangle|polygon|ellipse|brush)labels"|"original_width"\s*:')
_TASK = re.compile(r'"(to_name|completed_by|total_annotations)"\s*:')
_SCORE = re.compile(r'"score"\s*:\s*"?[-\d]')
_OUTLINE = re.compile(r'"(points|rle|radiusX)"\s*:')
_UPLOAD_PREFIX = re.compile(r"^.*\bupload/(\d+/)?[0-9a-f]{8}-")
_FIX = "Export the project again as JSON."
Record = dict[str, Any]


def is_label_studio(file: InputFile) -> bool:
    """The first tasks may have no regions. Projects about text have none at all."""
    start = head(file)
    if _TASK.search(start):
        return bool(_REGION.search(start) or _REGION.search(head(file, 2**24)))
    return bool(_REGION.search(start)) and 'labels"' in start and '"image_id"' not in start


def is_label_studio_scored_or_boxes(file: InputFile) -> bool:
    text = text_of(file)
    return bool(_SCORE.search(text)) or not _OUTLINE.search(text)


def read_label_studio(file: InputFile, reading: Reading, source: str) -> Annotations:
    """The truth is the tasks' annotations. A model is their predictions, if they have any."""
    document = read_json(file)
    tasks = [
        _in_full(task) for task in _records(document if isinstance(document, list) else [document])
    ]
    are_predictions = source != "truth" and any(_records(t.get("predictions")) for t in tasks)
    works = (
        _predicted(tasks, file, reading, source)
        if are_predictions
        else _drawn(tasks, file, reading)
    )
    if source != "truth" and not are_predictions:
        reading.warn(f"{file.name} holds no predictions, so its annotations stand for {source}.")
    pages: dict[str, Page] = {}
    skipped: Counter[str] = Counter()
    for index, (task, work) in enumerate(zip(tasks, works, strict=True), 1):
        try:
            if work is not None:
                page = _page(file, _image_name(task), work, skipped)
                if pages.setdefault(page.name, page) is not page:
                    raise ValueError(f"an earlier task is also about {page.name}")
        except ValueError as error:
            raise InputError(file.name, str(error), _FIX, f"task {index:,}") from error
    note_without_area(skipped, file.name, reading)
    found = from_pages(LABEL_STUDIO, file.name, list(pages.values()))
    # Regions that were accepted from a model keep its scores.
    scores = None if source == "truth" else found.scores
    undone = [] if are_predictions else _undone(tasks, works, file, reading)
    return replace(found, normalised=True, scores=scores, unreadable=undone)


def _records(value: Any) -> list[Record]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _in_full(task: Record) -> Record:
    """JSON-MIN keeps the data and each region's values in the task itself."""
    if isinstance(task.get("data"), dict):
        return task
    regions = [{**each, "value": each} for value in task.values() for each in _records(value)]
    is_done = regions or task.get("annotation_id")
    return {"data": task, "annotations": [{"result": regions}] if is_done else []}


def _drawn(tasks: list[Record], file: InputFile, reading: Reading) -> list[Record | None]:
    works = [
        [
            w
            for w in _records(t.get("annotations", t.get("completions")))
            if not w.get("was_cancelled")
        ]
        for t in tasks
    ]
    if several := sum(len(each) > 1 for each in works):
        reading.warn(
            f"Of several annotations on {plural(several, 'task')} in {file.name}, only the one "
            "marked as ground truth, or else the latest, was read."
        )

    def rank(work: Record) -> tuple[bool, str]:
        return bool(work.get("ground_truth")), str(work.get("updated_at") or "")

    return [max(reversed(each), key=rank, default=None) for each in works]


def _predicted(
    tasks: list[Record], file: InputFile, reading: Reading, source: str
) -> list[Record | None]:
    works = [
        {
            str(work.get("model_version") or "unnamed"): work
            for work in _records(t.get("predictions"))
        }
        for t in tasks
    ]
    version, *others = versions = list(dict.fromkeys(name for each in works for name in each))
    if others:
        version = reading.choose(
            "annotation-file",
            title="Version of the model",
            guess=None,
            among=versions,
            why=f"it holds the predictions of {len(versions):,} versions of a model",
            source=source,
            file=file.name,
        )
    return [each.get(version) for each in works]


def _undone(
    tasks: list[Record], works: list[Record | None], file: InputFile, reading: Reading
) -> list[str]:
    """An image that nobody has annotated is not known to be empty."""
    names = [_image_name(task) for task, work in zip(tasks, works, strict=True) if work is None]
    if names:
        count = plural(len(names), "task")
        reading.note(f"Left out {count} of {file.name} with no annotation: {listed(names)}.")
    return names


def _image_name(task: Record) -> str:
    """Without the address's query, or the prefix that an upload is given."""
    texts = {key: text for key, text in task["data"].items() if isinstance(text, str)}
    paths = {key: unquote(text.split("?d=")[-1].partition("?")[0]) for key, text in texts.items()}
    pictures = (path for path in paths.values() if InputFile(path, b"").suffix in IMAGE_SUFFIXES)
    path = paths.get("image") or next(pictures, "") or f"task {task.get('id')}"
    return as_name(_UPLOAD_PREFIX.sub("", path), "the image")


def _page(file: InputFile, name: str, work: Record, skipped: Counter[str]) -> Page:
    """Results that share an id describe one region, as a shape and its label may."""
    regions: dict[object, Record] = {}
    for index, result in enumerate(_records(work.get("result"))):
        if isinstance(value := result.get("value"), dict):
            regions.setdefault(str(result.get("id") or index), {}).update(result | value)
    size, entries = None, list[Entry]()
    for region in regions.values():
        sides = region.get("original_width"), region.get("original_height")
        size = stated_size(file.name, *sides) or size
        if (entry := region_entry(region, size)) is None:
            skipped[str(region.get("type", "region"))] += 1
            continue
        score = confidence(region.get("score", work.get("score")))
        named = (names for key, names in region.items() if key.endswith("labels") and names)
        labels = next(named, [FOREGROUND])
        for label in labels if isinstance(labels, list) else [labels]:
            entries.append(entry._replace(label=as_name(label, "a label"), score=score))
    return Page(name, size, entries)
