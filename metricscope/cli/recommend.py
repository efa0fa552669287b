"""`metricscope recommend`: a threshold for each label, and what it will cost."""

from argparse import ArgumentParser, Namespace
from copy import deepcopy
from pathlib import Path

from metrics_core.decide.advice import PROMISES
from metrics_core.policy import Policy
from metricscope.cli import output
from metricscope.cli.destination import save
from metricscope.cli.goals import add_goal_arguments, goals_in, set_goals
from metricscope.cli.inputs import add_input_arguments, load
from metricscope.cli.values import only_for_masks
from metricscope.decide import single_choice_story
from metricscope.decide.plan import review_plan
from metricscope.decide.recipe_story import recipe_note
from metricscope.decide.recommendation import apply_everywhere, recommend, top_negatives
from metricscope.decide.record import decision_csv, decision_json
from metricscope.decide.review_story import band_text, in_use_text, review_lines
from metricscope.decide.single_choice import is_on
from metricscope.decide.story import (
    departures,
    flagged_note,
    kept_recipe_note,
    live_rate_note,
    total_text,
)
from metricscope.decide.totals import totals
from metricscope.decide.wording import STATUS_NAMES, money_range, period, threshold_span
from metricscope.documents.evaluation import Document
from metricscope.documents.recommendation import recommendations
from metricscope.formatting import UNDEFINED, listed, money, threshold_text
from metricscope.project.project import Project
from metricscope.project.settings import Settings
from metricscope.study.base import Study


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    add_goal_arguments(parser)
    parser.add_argument(
        "--tune",
        action="store_true",
        help="for masks: also search for a minimum area and a way to split touching objects",
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="write the decision: JSON or .csv")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(args: Namespace) -> int:
    goals_in(args)  # Goals that clash are refused before a long load.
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
    set_goals(args, study, settings)
    if args.tune and not study.takes_recipes:
        raise only_for_masks("--tune", study.kind)
    settings.tune = args.tune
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


def _print_model(study: Study, model: str, settings: Settings) -> None:
    currency, rows, remarks, recipes = settings.currency, [], [], []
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
        if advice.tuning:
            figures = recipe_note(study, model, label, settings, advice.tuning)
            recipes.append(f"{label}: {advice.message} {figures}")
        elif advice.status != "ok" or (banded and promised):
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
        kept_recipe_note(study, model, settings),
        live_rate_note(study, settings),
    ):
        if note:
            output.print_line(note)
    output.print_notes(recipes, "Recipes")
    output.print_notes(remarks, "Labels that need care")
    output.print_line()
