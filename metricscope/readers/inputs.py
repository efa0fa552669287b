"""What the user asked to load, and the options for reading it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from metricscope.readers.files import Files
from metricscope.readers.normal_form import composed

# Each is a command-line flag, `--NAME [SOURCE=]VALUE`, and a key of `Inputs.choices`.
READING_OPTIONS = {
    "kind": "labels, masks or detections: what the files hold",
    "truth-column": "the column that holds the truth",
    "score-column": "the column that holds the scores",
    "id-column": "the column that identifies a row",
    "text-column": "the column of text to show with a mistake",
    "photo-column": "the column that names each row's photo in --images",
    "label-column": "in a long table, the column that names a row's label",
    "positive-label": "the class that a single column of scores stands for",
    "label-map": "FROM=TO,...: the label of each score column or class number; or as-read",
    "missing-scores": "'leave out' or 'rank lowest': what to do with a blank score",
    "infinite-scores": "'leave out' or 'rank at the ends': what to do with an infinite score",
    "sheet": "the sheet to read in a workbook",
    "header-row": "the number of the row that names a table's columns, or none",
    "separator": "comma, semicolon, tab, bar, space or none: what separates a table's columns",
    "decimal-mark": "point or comma: the decimal mark in a table",
    "date-order": "'day first' or 'month first': how to read a date such as 01/02/2024",
    "encoding": "the encoding of text files that are not UTF-8, such as cp1252",
    "truth-kind": "what the truth's values mean",
    "pred-kind": "what a prediction's values mean",
    "annotation-format": "coco, yolo, voc, cvat, labelme, ...: where a folder holds several",
    "annotation-file": "the file, or Label Studio's model version, to read where there are several",
    "class-names": "what names the class numbers: a names file, truth-order, numbers, ...",
    "confidence-column": "last, second or none: where a line of text has its confidence",
    "box-layout": "xywh, xyxy, cxcywh or yxyx for a box; polygon or pose for a long YOLO line",
    "image-ids": "truth-ids, file-names, truth-order, ...: what the image ids of COCO results are",
    "match-on": "boxes or outlines: what is compared to match a detection",
    "min-confidence": "the least confidence of a detection that is read as a mask (default 0.5)",
    "difficult": "count or ignore: what to do with Pascal VOC's difficult objects",
    "unlabelled": "empty or skip: what to do with an image that the annotations leave out",
    "rle-order": "columns, rows, columns-relative or rows-relative: how Kaggle's runs are laid out",
    "rle-rows": "objects or masks: whether a Kaggle row is one object or all of them",
    "group": "the metadata column that groups rows or images which are not independent",
    "ignore-value": "the value in a true mask that marks pixels to leave out",
    "invert": "yes or no: read a mask's dark pixels, or a map's low scores, as the objects",
    "resize": "yes or no: resize predicted masks of another size, or leave those images out",
    "class-axis": "first or last: the axis that holds the classes in a stack of score maps",
    "volumes": "yes or no: whether a true mask's third axis is depth, or holds separate images",
    "spacing": "Z,Y,X or Y,X: the size of a voxel or pixel, as in 2,1,1 or '0.5,0.5 mm'",
    "axis-order": "zyx or xyz: the order of an array's axes, beside NIfTI or NRRD files",
    "array": "the array to read from NPZ files that hold several",
    "min-area": "the fewest pixels that make an object (default 1)",
    "iou": "the overlap at which two outlines match, 0.5 to 0.95 (default 0.5)",
    "connectivity": "4 or 8 (default), in volumes 6, 18 or 26 (default): the neighbours that join",
}

_KIND_OPTIONS = ("truth-kind", "pred-kind")
_KIND_WORDS = {
    "scores": "scores score probability probabilities prob probs proba confidence logit logits",
    "binary": "binary",
    "instances": "instances instance",
    "classes": "classes class semantic multiclass multi-class",
}


def usual_spelling(option: str, value: str) -> str:
    """Other words for a kind are understood: `probability-map` is `scores`."""
    if option not in _KIND_OPTIONS:
        return value
    word = re.sub(r"[-_ ](map|mask|id)s?$", "", value.casefold())
    return next((kind for kind, words in _KIND_WORDS.items() if word in words.split()), value)


@dataclass(frozen=True)
class Inputs:
    """Files by role, with folders and ZIPs already opened and litter skipped.

    A key of `choices` is an option's name, or `name:source` to set it for one source only. A
    source is a model's name, `truth` or `meta`. `names` holds class names or a colour legend.
    """

    predictions: Mapping[str, Files]
    truth: Files = ()
    images: Files = ()
    meta: Files = ()
    valid: Files = ()
    names: Files = ()
    choices: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        models = {composed(model): files for model, files in self.predictions.items()}
        choices = {composed(key): composed(value) for key, value in self.choices.items()}
        object.__setattr__(self, "predictions", models)
        object.__setattr__(self, "choices", choices)

    def sources(self) -> dict[str, Files]:
        """Every role's files, with each model's under `pred:NAME`."""
        return {
            "truth": self.truth,
            **{f"pred:{model}": files for model, files in self.predictions.items()},
            "images": self.images,
            "meta": self.meta,
            "valid": self.valid,
            "names": self.names,
        }
