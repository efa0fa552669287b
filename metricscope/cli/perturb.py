"""`metricscope perturb`: copies of the photos under worse conditions, for a model to be run on."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from metricscope.cli import output
from metricscope.cli.destination import filling
from metricscope.cli.inputs import files_of
from metricscope.cli.values import number
from metricscope.errors import InputError
from metricscope.formatting import plural
from metricscope.project.store import open_project
from metricscope.readers.files import Files
from metricscope.readers.inputs import Inputs
from metricscope.stress.sets import IMAGES, META, TRUTH, StressSet


def add_arguments(parser: ArgumentParser) -> None:
    for role, summary in (("images", "the photos"), ("truth", "their masks, boxes or labels")):
        parser.add_argument(f"--{role}", action="append", default=[], metavar="PATH", help=summary)
    parser.add_argument("--project", metavar="NAME", help="take both from a kept project")
    parser.add_argument(
        "--out", required=True, type=Path, metavar="FOLDER", help="a new or empty folder"
    )
    parser.add_argument(
        "--seed",
        type=number("a whole number from 0", lambda value: value >= 0 and value % 1 == 0),
        default=0,
        metavar="N",
        help="for other noise, fog and occlusions (default 0)",
    )


def _files(args: Namespace) -> tuple[Files, Files]:
    """The photos and the truth. A flag overrules the project."""
    kept = Inputs({})
    if args.project is not None:
        kept = open_project(args.project, with_live=False).dataset.inputs
    images = files_of(args.images) or kept.images
    truth = files_of(args.truth) or kept.truth
    if not (images and truth):
        flag = "--truth" if images else "--images"
        raise InputError(flag, "is missing", "Give it, or a --project that has those files.")
    return images, truth


def run(args: Namespace) -> int:
    stressed = StressSet.of(*_files(args), int(args.seed))
    with output.terminal_progress(), filling(args.out) as folder:
        for name, content in stressed.files():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    parts = {"truth": TRUTH, "images": IMAGES, "meta": META}
    flags = " ".join(f"--{role} {shlex.quote(str(args.out / at))}" for role, at in parts.items())
    output.print_line(
        f"Wrote {len(stressed.copies):,} copies of {plural(len(stressed.photos), 'photo')}. "
        f"Run your model on {args.out / IMAGES}, keeping their names. Then see Trust in:"
    )
    output.print_line(f"  metricscope open {flags} --pred PATH")
    output.print_notes(stressed.notes)
    return 0
