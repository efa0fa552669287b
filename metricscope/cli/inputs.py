"""The INPUTS flags that the commands share, and loading what they name."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from metricscope.cli.destination import check_destination, check_not_among
from metricscope.cli.output import print_reading, terminal_progress
from metricscope.cli.settings import add_settings_arguments, apply_flags
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.project.corrections import corrected
from metricscope.project.project import Dataset, LiveFile, Project
from metricscope.readers.files import Files
from metricscope.readers.formats import bare_stem
from metricscope.readers.inputs import READING_OPTIONS, Inputs
from metricscope.readers.mapping import LABEL_MAP
from metricscope.readers.normal_form import composed
from metricscope.readers.sources import collect
from metricscope.study.base import Study

if TYPE_CHECKING:
    from metricscope.decide.record import Decision

UNNAMED_MODEL = "model"
ROLES = {
    "truth": "the true labels, masks or annotations; omit it where one table holds both",
    "images": "the photos, to draw the results on or to show beside their rows",
    "meta": "a table of metadata about the rows or images",
    "valid": "masks of the pixels that count",
    "names": "class names (data.yaml or a names file) or a colour legend",
}


@dataclass(frozen=True)
class Held:
    """What Python gives in place of a PATH: files that are ready, and the NAME= if there is one."""

    files: Files
    name: str | None = None


Source = str | Held


def add_input_arguments(parser: ArgumentParser) -> None:
    files = parser.add_argument_group("files", "A PATH is a file, a folder or a ZIP.")
    files.add_argument(
        "--pred",
        action="append",
        default=[],
        metavar="[NAME=]PATH",
        help="a model's scores, masks or detections; repeat it to compare models",
    )
    for role, summary in ROLES.items():
        files.add_argument(f"--{role}", action="append", default=[], metavar="PATH", help=summary)
    files.add_argument(
        "--project",
        metavar="NAME",
        help="take the files and settings from a kept project; flags overrule it for this run",
    )
    files.add_argument(
        "--decision",
        metavar="FILE",
        help="take thresholds, costs and reading options from a decision file; flags overrule it",
    )
    files.add_argument(
        "--corrections",
        metavar="FILE",
        help="a table of id, label and truth, which overrules the truth",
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
    """`read`, for a terminal: with progress, and a line on what was read."""
    with terminal_progress():
        project, study = read(args, updates_decision)
    if not getattr(args, "json", False):
        print_reading(study)
    return project, study


def read(
    args: Namespace, updates_decision: bool = False, kept: Project | None = None
) -> tuple[Project, Study]:
    """Also checks the output, which may be the `--decision` only if the command updates that.

    A `kept` project stands in for the files, and the flags overrule a copy of it.
    """
    flag = "items" if hasattr(args, "items") else "out"
    if out := getattr(args, flag, None):
        check_destination(out, f"--{flag}")
    decision = None if args.decision is None else read_decision_from(args.decision)
    if kept is None and args.project is not None:
        kept = _from_store(args)
    project = _from_files(args, decision) if kept is None else _from_kept(args, kept, decision)
    study, notes = project.dataset.read(), list[str]()
    if out:
        given = _given_paths(args, project.dataset.inputs, updates_decision)
        check_not_among(out, [*given, *study.neighbours], f"--{flag}")
    if args.corrections is not None:
        from metricscope.corrections.files import read_corrections

        project.corrections |= read_corrections(files_of(args.corrections), study)
    study = corrected(study, project.corrections)
    if decision:
        project.settings, notes = decision.settings_for(study)
    notes += apply_flags(args, study, project.settings)
    study = replace(study, notes=(*study.notes, *notes)) if notes else study
    for model, live in _live_files(args, study).items():
        project.live_files[model] = live
        live.read(study, model, project.choices)
    if args.project is not None:
        _check_store(args, project, flag)
    return project, study


def _from_files(args: Namespace, decision: "Decision | None") -> Project:
    if not args.pred:
        raise InputError("--pred", "is required", "Give a model's files, or --project NAME.")
    models = named_sources(args.pred)
    inputs = Inputs(
        predictions=models,
        **{role: files_of(getattr(args, role)) for role in ROLES},
        choices=_choices(args, models, decision.choices_for(models) if decision else {}),
    )
    return Project(Dataset(inputs, scheduler=args.scheduler))


def _from_store(args: Namespace) -> Project:
    """Files that are given too take the place of the project's own, which may have moved."""
    from metricscope.project.store import open_project

    models = named_sources(args.pred)
    roles = {role: files_of(getattr(args, role)) for role in ROLES if getattr(args, role)}
    replaced = {**roles, **{f"pred:{m}": f for m, f in models.items()}}
    return open_project(args.project, replaced, with_live=False)


