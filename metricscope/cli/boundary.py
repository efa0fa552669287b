"""The flags that ask for the boundary measures."""

from argparse import ArgumentParser, Namespace

from metrics_core.boundary import TOLERANCE
from metrics_core.measures import Needs
from metricscope.cli.values import number, only_for_masks
from metricscope.project.settings import MAX_AMOUNT, Settings
from metricscope.study.base import Study


def add_boundary_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("boundaries of masks")
    group.add_argument(
        "--boundary", action="store_true", help="measure HD95, ASSD and NSD, and lead with them"
    )
    group.add_argument(
        "--tolerance",
        type=number("a distance from 0", lambda value: 0 <= value <= MAX_AMOUNT),
        metavar="X",
        help=f"how far off is right for NSD, in the spacing's units (default {TOLERANCE:g})",
    )


def apply_boundary_flags(args: Namespace, study: Study, settings: Settings) -> None:
    """A tolerance asks for the measures too."""
    if not args.boundary and args.tolerance is None:
        return
    if Needs.BOUNDARIES not in study.has:
        raise only_for_masks("--boundary" if args.boundary else "--tolerance", study.kind)
    settings.purpose = "boundary"
    if args.tolerance is not None:
        settings.tolerance = args.tolerance
