import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.support.browser import (
    choose,
    click,
    enter,
    go_to,
    open_example,
    settle,
    shown_counts,
    type_threshold,
    upload,
)
from tests.support.mask_files import encoded


def total(page):
    expect(page).to_have_url(re.compile("/items"))
    settle(page)
    return page.locator(".st-key-items-total strong").inner_text()


def press(page, target):
    """Plotly lays a sheet over its marks, and takes a click to be on what is hovered."""
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + min(box["height"] / 2, 3))
    expect(page.locator(".hovertext").first).to_be_visible()
    page.mouse.down()
    page.mouse.up()


def write_pets(folder):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"id": [f"p{row}" for row in range(90)], "site": ["N", "S", "<b>W"] * 30})
    table["label"] = rng.choice(["cat", "dog"], 90)
    table["cat"] = np.clip(0.35 + 0.3 * (table["label"] == "cat") + rng.normal(0, 0.2, 90), 0, 1)
    table["dog"] = 1 - table["cat"]
    table[["id", "label", "site"]].to_csv(folder / "truth.csv", index=False)
    table[["id", "cat", "dog"]].to_csv(folder / "model.csv", index=False)
    photos = [folder / f"p{row}.png" for row in (0, 1, 2)]
    for photo in photos:
        photo.write_bytes(encoded(np.full((8, 8), 99, np.uint8)))
    return table, photos


def test_from_a_slice_to_its_rows_and_from_thresholds_figures_to_theirs(page, tmp_path):
    table, photos = write_pets(tmp_path)
    upload(page, {"model": tmp_path / "model.csv"}, truth=tmp_path / "truth.csv", images=photos)
    go_to(page, "Trust")
    page.get_by_text("Slices", exact=True).click()
    settle(page)
    chart = page.locator('[data-chart="F1 by site"]')
    expect(chart.locator(".ytick").first).to_have_text("<b>W (30)")
    press(page, chart.locator(".point").first)
    assert total(page) == "30 rows"
    expect(page.get_by_test_id("item").filter(has_text="<b>W")).to_have_count(20)
    click(page, "Next")
    expect(page.get_by_test_id("item")).to_have_count(10)

    enter(page, "Search", "P2")
    wanted = table[(table["site"] == "<b>W") & table["id"].str.contains("p2")]["id"].tolist()
    page.reload()
    assert total(page) == f"{len(wanted)} rows"
    expect(page.get_by_role("img", name="The photo of p2")).to_have_count(1)
    with page.expect_download() as download:
        click(page, "This whole list, as CSV")
    assert sorted(pd.read_csv(download.value.path())["id"]) == sorted(wanted)

    go_to(page, "Threshold")
    type_threshold(page, 0.7)
    missed = shown_counts(page)[2]
    page.get_by_test_id("count-fn").click()
    assert total(page) == f"{missed} rows"
    assert missed == ((table["label"] == "cat") & (table["cat"] < 0.7)).sum()

    go_to(page, "Threshold")
    cells = page.locator('[data-chart="Class confusion"] .heatmap-label text')
    confused = cells.nth(1).text_content()
    press(page, cells.nth(1))
    assert total(page) == f"{confused} rows"


def test_from_a_bar_of_pixels_to_its_images(page):
    open_example(page, "Lemons")
    go_to(page, "Threshold")
    chart = page.locator('[data-chart="Pixel scores by true class"]')
    heights = chart.locator(".ms-plot").evaluate("(plot) => plot.data[1].y")
    assert heights[0] == max(heights)
    press(page, chart.locator(".trace.bars").nth(1).locator(".point path").first)
    assert total(page).startswith(f"{heights[0]:,} pixels, in ")
    click(page, "Clear the filters")
    choose(page, "Outcome", "Missed")
    assert re.fullmatch(r"[\d,]+ missed objects, in \d+ images?", missed := total(page))
    page.get_by_test_id("scene").first.get_by_role("button", name="Open").click()
    expect(page).to_have_url(re.compile("/outline"))
    settle(page)
    page.go_back()
    assert total(page) == missed
