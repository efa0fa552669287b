"""Doubts about a reading are asked on the Data page, and stand beside the figures until then."""

import json

import pandas as pd
from playwright.sync_api import expect
from sklearn.metrics import average_precision_score

from tests.support.browser import click, go_to, upload
from tests.support.command import run_command
from tests.support.decide_studies import scored_rows


def test_a_question_a_preview_and_a_warning_that_an_answer_ends(page, tmp_path):
    truth, scores = scored_rows(400)
    table = pd.DataFrame(
        {"is_fraud": truth.astype(int), "prob_genuine": 1 - scores, "thread": [*range(100)] * 4}
    )
    table.to_csv(tmp_path / "scored.csv", index=False)
    upload(page, {"m": tmp_path / "scored.csv"})
    expect(page.get_by_text("another reading fits far better")).to_be_visible()
    click(page, "Read it")
    expect(page.locator(".preview").first).to_contain_text("prob_genuine")

    warning = page.get_by_text("assume independent rows")
    go_to(page, "Threshold")
    expect(page.get_by_test_id("map")).to_have_text(f"{average_precision_score(truth, scores):.3f}")
    expect(warning).to_be_visible()
    go_to(page, "Decide")
    expect(warning).to_be_visible()
    click(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Decision file (JSON)").click()
    download.value.save_as(tmp_path / "decision.json")
    page.keyboard.press("Escape")
    go_to(page, "Data")
    click(page, "Group by thread")
    expect(warning).to_have_count(0)

    assert "label-map:m" in json.loads((tmp_path / "decision.json").read_bytes())["reading"]
    given = ("--pred", f"m={tmp_path / 'scored.csv'}", "--decision", tmp_path / "decision.json")
    assert run_command("report", *given, "--out", tmp_path / "report.html").code == 0
    assert "assume independent rows" in (tmp_path / "report.html").read_text("utf-8")
