"""Which annotation format a set of files is in."""

import re
from collections.abc import Callable, Iterable
from itertools import islice

from metricscope.errors import Guess, InputError
from metricscope.formatting import listed, plural
from metricscope.readers.detections.annotations import Annotations, origin_of
from metricscope.readers.detections.choosing import choose_for_source
from metricscope.readers.detections.coco import COCO, read_coco
from metricscope.readers.detections.kaggle import KAGGLE, has_score_column, is_kaggle, read_kaggle
from metricscope.readers.detections.labelme import LABELME, read_labelme
from metricscope.readers.detections.name_files import is_names_file
from metricscope.readers.detections.text import head, text_of
from metricscope.readers.detections.voc import VOC, read_voc
from metricscope.readers.detections.yolo import YOLO, Fit, looks_like_yolo, read_yolo
from metricscope.readers.files import Files, InputFile
from metricscope.readers.reading import Reading

_OPTIONS = {"coco": COCO, "yolo": YOLO, "voc": VOC, "labelme": LABELME, "kaggle": KAGGLE}
_NOT_LABELS = re.compile(r"(readme|licen[cs]e)\b.*|(train|val|valid|trainval|test)(_?\d{4})?")
_COCO_KEYS = re.compile(r'"(annotations|images|categories|licenses)"\s*:\s*\[')
_COCO_RESULT = re.compile(r'"(bbox|segmentation)"\s*:\s*[\[{]')
_LABELME_KEYS = re.compile(r'"(shapes|imagePath|imageData)"\s*:')
_SCORE = re.compile(r'"(score|confidence)"\s*:\s*"?[-\d]')
_OUTLINE = re.compile(r'"segmentation"\s*:\s*(\{|\[[\s\[]*[-\d])')
_SNIFFED_FILES = 50


def is_annotation(files: Files) -> bool:
    """Whether these are COCO, YOLO, Pascal VOC, LabelMe or Kaggle RLE files."""
    return bool(_by_format(files))


def is_scored_detections(files: Files) -> bool:
    """Whether these predictions have confidences, or are boxes. Bare outlines are masks."""
    found = _by_format(files)
    return (
        YOLO in found
        or VOC in found
        or any(map(_is_scored_or_boxes, found.get(COCO, ())))
        or any(_SCORE.search(head(file)) for file in found.get(LABELME, ())[:_SNIFFED_FILES])
        or any(map(has_score_column, found.get(KAGGLE, ())))
    )


def read_annotations(
    files: Files, reading: Reading, source: str, fit: Fit | None = None
) -> Annotations:
    found = _by_format(files) or _by_suffix(files)
    offered = tuple(option for option, format in _OPTIONS.items() if format in found)
    counts = listed(plural(len(chosen), f"{format} file") for format, chosen in found.items())
    only = offered[0] if len(offered) == 1 else None
    guess = Guess(
        "annotation-format", "Format of the annotations", only, offered, f"found {counts}"
    )
    option, _ = choose_for_source(reading, guess, source, origin_of(files))
    format = _OPTIONS[option]
    chosen = found[format]
    if format == COCO:
        return read_coco(_one(chosen, reading, source))
    if format == KAGGLE:
        return read_kaggle(_one(chosen, reading, source), reading, source)
    if format == YOLO:
        return read_yolo(chosen, reading, source, fit)
    return read_voc(chosen, reading) if format == VOC else read_labelme(chosen, reading, source)


def _by_format(files: Files) -> dict[str, Files]:
    """Where each image has a file, a few settle it, so that a damaged one is not passed over."""
    json_files, xml_files, text_files = (_ending(files, each) for each in (".json", ".xml", ".txt"))
    labels = tuple(file for file in text_files if _may_hold_labels(file))
    is_labelme = _any(json_files, lambda file: bool(_LABELME_KEYS.search(head(file))))
    coco = tuple(file for file in json_files if _is_coco(file))
    is_blank = len(labels) == len(files) > 1 and not any(head(file).strip() for file in labels)
    found = {
        COCO: coco,
        YOLO: labels if is_blank or _any(_filled(labels), looks_like_yolo) else (),
        VOC: xml_files if _any(xml_files, lambda file: "<annotation" in head(file)) else (),
        LABELME: tuple(file for file in json_files if file not in coco) if is_labelme else (),
        KAGGLE: tuple(filter(is_kaggle, _ending(files, ".csv", ".tsv")[:_SNIFFED_FILES])),
    }
    return {format: chosen for format, chosen in found.items() if chosen}


def _by_suffix(files: Files) -> dict[str, Files]:
    """For files that are not recognised, the reader that can best say what is wrong."""
    for format, suffix in ((COCO, ".json"), (VOC, ".xml"), (YOLO, ".txt"), (KAGGLE, ".csv")):
        if chosen := tuple(file for file in _ending(files, suffix) if not is_names_file(file)):
            return {format: chosen}
    raise InputError(
        origin_of(files) or "--truth",
        "holds no annotations to compare detections with",
        "Give COCO, YOLO, Pascal VOC, LabelMe or Kaggle RLE files, or set --kind to masks.",
    )


def _ending(files: Files, *suffixes: str) -> Files:
    return tuple(file for file in files if file.name.lower().endswith(suffixes))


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
