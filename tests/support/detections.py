"""Small detection sets, written out in each format, and pycocotools as their oracle."""

import contextlib
import copy
import io
import json

import numpy as np
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from metrics_core.policy import Policy
from metricscope.readers.detections.study import read_detection_study
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import Inputs
from metricscope.readers.reading import Reading

WIDTH, HEIGHT = 64, 48


def files(contents):
    """Uploads from a mapping of names to bytes, text or JSON values."""

    def as_bytes(value):
        text = value if isinstance(value, str | bytes) else json.dumps(value)
        return text.encode() if isinstance(text, str) else text

    return tuple(InputFile(name, as_bytes(value)) for name, value in contents.items())


def load(truth, predictions, *, images=None, names=None, **choices):
    """The study, with one model named m, and the record of how it was read."""
    reading = Reading({key.replace("_", "-"): value for key, value in choices.items()})
    inputs = Inputs(
        {"m": files(predictions)}, files(truth), files(images or {}), names=files(names or {})
    )
    return read_detection_study(inputs, reading), reading


def totals(study, threshold=0.5):
    counts = [study.counts("m", label, Policy(threshold)) for label in study.labels]
    return tuple(sum(getattr(each, name) for each in counts) for name in ("tp", "fp", "fn"))


def png(width=WIDTH, height=HEIGHT, colour=0):
    stream = io.BytesIO()
    Image.new("L", (width, height), colour).save(stream, "PNG")
    return stream.getvalue()


def box(bbox, image=1, label=1, **more):
    return {"image_id": image, "category_id": label, "bbox": list(bbox), **more}


def data_set(annotations, images=1, classes=("lemon",)):
    return {
        "info": {},
        "images": [
            {"id": i, "file_name": f"tree{i}.jpg", "width": WIDTH, "height": HEIGHT}
            for i in range(1, images + 1)
        ],
        "categories": [{"id": i, "name": name} for i, name in enumerate(classes, 1)],
        "annotations": [
            {"id": i, "area": 1, "iscrowd": 0, **row} for i, row in enumerate(annotations, 1)
        ],
    }


