"""`metricscope report`: one HTML file in which the slider still works."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from metricscope.cli import output
from metricscope.cli.destination import save
from metricscope.cli.inputs import (
    add_input_arguments,
    add_live_argument,
    load,
)
from metricscope.report.page import Contents, build_report


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    add_live_argument(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the file to write")
    parser.add_argument("--title", default="Threshold report", help="the report's heading")
    parser.add_argument(
        "--include-examples",
        action="store_true",
        help="add examples of mistakes, with your own text or images",
    )


def run(args: Namespace) -> int:
    project, study = load(args)
    contents = Contents(args.title, study.models, study.labels[0], args.include_examples)
    with output.terminal_progress():
        report = build_report(study, project, contents)
    save(args.out, report)
    output.print_line(f"Wrote {args.out}")
    return 0
