"""One plain line for each term, shown wherever the term is."""

from metricscope.catalogue import CATALOGUE

TERMS = {
    **{measure.key: entry.explanation for measure, entry in CATALOGUE.items()},
    "threshold": "The model flags everything that it scores at or above this number.",
    "label": "The thing that the model looks for. Each label has its own threshold and costs.",
    "map": "The mean of the labels' AP, over the labels that occur at least once.",
    "coco_ap": "The COCO benchmark's mAP: averaged over required overlaps from 50% to 95%.",
    "coco_ap50": "COCO's mAP where a hit needs 50% overlap. Unlike mAP, it smooths the curve.",
    "coco_ap75": "COCO's mAP where a hit needs 75% overlap.",
    "pr_curve": "Each point is one threshold: how much is caught against how often a flag is "
    "right. Click the curve to go there.",
    "roc_curve": "Each point is one threshold: how much is caught against the share of negatives "
    "that is flagged. Where the label is rare, a small share of them is most of the flags.",
    "confusion": "Every item falls in one of four boxes, by what it is and what the model says.",
    "class_confusion": "Each row is a true class; the columns show which class the model chose.",
    "price": "False alarms and misses, each at its price. With a volume, this is per day.",
    "false_alarm": "The model flagged it, and it should not have.",
    "miss": "It should have been flagged, and the model let it pass.",
    "volume": "How many rows or images arrive a day. Empty: figures are for the loaded data.",
    "histogram": "Where the model's scores fall. The less the two groups overlap, the better.",
    "miou": "The mean of the classes' IoU, with each pixel given to its top-scored class.",
    "count": "How many separate objects the model sees. Misses and spurious objects cancel in it.",
    "count_error": "Objects counted minus objects really there, image by image.",
    "found": "A true object that a predicted one lands on. One blob over two objects finds one.",
    "outlined": "A true object whose predicted outline overlaps it closely.",
    "merged": "A missed object that the model saw, with at least half of it flagged, but joined "
    "to something else, so that it was not counted.",
    "unseen": "A missed object of which the model flagged less than half.",
    "split": "A spurious object that is an extra piece of a true one, which is counted already.",
    "invented": "A spurious object that lies almost wholly off the true objects.",
    "recipe": "A threshold, a minimum area and a way to split touching objects. Each model has its "
    "own for each label.",
    "splitting": "Seeds are surer patches inside a blob, and each grows into one object. By shape, "
    "a blob is cut between its widest places. Neither moves the outline.",
    "seed_threshold": "Each patch that scores this or more is a seed. A blob with no seed stays "
    "one object.",
    "split_distance": "How close the centres of two objects can be. Try a typical object’s radius.",
    "min_area": "Smaller objects are dropped, and smaller seeds start none.",
    "purpose": "The measures that fit will lead. Area and boundary price pixels; count prices "
    "objects.",
    "no_distances": "Images whose true or predicted mask is empty. HD95 and ASSD leave them out. "
    "NSD counts them as 0, unless both masks are empty.",
    "tolerance": "How far a boundary may be off and still be right, for NSD.",
    "unit": "Count and price whole objects, or single pixels.",
    "prevalence": "How common the label is: the share of items that truly have it.",
    "interval": "The range that the true figure probably lies in, with 95% confidence.",
    "calibration": "Whether a score of 0.8 really comes true 8 times in 10.",
}
