"""COCO-style evaluation of synthetic boxes from their files, beside pycocotools and hotcoco."""

import contextlib
import gc
import io
import math
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import hotcoco
import numpy as np
import orjson
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from benchmarks.harness import Result, best_time, run_measured
from metrics_core.policy import Policy
from metricscope.documents.evaluation import evaluation
from metricscope.project.settings import Settings
from metricscope.readers.detections.study import read_detection_study
from metricscope.readers.inputs import Inputs
from metricscope.readers.reading import Reading
from metricscope.readers.sources import collect
from metricscope.study.detections.study import DetectionStudy

IMAGES, CLASSES = 5000, 80
TRUE_PER_IMAGE, DETECTIONS_PER_IMAGE = 7, 100
WIDTH, HEIGHT = 640, 480
Paths = tuple[Path, Path]


def write_files(folder: Path, images: int) -> Paths:
    """As on COCO, one class holds about a third of the objects and one object in 100 is a crowd."""
    rng = np.random.default_rng(images)
    shares = 1 / np.arange(1, CLASSES + 1) ** 1.2

    def objects(count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        corners = rng.uniform(0, [WIDTH - 160, HEIGHT - 160], (count, 2))
        boxes = np.hstack([corners, rng.uniform(10, 160, (count, 2))])
        labels = rng.choice(CLASSES, count, p=shares / shares.sum()) + 1
        return rng.integers(1, images + 1, count), labels, boxes

    true = objects(images * TRUE_PER_IMAGE)
    image, label, boxes = objects(images * DETECTIONS_PER_IMAGE)
    scores = rng.beta(1, 6, len(image))
    near = rng.integers(0, len(true[0]), 3 * len(true[0]))
    jitter = rng.normal(0, 0.07, (len(near), 4)) * np.tile(true[2][near, 2:], 2)
    aimed = slice(len(near))
    image[aimed], label[aimed], boxes[aimed] = true[0][near], true[1][near], true[2][near] + jitter
    scores[aimed] = rng.beta(2, 2, len(near))
    annotations = [
        {**row, "id": i, "area": row["bbox"][2] * row["bbox"][3], "iscrowd": int(i % 100 == 0)}
        for i, row in enumerate(rows(*true), 1)
    ]
    data_set = {
        "info": {},
        "images": [
            {"id": i, "file_name": f"{i:012}.jpg", "width": WIDTH, "height": HEIGHT}
            for i in range(1, images + 1)
        ],
        "categories": [{"id": i, "name": f"class {i}"} for i in range(1, CLASSES + 1)],
        "annotations": annotations,
    }
    scored = zip(rows(image, label, boxes), scores.round(5).tolist(), strict=True)
    paths = folder / f"truth_{images}.json", folder / f"results_{images}.json"
    paths[0].write_bytes(orjson.dumps(data_set))
    paths[1].write_bytes(orjson.dumps([{**row, "score": score} for row, score in scored]))
    return paths


def rows(image: np.ndarray, label: np.ndarray, boxes: np.ndarray) -> Iterable[dict]:
    for i, k, box in zip(image.tolist(), label.tolist(), boxes.round(2).tolist(), strict=True):
        yield {"image_id": i, "category_id": k, "bbox": box}


def ours(paths: Paths) -> tuple[list[float], DetectionStudy]:
    """Also matches every detection without a cap, for the slider."""
    inputs = Inputs({"model": collect([paths[1]])}, collect([paths[0]]))
    study = read_detection_study(inputs, Reading())
    scores = study.coco("model")
    return [scores["ap"], scores["ap50"], scores["ap75"]], study


def peer(data_set: type, evaluator: type, paths: Paths) -> list[float]:
    with contextlib.redirect_stdout(io.StringIO()):
        truth = data_set(str(paths[0]))
        scoring = evaluator(truth, truth.loadRes(str(paths[1])), "bbox")
        scoring.evaluate()
        scoring.accumulate()
        scoring.summarize()
    return list(scoring.stats[:3])


def slowest_label(study: DetectionStudy) -> float:
    def switch(label: str) -> None:
        study.sweep("model", label)
        sweeps = study.image_sweeps("model", label)
        study.item_counts("model", label, Policy(0.5))
        study.scene(
            "model",
            label,
            int((sweeps.objects.fp - sweeps.objects.fn)[:, 0].argmax()),
            sweeps.thresholds,
        )

    return max(best_time(lambda label=label: switch(label), 1)[0] for label in study.labels)


def write_pile(folder: Path, true: int, detected: int, categories: int = 1) -> Paths:
    """One image, on which every box overlaps every other. Only the first category is used."""
    rng = np.random.default_rng(0)

    def pile(count: int) -> list[dict]:
        ones = np.ones(count, dtype=int)
        return list(
            rows(ones, ones, rng.uniform([50, 50, 200, 200], [60, 60, 210, 210], (count, 4)))
        )

    data_set = {
        "images": [{"id": 1, "file_name": "pile.jpg", "width": WIDTH, "height": HEIGHT}],
        "categories": [{"id": i, "name": f"class {i}"} for i in range(1, categories + 1)],
        "annotations": pile(true),
    }
    paths = folder / "pile_truth.json", folder / "pile_results.json"
    paths[0].write_bytes(orjson.dumps(data_set))
    paths[1].write_bytes(orjson.dumps([{**row, "score": rng.random()} for row in pile(detected)]))
    return paths


def overlapping_boxes(true: int = 3900, detected: int = 100_000) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        truth, results = map(str, write_pile(Path(folder), true, detected))
        arguments = ["evaluate", "--truth", truth, "--pred", results, "--json"]
        done = run_measured([sys.executable, "-m", "metricscope", *arguments])
    return Result(
        f"{true:,} by {detected:,} boxes that all overlap, with start-up",
        f"{done.seconds:.1f} s, {done.peak_gb:.2f} GB",
        "under 1 GB",
        done.peak_gb < 1,
    )


def unused_categories(count: int = 20_000) -> Result:
    def evaluate(categories: int) -> float:
        with tempfile.TemporaryDirectory() as folder:
            paths = write_pile(Path(folder), 5, 5, categories)
            return best_time(lambda: evaluation(ours(paths)[1], Settings()))[0]

    each = 1000 * (evaluate(1 + count) - evaluate(1)) / count
    work = f"Each of {count:,} unused categories, from the files to the figures"
    return Result(work, f"{each:.3f} ms", "under 0.1 ms", each < 0.1)


def run(images: int = IMAGES) -> Iterable[Result]:
    with tempfile.TemporaryDirectory() as folder:
        paths, tenth = (write_files(Path(folder), count) for count in (images, images // 10))
        small_time, _ = best_time(lambda: ours(tenth))
        our_time, (figures, study) = best_time(lambda: ours(paths))
        switch_time = slowest_label(study)
        fast_time, fast = best_time(lambda: peer(hotcoco.COCO, hotcoco.COCOeval, paths))
        slow_time, slow = best_time(lambda: peer(COCO, COCOeval, paths), 1)
    gc.collect()
    for theirs in (fast, slow):
        if not all(map(math.isclose, figures, theirs)):
            raise AssertionError(f"AP, AP50 and AP75 differ: {figures} against {theirs}")
    work = f"COCO AP from the files, {images:,} images, {images * DETECTIONS_PER_IMAGE:,} boxes"
    speed = slow_time / our_time
    measured = f"{our_time:.2f} s, {speed:.0f}x pycocotools ({slow_time:.1f} s)"
    yield Result(work, measured, "5x", speed >= 5)
    slower = our_time / fast_time
    measured = f"{slower:.1f}x its {fast_time:.2f} s"
    yield Result("The same against hotcoco alone", measured, "at most 2.5x", slower <= 2.5)
    growth = our_time / small_time
    yield Result(
        f"Ten times the input, from {images // 10:,} images",
        f"{growth:.1f}x the time",
        "at most 12x",
        growth <= 12,
    )
    yield Result(
        f"Switching to the slowest of {CLASSES} classes",
        f"{switch_time:.3f} s",
        "under 0.5 s",
        switch_time < 0.5,
    )
    yield overlapping_boxes()
    yield unused_categories()
