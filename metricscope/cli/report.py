"""`metricscope report`: one HTML file in which the slider still works."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from metricscope.cli import output
from metricscope.cli.destination import save
from metricscope.cli.goals import add_goal_arguments, set_goals
from metricscope.cli.inputs import (
    add_input_arguments,
    add_live_argument,
    load,
)
from metricscope.project.project import Project
from metricscope.report.page import Contents, build_report
from metricscope.study.base import Study


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    add_live_argument(parser)
    add_goal_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the file to write")
    parser.add_argument("--title", default="Threshold report", help="the report's heading")
    parser.add_argument(
        "--include-examples",
        action="store_true",
        help="add examples of mistakes, with your own text or images",
    )


def run(args: Namespace) -> int:
    project, study = load(args)
    with output.terminal_progress():
        work(args, project, study)
    output.print_line(f"Wrote {args.out}")
    return 0


def work(args: Namespace, project: Project, study: Study) -> bytes:
    set_goals(args, study, project.settings)
    contents = Contents(args.title, study.models, study.labels[0], args.include_examples)
    report = build_report(study, project, contents)
    if args.out:
        save(args.out, report)
    return report
