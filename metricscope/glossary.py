"""One plain line for each term, shown wherever the term is."""

TERMS = {
    "threshold": "The model flags everything that it scores at or above this number.",
    "label": "The thing that the model looks for. Each label has its own threshold and costs.",
    "precision": "Of everything flagged, the share that was right.",
    "recall": "Of everything that should be flagged, the share that was caught.",
    "accuracy": "The share of all answers that were right. It flatters a model on a rare label.",
    "f1": "One number that balances precision and recall. It ignores what mistakes cost.",
    "ap": "Average precision: how well the scores put the right items first, over all thresholds. "
    "1 is perfect; guessing scores about the label's share of the items.",
    "map": "The mean of the labels' AP, over the labels that occur at least once.",
    "coco": "AP as the COCO benchmark takes it: over overlaps from 50% to 95%, or at 50% or 75%.",
    "pr_curve": "Each point is one threshold: how much is caught against how often a flag is "
    "right. Click the curve to go there.",
    "confusion": "Every item falls in one of four boxes, by what it is and what the model says.",
    "class_confusion": "Each row is a true class; the columns show which class the model chose.",
    "cost": "False alarms and misses, each at its price. With a volume, this is per day.",
    "false_alarm": "The model flagged it, and it should not have.",
    "miss": "It should have been flagged, and the model let it pass.",
    "volume": "How many rows or images arrive a day. Empty: figures are for the loaded data.",
    "histogram": "Where the model's scores fall. The less the two groups overlap, the better.",
    "iou": "Intersection over union: the area that the model and the truth share, out of the area "
    "that either covers. 1 is a perfect outline.",
    "mean_image_iou": "Each image's IoU, averaged: a small object weighs as much as a big one.",
    "matched_iou": "How closely the detections that hit an object cover it. 1 is a perfect fit.",
    "miou": "The mean of the classes' IoU, with each pixel given to its top-scored class.",
    "count": "How many separate objects the model sees. Misses and spurious objects cancel in it.",
    "count_error": "Objects counted minus objects really there, image by image.",
    "count_mae": "How far an image's count is from the truth, averaged over all the images.",
    "count_bias": "How much an image is over-counted (+) or under-counted (−), on average.",
    "found": "A true object that a predicted one lands on. One blob over two objects finds one.",
    "outlined": "A true object whose predicted outline overlaps it closely.",
    "unit": "Count and price whole objects, or single pixels.",
    "prevalence": "How common the label is: the share of items that truly have it.",
    "interval": "The range that the true figure probably lies in, with 95% confidence.",
    "calibration": "Whether a score of 0.8 really comes true 8 times in 10.",
}
