"""The INPUTS flags that the commands share, and loading what they name."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from metricscope.cli.destination import check_destination, check_not_among
from metricscope.cli.output import print_reading, terminal_progress
from metricscope.cli.settings import add_settings_arguments, apply_flags
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.project.project import Dataset, Project
from metricscope.project.settings import Settings
from metricscope.readers.files import Files
from metricscope.readers.formats import bare_stem
from metricscope.readers.inputs import READING_OPTIONS, Inputs
from metricscope.readers.mapping import LABEL_MAP
from metricscope.readers.normal_form import composed
from metricscope.readers.sources import collect
from metricscope.study.base import Study
from metricscope.study.live import LiveSample

if TYPE_CHECKING:
    from metricscope.decide.record import Decision

_ROLES = {
    "truth": "the true labels, masks or annotations; omit it where one table holds both",
    "images": "the photos, to draw the results on",
    "meta": "a table of metadata about the rows or images",
    "valid": "masks of the pixels that count",
    "names": "class names (data.yaml or a names file) or a colour legend",
}


def add_input_arguments(parser: ArgumentParser) -> None:
    files = parser.add_argument_group("files", "A PATH is a file, a folder or a ZIP.")
    files.add_argument(
        "--pred",
        action="append",
        required=True,
        metavar="[NAME=]PATH",
        help="a model's scores, masks or detections; repeat it to compare models",
    )
    for role, summary in _ROLES.items():
        files.add_argument(f"--{role}", action="append", default=[], metavar="PATH", help=summary)
    files.add_argument(
        "--decision",
        metavar="FILE",
        help="take thresholds, costs and reading options from a decision file; flags overrule it",
    )
    files.add_argument("--scheduler", metavar="ADDRESS", help="sweep masks on this Dask cluster")
    add_settings_arguments(parser)
    reading = parser.add_argument_group(
        "reading, where a guess is wrong",
        "Write SOURCE=VALUE to set one for a single source: a model's name, truth, meta or live.",
    )
    for option, summary in READING_OPTIONS.items():
        reading.add_argument(
            f"--{option}",
            action="append",
            default=[],
            metavar="VALUE",
            help=summary.replace("%", "%%"),
        )


def add_live_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--live",
        action="append",
        default=[],
        metavar="[NAME=]PATH",
        help="unlabelled items from live use, with the scores that model NAME gave them",
    )


def load(args: Namespace, updates_decision: bool = False) -> tuple[Project, Study]:
    """Also checks `--out`, which may be the `--decision` only if the command updates that."""
    if out := getattr(args, "out", None):
        check_destination(out)
    paths, decision = _model_paths(args.pred), _decision(args)
    inputs = Inputs(
        predictions={model: _collect([path]) for model, path in paths.items()},
        **{role: _collect(getattr(args, role)) for role in _ROLES},
        choices=_choices(args, paths, decision),
    )
    dataset = Dataset(inputs, scheduler=args.scheduler)
    with terminal_progress():
        study = dataset.read()
    if out:
        check_not_among(out, [*_given_paths(args, inputs, updates_decision), *study.neighbours])
    settings, notes = decision.settings_for(study) if decision else (Settings(), [])
    notes += apply_flags(args, study, settings)
    study = replace(study, notes=(*study.notes, *notes)) if notes else study
    project = Project(dataset, settings, _read_live(args, study, inputs.choices))
    if not getattr(args, "json", False):
        print_reading(study)
    return project, study


def _given_paths(args: Namespace, inputs: Inputs, updates_decision: bool) -> Iterator[Path]:
    """The paths as typed, which may be ZIPs, and the files in the folders among them."""
    live = [_named_path(text)[1] for text in getattr(args, "live", ())]
    typed = [
        *_model_paths(args.pred).values(),
        *live,
        *(p for r in _ROLES for p in getattr(args, r)),
    ]
    if args.decision and not updates_decision:
        typed.append(args.decision)
    yield from (Path(os.path.expanduser(path)) for path in typed)
    for files in (*inputs.sources().values(), *(_collect([path]) for path in live)):
        yield from (file.location for file in files if isinstance(file.location, Path))


def _read_live(args: Namespace, study: Study, choices: Mapping[str, str]) -> dict[str, LiveSample]:
    """The `--live` files by model."""
    samples = {}
    for text in getattr(args, "live", ()):
        from metricscope.readers.tables import read_live

        name, path = _named_path(text)
        model = name or (study.models[0] if len(study.models) == 1 else _stem(path))
        if model not in study.models:
            raise InputError(
                f"--live {text}",
                "does not say which of the models it belongs to",
                f"Write --live NAME=PATH, where NAME is one of: {listed(study.models)}.",
            )
        if model in samples:
            raise InputError("--live", f"is given twice for {model}", "Give one for each model.")
        samples[model] = read_live(_collect([path]), study, model, choices)
    return samples


def _decision(args: Namespace) -> "Decision | None":
    if args.decision is None:
        return None
    from metricscope.decide.record import read_decision

    files = _collect([args.decision])
    if len(files) > 1:
        raise InputError(args.decision, "holds several files", "Give the decision file itself.")
    return read_decision(files[0])


def _collect(paths: Sequence[str]) -> Files:
    if "" in paths:
        raise InputError("A PATH", "is empty", "Give a file, a folder or a ZIP.")
    return collect([Path(os.path.expanduser(path)) for path in paths])


def _named_path(text: str) -> tuple[str | None, str]:
    """A path that exists is never split, since folders such as `lr=0.1` are common."""
    name, equals, path = text.partition("=")
    return (composed(name), path) if equals and not os.path.exists(text) else (None, text)


def _stem(path: str) -> str:
    full = Path(os.path.abspath(path))
    return composed(full.name) if os.path.isdir(full) else bare_stem(full.name)


def _model_paths(given: Sequence[str]) -> dict[str, str]:
    paths: dict[str, str] = {}
    for text in given:
        name, path = _named_path(text)
        model = name or _stem(path)
        if model in paths:
            raise InputError(
                f"--pred {text}",
                f"another model is already called {model!r}",
                "Give each its own name with --pred NAME=PATH.",
            )
        paths[model] = path
    return paths


def _choices(
    args: Namespace, models: Collection[str], decision: "Decision | None"
) -> dict[str, str]:
    """`SOURCE=` is split off only where it names a source, so a column may be called `p=1`."""
    choices: dict[str, str] = {}
    for option in READING_OPTIONS:
        for text in map(composed, getattr(args, option.replace("-", "_"))):
            named = [
                s for s in (*models, "truth", "meta", "live", "names") if text.startswith(f"{s}=")
            ]
            source = max(named, key=len, default=None)
            key, value = (
                (f"{option}:{source}", text[len(source) + 1 :]) if source else (option, text)
            )
            adds = option == LABEL_MAP and key in choices
            choices[key] = f"{choices[key]},{value}" if adds else value
    stored = decision.choices_for(models) if decision else {}
    return {k: v for k, v in stored.items() if k.partition(":")[0] not in choices} | choices
