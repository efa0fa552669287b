"""`metricscope project`: the kept projects."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from metricscope.cli import output
from metricscope.cli.destination import check_destination, check_not_among, writing
from metricscope.cli.goals import set_goals
from metricscope.cli.inputs import load
from metricscope.cli.open import add_work_arguments
from metricscope.formatting import listed
from metricscope.project.exchange import SUFFIX
from metricscope.project.naming import time_text
from metricscope.project.store import Store, paths_of
from metricscope.readers.files import InputFile


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)

    def action(name: str, summary: str, named: bool = True) -> ArgumentParser:
        own = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if named:
            own.add_argument("name", metavar="NAME", help="the project's name")
        return own

    create = action("create", "keep these files and settings as a project")
    add_work_arguments(create)
    listing = action("list", "list the projects", named=False)
    listing.add_argument("--json", action="store_true", help="print JSON")
    action("export", "write a project and its data as one file").add_argument(
        "--out", type=Path, required=True, metavar="FILE", help=f"such as work{SUFFIX}"
    )
    importing = action("import", "keep an exported project here", named=False)
    importing.add_argument("file", type=Path, metavar="FILE", help="the exported file")
    importing.add_argument("--name", help="its name here (default: the one in the file)")
    action("delete", "delete a project and its uploads; files given by path stay")


def run(args: Namespace) -> int:
    actions = {"create": _create, "list": _list, "export": _export, "import": _import}
    (actions | {"delete": _delete})[args.action](Store(), args)
    return 0


def _create(store: Store, args: Namespace) -> None:
    name = store.free_name(args.name)
    project, study = load(args)
    set_goals(args, study, project.settings)
    store.keep(name, project)
    output.print_line(f"Kept as “{name}”. Everyone who can open this server can open it.")


def _list(store: Store, args: Namespace) -> None:
    projects = store.list()
    if args.json:
        rows = [{**vars(p), "changed": p.changed and p.changed.isoformat()} for p in projects]
        output.print_json({"projects": rows})
    elif projects:
        cells = ((p.name, time_text(p.changed) if p.changed else "unknown") for p in projects)
        output.print_table(("Project", "Last changed"), cells, text_columns=2)
        output.print_notes([p.problem for p in projects if p.problem], "Problems")
    else:
        output.print_line(f"There are no projects in {store.folder}.")


def _export(store: Store, args: Namespace) -> None:
    check_destination(args.out)
    check_not_among(args.out, paths_of(args.name))
    with writing(args.out) as stream:
        lost = store.export(store.find(args.name), stream)
    output.print_line(f"Wrote {args.out}")
    if lost:
        output.print_line(f"Left out, as their files have moved or changed: {listed(lost)}.")


def _import(store: Store, args: Namespace) -> None:
    kept = store.import_(InputFile(str(args.file), args.file), args.name)
    output.print_line(f"Imported as “{kept.name}”.")


def _delete(store: Store, args: Namespace) -> None:
    store.delete(store.find(args.name))
    output.print_line(f"Deleted “{args.name}”.")
