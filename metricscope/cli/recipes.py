"""The flags that say how the pixels of a mask become objects."""

import math
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from metrics_core.recipes import FARTHEST, SPLITS, USUAL_DISTANCE, Recipe, Split
from metricscope.cli.values import number, only_for_masks
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.project.settings import Settings
from metricscope.readers.normal_form import composed
from metricscope.study.base import Study

# The way of splitting that each of the other flags belongs to.
_BELONGS: dict[str, Split] = {
    "seeds": "seeds",
    "seed_threshold": "seeds",
    "split_distance": "shape",
}


def add_recipe_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("splitting touching objects in masks")
    group.add_argument(
        "--split",
        choices=SPLITS,
        help="by seeds at a second threshold, or by shape (default none)",
    )
    group.add_argument(
        "--seed-threshold",
        type=number("a finite number", math.isfinite),
        metavar="T",
        help="seeds are the patches that score this or more (with --seeds, default 0.5)",
    )
    group.add_argument(
        "--seeds", type=composed, metavar="MODEL", help="take the seeds from this model's masks"
    )
    group.add_argument(
        "--split-distance",
        type=number(
            f"a whole number of pixels from 1 to {FARTHEST:,}",
            lambda value: 1 <= value <= FARTHEST and value % 1 == 0,
        ),
        metavar="N",
        help=f"by shape, the fewest pixels between two centres (default {USUAL_DISTANCE})",
    )


def apply_recipe_flags(args: Namespace, study: Study, settings: Settings) -> None:
    """Amend every label's recipe. A model that only gives the others their seeds is left alone."""
    given = [name for name in ("split", *_BELONGS) if getattr(args, name) is not None]
    if not given:
        return
    if not study.takes_recipes:
        raise only_for_masks(_flag(given[0]), study.kind)
    split = args.split or _BELONGS[given[0]]
    _check(args, study, split, given)
    for model in [each for each in study.models if each != args.seeds] or study.models:
        for label in study.labels:
            recipe = _amended(settings.policy(model, label).recipe, args, study, split)
            own = replace(recipe, seeds=None) if recipe.seeds == model else recipe
            settings.set_recipe(model, label, own)


def _check(args: Namespace, study: Study, split: Split, given: list[str]) -> None:
    for name in given:
        if _BELONGS.get(name, split) != split:
            cause = f"is for --split {_BELONGS[name]}, not {split}"
            raise InputError(_flag(name), cause, "Leave it out, or change --split.")
    if args.seeds is not None and args.seeds not in study.models:
        fix = f"Name one of {listed(study.models)}."
        raise InputError("--seeds", f"no model is called {args.seeds}", fix)


def _amended(now: Recipe | None, args: Namespace, study: Study, split: Split) -> Recipe:
    """What no flag sets stays as a decision or a project has it."""
    if split == "none":
        return Recipe()
    parts = {name: value for name in _BELONGS if (value := getattr(args, name)) is not None}
    if split == "seeds" and not parts and (now is None or now.split != split):
        fix = "Add --seed-threshold with a score above the threshold, or --seeds with a model."
        raise InputError("--split", "has nothing to take its seeds from", fix)
    area = now.min_area if now and not args.min_area else study.smallest_object
    return replace(now or Recipe(), split=split, min_area=area, **parts)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
