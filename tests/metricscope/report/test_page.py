import base64
import json
import re
import zlib

import pytest

from metricscope.examples.loaded import loaded_example
from metricscope.report import views as report_views
from metricscope.report.page import Contents, build_report


def report_of(models, examples=False):
    loaded = loaded_example("mailbox")
    contents = Contents("Title", models, "Urgent", examples)
    return build_report(loaded.study, loaded.project, contents).decode()


def views_in(report):
    data = json.loads(re.search(r'id="data">(.+?)</script>', report)[1])
    batches = (json.loads(zlib.decompress(base64.b64decode(each))) for each in data["batches"])
    return [views for batch in batches for views in batch]


def with_everything_unpacked(report):
    files = map(base64.b64decode, re.findall(r'download=.+?;base64,(.+?)"', report))
    texts = [json.dumps(view, ensure_ascii=False) for view in views_in(report)]
    return "\n".join([report, *texts, *(each.decode() for each in files)])


@pytest.mark.parametrize("examples", [False, True])
def test_the_rows_text_goes_in_only_by_choice(examples):
    study = loaded_example("mailbox").study
    everything = with_everything_unpacked(report_of(["Trained model"], examples))
    subjects = {text for text in study.meta[study.text_column] if len(text) > 25}
    assert any(text in everything for text in subjects) == examples


def test_it_holds_the_digests_and_compares_only_the_models_that_it_includes():
    study = loaded_example("mailbox").study
    both = report_of(study.models)
    assert all(digest in both for digest in study.digests.values())
    assert "The models compared" in both
    assert "The models compared" not in report_of(study.models[:1])


def test_a_live_rate_is_mentioned():
    loaded = loaded_example("mailbox")
    project, contents = loaded.project.copy(), Contents("Title", ["Trained model"], "Urgent")
    project.settings.update_label("Urgent", prevalence=0.0125)
    assert "Urgent 1.25%" in build_report(loaded.study, project, contents).decode()
    assert "live-rates" not in report_of(["Trained model"])


def test_with_many_labels_the_stops_are_fewer_but_exact(monkeypatch):
    monkeypatch.setattr(report_views, "MOST_IN_FULL", 5)
    monkeypatch.setattr(report_views, "LABELS_A_BATCH", 4)
    study = loaded_example("mailbox").study
    for label, views in zip(study.labels, views_in(report_of(["Trained model"])), strict=True):
        view, (in_use,) = views["threshold"][0].values()
        control = view["sliders"][0]
        assert {in_use, control["jumps"][0]["stop"], "0.37"} <= set(control["stops"])
        assert len(control["stops"]) < 200
        truth, scores = study.pair("Trained model", label)
        shown = {tile["testId"]: tile["value"]["values"] for tile in view["rows"][1][0]["tiles"]}
        flagged = [scores >= float(stop) for stop in control["stops"]]
        assert shown["count-tp"] == [f"{(each & truth).sum():,}" for each in flagged]
        assert shown["count-fp"] == [f"{(each & ~truth).sum():,}" for each in flagged]
