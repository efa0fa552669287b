"""The smallest useful COCO truth and results, for people to copy."""

import orjson

_TRUTH = {
    "images": [
        {"id": 1, "file_name": "tree_1.jpg", "width": 640, "height": 480},
        {"id": 2, "file_name": "tree_2.jpg", "width": 640, "height": 480},
    ],
    "categories": [{"id": 1, "name": "lemon"}],
    "annotations": [
        {"id": 1, "image_id": 1, "category_id": 1, "bbox": [100, 120, 60, 80]},
        {"id": 2, "image_id": 1, "category_id": 1, "bbox": [300, 200, 55, 70]},
        {"id": 3, "image_id": 2, "category_id": 1, "bbox": [220, 90, 65, 85]},
    ],
}
_RESULTS = [
    {"image_id": 1, "category_id": 1, "bbox": [102, 118, 60, 80], "score": 0.94},
    {"image_id": 1, "category_id": 1, "bbox": [296, 204, 58, 66], "score": 0.41},
    {"image_id": 2, "category_id": 1, "bbox": [224, 92, 62, 84], "score": 0.87},
    {"image_id": 2, "category_id": 1, "bbox": [480, 300, 50, 60], "score": 0.55},
]
_LAYOUT = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE

TEMPLATES = {
    "coco_truth.json": orjson.dumps(_TRUTH, option=_LAYOUT),
    "coco_results.json": orjson.dumps(_RESULTS, option=_LAYOUT),
}
