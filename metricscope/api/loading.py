"""From a function's arguments to a command's flags, its project and its study."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

from metricscope.api import keywords
from metricscope.api.decision import decision_source
from metricscope.api.printing import Printed
from metricscope.api.sources import KEPT, live_sources, study_sources
from metricscope.api.wording import warn
from metricscope.cli import inputs, output, recommend
from metricscope.cli.goals import set_goals
from metricscope.cli.open import add_work_arguments
from metricscope.formatting import plural
from metricscope.project.project import Project
from metricscope.readers.reading import Reading
from metricscope.study.base import Study


@dataclass(frozen=True, repr=False, eq=False)
class Data(Printed):
    """What `load` returns. Give it to any function in place of `truth, pred`."""

    project: Project
    study: Study

    @property
    def labels(self) -> tuple[str, ...]:
        return self.study.labels

    @property
    def models(self) -> tuple[str, ...]:
        return self.study.models

    def __reduce__(self) -> tuple[Any, ...]:
        return _read_again, (self.project,)

    def _describe(self) -> None:
        study = self.study
        output.print_line(f"{plural(len(study.ids), study.nouns.item)}.")
        output.print_reading(study)
        output.print_notes([note for note in study.notes if note not in study.warnings])


def _read_again(project: Project) -> Data:
    project.dataset.share(study := project.study())
    return Data(project, study)


def add_arguments(parser: ArgumentParser) -> None:
    """The keywords of `load`, which has no command."""
    add_work_arguments(parser)


def opened(
    command: ModuleType, truth: Any, pred: Any, options: Mapping[str, Any]
) -> tuple[Namespace, Project, Study]:
    """`command` declares the keywords. The project is the caller's own, to change freely."""
    args, reading = keywords.arguments(command, options), Reading()
    data = truth if isinstance(truth, Data) else None
    if data:
        check_nothing_added({"pred": pred, **options}, "project")
    elif options.get("project") is not None:
        vars(args).update(study_sources(KEPT if truth is None else truth, pred, options, reading))
    elif truth is None and pred is None:
        raise TypeError("Give truth and pred, one table that holds both, or what load returned.")
    else:
        truth, pred = (None, truth) if pred is None else (truth, pred)
        vars(args).update(study_sources(truth, pred, options, reading))
    if (decision := options.get("decision")) is not None:
        args.decision = decision_source(decision)
    if (live := options.get("live")) is not None:
        held = (each.name for each in args.pred if isinstance(each, inputs.Held))
        args.live = live_sources(live, data.models if data else [*filter(None, held)])
    updates_decision = command is recommend and recommend.updates_decision(args)
    with output.terminal_progress():
        project, study = inputs.read(args, updates_decision, data.project if data else None)
    if "best" in args:
        set_goals(args, study, project.settings)
    if reading.notes:
        notes, warnings = (*reading.notes, *study.notes), (*reading.warnings, *study.warnings)
        study = replace(study, notes=notes, warnings=warnings)
    warn(each for each in study.warnings if not data or each not in data.study.warnings)
    return args, project, study


def check_nothing_added(given: Mapping[str, Any], *others: str) -> None:
    for keyword in ("pred", *others, *inputs.ROLES):
        if given.get(keyword) is not None:
            raise TypeError(f"{keyword} cannot be added to loaded data. Give it to load instead.")
