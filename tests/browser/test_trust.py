import pandas as pd
from playwright.sync_api import expect

from metricscope.examples import EXAMPLES
from tests.support.browser import choose, click, enter, go_to, open_example, settle, upload


def look_at(page, view):
    page.get_by_text(view, exact=True).click()
    settle(page)


def add_live(page, path):
    click(page, "Add live data")
    page.locator('[class*="st-key-upload-live"] input[type=file]').set_input_files(path)


def test_the_foggy_mile(page):
    page.set_viewport_size({"width": 1280, "height": 720})
    open_example(page, "The foggy mile")
    go_to(page, "Trust")
    expect(page.get_by_test_id("rating-band")).to_have_text("Poor")
    first = page.get_by_test_id("finding-flagged").first
    for part in ("mile 100", "visibility", "35"):
        expect(first).to_contain_text(part)
    expect(first).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("Sharp breaks")).to_contain_text("110")
    expect(page.get_by_text("Steady shows no clear break")).to_be_visible()

    choose(page, "Model", "Steady")
    expect(page.get_by_test_id("rating-band")).to_have_text("Good")
    enter(page, "Floor for IoU", 0.85)
    expect(page.get_by_test_id("finding-flagged").first).to_contain_text("floor of 85%")

    choose(page, "Model", "Sharp")
    look_at(page, "Slices")
    expect(page.locator('[data-chart="IoU by visibility"] .point').first).to_be_visible()
    look_at(page, "Long tail")
    click(page, "mile_100a")
    assert "/outline" in page.url
    expect(page.locator('[class*="st-key-image-"] input')).to_have_value("mile_100a")


def test_monday_and_friday_and_its_live_file(page, tmp_path):
    open_example(page, "Monday and Friday")
    go_to(page, "Trust")
    expect(page.get_by_test_id("rating-band")).to_have_text("Poor")
    for word in ("Urgent", "Monday"):
        expect(page.get_by_test_id("next-step").first).to_contain_text(word)
    comparison = page.locator('[data-chart="Labelled against live"]')
    expect(comparison).to_contain_text("Wednesday")

    click(page, "Live data: 2,000 rows")
    click(page, "Remove the live data")
    expect(comparison).to_have_count(0)
    (live,) = EXAMPLES["weekday"].build().live["Email model"]
    (tmp_path / "live.csv").write_bytes(live.read())
    add_live(page, tmp_path / "live.csv")
    expect(comparison).to_contain_text("Wednesday")


def test_users_text_stays_text_and_a_bad_live_file_loses_nothing(page, tmp_path):
    site, text = "<b>north</b> **x**", "<i>hello</i> [a](b)"
    rows = pd.DataFrame({"site": [site] * 40 + ["south"] * 160, "truth": [1, 0] * 100})
    rows["score"] = rows["truth"].where(rows["site"] == "south", 0) * 0.8 + 0.1
    rows["text"] = [f"{text} is message number {number}" for number in range(200)]
    rows.to_csv(tmp_path / "rows.csv", index=False)
    upload(page, {"mine": tmp_path / "rows.csv"})
    go_to(page, "Trust")
    expect(page.get_by_test_id("finding-flagged").first).to_contain_text(f"site is {site}")
    expect(page.locator('[data-chart="F1 by site"]')).to_contain_text(site)
    look_at(page, "Long tail")
    expect(page.get_by_test_id("worst")).to_contain_text(text)

    (tmp_path / "empty.csv").write_bytes(b"\n")
    add_live(page, tmp_path / "empty.csv")
    expect(page.get_by_test_id("stAlert")).to_contain_text("empty.csv")
    expect(page.get_by_test_id("factor-balance")).to_contain_text("Untested")
