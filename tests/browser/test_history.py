from playwright.sync_api import expect

from tests.support.browser import (
    attach,
    click,
    enter,
    go_to,
    settle,
    shown_threshold,
    type_threshold,
    upload,
)
from tests.support.projects import FIRST, SECOND, TRUTH


def open_history(page, part):
    go_to(page, "Data")
    if not page.get_by_role("tab", name=part).is_visible():
        page.locator("summary", has_text="History").click()
    click(page, part, "tab")
    return page.locator(".st-key-history")


def test_a_decision_is_saved_restored_and_undone_and_versions_are_charted(page, tmp_path):
    (tmp_path / "new").mkdir()
    for name, content in {"truth.csv": TRUTH, "m.csv": FIRST, "new/m.csv": SECOND}.items():
        (tmp_path / name).write_bytes(content)
    upload(page, {"m": tmp_path / "m.csv"}, truth=tmp_path / "truth.csv")
    history = open_history(page, "Decisions")
    enter(page, "Name of the decision", "**Spring**")
    go_to(page, "Threshold")
    type_threshold(page, 0.8)

    open_history(page, "Decisions")
    expect(history).to_contain_text("costs 2 on these files with the saved thresholds, and 1 with")
    click(page, "Restore it")
    expect(history).to_contain_text("the same as the present")
    click(page, "Changes", "tab")
    expect(history).to_contain_text("“**Spring**”")
    history.get_by_role("button", name="Undo", exact=True).first.click()
    expect(history.get_by_role("button", name="Undone")).to_have_count(1)

    attach(page, "model-0", [tmp_path / "new" / "m.csv"])
    click(page, "Add to the loaded data")
    page.get_by_role("button", name="new version").click()
    settle(page)
    open_history(page, "Model versions")
    expect(history).to_contain_text("cost 1, AP 83.3%")
    expect(history).to_contain_text("cost 1, AP 100.0%")
    expect(history.locator(".js-plotly-plot")).to_have_count(2)
    click(page, "Use it again")
    expect(history).to_contain_text("Version 3, in use")
    go_to(page, "Threshold")
    assert shown_threshold(page) == 0.8
