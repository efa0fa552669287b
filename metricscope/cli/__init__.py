"""The `metricscope` command. Each command's module is imported only when it is run."""

import argparse
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from metricscope.cli.output import print_error
from metricscope.errors import InputError
from metricscope.scratch import clear_leftovers, stop_on_hang_up

BAD_INPUT, FAULT, INTERRUPTED, BROKEN_PIPE, TERMINATED = 2, 3, 130, 141, 143

COMMANDS = {
    "open": "start the dashboard with these files loaded",
    "evaluate": "print the figures at given thresholds",
    "recommend": "recommend a threshold for each label",
    "audit": "rate each model and find what its averages hide",
    "report": "write a self-contained HTML report",
    "project": "create, list, export, import or delete kept projects",
    "apply": "send each new row where a decision says, or write the objects of new masks",
    "sample": "draw the live rows that are worth labelling",
    "check": "say whether a decision still holds on live data",
    "perturb": "write copies of photos under blur, noise, fog and more",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        print_error(f"{message.rstrip('.')}. See `{self.prog} --help`.")
        sys.exit(BAD_INPUT)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code."""
    if argv is None:
        _prepare_process()
    try:
        code = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except InputError as error:
        print_error(str(error))
        return BAD_INPUT
    except MemoryError:
        print_error("These files do not fit in memory. Use a sample, or a larger machine.")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except Exception as error:
        if os.environ.get("METRICSCOPE_DEBUG"):
            raise
        print_error(
            f"Metricscope itself went wrong ({type(error).__name__}: {error}). "
            "Set METRICSCOPE_DEBUG=1 to see where."
        )
        return FAULT
    return code


def _prepare_process() -> None:
    # Leaving by SystemExit lets unpacked files be removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))
    stop_on_hang_up()
    clear_leftovers()
    # Jupyter installs this, and jsonschema would spend seconds on it, for formats we do not use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _run(words: list[str]) -> int:
    if words and not words[0].startswith("-"):
        name = words.pop(0)
        if name not in COMMANDS:
            raise InputError(name, "is not a command", f"Use one of: {', '.join(COMMANDS)}.")
        description = COMMANDS[name][0].upper() + COMMANDS[name][1:] + "."
        parser = Parser(f"metricscope {name}", description=description, allow_abbrev=False)
    else:
        name, parser = "dashboard", _main_parser()
    command = importlib.import_module(f"metricscope.cli.{name}")
    command.add_arguments(parser)
    return int(command.run(parser.parse_args(words)))


def _main_parser() -> Parser:
    from importlib.metadata import version

    commands = "\n".join(f"  {name:<11}{summary}" for name, summary in COMMANDS.items())
    parser = Parser(
        "metricscope",
        usage="metricscope [COMMAND] [OPTIONS]",
        description="Pick a model's thresholds by what its mistakes cost, and show why.\n"
        f"With no command, start the dashboard.\n\ncommands:\n{commands}",
        epilog="`metricscope COMMAND --help` lists a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=version("metricscope"))
    return parser
