"""The flags that set thresholds and costs."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import get_args

from metrics_core.policy import Policy
from metricscope.cli.values import by_label, for_label, number
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.project.settings import MAX_AMOUNT, Settings
from metricscope.study.base import Study, Unit

_cost = number(
    f"a cost from 0 to {MAX_AMOUNT:g}, without a currency sign",
    lambda value: 0 <= value <= MAX_AMOUNT,
)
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
        type=number(
            f"a number above 0, up to {MAX_AMOUNT:g}", lambda value: 0 < value <= MAX_AMOUNT
        ),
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


def apply_flags(args: Namespace, study: Study, settings: Settings) -> list[str]:
    """Overrule `settings` with the flags that were given. Returns notes for the user."""
    for flag in _FOR_LABELS:
        field = flag.replace("-", "_")
        given = getattr(args, field)
        if flag == "threshold":
            field, given = "policy", [(name, Policy(value)) for name, value in given]
        for name, value in given:
            if name is None:
                settings.default = replace(settings.default, **{field: value})
        for label, value in by_label(f"--{flag}", given, study.labels).items():
            settings.update_label(label, **{field: value})
            if flag == "threshold":
                for model in study.models:
                    settings.policies.pop((model, label), None)
    if args.today is not None and args.today not in study.models:
        raise InputError(
            "--today", f"no model is called {args.today}", f"Name one of {listed(study.models)}."
        )
    for field in ("volume", "currency", "unit", "today"):
        if getattr(args, field) is not None:
            setattr(settings, field, getattr(args, field))
    if args.unit == "pixels" and args.unit not in study.units:
        return ["The unit pixels was not used: only masks have pixels to price."]
    return []
