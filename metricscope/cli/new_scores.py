"""The flags of the commands that take a decision and new scores, and need no labelled files."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from metricscope.cli.destination import check_not_among
from metricscope.cli.inputs import Source, named_source, read_decision_from
from metricscope.decide.record import Decision
from metricscope.errors import InputError
from metricscope.readers.inputs import READING_OPTIONS
from metricscope.readers.mapping import LABEL_MAP
from metricscope.readers.normal_form import composed

_OPTIONS = (
    *("id-column", "score-column", "text-column", "label-column", LABEL_MAP, "pred-kind"),
    *("missing-scores", "sheet", "header-row", "separator", "decimal-mark", "encoding"),
)
_MASK_OPTIONS = ("array", "volumes", "spacing")


def add_applying_arguments(parser: ArgumentParser) -> None:
    """Those of a command that takes new masks as well as rows."""
    add_decision_arguments(parser, (*_OPTIONS, *_MASK_OPTIONS))


def add_decision_arguments(parser: ArgumentParser, options: Sequence[str] = _OPTIONS) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--decision", metavar="FILE", help="the decision file")
    source.add_argument("--project", metavar="NAME", help="take the decision in use in a project")
    parser.add_argument(
        "--pred",
        required=True,
        action="append",
        metavar="[NAME=]PATH",
        help="the new scores; NAME picks one of the decision's models. Repeat it for a model "
        "that gives a recipe its seeds",
    )
    reading = parser.add_argument_group("reading the new scores, where a guess is wrong")
    for option in options:
        summary = READING_OPTIONS[option].replace("%", "%%")
        reading.add_argument(f"--{option}", metavar="VALUE", help=summary)


def decision_of(args: Namespace, judged: bool = True) -> Decision:
    if args.project is None:
        return read_decision_from(args.decision)
    from metricscope.project.store import open_project, paths_of

    if out := getattr(args, "out", None):
        check_not_among(out, paths_of(args.project))
    project = open_project(args.project, with_live=False)
    return Decision.of(project.study(), project.settings, project.choices, judged)


def only_source(args: Namespace) -> tuple[str, Source]:
    """The model's name and its files, where no other gives it seeds."""
    if len(args.pred) > 1:
        raise InputError("--pred", "is given for several models", "Give one at a time.")
    return named_source(args.pred[0])


def reading_choices(args: Namespace, of_masks: bool = False) -> dict[str, str]:
    options = (*_OPTIONS, *_MASK_OPTIONS * of_masks)
    given = {option: getattr(args, option.replace("-", "_")) for option in options}
    return {option: composed(value) for option, value in given.items() if value is not None}
