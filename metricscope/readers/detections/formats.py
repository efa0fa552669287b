"""Which annotation format a set of files is in."""

import re
from collections.abc import Callable, Iterable
from itertools import islice

from metricscope.errors import Guess, InputError
from metricscope.formatting import listed, plural
from metricscope.readers.detections.annotations import Annotations, origin_of
from metricscope.readers.detections.box_layouts import BOX_LAYOUT, XYWH, laid_out
from metricscope.readers.detections.choosing import choose_for_source
from metricscope.readers.detections.coco import COCO, read_coco
from metricscope.readers.detections.cvat import CVAT, is_cvat, is_cvat_scored_or_boxes, read_cvat
from metricscope.readers.detections.kaggle import KAGGLE, has_score_column, is_kaggle, read_kaggle
from metricscope.readers.detections.label_studio import (
    LABEL_STUDIO,
    is_label_studio,
    is_label_studio_scored_or_boxes,
    read_label_studio,
)
from metricscope.readers.detections.labelme import LABELME, read_labelme
from metricscope.readers.detections.name_files import is_names_file
from metricscope.readers.detections.named_lines import (
    NAMED_LINES,
    looks_like_named_lines,
    read_named_lines,
)
from metricscope.readers.detections.open_images import OPEN_IMAGES, is_open_images, read_open_images
from metricscope.readers.detections.text import head, text_of
from metricscope.readers.detections.voc import VOC, read_voc
from metricscope.readers.detections.yolo import YOLO, looks_like_yolo, read_yolo
from metricscope.readers.files import Files, InputFile
from metricscope.readers.formats import DELIMITED, JSON, TEXT, XML
from metricscope.readers.reading import Reading

_OPTIONS = {
    "coco": COCO,
    "yolo": YOLO,
    "voc": VOC,
    "labelme": LABELME,
    "kaggle": KAGGLE,
    "cvat": CVAT,
    "label-studio": LABEL_STUDIO,
    "open-images": OPEN_IMAGES,
    "text": NAMED_LINES,
}
_NOT_LABELS = re.compile(r"(readme|licen[cs]e)\b.*|(train|val|valid|trainval|test)(_?\d{4})?")
_COCO_KEYS = re.compile(r'"(annotations|images|categories|licenses)"\s*:\s*\[')
_COCO_RESULT = re.compile(r'"(bbox|rbox|segmentation)"\s*:\s*[\[{]')
_LABELME_KEYS = re.compile(r'"(shapes|imagePath|imageData)"\s*:')
_SCORE = re.compile(r'"(score|confidence)"\s*:\s*"?[-\d]')
_OUTLINE = re.compile(r'"segmentation"\s*:\s*(\{|\[[\s\[]*[-\d])')
_SNIFFED_FILES = 50


def is_annotation(files: Files) -> bool:
    """Whether these files are in any of the annotation formats."""
    return bool(_by_format(files))


def is_scored_detections(files: Files) -> bool:
    """Whether these predictions have confidences, or are boxes. Bare outlines are masks."""
    found = _by_format(files)
    return (
        not found.keys().isdisjoint((YOLO, VOC, OPEN_IMAGES, NAMED_LINES))
        or any(map(is_cvat_scored_or_boxes, found.get(CVAT, ())))
        or any(map(is_label_studio_scored_or_boxes, found.get(LABEL_STUDIO, ())))
        or any(map(_is_scored_or_boxes, found.get(COCO, ())))
        or any(_SCORE.search(head(file)) for file in found.get(LABELME, ())[:_SNIFFED_FILES])
        or any(map(has_score_column, found.get(KAGGLE, ())))
    )


def read_annotations(files: Files, reading: Reading, source: str) -> Annotations:
    found = _by_format(files) or _by_suffix(files)
    offered = tuple(option for option, format in _OPTIONS.items() if format in found)
    counts = listed(plural(len(chosen), f"{format} file") for format, chosen in found.items())
    only = offered[0] if len(offered) == 1 else None
    guess = Guess(
        "annotation-format", "Format of the annotations", only, offered, f"found {counts}"
    )
    option, _ = choose_for_source(reading, guess, source, origin_of(files))
    chosen = found[_OPTIONS[option]]

    def one() -> InputFile:
        return _one(chosen, reading, source)

    readers: dict[str, Callable[[], Annotations]] = {
        COCO: lambda: _coco(one(), reading, source),
        YOLO: lambda: read_yolo(chosen, reading, source),
        VOC: lambda: read_voc(chosen, reading),
        LABELME: lambda: read_labelme(chosen, reading, source),
        KAGGLE: lambda: read_kaggle(one(), reading, source),
        CVAT: lambda: read_cvat(one(), reading),
        LABEL_STUDIO: lambda: read_label_studio(one(), reading, source),
        OPEN_IMAGES: lambda: read_open_images(one(), reading),
        NAMED_LINES: lambda: read_named_lines(chosen, reading, source),
    }
    return readers[_OPTIONS[option]]()


