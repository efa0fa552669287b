"""`metricscope check`: whether a decision still holds on live data."""

from argparse import ArgumentError, ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import dataclass, replace

from metricscope.check.history import keep
from metricscope.check.results import Check
from metricscope.check.run import check_files
from metricscope.check.tables import verdict_rows
from metricscope.check.terms import Terms
from metricscope.check.wording import headline, label_name, message
from metricscope.cli import output
from metricscope.cli.inputs import ROLES, files_of, named_sources
from metricscope.cli.new_scores import add_decision_arguments, decision_of, reading_choices
from metricscope.cli.sample import live_choices, print_load
from metricscope.decide.seeding import sort_given
from metricscope.documents.check import check_document
from metricscope.documents.evaluation import Document
from metricscope.readers.files import Files
from metricscope.readers.inputs import READING_OPTIONS, Inputs
from metricscope.readers.normal_form import composed

BROKEN = 1
_TRUTH = "a labelled sample, or any truth; omit it where one table holds both"
# The decision fixes these, since they change what its figures mean.
_DECIDED = ("kind", "iou", "min-area", "connectivity", "match-on", "difficult")
_OPEN = [option for option in READING_OPTIONS if option not in _DECIDED]


@dataclass(frozen=True)
class Checked:
    check: Check
    document: Document


def add_arguments(parser: ArgumentParser) -> None:
    add_decision_arguments(parser)
    for role, summary in {**ROLES, "truth": _TRUTH}.items():
        parser.add_argument(f"--{role}", action="append", default=[], metavar="PATH", help=summary)
    reading = parser.add_argument_group("reading the truth or images, where a guess is wrong")
    for option in _OPEN:
        summary = READING_OPTIONS[option].replace("%", "%%")
        with suppress(ArgumentError):  # Those for reading the scores are there already.
            reading.add_argument(f"--{option}", type=composed, metavar="VALUE", help=summary)
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def work(args: Namespace) -> Checked:
    models, roles = (
        named_sources(args.pred),
        {role: files_of(getattr(args, role)) for role in ROLES},
    )
    decision = decision_of(args)
    found = sort_given(decision, models)
    terms = Terms(decision, found.model)
    others = (option for option in _OPEN if option not in reading_choices(args))
    given = {option: getattr(args, option.replace("-", "_")) for option in others}
    choices = {option: value for option, value in given.items() if value} | live_choices(args)
    check = check_files(terms, Inputs(found.files, **roles, choices=choices))
    check = replace(check, warnings=(*found.warnings, *check.warnings))
    if project := getattr(args, "project", None):
        _keep(project, check, found.files[found.model])
    return Checked(check, check_document(check))


def _keep(name: str, check: Check, live: Files) -> None:
    from metricscope.project.ledger import Draft
    from metricscope.project.store import Store

    store = Store()
    draft = Draft(store.open(store.find(name)))
    keep(draft.project, check, live)
    draft.sync()


def describe(result: Checked) -> None:
    check = result.check
    if check.load:
        print_load(check.load)
    output.print_line(headline(check))
    for warning in check.warnings:
        output.print_line(f"Warning: {warning}")
    output.print_line()
    rows = verdict_rows(check)
    output.print_table([*rows[0]], [[*row.values()] for row in rows], text_columns=5)
    unsound = (each for each in check.labels if each.verdict != "holds" and each.has_evidence)
    output.print_notes(
        [f"{label_name(e.label)}: {message(check.terms, e)}" for e in unsound], "Why"
    )
    output.print_notes(check.notes)


def run(args: Namespace) -> int:
    with output.terminal_progress():
        result = work(args)
    if args.json:
        output.print_json(result.document)
    else:
        describe(result)
    return BROKEN if result.check.with_verdict("broken") else 0
