"""The flags that set thresholds, costs and the people in the loop."""

import copy
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import get_args

from metrics_core.policy import Policy
from metricscope.cli.boundary import add_boundary_arguments, apply_boundary_flags
from metricscope.cli.recipes import add_recipe_arguments, apply_recipe_flags
from metricscope.cli.values import band, by_label, for_label, number
from metricscope.decide.recipe_advice import recipe_doubts
from metricscope.decide.single_choice import NEEDS_CLASSES, is_offered
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.project.settings import MAX_AMOUNT, TOP_CLASS, Settings
from metricscope.study.base import Study, Unit

_cost = number(
    f"a cost from 0 to {MAX_AMOUNT:g}, without a currency sign",
    lambda value: 0 <= value <= MAX_AMOUNT,
)
_amount = number(f"a number above 0, up to {MAX_AMOUNT:g}", lambda value: 0 < value <= MAX_AMOUNT)
# The fields of `Review`, by the flags that set them.
_TEAM = {"review_cost": "cost", "review_capacity": "capacity", "reviewer_accuracy": "accuracy"}
_FOR_LABELS = {
    "threshold": (
        number("a number", lambda _: True),
        "predict where score >= this (default 0.5); inf flags nothing",
    ),
    "cost-fp": (_cost, "the cost of one false alarm (default 1)"),
    "cost-fn": (_cost, "the cost of one miss (default 1)"),
}


def add_settings_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("thresholds and costs")
    for flag, (parse, summary) in _FOR_LABELS.items():
        group.add_argument(
            f"--{flag}",
            action="append",
            default=[],
            type=for_label(parse),
            metavar="[LABEL=]X",
            help=summary,
        )
    group.add_argument(
        "--volume",
        type=_amount,
        metavar="N",
        help="rows or images a day; without it, costs are those on the files",
    )
    group.add_argument(
        "--today", metavar="MODEL", help="quote savings against this model, as today's process"
    )
    group.add_argument("--currency", metavar="SIGN", help="shown with costs, such as £ or EUR")
    group.add_argument(
        "--unit", choices=get_args(Unit), help="what is priced in masks (default objects)"
    )
    _add_review_arguments(parser)
    add_recipe_arguments(parser)
    add_boundary_arguments(parser)


def _add_review_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("people in the loop")
    group.add_argument(
        "--review",
        action="append",
        default=[],
        type=for_label(band),
        metavar="[LABEL=]LOW:HIGH",
        help="act from HIGH, and send to a person from LOW; in place of --threshold",
    )
    group.add_argument("--review-cost", type=_cost, metavar="X", help="the cost of one review")
    group.add_argument(
        "--review-capacity",
        type=number("a number from 0", lambda value: 0 <= value <= MAX_AMOUNT),
        metavar="N",
        help="the rows that people can review a day; without --volume, of the files",
    )
    group.add_argument(
        "--reviewer-accuracy",
        type=number("a share above 0.5 and up to 1, such as 0.98", lambda value: 0.5 < value <= 1),
        metavar="A",
        help="how often a reviewer is right (default 1)",
    )
    group.add_argument(
        "--single-choice",
        action="store_true",
        help="where each row has one class: accept its top class, or defer it to a person",
    )


def apply_flags(args: Namespace, study: Study, settings: Settings) -> list[str]:
    """Overrule `settings` with the flags that were given. Returns notes for the user."""
    before = copy.deepcopy(settings)
    for flag in _FOR_LABELS:
        field = flag.replace("-", "_")
        given = getattr(args, field)
        if flag == "threshold":
            by_label("--review", args.review, study.labels)
            field, given = "policy", [*((name, Policy(at)) for name, at in given), *args.review]
        values = by_label(f"--{flag}", given, study.labels)
        for name, value in given:
            if name is None:
                settings.default = replace(settings.default, **{field: value})
                values |= {TOP_CLASS: value} if args.single_choice or settings.single_choice else {}
        for label, value in values.items():
            settings.update_label(label, **{field: value})
            if flag == "threshold":
                for model in study.models:
                    settings.policies.pop((model, label), None)
                    if recipe := before.policy(model, label).recipe:
                        settings.set_recipe(model, label, recipe)
    if args.today is not None and args.today not in study.models:
        raise InputError(
            "--today", f"no model is called {args.today}", f"Name one of {listed(study.models)}."
        )
    for field in ("volume", "currency", "unit", "today"):
        if getattr(args, field) is not None:
            setattr(settings, field, getattr(args, field))
    if settings.today not in study.models:  # A project's files may now hold other models.
        settings.today = None
    _apply_review_flags(args, study, settings)
    apply_recipe_flags(args, study, settings)
    apply_boundary_flags(args, study, settings)
    if args.unit == "pixels" and args.unit not in study.units:
        return ["The unit pixels was not used: only masks have pixels to price."]
    return recipe_doubts(study, settings)


def _apply_review_flags(args: Namespace, study: Study, settings: Settings) -> None:
    team = {flag: value for flag in _TEAM if (value := getattr(args, flag)) is not None}
    given = [*team, *(flag for flag in ("review", "single_choice") if getattr(args, flag))]
    if given and not study.of_rows:
        flag = f"--{given[0].replace('_', '-')}"
        raise InputError(flag, f"is for rows, and these files hold {study.kind}", "Leave it out.")
    settings.review = replace(settings.review, **{_TEAM[flag]: team[flag] for flag in team})
    settings.single_choice |= args.single_choice
    if settings.single_choice and not is_offered(study):
        fix = "Leave it out, and give each label a threshold or a band."
        raise InputError("--single-choice", NEEDS_CLASSES, fix)
    if settings.single_choice and args.review:
        fix = "Use --threshold: the rows under it go to a person."
        raise InputError("--review", "does not go with a single choice", fix)