def _coco(file: InputFile, reading: Reading, source: str) -> Annotations:
    """A layout that is chosen for all sources is meant for the models, and spares a COCO truth."""
    found = read_coco(file)
    if any(found.outlines) or (source == "truth" and f"{BOX_LAYOUT}:truth" not in reading.choices):
        return found
    return laid_out(found, XYWH, "that is COCO's own layout", reading, source)


def _by_format(files: Files) -> dict[str, Files]:
    """Where each image has a file, a few settle it, so that a damaged one is not passed over."""
    json_files, xml_files, text_files, tables = (
        _ending(files, *each.suffixes) for each in (JSON, XML, TEXT, DELIMITED)
    )
    tasks = tuple(filter(is_label_studio, json_files)) if _any(json_files, is_label_studio) else ()
    cvat = tuple(filter(is_cvat, xml_files)) if _any(xml_files, is_cvat) else ()
    json_files, xml_files = _without(json_files, tasks), _without(xml_files, cvat)
    labels = tuple(file for file in text_files if _may_hold_labels(file))
    is_labelme = _any(json_files, lambda file: bool(_LABELME_KEYS.search(head(file))))
    coco = tuple(file for file in json_files if _is_coco(file))
    is_blank = len(labels) == len(files) > 1 and not any(head(file).strip() for file in labels)
    is_yolo = is_blank or _any(_filled(labels), looks_like_yolo)
    is_named = not is_yolo and _any(_filled(labels), looks_like_named_lines)
    found = {
        COCO: coco,
        YOLO: labels if is_yolo else (),
        VOC: xml_files if _any(xml_files, lambda file: "<annotation" in head(file)) else (),
        LABELME: tuple(file for file in json_files if file not in coco) if is_labelme else (),
        KAGGLE: tuple(filter(is_kaggle, tables[:_SNIFFED_FILES])),
        CVAT: cvat,
        LABEL_STUDIO: tasks,
        OPEN_IMAGES: tuple(filter(is_open_images, tables[:_SNIFFED_FILES])),
        NAMED_LINES: labels if is_named else (),
    }
    return {format: chosen for format, chosen in found.items() if chosen}


def _by_suffix(files: Files) -> dict[str, Files]:
    """For files that are not recognised, the reader that can best say what is wrong."""
    text = tuple(filter(_may_hold_labels, _ending(files, *TEXT.suffixes)))
    if _any(_filled(text), lambda file: head(file, 64).lstrip()[:1].isalpha()):
        return {NAMED_LINES: text}
    for format, suffix in ((COCO, ".json"), (VOC, ".xml"), (YOLO, ".txt"), (KAGGLE, ".csv")):
        if chosen := tuple(file for file in _ending(files, suffix) if not is_names_file(file)):
            return {format: chosen}
    raise InputError(
        origin_of(files) or "--truth",
        "holds no annotations to compare detections with",
        f"Give one of these formats ({listed(_OPTIONS.values(), 20)}), or set --kind to masks.",
    )


def _ending(files: Files, *suffixes: str) -> Files:
    return tuple(file for file in files if file.name.lower().endswith(suffixes))


def _without(files: Files, others: Files) -> Files:
    names = {file.name for file in others}
    return tuple(file for file in files if file.name not in names)


def _any(files: Iterable[InputFile], test: Callable[[InputFile], bool]) -> bool:
    return any(map(test, islice(files, _SNIFFED_FILES)))


def _filled(files: Files) -> Iterable[InputFile]:
    return (file for file in files if head(file, 64).strip())


def _may_hold_labels(file: InputFile) -> bool:
    is_doubtful = is_names_file(file) or _NOT_LABELS.fullmatch(file.stem.lower())
    return not is_doubtful or looks_like_yolo(file)


def _is_coco(file: InputFile) -> bool:
    text = head(file).lstrip()
    if text.startswith("["):
        return bool(_COCO_RESULT.search(text)) or text[1:].strip() == "]"
    keys = set(_COCO_KEYS.findall(text))
    # Label Studio puts a list of categories, and nothing more, beside its YOLO files.
    is_names = keys == {"categories"} and len(text) < 60_000
    return bool(keys) and not is_names and not _LABELME_KEYS.search(text)


def _is_scored_or_boxes(file: InputFile) -> bool:
    if _SCORE.search(head(file)):
        return True
    text = text_of(file)
    return bool(_SCORE.search(text)) or not _OUTLINE.search(text)


def _one(files: Files, reading: Reading, source: str) -> InputFile:
    if len(files) == 1:
        return files[0]
    named = {file.name: file for file in files}
    name = reading.choose(
        "annotation-file",
        title="Annotation file",
        guess=None,
        among=list(named),
        why=f"there are {len(files):,} annotation files, each for a whole set of images",
        source=source,
        file=origin_of(files),
    )
    return named[name]
