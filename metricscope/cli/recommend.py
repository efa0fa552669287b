"""`metricscope recommend`: a threshold for each label, and what it will cost."""

import math
from argparse import ArgumentParser, Namespace
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from metrics_core.decide.advice import PROMISES, GoalKind
from metrics_core.policy import Policy
from metricscope.cli import output
from metricscope.cli.destination import save
from metricscope.cli.inputs import add_input_arguments, load
from metricscope.cli.values import by_label, for_label, number
from metricscope.decide import single_choice_story
from metricscope.decide.plan import review_plan
from metricscope.decide.recommendation import apply_everywhere, recommend, top_negatives
from metricscope.decide.record import decision_csv, decision_json
from metricscope.decide.review_story import band_text, in_use_text, review_lines
from metricscope.decide.single_choice import is_on
from metricscope.decide.story import departures, flagged_note, live_rate_note, total_text
from metricscope.decide.totals import totals
from metricscope.decide.wording import STATUS_NAMES, money_range, period, threshold_span
from metricscope.documents.evaluation import Document
from metricscope.documents.recommendation import recommendations
from metricscope.errors import InputError
from metricscope.formatting import UNDEFINED, listed, money, threshold_text
from metricscope.project.project import Project
from metricscope.project.settings import TOP_CLASS, Goal, Settings
from metricscope.study.base import Study

_share = for_label(number("a share between 0 and 1, such as 0.95", lambda value: 0 < value < 1))
_amount = for_label(number("a number above 0", lambda value: 0 < value < math.inf))
_TARGETS: dict[GoalKind, tuple[str, str]] = {
    "precision": ("min-precision", "promise this precision, with 95%% confidence for each label"),
    "recall": ("min-recall", "promise this recall, with 95%% confidence for each label"),
    "specificity": ("min-specificity", "promise this specificity, in the same way"),
    "capacity": ("max-flagged", "catch the most while each label flags no more than this a day"),
}


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    goals = parser.add_argument_group(
        "goals",
        "A label has one goal, by default the lowest cost, or both a precision and a recall.",
    )
    for kind, (flag, summary) in _TARGETS.items():
        goals.add_argument(
            f"--{flag}",
            dest=kind,
            action="append",
            default=[],
            type=_amount if kind == "capacity" else _share,
            metavar="[LABEL=]X",
            help=summary,
        )
    goals.add_argument(
        "--best", choices=("cost", "f1", "iou"), help="the goal of the labels that have no target"
    )
    goals.add_argument(
        "--prevalence",
        action="append",
        default=[],
        type=_share,
        metavar="[LABEL=]X",
        help="how common the label is in live use, where the files differ",
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="write the decision: JSON or .csv")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(args: Namespace) -> int:
    _goals(args)  # Goals that clash are refused before a long load.
    project, study = load(args, updates_decision(args))
    with output.terminal_progress():
        document = work(args, project, study)
    if args.json:
        output.print_json(document)
    else:
        describe(document, project, study)
    return 0


def updates_decision(args: Namespace) -> bool:
    """Whether `--out` is a decision file, and so may be the one that `--decision` names."""
    return not (args.out and args.out.suffix.lower() == ".csv")


def work(args: Namespace, project: Project, study: Study) -> Document:
    settings = project.settings
    _set_goals(args, _goals(args), study, settings)
    document = recommendations(study, settings)
    if args.out:
        decided = deepcopy(settings)
        apply_everywhere(study, decided)
        document["notes"] += [f"In {args.out.name}: {note}" for note in departures(study, decided)]
        write = decision_json if updates_decision(args) else decision_csv
        save(args.out, write(study, decided, project.choices))
    return document


def describe(document: Document, project: Project, study: Study) -> None:
    for model in study.models:
        if is_on(study, project.settings):
            advice = single_choice_story.advice_text(study, model, project.settings)
            output.print_line(f"{model}: {advice}")
        else:
            _print_model(study, model, project.settings)
    output.print_notes([note for note in document["notes"] if note not in study.warnings])


def _goals(args: Namespace) -> dict[str | None, Goal]:
    """By label or pattern, with None for all the labels that are not named."""
    goals: dict[str | None, Goal] = {None: Goal(args.best)} if args.best else {}
    for kind, (flag, _) in _TARGETS.items():
        for label, target in getattr(args, kind):
            other = goals.get(label, Goal(kind))
            if (other.kind, kind) == ("precision", "recall"):
                goals[label] = replace(other, recall=target)
                continue
            if other.kind != kind:
                raise InputError(
                    f"--{flag}",
                    f"{'every label' if label is None else label} already has another goal",
                    "Give one goal, or name the label that each is for: LABEL=X.",
                )
            goals[label] = Goal(kind, target)
    return goals


def _set_goals(
    args: Namespace, goals: dict[str | None, Goal], study: Study, settings: Settings
) -> None:
    for kind, (flag, _) in _TARGETS.items():
        by_label(f"--{flag}", getattr(args, kind), study.labels)
    for label, goal in by_label("goals", [*goals.items()], study.labels).items():
        settings.update_label(label, goal=goal)
    if is_on(study, settings) and goals:
        goal = goals.get(None, Goal("f1"))
        if len(goals) > 1 or goal.kind not in ("cost", "precision") or goal.recall:
            fix = "Give --min-precision X, which is the accuracy to promise, or no goal."
            raise InputError("--single-choice", "has one goal for all the classes", fix)
        settings.update_label(TOP_CLASS, goal=goal)
    for label, share in by_label("--prevalence", args.prevalence, study.labels).items():
        settings.update_label(label, prevalence=share)


def _print_model(study: Study, model: str, settings: Settings) -> None:
    currency, rows, remarks = settings.currency, [], []
    plan = review_plan(study, model, settings)
    banded = bool(plan and plan.reviews)
    for label in study.labels:
        advice = recommend(study, model, label, settings)
        cells = [UNDEFINED] * 4
        if (usable := advice.usable).applied is not None:
            ends = usable.good_range or usable.guaranteed_range
            span = threshold_span(ends, usable.applied) if ends else ""
            cells = [
                threshold_text(usable.applied),
                band_text(Policy(usable.applied, usable.review), exact=True) if banded else span,
                money(usable.cost, currency),
                money_range(usable.cost_low, usable.cost_high, currency),
            ]
        rows.append([label, STATUS_NAMES[advice.status], *cells])
        promised = settings.label(label).goal.kind in PROMISES
        if advice.status != "ok" or (banded and promised):
            remarks.append(f"{label}: {advice.message}")
        if blocking := top_negatives(study, model, label, settings):
            names = listed([str(study.ids[row]) for row in blocking], len(blocking))
            remarks.append(f"{label}: check these rows, which score highest without it: {names}.")
    output.print_line(f"{model}: expected costs {period(settings, study)}")
    output.print_line()
    headings = [
        "Label",
        "Status",
        "Threshold",
        "To a person" if banded else "Usable range",
        "Cost",
        "95% range",
    ]
    output.print_table(headings, rows, text_columns=2)
    total = totals(study, model, settings)
    output.print_line()
    output.print_line("; ".join(f"{name} {money(cost, currency)}" for name, cost in total.named()))
    output.print_line(total_text(study, model, settings))
    for note in (
        *(review_lines(plan, study, settings) if plan else ()),
        in_use_text(study, model, settings),
        flagged_note(study, model, settings),
        live_rate_note(study, settings),
    ):
        if note:
            output.print_line(note)
    output.print_notes(remarks, "Labels that need care")
    output.print_line()
