"""An exported file is bad input like any other."""

import io
import json
import math
import zipfile
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from metricscope.errors import InputError
from metricscope.project import exchange
from metricscope.readers import limits
from metricscope.readers.files import InputFile
from tests.support.projects import FROZEN, TRUTH


def members():
    with zipfile.ZipFile(FROZEN / "export-1.metricscope") as archive:
        found = {name: archive.read(name) for name in archive.namelist()}
    return json.loads(found.pop("project.json")), found


def packed(contents, files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in {"project.json": json.dumps(contents), **files}.items():
            archive.writestr(name, content)
    return InputFile("sent", stream.getvalue())


def data_of(contents):
    return next(value for key, value in contents["entries"] if key == ["dataset"])


def refusal(store, file):
    with pytest.raises(InputError) as caught:
        store.import_(file)
    assert not [each for each in store.folder.iterdir() if each.is_dir()]
    return str(caught.value)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("settings/volume", 0),
        ("settings/volume", "12"),
        ("settings/volume", math.inf),
        ("settings/volume", 10**400),
        ("settings/floor", 2),
        ("settings/unit", "acres"),
        ("settings/currency", "\ud800"),
        ("settings/single_choice", "false"),
        ("settings/review/pace", 0),
        ("settings/review/accuracy", 0.5),
        ("settings/default/cost_fp", -1),
        ("settings/labels/spam/cost_fn", 1e101),
        ("settings/labels/spam/prevalence", 1),
        ("settings/labels/spam/goal", {"kind": "recall", "target": None}),
        ("settings/policies/m/spam", {"threshold": math.nan}),
        ("settings/policies/m/spam", {"threshold": 0.5, "unknown": 1}),
        ("decisions/x", {"settings": {"volume": -1}, "note": "", "saved": "2026-01-01"}),
        ("__class__", 1),
    ],
)
def test_a_setting_that_could_not_be_typed_is_refused(store, key, value):
    contents, files = members()
    contents["entries"].append([key.split("/"), value])
    assert "cannot use" in refusal(store, packed(contents, files))


@pytest.mark.parametrize("field", ["location", "given", "sha256", "local"])
def test_a_file_cannot_be_named_by_path(store, tmp_path, field):
    contents, files = members()
    (tmp_path / "private.csv").write_bytes(TRUTH)
    data_of(contents)["inputs"]["truth"][0][field] = str(tmp_path / "private.csv")
    assert "cannot use" in refusal(store, packed(contents, files))


def test_names_and_a_scheduler_in_it_are_never_used(store, tmp_path):
    contents, files = members()
    data_of(contents)["scheduler"] = "not an address"
    data_of(contents)["inputs"]["truth"][0]["name"] = str(tmp_path / "private.csv")
    kept = store.import_(packed(contents, files | {"../../../stray": b"x"}))
    dataset = kept.project().dataset
    assert dataset.scheduler is None
    assert all(f.location.parent == kept.folder / "files" and not f.local for f in kept.files())
    assert not [*tmp_path.rglob("stray"), *tmp_path.rglob("private.csv")]


def test_a_damaged_foreign_or_newer_file_is_refused(store):
    contents, files = members()
    whole = packed(contents, files).read()
    assert "damaged" in refusal(store, InputFile("sent", whole[:-40]))
    assert "damaged" in refusal(store, packed(contents, files | {min(files): b"other"}))
    assert "is not in it" in refusal(store, packed(contents, {}))
    assert "not an exported project" in refusal(store, packed([], files))
    assert "version 2" in refusal(store, packed(contents | {"version": 2}, files))
    assert "no data" in refusal(store, packed(contents | {"entries": []}, files))


def test_limits_hold_also_for_a_file_that_is_named_many_times(store, monkeypatch):
    contents, files = members()
    data_of(contents)["inputs"]["truth"] *= 5000
    monkeypatch.setattr(limits, "MAX_FILES", 4000)
    assert "limit" in refusal(store, packed(contents, files))
    monkeypatch.setattr(exchange, "MAX_CONTENTS_BYTES", 100)
    assert "settings over the limit" in refusal(store, packed(*members()))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.randoms(), st.sampled_from([None, -1, 1e300, "x", [], [[]], {}, {"a": 1}, True]))
def test_any_wrong_value_is_refused_in_words_or_read(tmp_path, chance, wrong):
    contents, files = members()
    holder, place = contents, "entries"
    while isinstance(holder[place], list | dict) and holder[place] and chance.random() < 0.9:
        holder = holder[place]
        place = chance.choice([*holder] if isinstance(holder, dict) else range(len(holder)))
    holder[place] = wrong
    with suppress(InputError):
        name, project = exchange.read_project(packed(contents, files), tmp_path)
        assert (name, project.dataset.scheduler) == ("Frozen £", None)
