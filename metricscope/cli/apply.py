"""`metricscope apply`: send each new row where a decision says."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from metricscope.cli import output
from metricscope.cli.destination import check_destination, check_not_among, writing
from metricscope.cli.inputs import files_of, named_source
from metricscope.cli.new_scores import add_decision_arguments, decision_of, reading_choices
from metricscope.decide.routed import Routed, write_routes
from metricscope.decide.routing import Router
from metricscope.formatting import percent, plural, whole
from metricscope.readers.tables.streaming import streamable


def add_arguments(parser: ArgumentParser) -> None:
    add_decision_arguments(parser)
    parser.add_argument(
        "--out",
        required=True,
        type=Path,
        metavar="FILE",
        help="a CSV of id and, for each label, act, review or ignore",
    )
    parser.add_argument("--json", action="store_true", help="print the totals as JSON")


def run(args: Namespace) -> int:
    check_destination(args.out)
    name, source = named_source(args.pred)
    router = Router.of(decision_of(args), name, reading_choices(args))
    path = Path(os.path.expanduser(str(source)))
    files = streamable(path) or files_of(source)
    read = [file.location for file in files if isinstance(file.location, Path)]
    check_not_among(args.out, [path, Path(os.path.expanduser(args.decision or path)), *read])
    with output.terminal_progress(), writing(args.out) as stream:
        routed = write_routes(router, router.stream(files, lambda: files_of(source)), stream)
    if args.json:
        output.print_json(routed.entry())
    else:
        _describe(routed, args.out)
    return 0


def _describe(routed: Routed, out: Path) -> None:
    share = percent(routed.reviewed / routed.rows)
    people = f" {routed.reviewed:,} of them ({share}) go to a person." if routed.reviewed else ""
    output.print_line(f"{plural(routed.rows, 'row')} routed as {routed.model} to {out}.{people}")
    output.print_line()
    rows = [[label, *map(whole, zones.values())] for label, zones in routed.labels.items()]
    output.print_table(["Label", "Act", "Review", "Ignore"], rows)
    output.print_notes(routed.notes)
