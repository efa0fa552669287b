"""`metricscope open`: the dashboard, with files loaded before it starts."""

from argparse import ArgumentParser, Namespace

from metricscope.cli import dashboard
from metricscope.cli.inputs import (
    add_input_arguments,
    add_live_argument,
    load_with_inputs,
    read_live_arguments,
)
from metricscope.server.launch import Opened


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    add_live_argument(parser)
    dashboard.add_arguments(parser)


def run(args: Namespace) -> int:
    def load() -> Opened:
        inputs, study, settings = load_with_inputs(args)
        return Opened(inputs, settings, args.scheduler, read_live_arguments(args, study), study)

    return dashboard.run(args, load)
