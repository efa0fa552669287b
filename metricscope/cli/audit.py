"""`metricscope audit`: rate each model, and find what its averages hide."""

from argparse import ArgumentParser, Namespace

from metricscope.audit.run import Audit, audit
from metricscope.cli import output
from metricscope.cli.inputs import add_input_arguments, add_live_argument, load
from metricscope.cli.values import number
from metricscope.documents.audit import audits

_HEADINGS = {"flagged": "Flagged", "info": "Worth knowing", "untested": "Not tested"}


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    add_live_argument(parser)
    parser.add_argument(
        "--floor",
        type=number("a number from 0 to 1, such as 0.5", lambda value: 0 <= value <= 1),
        metavar="X",
        help="flag any slice, however small, whose F1 (for masks, IoU) is under this",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(args: Namespace) -> int:
    project, study = load(args)
    settings, live = project.settings, project.live
    if args.floor is not None:
        settings.floor = args.floor
    with output.terminal_progress():
        checked = [audit(study, name, settings, live.get(name)) for name in study.models]
        document = audits(study, settings, live) if args.json else None
    if document:
        output.print_json(document)
        return 0
    for each in checked:
        _print_audit(each)
    notes = [*study.notes, *(note for sample in live.values() for note in sample.notes)]
    output.print_notes([note for note in notes if note not in study.warnings])
    return 0


def _print_audit(result: Audit) -> None:
    rating = result.rating
    verdict = f"{result.model}: {rating.band}, {rating.score} out of 100. {rating.limit or ''}"
    output.print_line(verdict.strip())
    output.print_line()
    rows = [
        (factor.title, "untested" if factor.score is None else factor.score, factor.evidence)
        for factor in rating.factors
    ]
    output.print_table(["Factor", "Score", "Evidence"], rows, text_columns=3)
    for status, heading in _HEADINGS.items():
        output.print_notes([f.message for f in result.findings if f.status == status], heading)
    output.print_notes(result.next_steps, "Next steps")
    output.print_line()
