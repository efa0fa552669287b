import base64
import json
import re
import zlib

import pytest

from metricscope.examples.loaded import loaded_example
from metricscope.report.page import Contents, build_report


def report_of(models, examples=False):
    loaded = loaded_example("mailbox")
    contents = Contents("Title", models, "Urgent", examples)
    return build_report(loaded.study, loaded.project, contents).decode()


def with_everything_unpacked(report):
    report = report.partition("<script>")[0]
    views = (zlib.decompress(base64.b64decode(v)) for v in re.findall(r'"view": "(.+?)"', report))
    files = map(base64.b64decode, re.findall(r'download=.+?;base64,(.+?)"', report))
    texts = [json.dumps(json.loads(view), ensure_ascii=False) for view in views]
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
