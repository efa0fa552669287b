"""COCO, YOLO, Pascal VOC, LabelMe and Kaggle RLE files, as scored detections or as masks."""

from metricscope.readers.detections.formats import is_annotation, is_scored_detections
from metricscope.readers.detections.shape_masks import ShapeImage, ShapeMasks, read_shape_masks
from metricscope.readers.detections.study import read_detection_study

__all__ = [
    "ShapeImage",
    "ShapeMasks",
    "is_annotation",
    "is_scored_detections",
    "read_detection_study",
    "read_shape_masks",
]
