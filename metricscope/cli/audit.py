"""`metricscope audit`: rate each model, and find what its averages hide."""

from argparse import ArgumentParser, Namespace

from metricscope.audit.run import Audit, audit
from metricscope.cli import output
from metricscope.cli.inputs import add_input_arguments, add_live_argument, load
from metricscope.cli.values import number
from metricscope.documents.audit import audits
from metricscope.documents.evaluation import Document
from metricscope.project.project import Project
from metricscope.study.base import Study
from metricscope.study.live import LiveSample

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
    with output.terminal_progress():
        document = work(args, project, study)
    if args.json:
        output.print_json(document)
    else:
        describe(document, project, study)
    return 0


def work(args: Namespace, project: Project, study: Study) -> Document:
    if args.floor is not None:
        project.settings.floor = args.floor
    return audits(study, project.settings, _live(project, study))


def describe(document: Document, project: Project, study: Study) -> None:
    live = _live(project, study)
    for model in study.models:
        _print_audit(audit(study, model, project.settings, live.get(model)))
    notes = [*study.notes, *(note for sample in live.values() for note in sample.notes)]
    output.print_notes([note for note in notes if note not in study.warnings])


def _live(project: Project, study: Study) -> dict[str, LiveSample]:
    samples = {model: project.live_sample(study, model) for model in study.models}
    return {model: sample for model, sample in samples.items() if sample}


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
