"""The pages, the report and the JSON give the same threshold, cost, rating and worst condition."""

import html
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from metricscope.formatting import money, threshold_text
from tests.support.browser import click, go_to, new_page, shown_threshold, visit
from tests.support.command import run_command
from tests.support.server import dashboard

INPUTS = Path(__file__).parents[1] / "released" / "inputs"
STUDIES = {
    "labels": {"truth": "rows/truth.csv", "pred": "rows/old.csv"},
    "masks": {"truth": "masks/truth", "pred": "masks/scores", "meta": "masks/meta.csv"},
    "detections": {"truth": "boxes/truth.json", "pred": "boxes/detector.json"},
}


@pytest.mark.parametrize("kind", STUDIES)
def test_every_screen_tells_the_same_story(kind, browser, tmp_path):
    given = [f"--{flag}={INPUTS / path}" for flag, path in STUDIES[kind].items()]
    given += ["--cost-fn", 3, "--volume", 500, "--currency", "£"]
    decided = [*given, "--decision", tmp_path / "decision.json"]

    def model(*words):
        document = json.loads(run_command(*words, "--json").out)
        assert document["kind"] == kind
        return next(iter(document["models"].values()))

    advised = model("recommend", *given, "--out", tmp_path / "decision.json")
    rating = model("audit", *decided)["rating"]
    thresholds = {
        name: each["recommended"]["threshold"]
        for name, each in advised["labels"].items()
        if each["recommended"]["status"] != "not_enough_data"
    }
    cost = money(advised["totals"]["recommended"], "£")
    rated = f"{rating['band']}, {rating['score']} out of 100"
    worst = rating["factors"]["worst_condition"]["evidence"]

    run_command("report", *decided, "--out", tmp_path / "report.html")
    report = html.unescape((tmp_path / "report.html").read_text("utf-8"))
    for part in (f"<strong>{cost}</strong>", rated, worst):
        assert part in report
    assert all(f"<b>{threshold_text(at)}</b>" in report for at in thresholds.values())

    with dashboard("open", *given) as server:
        page = new_page(browser, server.url)
        main = page.get_by_test_id("stMain")
        visit(page, "/present")
        assert shown_threshold(page) in thresholds.values()
        for part in (rated, worst, "in use, which differ"):
            expect(main).to_contain_text(part)
        go_to(page, "Decide")
        expect(page.get_by_test_id("stMetricValue").first).to_have_text(cost)
        click(page, "Apply all recommendations")
        expect(page.get_by_test_id("stMetricValue").nth(1)).to_have_text(cost)
        go_to(page, "Threshold")
        assert shown_threshold(page) == next(iter(thresholds.values()))
        go_to(page, "Trust")
        expect(page.get_by_test_id("rating-score")).to_have_text(str(rating["score"]))
        assert page.locator(".trust").text_content().count(worst) == 1
        page.context.close()
    assert page.problems == []
