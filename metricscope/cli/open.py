"""`metricscope open`: the dashboard, with files loaded before it starts."""

from argparse import ArgumentParser, Namespace

from metricscope.cli import dashboard
from metricscope.cli.goals import add_goal_arguments, set_goals
from metricscope.cli.inputs import (
    add_input_arguments,
    add_live_argument,
    load,
)
from metricscope.project.project import Project
from metricscope.project.store import Store


def add_arguments(parser: ArgumentParser) -> None:
    add_work_arguments(parser)
    dashboard.add_arguments(parser)


def add_work_arguments(parser: ArgumentParser) -> None:
    """All that a project holds."""
    add_input_arguments(parser)
    add_live_argument(parser)
    add_goal_arguments(parser)


def run(args: Namespace) -> int:
    def opened() -> Project:
        project, study = load(args)
        set_goals(args, study, project.settings)
        if not (args.unit or args.project or args.decision):
            project.settings.unit = study.natural_unit
        project.dataset.share(study)
        return project

    kept = kept_id(args)
    return dashboard.run(args, project=kept) if kept else dashboard.run(args, opened)


def kept_id(args: Namespace) -> str | None:
    """The project that visitors start in, if they work on it and not on a copy."""
    if args.project is None or _overrules_project(args):
        return None
    store = Store()
    return store.open(store.find(args.project)).id


def _overrules_project(args: Namespace) -> bool:
    """Other flags never change a project, so with them visitors get an unsaved copy."""
    parser = ArgumentParser()
    add_work_arguments(parser)
    alone = vars(parser.parse_args([f"--project={args.project}"]))
    return any(getattr(args, name) != value for name, value in alone.items())
