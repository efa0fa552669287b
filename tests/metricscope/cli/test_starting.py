import subprocess
import sys

SCRIPT = """
import sys
from contextlib import suppress
from metricscope.cli import main
with suppress(SystemExit):
    main()
import jsonschema
print("lark" in sys.modules)
"""


def test_reading_a_decision_builds_none_of_jupyters_grammars():
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, "--version"], text=True)
    assert printed.split()[-1] == "False"