def orchard(rng, images=12, classes=("plum", "apple", "fig"), most=4):
    """A data set with up to `most` boxes on each image, apart from one another."""
    rows = []
    for image in range(1, images + 1):
        for cell in rng.choice(12, rng.integers(1, most + 1), replace=False).tolist():
            x, y, width, height = rng.integers([0, 0, 8, 8], [4, 4, 13, 13]).tolist()
            bbox = (16 * (cell % 4) + x, 16 * (cell // 4) + y, width, height)
            rows.append(box(bbox, image, int(rng.integers(1, len(classes) + 1))))
    return data_set(rows, images, classes)


def scored(document, score=0.9):
    """The data set as a perfect model would give it."""
    return {**document, "annotations": [{**row, "score": score} for row in document["annotations"]]}


def photos_of(document):
    return {image["file_name"]: png() for image in document["images"]}


def _per_image(document):
    for image in document["images"]:
        rows = [row for row in document["annotations"] if row["image_id"] == image["id"]]
        yield image["file_name"].removesuffix(".jpg"), rows


def _name(document, row):
    return document["categories"][row["category_id"] - 1]["name"]


def as_coco(document):
    return {"set.json": document}


def as_yolo(document, confidence="last", names=True):
    def line(row):
        x, y, width, height = row["bbox"]
        points = row.get("segmentation", [[x + width / 2, y + height / 2, width, height]])[0]
        words = [f"{value:.6f}" for value in (np.reshape(points, (-1, 2)) / [WIDTH, HEIGHT]).flat]
        if "score" in row:
            words.insert(len(words) if confidence == "last" else 0, str(row["score"]))
        return " ".join([str(row["category_id"] - 1), *words]) + "\n"

    written = {f"{stem}.txt": "".join(map(line, rows)) for stem, rows in _per_image(document)}
    listing = "\n".join(category["name"] for category in document["categories"])
    return written | ({"classes.txt": listing} if names else {})


def as_voc(document):
    def element(row):
        x, y, width, height = row["bbox"]
        extra = "".join(f"<{k}>{row[k]}</{k}>" for k in ("score", "difficult") if k in row)
        return (
            f"<object><name>{_name(document, row)}</name>{extra}<bndbox><xmin>{x}</xmin>"
            f"<ymin>{y}</ymin><xmax>{x + width}</xmax><ymax>{y + height}</ymax></bndbox></object>"
        )

    size = f"<size><width>{WIDTH}</width><height>{HEIGHT}</height></size>"
    return {
        f"{stem}.xml": f"<annotation>{size}{''.join(map(element, rows))}</annotation>"
        for stem, rows in _per_image(document)
    }


def as_labelme(document):
    def shape(row):
        x, y, width, height = row["bbox"]
        points = row.get("segmentation", [[x, y, x + width, y + height]])[0]
        return {
            "label": _name(document, row),
            "shape_type": "polygon" if "segmentation" in row else "rectangle",
            "points": np.reshape(points, (-1, 2)).tolist(),
            "score": row.get("score"),
        }

    size = {"imageWidth": WIDTH, "imageHeight": HEIGHT}
    return {
        f"{stem}.json": {"shapes": [shape(row) for row in rows], **size}
        for stem, rows in _per_image(document)
    }


def as_cvat(document):
    def element(row):
        x, y, width, height = row["bbox"]
        score = f'<attribute name="score">{row["score"]}</attribute>' if "score" in row else ""
        corners = f'xtl="{x}" ytl="{y}" xbr="{x + width}" ybr="{y + height}"'
        return f'<box label="{_name(document, row)}" {corners}>{score}</box>'

    images = "".join(
        f'<image name="{stem}.jpg" width="{WIDTH}" height="{HEIGHT}">'
        f"{''.join(map(element, rows))}</image>"
        for stem, rows in _per_image(document)
    )
    return {"annotations.xml": f"<annotations><version>1.1</version>{images}</annotations>"}


def as_label_studio(document):
    def result(row):
        shares = (100 * np.divide(row["bbox"], [WIDTH, HEIGHT] * 2)).tolist()
        value = dict(zip(("x", "y", "width", "height"), shares, strict=True))
        return {
            "to_name": "image",
            "original_width": WIDTH,
            "original_height": HEIGHT,
            "value": value | {"rectanglelabels": [_name(document, row)]},
            "score": row.get("score"),
        }

    is_scored = any("score" in row for row in document["annotations"])
    role = "predictions" if is_scored else "annotations"
    return {
        "tasks.json": [
            {"data": {"image": f"{stem}.jpg"}, role: [{"result": [result(row) for row in rows]}]}
            for stem, rows in _per_image(document)
        ]
    }


def as_open_images(document):
    lines = ["ImageID,Source,LabelName,Confidence,XMin,XMax,YMin,YMax,IsGroupOf"]
    for stem, rows in _per_image(document):
        for row in rows:
            x, y, width, height = np.divide(row["bbox"], [WIDTH, HEIGHT] * 2)
            cells = _name(document, row), row.get("score", 1), x, x + width, y, y + height
            lines.append(",".join(map(str, (stem, "xclick", *cells, row["iscrowd"]))))
    return {"boxes.csv": "\n".join(lines)}


def as_named_lines(document, layout="xyxy", confidence="second"):
    def line(row):
        x, y, width, height = row["bbox"]
        values = [x, y, x + width, y + height] if layout == "xyxy" else [x, y, width, height]
        if "score" in row:
            values.insert(4 if confidence == "last" else 0, row["score"])
        return " ".join(map(str, (_name(document, row), *values))) + "\n"

    return {f"{stem}.txt": "".join(map(line, rows)) for stem, rows in _per_image(document)}


def kaggle_runs(mask, order="F"):
    edges = np.flatnonzero(np.diff(mask.ravel(order).astype(int), prepend=0, append=0)) + 1
    edges[1::2] -= edges[::2]
    return " ".join(map(str, edges))


def as_kaggle(document):
    def line(stem, row):
        x, y, width, height = row["bbox"]
        mask = np.zeros((HEIGHT, WIDTH), dtype=bool)
        mask[y : y + height, x : x + width] = True
        cells = _name(document, row), kaggle_runs(mask), row.get("score", "")
        return ",".join(map(str, (stem, WIDTH, HEIGHT, *cells)))

    lines = ["ImageId,Width,Height,ClassId,EncodedPixels,Score"]
    for stem, rows in _per_image(document):
        lines += [line(stem, row) for row in rows] or [f"{stem},{WIDTH},{HEIGHT},,,"]
    return {"set.csv": "\n".join(lines)}


def pycocotools_evaluation(truth, results, kind):
    with contextlib.redirect_stdout(io.StringIO()):
        true_set = COCO()
        true_set.dataset = copy.deepcopy(truth)
        true_set.createIndex()
        evaluation = COCOeval(true_set, true_set.loadRes(copy.deepcopy(results)), kind)
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return evaluation
