import gc
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from metrics_core.policy import Policy
from metricscope.audit.factors import worst_spot
from metricscope.audit.results import Results
from metricscope.audit.run import audit
from metricscope.audit.suspects import suspects
from metricscope.project.settings import Settings
from metricscope.study.live import LiveSample
from tests.support.audit_populations import MODEL, Miles, Rows, label_study


def found(study, live=None, status="flagged", **settings):
    findings = audit(study, MODEL, Settings(**settings), live).findings
    return [each for each in findings if each.status == status]


def factors(study, live=None):
    return {each.key: each.score for each in audit(study, MODEL, Settings(), live).rating.factors}


def perfect(rows=400, **meta):
    truth = np.arange(rows) % 4 == 0
    scores = np.where(truth, 0.8, 0.1) + np.random.default_rng(0).uniform(0, 0.1, rows)
    return label_study({"spam": truth}, {"spam": scores}, pd.DataFrame(meta, index=range(rows)))


def test_a_weak_site_is_one_finding_for_all_the_labels():
    (finding,) = found(Rows(3000, weak_site="E").draw(0)[0])
    assert (finding.check, finding.column, finding.level) == ("slice", "site", "E")
    assert len(finding.labels) > 1


def test_one_label_in_fifty_failing_somewhere_is_flagged_but_counts_for_less():
    def rating(labels):
        one = perfect(1000, site=["a", "b", "c", "d", "e"] * 200)
        truth, scores = one.truth["spam"], one.scores[MODEL]["spam"]
        others = {f"label {number}": scores for number in range(labels - 1)}
        failing = {"spam": np.where(one.meta["site"] == "a", 0.3, scores)}
        study = label_study(dict.fromkeys([*others, "spam"], truth), others | failing, one.meta)
        assert [(each.label, each.level) for each in found(study)] == [("spam", "a")]
        return factors(study)["worst_condition"]

    assert rating(5) < 10
    assert 50 < rating(50) < 70


def test_a_sound_model_is_excellent_only_once_live_data_is_seen():
    study = perfect(site=["a", "b", "c", "d", "e"] * 80)
    assert audit(study, MODEL, Settings()).rating.score == 89
    result = audit(study, MODEL, Settings(), LiveSample("live", study.meta, study.scores[MODEL]))
    assert (result.rating.score, result.findings) == (100, ())


def test_with_nothing_to_go_on_checks_are_untested_not_passed():
    study = perfect()
    assert {each.check for each in found(study, status="untested")} == {
        "slice",
        "shortcut",
        "drift",
    }
    assert factors(study) == {
        "all_labels": 100,
        "coverage": 100,
        "balance": None,
        "worst_condition": None,
        "enough_examples": 100,
    }


def test_related_rows_raise_false_alarms_unless_their_group_is_declared():
    def alarms(declare_groups):
        miles = Miles(frames=10, declare_groups=declare_groups)
        return sum(bool(found(miles.draw(seed)[0], status="info")) for seed in range(8))

    assert alarms(declare_groups=True) <= 1
    assert alarms(declare_groups=False) >= 6


def test_a_condition_that_changes_within_groups_is_still_searched():
    study = perfect(
        2000, camera=np.tile(np.repeat(["left", "right"], 4), 250), trip=np.arange(2000) // 8
    )
    study.scores[MODEL]["spam"][(study.meta["camera"] == "right").to_numpy()] = 0.1
    finding = found(replace(study, group_column="trip"))[0]
    assert (finding.check, finding.column, finding.level) == ("slice", "camera", "right")


def test_one_catastrophic_mile_is_an_incident_named_with_its_cause():
    study, _ = Miles(foggy=1, kept=0.1).draw(0)
    result = audit(study, MODEL, Settings())
    incident = result.findings[0]
    assert (incident.check, incident.label, incident.p) == ("incident", "truck", None)
    assert incident.column == "visibility"
    assert worst_spot(result.findings) == incident
    assert "mile 100" in incident.headline
    assert result.rating.band == "Poor"


