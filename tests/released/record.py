"""Record what a release does with the synthetic files in inputs/, for test_released.py.

    PYTHONPATH=CHECKOUT_OF_THE_RELEASE python tests/released/record.py NAME

Recordings carry their own commands, so `COMMANDS` may grow. The inputs that they read never change.
A recording is never edited: a wrong result is put right in corrections/, under its reason.
"""

import inspect
import io
import json
import re
import shlex
import shutil
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import metrics_core
from metricscope import cli

HERE = Path(__file__).parent
UNKNOWN_FLAG = "--no-such-flag"

NEW = "--truth rows/truth.csv --pred new=rows/new.csv"
ROWS = f"{NEW} --pred old=rows/old.csv"
MASKS = "--truth masks/truth --pred unet=masks/scores --meta masks/meta.csv"
CLASSES = "--truth classes/truth --pred classes/predicted --names classes/names.txt"
BOXES = "--truth boxes/truth.json --pred boxes/detector.json"
PRICES = "--cost-fp 0.2 --cost-fn Urgent=5 --volume 1000 --currency £"
# `--out NAME.json` is read back by a later `--decision NAME.json`.
COMMANDS = {
    "evaluate-rows": f"evaluate {ROWS} {PRICES} --threshold 0.4 --threshold Legal=inf",
    "evaluate-bounds-met": f"evaluate {NEW} --require Urgent:recall>=90% --require map>0.5",
    "evaluate-bounds-failed": f"evaluate {ROWS} --require old:Urgent:f1>=0.99 --require cost<=900",
    "evaluate-masks": f"evaluate {MASKS} --min-area 3 --require count_mae<9",
    "evaluate-classes": f"evaluate {CLASSES} --require miou>=0.99",
    "evaluate-boxes": f"evaluate {BOXES} --threshold lime=0.3 --require coco_ap50>=0.1",
    "evaluate-bad-input": "evaluate --truth rows/truth.csv --pred absent.csv",
    "evaluate-bad-bound": f"evaluate {NEW} --require charm>=1",
    "recommend-cost": f"recommend {ROWS} {PRICES} --out rows.json",
    "recommend-precision": f"recommend {ROWS} --min-precision 0.9",
    "recommend-recall": f"recommend {NEW} --min-recall 0.9 --group thread --out grouped.json",
    "recommend-capacity": f"recommend {NEW} --max-flagged 50 --volume 500",
    "recommend-f1": f"recommend {NEW} --best f1 --prevalence Urgent=0.1",
    "recommend-objects": f"recommend {MASKS} --cost-fn 3 --out masks.json",
    "recommend-iou": f"recommend {MASKS} --best iou --unit pixels",
    "recommend-classes": f"recommend {CLASSES} --unit pixels",
    "recommend-boxes": f"recommend {BOXES} --min-recall lemon=0.5 --out boxes.json",
    "decided-rows": f"evaluate {ROWS} --decision rows.json",
    "decided-masks": f"evaluate {MASKS} --decision masks.json",
    "decided-boxes": f"evaluate {BOXES} --decision boxes.json",
    "decided-goals": f"recommend {NEW} --decision grouped.json",
    "audit-rows": f"audit {ROWS} --live new=rows/live.csv --group thread --floor 0.6",
    "audit-masks": f"audit {MASKS} --floor 0.5",
    "audit-classes": f"audit {CLASSES}",
    "audit-boxes": f"audit {BOXES}",
}


def _run(words):
    # Not tests.support.command: that would come from the release's checkout.
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            code = cli.main(words)
        except SystemExit as stop:
            code = stop.code
    return code, out.getvalue(), err.getvalue()


def written_by(command):
    """The name of the decision file that a command writes, or None."""
    words = shlex.split(command)
    return words[words.index("--out") + 1] if "--out" in words else None


def outcome(command):
    """What a command does, run in a copy of the inputs."""
    code, printed, _ = _run([*shlex.split(command), "--json"])
    result = {"command": command, "code": code, "printed": json.loads(printed or "null")}
    if name := written_by(command):
        result["decision"] = json.loads(Path(name).read_bytes())
    return result


def accepts(command, flag):
    """Whether a flag and its value parse. A last, unknown flag keeps the command from running."""
    required = {"": [], "report": ["--pred", "p", "--out", "o"]}.get(command, ["--pred", "p"])
    _, _, complaint = _run([*command.split(), *required, *flag.split(), UNKNOWN_FLAG])
    return re.findall(r"--[a-z-]+", complaint.replace("--help", "")) == [UNKNOWN_FLAG]


def _flags(command):
    """Each flag, with each of its choices or else a value that it takes."""
    _, manual, _ = _run([*command.split(), "--help"])
    for flag, value in re.findall(r"^  (--[a-z-]+)(?: (\S+))?", manual, re.MULTILINE):
        if value.startswith("{"):
            yield from (f"{flag} {choice}" for choice in value.strip("{}").split(","))
        elif value:
            yield next(f"{flag} {x}" for x in ("1", "0.5") if accepts(command, f"{flag} {x}"))
        elif flag != "--version":
            yield flag


def parameters(function):
    """The name, kind and default of each. An object's text may grow, so only its type is kept."""

    def default(value):
        if value is inspect.Parameter.empty:
            return "required"
        plain = isinstance(value, bool | int | float | str | None)
        return repr(value) if plain else type(value).__name__

    listed = inspect.signature(function).parameters.values()
    return [[each.name, each.kind.name, default(each.default)] for each in listed]


def public_api():
    """The parameters of each public function, class and method; None for other attributes."""
    api = {}
    for name in metrics_core.__all__:
        public = getattr(metrics_core, name)
        api[name] = parameters(public)
        if inspect.isclass(public):
            for key in sorted({*dir(public), *getattr(public, "__dataclass_fields__", ())}):
                member = getattr(public, key, None)
                if not key.startswith("_") or key in ("__add__", "__len__", "__getitem__"):
                    called = inspect.isfunction(member) or inspect.ismethod(member)
                    api[f"{name}.{key}"] = parameters(member) if called else None
    return api


def _lines(value, depth):
    """JSON with a line for each key down to `depth`: small, and still fit for a diff."""
    if not (depth and value and isinstance(value, dict)):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    entries = (f"{json.dumps(key)}:{_lines(each, depth - 1)}" for key, each in value.items())
    return "{\n" + ",\n".join(entries) + "}"


def record(name):
    with TemporaryDirectory() as scratch:
        shutil.copytree(HERE / "inputs", scratch, dirs_exist_ok=True)
        with chdir(scratch):
            outcomes = {case: outcome(command) for case, command in COMMANDS.items()}
    flags = {command: list(_flags(command)) for command in ("", *cli.COMMANDS)}
    recording = {"api": public_api(), "flags": flags, "outcomes": outcomes}
    with (HERE / f"{name}.json").open("x", encoding="utf-8") as file:
        print(_lines(recording, 7), file=file)
    print(f"Recorded {Path(metrics_core.__file__).parents[1]} as {file.name}")


if __name__ == "__main__":
    record(sys.argv[1])
