"""`metricscope evaluate`: the figures at given thresholds."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from metrics_core.policy import Policy
from metricscope.catalogue import CATALOGUE
from metricscope.cli import output
from metricscope.cli.destination import writing
from metricscope.cli.inputs import add_input_arguments, load
from metricscope.decide.bounds import parse_bound
from metricscope.decide.recipe_words import recipe_text
from metricscope.decide.single_choice_story import LABELS_ALONE, in_use_text
from metricscope.documents.evaluation import Document, evaluation
from metricscope.formatting import UNDEFINED, decimal, money, percent, plural, threshold_text, whole
from metricscope.project.project import Project
from metricscope.study.base import Study
from metricscope.study.images import CAUSES, causes

BOUND_FAILED = 1

# A heading, the figure's key and how to write it.
Heading = tuple[str, str, Callable[[Any], str]]

_THRESHOLD: Heading = ("Threshold", "threshold", threshold_text)
_COUNTS: list[Heading] = [(key.upper(), key, whole) for key in ("tp", "fp", "fn", "tn")]
_RATES: list[Heading] = [
    ("Precision", "precision", percent),
    ("Recall", "recall", percent),
    ("F1", "f1", decimal),
]
_AP: list[Heading] = [("AP", "ap", decimal), ("Positive", "positive_rate", percent)]
_IOU: list[Heading] = [
    ("Pooled IoU", "iou", decimal),
    ("Mean image IoU", "mean_image_iou", decimal),
]
_OBJECTS: list[Heading] = [
    (key.title(), key, whole) for key in ("true", "predicted", "found", "missed", "spurious")
]
_COUNT_ERROR: list[Heading] = [("Count MAE", "count_mae", decimal), ("Bias", "count_bias", decimal)]
_MATCHED: Heading = ("Matched IoU", "iou", decimal)
_CAUSES: list[Heading] = [(key.title(), key, whole) for key in CAUSES]
_MATCHING: list[Heading] = [("PQ", "panoptic_quality", decimal), ("Mean F1", "mean_f1", decimal)]
_BOUNDARY: list[Heading] = [
    ("HD95", "hd95", decimal),
    ("ASSD", "assd", decimal),
    ("NSD", "nsd", percent),
    ("Tolerance", "tolerance", threshold_text),
    ("Unit", "unit", str),
    ("Without distances", "images_without_distances", whole),
]
_TABLES: dict[str, dict[str, list[Heading]]] = {
    "labels": {"Label": [_THRESHOLD, *_COUNTS, *_RATES, ("Accuracy", "accuracy", percent), *_AP]},
    "detections": {"Class": [_THRESHOLD, *_OBJECTS, *_RATES[:2], _AP[0], _MATCHED, *_COUNT_ERROR]},
    "masks": {
        "Pixels": [_THRESHOLD, *_COUNTS[:3], *_RATES[:2], *_IOU, *_AP],
        "Objects": [*_OBJECTS, ("Outlined", "outlined", whole), *_COUNT_ERROR],
        "Matching": [*_CAUSES, *_MATCHING],
    },
}


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--require",
        action="append",
        default=[],
        metavar="BOUND",
        help="exit 1 unless this holds, such as 'Urgent:recall>=0.95' or 'map>=0.9'",
    )
    parser.add_argument(
        "--items",
        type=Path,
        metavar="FILE",
        help="write a CSV of every item's id, model, label, score and outcome",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(args: Namespace) -> int:
    for text in args.require:  # A slip is caught before a long load.
        parse_bound(text)
    project, study = load(args)
    with output.terminal_progress():
        document = work(args, project, study)
    if args.json:
        output.print_json(document)
    else:
        describe(document, project, study)
    failures = [each["message"] for each in document["requirements"] if not each["passed"]]
    for failure in failures:
        output.print_error(failure)
    return BOUND_FAILED if failures else 0


def work(args: Namespace, project: Project, study: Study) -> Document:
    document = evaluation(study, project.settings, [parse_bound(text) for text in args.require])
    if args.items:
        from metricscope.items.outcome_file import write_outcomes

        with writing(args.items, "--items") as stream:
            write_outcomes(study, project.settings, stream)
    return document


def describe(document: Document, project: Project, study: Study) -> None:
    volume, items = document["volume"], plural(len(study.ids), study.nouns.item)
    basis = "on these files" if volume is None else f"a day, at {volume:,.10g} a day"
    output.print_line(f"{items}. Costs are {basis}.")
    for model, figures in document["models"].items():
        output.print_line()
        output.print_line(f"{model}: {_headline(figures, document['currency'])}")
        for measure, entry in CATALOGUE.items():
            if measure.of_model and len(figures["labels"]) > 1 and figures[measure.key] is not None:
                output.print_line(f"{entry.title}: {entry.spell(figures[measure.key])} of the rows")
        if "single_choice" in figures:
            output.print_line(f"{in_use_text(study, model, project.settings)} {LABELS_ALONE}")
        for label, each in figures["labels"].items():
            if recipe := Policy.from_entry(each).recipe:
                said = recipe_text(recipe, study.nouns.scored)
                output.print_line(f"Objects of {label} are {said}.")
        rows = {label: _flat(each) for label, each in figures["labels"].items()}
        for name, columns in _tables(document, rows).items():
            heading = study.nouns.unit_name("pixels").capitalize() if name == "Pixels" else name
            output.print_line()
            output.print_table(
                [heading, *(title for title, _, _ in columns)],
                [[label, *(_cell(row, c) for c in columns)] for label, row in rows.items()],
            )
        if "review" in figures:
            _print_review(figures, document["currency"])
    output.print_notes([note for note in document["notes"] if note not in document["warnings"]])
    output.print_notes([each["message"] for each in document["requirements"]], "Required bounds")


def _print_review(figures: Document, currency: str) -> None:
    total, rows = figures["review"], []
    for label, each in figures["labels"].items():
        policy, zones = Policy.from_entry(each), each["zones"]
        start = "" if policy.review is None else threshold_text(policy.review)
        counts = [whole(zones[zone]) for zone in ("act", "review", "ignore")]
        rows.append([label, start, *counts, money(zones["cost"], currency)])
    output.print_line()
    output.print_line(
        f"That is the model alone. With the bands, people review {plural(total['rows'], 'row')} "
        f"({percent(total['share'])}{', over their capacity' * total['over_capacity']}), and the "
        f"cost is {money(total['cost'], currency)}, of which the reviews are "
        f"{money(total['review_cost'], currency)}."
    )
    output.print_line()
    output.print_table(["Label", "Review from", "Act", "Review", "Ignore", "Cost"], rows)


def _tables(document: Document, rows: Mapping[str, Document]) -> dict[str, list[Heading]]:
    """The cost goes in the table of what is priced."""
    cost: Heading = ("Cost", "cost", lambda value: money(value, document["currency"]))
    tables = _TABLES[document["kind"]]
    if any("boundary" in row for row in rows.values()):
        tables = {"Boundary": _BOUNDARY, **tables}
    priced = document.get("unit", next(iter(tables))).title()
    return {**tables, priced: [*tables[priced], cost]}


def _headline(figures: Document, currency: str) -> str:
    measures = {"mAP": figures["map"]}
    if "coco" in figures:
        measures |= {f"COCO {key.upper()}": value for key, value in figures["coco"].items()}
    elif figures["miou"] is not None:
        measures["mIoU"] = figures["miou"]
    parts = [f"{name} {decimal(math.nan if v is None else v)}" for name, v in measures.items()]
    return ", ".join([*parts, f"cost {money(figures['cost'], currency)}"])


def _flat(figures: Document) -> Document:
    objects = figures.get("objects", {})
    return {
        **figures,
        **objects,
        **causes(objects),
        **figures.get("boundary", {}),
        "threshold": Policy.from_entry(figures).threshold,
    }


def _cell(row: Mapping[str, Any], column: Heading) -> str:
    _, key, write = column
    return UNDEFINED if row[key] is None else write(row[key])
