"""Programs written against a release keep working. record.py makes the recordings."""

import copy
import json
import math
import shutil
from functools import reduce
from operator import getitem

import pytest

from tests.released.record import HERE, accepts, outcome, parameters, public_api, written_by
from tests.support.command import run_command

RELEASES = {path.stem: json.loads(path.read_bytes()) for path in sorted(HERE.glob("*.json"))}
# Written for people, so free to be reworded.
PROSE = {"message", "evidence", "notes", "next_steps", "title", "limit"}


def released(section):
    return [
        pytest.param(release, key, id=f"{release}-{key}")
        for release, recording in RELEASES.items()
        for key in recording[section]
    ]


def corrected(release, case):
    """The recording, but for the wrong results that corrections/ lists under their reasons."""
    expected = copy.deepcopy(RELEASES[release]["outcomes"][case])
    for cases in json.loads((HERE / "corrections" / f"{release}.json").read_bytes()).values():
        for path, value in cases.get(case, {}).items():
            *parents, last = (int(key) if key.isdecimal() else key for key in path.split("/")[1:])
            reduce(getitem, parents, expected)[last] = value
    return expected


def breaks(old, new, path=""):
    """Each way in which `new` would surprise a program that knows `old`."""
    if type(old) is not type(new) and not (type(old) is float and type(new) is int):
        yield f"{path}: {old!r} is now {new!r}"
    elif path.rpartition("/")[2] in PROSE:
        return
    elif isinstance(old, dict):
        for key, value in old.items():
            if key in new:
                yield from breaks(value, new[key], f"{path}/{key}")
            else:
                yield f"{path}/{key} is gone"
    elif isinstance(old, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from breaks(*pair, f"{path}/{index}")
    elif old != new and not (
        isinstance(old, float) and math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-15)
    ):
        yield f"{path}: {old!r} is now {new!r}"


def still_callable(old, new):
    """Whether every call that fits the parameters `old` means the same to `new`."""
    now = {name: (place, kind, default) for place, (name, kind, default) in enumerate(new)}
    for place, (name, kind, default) in enumerate(old):
        if name not in now:
            return False
        new_place, new_kind, new_default = now.pop(name)
        if new_kind not in (kind, "POSITIONAL_OR_KEYWORD"):
            return False
        if (kind != "KEYWORD_ONLY" and new_place != place) or default not in (
            "required",
            new_default,
        ):
            return False
    return all(default != "required" or "VAR" in kind for _, kind, default in now.values())


@pytest.mark.parametrize(("release", "case"), released("outcomes"))
def test_a_command_gives_what_it_gave(release, case, tmp_path, monkeypatch):
    outcomes = RELEASES[release]["outcomes"]
    monkeypatch.chdir(shutil.copytree(HERE / "inputs", tmp_path / "inputs"))
    for other, recorded in outcomes.items():
        if other != case and (name := written_by(recorded["command"])):
            (tmp_path / "inputs" / name).write_text(json.dumps(recorded["decision"]))
    found = list(breaks(corrected(release, case), outcome(outcomes[case]["command"])))
    assert not found, "\n".join(found)


@pytest.mark.parametrize(("release", "command"), released("flags"))
def test_every_flag_is_still_accepted(release, command):
    assert [
        flag for flag in RELEASES[release]["flags"][command] if not accepts(command, flag)
    ] == []
    assert not accepts(command, "--never-released")


def test_the_version_is_still_printed():
    finished = run_command("--version")
    assert finished.code == 0
    assert finished.out[0].isdigit()


@pytest.mark.parametrize("release", RELEASES)
def test_the_python_api_still_holds(release):
    old, new = RELEASES[release]["api"], public_api()
    assert old.keys() - new.keys() == set()
    for name, was in old.items():
        assert (was is None) == (new[name] is None), name
        assert was is None or still_callable(was, new[name]), name


def test_the_first_release_is_recorded():
    assert {case["code"] for case in RELEASES["08b6f5e"]["outcomes"].values()} == {0, 1, 2}


@pytest.mark.parametrize(
    ("change", "broken"),
    [
        ({"added": 1, "ap": 0.5 + 1e-12, "message": "Reworded."}, False),
        ({"ap": 0.500001}, True),
        ({"ap": None}, True),
        ({"tp": 1.0}, True),
        ({"tp": True}, True),
        ({"message": None}, True),
        ({"range": [1]}, True),
        ({"range": [1, 3]}, True),
        ({"objects": {}}, True),
    ],
    ids=str,
)
def test_what_counts_as_a_break(change, broken):
    old = {"ap": 0.5, "tp": 1, "message": "Text.", "range": [1, 2], "objects": {"found": 3}}
    assert bool(list(breaks(old, old | change))) == broken


@pytest.mark.parametrize(
    ("function", "holds"),
    [
        (lambda a, b=1, added=0, *, c=2, more=0: None, True),
        (lambda a=0, b=1, c=2: None, True),
        (lambda a, added=0, b=1, *, c=2: None, False),
        (lambda a, b=5, *, c=2: None, False),
        (lambda a, *, b=1, c=2: None, False),
        (lambda a, b=1, *, renamed=2: None, False),
        (lambda a, b=1, *, c=2, needed: None, False),
    ],
)
def test_what_counts_as_the_same_signature(function, holds):
    assert still_callable(parameters(lambda a, b=1, *, c=2: None), parameters(function)) == holds
