"""`metricscope sample`: draw the live rows that are worth labelling."""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from pathlib import Path

from metricscope.check.live import Live, check_has_rows, read_scored
from metricscope.check.load import Load
from metricscope.check.sample import USUAL_SIZE, draw_rows, sheet
from metricscope.check.tables import load_rows
from metricscope.check.terms import Terms
from metricscope.cli import output
from metricscope.cli.destination import check_destination, check_not_among, save
from metricscope.cli.inputs import files_of
from metricscope.cli.new_scores import (
    add_decision_arguments,
    decision_of,
    only_source,
    reading_choices,
)
from metricscope.cli.values import number
from metricscope.documents.check import sample_document
from metricscope.documents.evaluation import Document
from metricscope.errors import InputError
from metricscope.exports import csv_bytes
from metricscope.formatting import listed, plural
from metricscope.readers.normal_form import composed
from metricscope.readers.tables.sample_sheet import has_answers
from metricscope.readers.tables.scoring import LIVE

_NO_TEXT = (
    "The sample has no text to label by, only ids. Add a table of ids and texts with --meta, "
    "or name the column with --text-column."
)


@dataclass(frozen=True)
class Sampled:
    live: Live
    out: Path
    document: Document


def add_arguments(parser: ArgumentParser) -> None:
    add_decision_arguments(parser)
    parser.add_argument(
        "--meta", action="append", default=[], metavar="PATH", help="a table of the rows' texts"
    )
    parser.add_argument(
        "--size",
        type=number("a whole number above 0", lambda value: value >= 1 and value % 1 == 0),
        default=USUAL_SIZE,
        metavar="N",
        help=f"how many rows to draw (default {USUAL_SIZE}); a larger sample holds a smaller one",
    )
    parser.add_argument(
        "--label",
        action="append",
        default=[],
        type=composed,
        metavar="LABEL",
        help="draw for this label only; repeat it for several",
    )
    parser.add_argument("--out", required=True, type=Path, metavar="FILE", help="the CSV to label")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def work(args: Namespace) -> Sampled:
    check_destination(args.out)
    decision = decision_of(args)
    check_has_rows(decision)
    name, source = only_source(args)
    files, meta = files_of(source), files_of(args.meta)
    typed = [
        Path(os.path.expanduser(each)) for each in (source, args.decision) if isinstance(each, str)
    ]
    read = [file.location for file in (*files, *meta) if isinstance(file.location, Path)]
    check_not_among(args.out, [*typed, *read])
    terms = Terms(decision, decision.stored_model(name))
    _check_labels(terms, args.label)
    live = Live(terms, read_scored(terms, files, meta, live_choices(args)))
    drawn = draw_rows(live, int(args.size), args.label)
    _check_no_work_lost(args.out)
    save(args.out, csv_bytes(sheet(live, drawn)))
    notes = [*live.scored.notes, *[_NO_TEXT] * (live.scored.texts is None)]
    return Sampled(live, args.out, sample_document(live, drawn, notes))


def live_choices(args: Namespace) -> dict[str, str]:
    """A reading option is about the scores, unless it is written truth=VALUE or meta=VALUE."""
    choices = {}
    for option, text in reading_choices(args).items():
        source, _, value = text.partition("=")
        is_named = source in ("truth", "meta") and value
        choices[f"{option}:{source if is_named else LIVE}"] = value if is_named else text
    return choices


def _check_labels(terms: Terms, labels: list[str]) -> None:
    known = terms.labels
    if unknown := [label for label in labels if label not in known]:
        fix = f"Use one of: {listed(known, 50)}."
        raise InputError("--label", f"the decision has no label {unknown[0]!r}", fix)
    if labels and terms.settings.single_choice:
        cause = "does not apply to a single choice, where any class may be the true one"
        raise InputError("--label", cause, "Leave it out.")


def _check_no_work_lost(out: Path) -> None:
    if out.is_file() and has_answers(files_of(str(out))):
        cause = "is a sample that has been labelled, and would be overwritten"
        raise InputError(str(out), cause, "Give --out another name.")


def print_load(load: Load) -> None:
    output.print_line(" ".join(load.sentences))
    output.print_line()
    rows = load_rows(load)
    output.print_table([*rows[0]], [[*row.values()] for row in rows], text_columns=2)
    output.print_line()


def describe(result: Sampled) -> None:
    print_load(result.live.load)
    output.print_line(
        f"{plural(result.document['drawn'], 'row')} to label are in {result.out}. Write yes or no "
        "under each label, skip none, and give the file to `metricscope check` as --truth."
    )
    output.print_notes(result.document["notes"])


def run(args: Namespace) -> int:
    with output.terminal_progress():
        result = work(args)
    if args.json:
        output.print_json(result.document)
    else:
        describe(result)
    return 0
