"""`metricscope open`: the dashboard, with files loaded before it starts."""

from argparse import ArgumentParser, Namespace

from metricscope.cli import dashboard
from metricscope.cli.inputs import (
    add_input_arguments,
    add_live_argument,
    load,
)
from metricscope.project.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    add_live_argument(parser)
    dashboard.add_arguments(parser)


def run(args: Namespace) -> int:
    def opened() -> Project:
        project, study = load(args)
        project.dataset.share(study)
        return project

    return dashboard.run(args, opened)