def _check_store(args: Namespace, project: Project, flag: str) -> None:
    """Live files matter only to a command that takes them, which may have been given new ones."""
    from metricscope.project.store import check_unchanged, paths_of

    if out := getattr(args, flag, None):
        check_not_among(out, paths_of(args.project), f"--{flag}")
    if "live" in args:
        check_unchanged(args.project, project.live_files.values())


def _from_kept(args: Namespace, kept: Project, decision: "Decision | None") -> Project:
    project, models = kept.copy(), kept.dataset.inputs.predictions
    stored = {**(decision.choices_for(models) if decision else {}), **kept.choices}
    if (choices := _choices(args, models, stored)) != kept.choices:
        project.dataset = project.dataset.choosing(choices)
    if args.scheduler:
        project.dataset = replace(project.dataset, scheduler=args.scheduler)
    return project


def _given_paths(args: Namespace, inputs: Inputs, updates_decision: bool) -> Iterator[Path]:
    """The paths as typed, which may be ZIPs, and the files in the folders among them."""
    live = [_named(each)[1] for each in getattr(args, "live", ())]
    decision = [args.decision] if args.decision and not updates_decision else []
    others = [*live, *decision, *filter(None, [args.corrections])]
    typed = [*(_named(each)[1] for each in args.pred), *others]
    typed += [each for role in ROLES for each in getattr(args, role)]
    yield from (Path(os.path.expanduser(path)) for path in typed if isinstance(path, str))
    for files in (*inputs.sources().values(), *map(files_of, others)):
        places = (place for file in files for place in (file.location, file.packed_in))
        yield from (place for place in places if isinstance(place, Path))


def _live_files(args: Namespace, study: Study) -> dict[str, LiveFile]:
    """The `--live` files by model."""
    samples = {}
    for given in getattr(args, "live", ()):
        name, source = _named(given)
        model = name or (study.models[0] if len(study.models) == 1 else _stem(source))
        if model not in study.models:
            raise InputError(
                _as_typed("--live", given),
                "does not say which of the models it belongs to",
                f"Write --live NAME=PATH, where NAME is one of: {listed(study.models)}.",
            )
        if model in samples:
            raise InputError("--live", f"is given twice for {model}", "Give one for each model.")
        samples[model] = LiveFile(files_of(source))
    return samples


def read_decision_from(source: Source) -> "Decision":
    from metricscope.decide.record import read_decision

    files = files_of(source)
    if len(files) > 1:
        where = source if isinstance(source, str) else "--decision"
        raise InputError(where, "holds several files", "Give the decision file itself.")
    return read_decision(files[0])


def files_of(given: Source | Sequence[Source]) -> Files:
    """The files behind a flag's value, or behind all the values of one that is repeated."""
    sources = [given] if isinstance(given, Source) else given
    if "" in sources:
        raise InputError("A PATH", "is empty", "Give a file, a folder or a ZIP.")
    paths = [Path(os.path.expanduser(each)) for each in sources if isinstance(each, str)]
    held = (file for each in sources if isinstance(each, Held) for file in each.files)
    return (*collect(paths), *held)


def named_sources(given: Sequence[Source]) -> dict[str, Files]:
    """Each model's files, from the values of `--pred`."""
    sources: dict[str, Source] = {}
    for each in given:
        model, source = named_source(each)
        if model in sources:
            raise InputError(
                _as_typed("--pred", each),
                f"another model is already called {model!r}",
                "Give each its own name with --pred NAME=PATH.",
            )
        sources[model] = source
    return {model: files_of(source) for model, source in sources.items()}


def named_source(given: Source) -> tuple[str, Source]:
    """A value of `--pred`: the model's name, and where its files are."""
    name, source = _named(given)
    return name or _stem(source), source


def _as_typed(flag: str, given: Source) -> str:
    return f"{flag} {given}" if isinstance(given, str) else flag


def _named(given: Source) -> tuple[str | None, Source]:
    """A path that exists is never split, since folders such as `lr=0.1` are common."""
    if isinstance(given, Held):
        return given.name and composed(given.name), given
    name, equals, path = given.partition("=")
    return (composed(name), path) if equals and not os.path.exists(given) else (None, given)


def _stem(source: Source) -> str:
    if isinstance(source, Held):
        return UNNAMED_MODEL
    full = Path(os.path.abspath(source))
    return composed(full.name) if os.path.isdir(full) else bare_stem(full.name)


def _choices(args: Namespace, models: Collection[str], stored: Mapping[str, str]) -> dict[str, str]:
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
    return {k: v for k, v in stored.items() if k.partition(":")[0] not in choices} | choices
