import numpy as np
from playwright.sync_api import expect

from tests.support.browser import choose, click, finish_opening, go_to, shown_counts, upload
from tests.support.mask_files import file
from tests.support.volume_files import boxes, saved


def test_a_stack_is_asked_about_and_its_reading_can_be_changed(page, tmp_path):
    ids = boxes()
    scores = np.where(np.roll(ids, 1, axis=2) > 0, 0.9, 0.1)
    truth, model = saved(tmp_path, file("truth.tif", ids), file("scores.npy", scores))
    upload(page, {"model": model}, truth=truth)
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("6 × 9 × 12")
    click(page, "Read it as a volume")
    summary = page.locator(".st-key-summary")
    expect(summary).to_contain_text("Masks on 1 volume")
    page.locator('[class*="st-key-guesses-"] summary').filter(has_text="All the files").click()
    finish_opening(page)
    choose(page, "Read the masks as volumes", "no")
    expect(summary).to_contain_text("Masks on 6 images")
    choose(page, "Read the masks as volumes", "yes")
    spacing = page.get_by_role("textbox", name="Voxel spacing")
    spacing.fill("2,1,1 mm")
    spacing.press("Enter")
    expect(page.get_by_text("No file states a spacing")).to_have_count(0)
    go_to(page, "Threshold")
    assert shown_counts(page) == (3, 0, 0, None)
    go_to(page, "Trust")
    expect(page.get_by_text("Every volume's result")).to_be_visible()