def test_a_thread_is_an_incident_only_if_it_is_too_wrong_for_bad_luck():
    def incidents(size):
        study = perfect(400, thread=np.arange(400) // size)
        study.scores[MODEL]["spam"][:size] = 1 - study.scores[MODEL]["spam"][:size]
        return [each.level for each in found(replace(study, group_column="thread"))]

    assert (incidents(1), incidents(10)) == ([], ["0"])


def test_the_floor_applies_to_a_slice_of_one_row():
    study = perfect(site=["tiny"] + ["big"] * 399)
    study.scores[MODEL]["spam"][0] = 0.4
    assert found(study) == []
    (finding,) = found(study, floor=0.5)
    assert (finding.check, finding.column, finding.level) == ("floor", "site", "tiny")
    assert audit(study, MODEL, Settings(floor=0.5)).rating.score < 70


def test_one_false_alarm_does_not_break_the_floor_where_there_is_nothing_to_find():
    study = perfect(site=np.where(np.arange(400) % 4 == 1, "quiet", "busy"))
    study.scores[MODEL]["spam"][1] = 0.6
    assert [each for each in found(study, floor=0.9) if each.check == "floor"] == []


def test_a_natural_tie_is_only_information_until_live_data_differs_in_that_column():
    study, live = Rows(2000, tied_to_age=True).draw(1)
    assert found(study, live) == []
    assert ("shortcut", "age") in {(each.check, each.column) for each in found(study, live, "info")}
    younger = replace(live, meta=live.meta.assign(age=live.meta["age"] // 2))
    flagged = {(each.check, each.column) for each in found(study, younger)}
    assert flagged == {("shortcut", "age"), ("drift", "age")}


def test_a_label_confined_to_mondays_is_flagged_with_no_live_file():
    study, _ = Rows(monday_share=1, monday_lift=1).draw(0)
    result = audit(study, MODEL, Settings())
    first = result.findings[0]
    assert (first.check, first.status) == ("shortcut", "flagged")
    assert (first.label, first.column, first.level) == ("usual", "time (weekday)", "Monday")
    assert result.next_steps[0] == first.step
    untested = {(each.label, each.column) for each in found(study, status="untested")}
    assert ("usual", "time (weekday)") in untested
    assert result.rating.score < 70


def test_a_sample_from_one_site_is_unlike_live_data_from_two():
    live = LiveSample("live", pd.DataFrame({"site": ["north", "south"] * 100}), {})
    (finding,) = found(perfect(site="north"), live)
    assert (finding.check, finding.column, finding.severity) == ("drift", "site", 0.5)


def test_later_dates_are_no_drift_and_one_day_cannot_show_the_week():
    study, live = Rows().draw(2)
    later = live.meta["time"] + pd.Timedelta(weeks=52)
    assert found(study, replace(live, meta=live.meta.assign(time=later))) == []
    one_day = pd.Timestamp("2026-01-06") + (later - later.dt.normalize())
    live = replace(live, meta=live.meta.assign(time=one_day))
    assert found(study, live) == []
    assert [each.column for each in found(study, live, "untested")] == ["time (weekday)"]


def test_coverage_is_taken_on_live_rows_where_they_are_given():
    study = perfect()
    scores = np.where(np.arange(400) % 8 == 0, 0.85, 0.15)
    live = LiveSample("live", pd.DataFrame(index=range(400)), {"spam": scores})
    assert factors(study, live)["coverage"] == 50
    assert [each.check for each in found(study, live)] == ["drift"]


def test_text_length_is_sliced_by_only_when_there_is_no_metadata():
    text = ["x" * (10 + row // 4) for row in range(400)]

    def weak_columns(**meta):
        study = replace(perfect(text=text, **meta), text_column="text")
        study.scores[MODEL]["spam"][320:] = 0.1
        return [each.column for each in found(study)]

    assert weak_columns() == ["text length"]
    assert weak_columns(site=["a", "b", "c", "d", "e"] * 80) == []


def test_flipped_labels_are_listed_as_likely_mistakes():
    study = perfect()
    truth, scores = study.truth["spam"], study.scores[MODEL]["spam"]
    flipped = np.argsort(scores)[[325, 225]]
    truth[flipped] = 1 - truth[flipped]
    listed = suspects(Results.of(study, MODEL, Settings()))
    assert {(each.item, each.labelled) for _, each in listed} == {
        (flipped[0], False),
        (flipped[1], True),
    }


def test_a_guessing_model_scores_nothing_however_common_the_label():
    study = label_study({"a": np.arange(500) % 10 > 0}, {"a": np.full(500, 0.9)}, perfect(500).meta)
    assert factors(study)["all_labels"] == 0


@pytest.mark.parametrize("threshold", [0.5, np.inf, -np.inf])
@pytest.mark.parametrize(
    ("truth", "scores"),
    [([1], [0.9]), ([0, 0, 0], [0.9, 0.1, 0.2]), ([-1, -1], [0.1, 0.2]), ([1, 0], [np.nan, -7.0])],
)
def test_degenerate_studies_are_rated_poor(truth, scores, threshold):
    meta = pd.DataFrame({"n": np.arange(len(truth)) / 2, "g": "one"})
    study = label_study(
        {"a": truth, "b": truth}, {"a": scores, "b": scores}, meta, group_column="g"
    )
    settings = Settings(floor=0.5, policies={(MODEL, "a"): Policy(threshold)})
    result = audit(study, MODEL, settings, LiveSample("live", meta, {"a": np.array(scores)}))
    assert result.rating.band == "Poor"
    assert not any("nan" in each.message for each in result.findings)


def test_an_audit_is_cached_by_its_settings_and_frees_a_replaced_live_file():
    study, live = Rows(300).draw(0)
    first = audit(study, MODEL, Settings(), live)
    assert audit(study, MODEL, Settings(), live) is first
    assert audit(Rows(300).draw(0)[0], MODEL, Settings(), live) == first
    assert audit(study, MODEL, Settings(policies={(MODEL, "common"): Policy(2)}), live) != first
    watcher = weakref.ref(live)
    del live
    gc.collect()
    assert watcher() is None
