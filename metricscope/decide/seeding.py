"""Which of the predictions that were given a decision is applied to, and which give it seeds."""

from collections.abc import Mapping
from dataclasses import dataclass

from metricscope.decide.record import Decision
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.files import Files


@dataclass(frozen=True)
class Given:
    """`files` are by the decision's names for the models: `model` first, then its seeds."""

    model: str
    files: dict[str, Files]
    warnings: tuple[str, ...] = ()


def sort_given(decision: Decision, given: Mapping[str, Files]) -> Given:
    """The first is the one that is meant, since two models may each take the other's seeds."""
    if len(given) > 1 and not decision.has_recipe:
        cause = f"holds several models ({listed(given)})"
        raise InputError("--pred", cause, "Give one at a time, under its name in the decision.")
    (name, files), *rest = given.items()
    model, others = decision.stored_model(name), dict(rest)
    check_seeds(decision, model, others)
    seeds = {each: others.pop(each) for each in decision.seeds_of(model)}
    warnings = tuple(
        f"The masks of {spare} were not used: the decision is applied to the first model given, "
        f"{name}, which takes no seeds from them."
        for spare in others
    )
    return Given(model, {model: files, **seeds}, warnings)


def check_seeds(decision: Decision, model: str, given: Mapping[str, Files]) -> None:
    for seeds in decision.seeds_of(model):
        if not given.get(seeds):
            raise InputError(
                decision.name,
                f"splits the objects of {model} by seeds from {seeds}, whose masks were not given",
                "Add that model's masks of the same images, under its name (--pred NAME=PATH).",
            )
