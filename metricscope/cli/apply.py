"""`metricscope apply`: send each new row where a decision says, or write new masks' objects."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from metricscope.cli import output
from metricscope.cli.destination import (
    check_destination,
    check_not_among,
    check_outside,
    filling,
    writing,
)
from metricscope.cli.inputs import files_of, named_source, named_sources
from metricscope.cli.new_scores import (
    add_applying_arguments,
    decision_of,
    only_source,
    reading_choices,
)
from metricscope.decide.recipe_words import recipe_text
from metricscope.decide.record import Decision
from metricscope.decide.routed import Routed, write_routes
from metricscope.decide.routing import Router
from metricscope.formatting import percent, plural, threshold_text, whole
from metricscope.instances.finding import Finder
from metricscope.instances.folder import COUNTS, Written, write_instances
from metricscope.readers.tables.streaming import streamable


def add_arguments(parser: ArgumentParser) -> None:
    add_applying_arguments(parser)
    parser.add_argument(
        "--out",
        required=True,
        type=Path,
        metavar="PATH",
        help="for rows, a CSV of id and, for each label, act, review or ignore; for masks, a new "
        f"or empty folder for the instance masks and {COUNTS}",
    )
    parser.add_argument("--json", action="store_true", help="print the totals as JSON")


def run(args: Namespace) -> int:
    decision = decision_of(args, judged=False)
    (_find_objects if decision.of_masks else _route)(args, decision)
    return 0


def _find_objects(args: Namespace, decision: Decision) -> None:
    check_outside(
        args.out, [Path(os.path.expanduser(str(named_source(each)[1]))) for each in args.pred]
    )
    finder = Finder.of(decision, named_sources(args.pred), reading_choices(args, of_masks=True))
    with output.terminal_progress(), filling(args.out) as folder:
        written = write_instances(finder, folder)
    if args.json:
        output.print_json(written.entry())
    else:
        _describe_objects(finder, written, args.out, decision.dot(finder.model))


def _describe_objects(finder: Finder, written: Written, out: Path, dot: str) -> None:
    images = plural(written.images, "image")
    output.print_line(f"The objects of {written.model} in {images} are in {out}, with {COUNTS}.")
    for warning in written.warnings:
        output.print_line(f"Warning: {warning}")
    output.print_line()
    rows = [
        [
            label,
            recipe_text(policy.recipe, dot),
            threshold_text(policy.threshold),
            *map(whole, written.labels[label].values()),
        ]
        for label, policy in finder.policies.items()
    ]
    output.print_table(
        ["Label", "Objects are", "Threshold", "Objects", f"{dot.title()}s"], rows, text_columns=2
    )
    output.print_notes(written.notes)


def _route(args: Namespace, decision: Decision) -> None:
    check_destination(args.out)
    name, source = only_source(args)
    router = Router.of(decision, name, reading_choices(args))
    path = Path(os.path.expanduser(str(source)))
    files = streamable(path) or files_of(source)
    read = [file.location for file in files if isinstance(file.location, Path)]
    check_not_among(args.out, [path, Path(os.path.expanduser(args.decision or path)), *read])
    with output.terminal_progress(), writing(args.out) as stream:
        routed = write_routes(router, router.stream(files, lambda: files_of(source)), stream)
    if args.json:
        output.print_json(routed.entry())
    else:
        _describe_routes(routed, args.out)


def _describe_routes(routed: Routed, out: Path) -> None:
    share = percent(routed.reviewed / routed.rows)
    people = f" {routed.reviewed:,} of them ({share}) go to a person." if routed.reviewed else ""
    output.print_line(f"{plural(routed.rows, 'row')} routed as {routed.model} to {out}.{people}")
    output.print_line()
    rows = [[label, *map(whole, zones.values())] for label, zones in routed.labels.items()]
    output.print_table(["Label", "Act", "Review", "Ignore"], rows)
    output.print_notes(routed.notes)
