"""The command line, run in this process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

from metricscope.cli import main


@dataclass(frozen=True)
class Finished:
    code: int
    out: str
    err: str


def run_command(*words):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
    return Finished(code, out.getvalue(), err.getvalue())


def evaluated(*words):
    finished = run_command("evaluate", *words, "--json")
    assert finished.code == 0, finished.err
    return json.loads(finished.out)
