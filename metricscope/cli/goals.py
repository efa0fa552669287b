"""The flags that say what a recommendation aims for."""

import math
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from metrics_core.decide.advice import GoalKind
from metricscope.cli.values import by_label, for_label, number
from metricscope.decide.single_choice import is_on
from metricscope.errors import InputError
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


def add_goal_arguments(parser: ArgumentParser) -> None:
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


def goals_in(args: Namespace) -> dict[str | None, Goal]:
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


def set_goals(args: Namespace, study: Study, settings: Settings) -> None:
    """Overrule `settings` with the flags that were given."""
    goals = goals_in(args)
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
