import re
from pathlib import Path

import pytest

from metricscope.cli import COMMANDS
from tests.support.command import run_command

MANUAL = Path(__file__).parents[3] / "docs" / "command-line.md"
WORDS = [
    [],
    *([command] for command in COMMANDS if command != "project"),
    *(["project", action] for action in ("create", "list", "export", "import")),
]


@pytest.mark.parametrize("words", WORDS, ids=str)
def test_the_manual_has_every_flag(words):
    flags = re.findall(r"^  (--[a-z-]+)", run_command(*words, "--help").out, re.MULTILINE)
    assert flags
    assert set(flags) - set(re.findall("--[a-z-]+", MANUAL.read_text("utf-8"))) == set()
