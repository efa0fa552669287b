import base64
import io
import json

import pandas as pd
import pytest
from playwright.sync_api import expect

from metricscope.cli import main
from tests.support.browser import (
    choose,
    click,
    drag,
    go_to,
    new_page,
    open_example,
    settle,
    shown_counts,
    shown_threshold,
    type_threshold,
    visit,
)


@pytest.fixture
def offline(browser):
    """Opens a file from disk, with the network off."""
    page = new_page(browser, offline=True)

    def open_file(path):
        page.goto(path.as_uri())
        expect(page.locator("#threshold .ms-stage[data-drawn]").first).to_be_visible()
        return page

    yield open_file
    page.context.close()
    assert page.problems == []


def make_report(page, path, examples=False):
    go_to(page, "Report")
    if examples:
        page.get_by_text("Include examples").click()
        settle(page)
    click(page, "Make the report")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    download.value.save_as(path)
    return path


def linked(report, name):
    return base64.b64decode(report.get_by_text(name).get_attribute("href").partition(",")[2])


def test_the_slider_works_offline_and_gives_the_apps_counts(page, offline, tmp_path):
    visit(page, "/threshold")
    type_threshold(page, 0.123456)
    in_app = shown_counts(page)
    report = offline(make_report(page, tmp_path / "report.html"))
    assert (shown_threshold(report), shown_counts(report)) == (0.123456, in_app)
    assert pd.read_csv(io.BytesIO(linked(report, "This table as CSV")))["caught"][0] == in_app[0]
    assert "0.123456" in json.dumps(json.loads(linked(report, "The decision file")))
    expect(report.get_by_text("Trained model: Good")).to_be_visible()
    expect(report.locator("#mistakes")).to_have_count(0)

    go_to(page, "Threshold")
    for label in ("Urgent", "Auto Generated"):
        report.locator("#label").select_option(label)
        expect(report.get_by_test_id("sentence")).to_contain_text(label)
        choose(page, "Label", label)
        seen = {shown_threshold(report): shown_counts(report) for _ in drag(report, [0.1, 0.8])}
        assert len(set(seen.values())) == 2
        for threshold, counts in seen.items():
            type_threshold(page, threshold)
            assert shown_counts(page) == counts

    type_threshold(report, 0.31415926)
    expect(report.get_by_test_id("slider-message")).to_contain_text("nearest threshold")
    assert report.pdf().startswith(b"%PDF")


@pytest.mark.parametrize("examples", [False, True])
def test_images_go_in_only_by_choice(page, offline, tmp_path, examples):
    open_example(page, "Lemons")
    report = offline(make_report(page, tmp_path / "report.html", examples))
    expect(report.get_by_test_id("verdict")).to_be_visible()
    assert bool(report.get_by_test_id("scene").count()) == examples


def test_users_text_stays_text_in_the_commands_report(offline, tmp_path):
    name = "</script><img src=x onerror=alert(1)><!-- {{ 7 * 7 }}"
    rows = {"text": [f"{name} says {n}" for n in range(4)], name: [1, 0, 1, 0]}
    pd.DataFrame(rows).to_csv(tmp_path / "truth.csv", index=False)
    pd.DataFrame({name: [0.9, 0.8, 0.3, 0.1]}).to_csv(tmp_path / "scores.csv", index=False)
    files = ["--truth", tmp_path / "truth.csv", "--pred", tmp_path / "scores.csv"]
    options = ["--out", tmp_path / "out.html", "--title", name, "--include-examples"]
    assert main(["report", *map(str, files + options)]) == 0
    report = offline(tmp_path / "out.html")
    assert shown_counts(report) == (1, 1, 1, 1)
    expect(report.locator("h1")).to_have_text(name)
    expect(report.get_by_test_id("sentence")).to_contain_text(name)
    expect(report.get_by_test_id("false_alarm")).to_contain_text(f"{name} says 1")
    expect(report.locator("img")).to_have_count(0)
