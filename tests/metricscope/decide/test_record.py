import io
import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics_core import apply_decision
from metrics_core.policy import Policy
from metricscope.decide.record import decision_csv, decision_json, read_decision
from metricscope.errors import InputError
from metricscope.project.settings import Goal, LabelSettings, Settings
from metricscope.readers.files import InputFile
from tests.support.decide_studies import mailbox

# Every later release must open this file: never edit it.
FORMAT_1 = (Path(__file__).parent / "decision_format_1.json").read_bytes()
STUDY = mailbox()


def read(content=FORMAT_1):
    return read_decision(InputFile("decision.json", content))


def test_format_1_still_opens():
    decision = read()
    settings, notes = decision.settings_for(STUDY)
    assert settings == Settings(
        labels={
            "Urgent": LabelSettings(Policy(), 0.2, 5.0, Goal("recall", 0.95), 0.04),
            "Spam": LabelSettings(Policy(), 10.0, 0.2),
        },
        policies={("model", "Urgent"): Policy(0.1 + 0.2), ("model", "Spam"): Policy(math.inf)},
        volume=1000,
        currency="£",
        floor=0.8,
    )
    assert not notes
    assert decision.choices == {"group": "thread", "id-column:model": "ref"}
    assert decision.made_on(STUDY)
    flagged = apply_decision(json.loads(FORMAT_1), [[0.3, 1.0], [0.31, 1.0]])
    assert flagged.tolist() == [[False, False], [True, False]]


@given(st.floats(allow_nan=False))
def test_any_threshold_survives_the_file_and_gives_the_recorded_counts(threshold):
    settings = Settings(LabelSettings(policy=Policy(threshold), cost_fn=3))
    decision = read(decision_json(STUDY, settings, {}))
    restored, _ = decision.settings_for(STUDY)
    assert restored.policy("model", "Spam").threshold == threshold
    assert restored.costs("Spam") == settings.costs("Spam")
    flagged = apply_decision(decision.document, STUDY.scores["model"]["Spam"], "Spam")
    counts = decision.document["models"]["model"]["Spam"]["counts"]
    assert np.sum(flagged & (STUDY.truth["Spam"] == 1)) == counts["tp"]
    assert flagged.sum() == counts["tp"] + counts["fp"]


def test_a_lone_model_may_be_renamed_and_its_options_follow():
    settings, notes = read().settings_for(mailbox(models=("march",)))
    assert settings.policy("march", "Urgent").threshold == 0.1 + 0.2
    (note,) = notes
    assert "march" in note
    assert read().choices_for(["march"]) == {"group": "thread", "id-column:march": "ref"}


def test_with_several_models_the_name_must_say_which():
    decision = read(decision_json(mailbox(models=("a", "b")), Settings(), {}))
    with pytest.raises(InputError, match=r"a, b.*\bc\b.*NAME=PATH"):
        decision.settings_for(mailbox(models=("c",)))


def test_labels_that_differ_are_named():
    settings, notes = read().settings_for(mailbox(labels=("Urgent", "Refund")))
    assert settings.policy("model", "Refund").threshold == 0.5
    assert "Refund" in notes[0]
    assert "Spam" in notes[1]
    with pytest.raises(InputError, match=r"Urgent, Spam.*Cat"):
        read().settings_for(mailbox(labels=("Cat",)))


@pytest.mark.parametrize(
    ("old", "new", "place", "keyword"),
    [
        (b'"format": 1', b'"format": 3', "", "Upgrade"),
        (b"metricscope-decision", b"other", "", "decision file"),
        (b"0.30000000000000004", b"NaN", "line 29", "JSON"),
        (b"0.30000000000000004", b"null", "models > model > Urgent > threshold", "number"),
        (b'"threshold": null', b'"threshold": 0.4', "models > model > Spam > threshold", "0.4"),
        (b'"cost_fn": 5.0', b'"cost_fn": -5', "labels > Urgent > cost_fn", "-5"),
        (b'"target": 0.95', b'"target": 95', "labels > Urgent > goal", "target"),
        (b"score >= threshold", b"score > threshold", "rule", ">="),
        (b'"Spam": {"action"', b'"Ham": {"action"', "models > model", "Ham, Spam"),
        (b'"kind": "labels"', b'"kind": "masks"', "", "masks"),
    ],
)
def test_a_fault_is_placed(old, new, place, keyword):
    with pytest.raises(InputError, match=keyword) as caught:
        read(FORMAT_1.replace(old, new)).settings_for(STUDY)
    assert (caught.value.file, caught.value.place) == ("decision.json", place)


@given(st.integers(0, len(FORMAT_1) - 3), st.binary(max_size=2))
def test_damage_is_refused_or_harmless(place, junk):
    try:
        settings, _ = read(FORMAT_1[:place] + junk + FORMAT_1[place + 1 :]).settings_for(STUDY)
    except InputError:
        return
    assert all(settings.costs(label).miss >= 0 for label in STUDY.labels)


def test_the_csv_keeps_text_as_text_and_every_digit():
    study = mailbox(labels=("=cmd()", "007"))
    content = decision_csv(study, Settings(LabelSettings(policy=Policy(0.1 + 0.2))), {"group": "x"})
    table = pd.read_csv(io.BytesIO(content), dtype=str)
    assert list(table["label"]) == ["'=cmd()", "'007"]
    assert set(table["threshold"]) == {"0.30000000000000004"}
    assert set(table["reading"]) == {"group=x"}
