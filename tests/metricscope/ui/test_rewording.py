import ast
import re
from pathlib import Path

import metricscope
from metricscope.errors import Guess, InputError
from metricscope.ui.rewording import question_of
from metricscope.views.rewording import without_flags

PACKAGE = Path(metricscope.__file__).parent
# Only ever seen in a terminal or in Python, or the rewording itself.
UNSEEN = (
    "api/",
    "cli/",
    "server/launch.py",
    "server/access.py",
    "decide/bounds.py",
    "views/rewording.py",
)


def messages():
    for path in PACKAGE.rglob("*.py"):
        if not path.relative_to(PACKAGE).as_posix().startswith(UNSEEN):
            nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            texts = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
            yield from (text for text in texts if isinstance(text, str))


def test_no_message_in_the_source_reaches_a_page_with_a_flag_or_a_command():
    advice = re.compile(r"(?<![\w-])--[a-z]|`metricscope ")
    written = [text for text in messages() if advice.search(text)]
    assert len(written) > 10
    assert [text for text in map(without_flags, written) if advice.search(text)] == []


def test_a_flag_becomes_the_name_of_its_control_and_other_dashes_stay():
    order = Guess("date-order:meta", "The order of dates", "day first")
    said = without_flags("a--iou, --other: set --date-order, --truth-kind or --valid.", [order])
    assert said == "a--iou, --other: set “The order of dates”, “Truth kind” or “Valid regions”."


def test_a_fix_that_names_a_reading_option_becomes_a_question():
    def asked(fix):
        return question_of(InputError("a.csv", "is odd", fix))

    assert asked("Set --id-column meta=COLUMN to the names.").key == "id-column:meta"
    assert "masks" in asked("Give COCO files, or set --kind to masks.").among
    assert asked("Leave them out with --valid.") is None
