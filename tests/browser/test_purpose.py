"""What the masks are for, on the Threshold page."""

import numpy as np
from playwright.sync_api import expect

from tests.support.browser import (
    choose,
    click,
    enter,
    finish_opening,
    type_threshold,
    upload,
    visit,
)
from tests.support.mask_files import disc, encoded, patches
from tests.support.measure_oracles import boundary_measures

TRUTH = disc(radius=12)
# The higher the threshold, the smaller the disc.
SCORES = np.clip(1 - np.hypot(*np.indices((64, 64)) - 32) / 32, 0, 1)


def saved(path, array):
    path.parent.mkdir()
    path.write_bytes(encoded(array, path.suffix))
    return path


def test_boundaries_lead_and_follow_the_threshold_and_the_tolerance(page, tmp_path):
    truth = saved(tmp_path / "truth/a.png", TRUTH)
    upload(page, {"m": saved(tmp_path / "m/a.npy", SCORES)}, truth=truth)
    visit(page, "/threshold")
    expect(page.get_by_test_id("count-merged")).to_have_text("0")
    expect(page.get_by_test_id("hd95")).to_have_count(0)

    choose(page, "Masks are for", "Boundary")
    for threshold in (0.5, 0.55):
        type_threshold(page, threshold)
        hd95, _, _ = boundary_measures(TRUTH, threshold <= SCORES)
        expect(page.get_by_test_id("hd95")).to_have_text(f"{hd95:.2f}")
    expect(page.get_by_test_id("count-tp")).to_have_text(str(TRUTH.sum()))

    click(page, "Show")
    finish_opening(page)
    # They were set while the popover was shut, several runs ago.
    expect(page.get_by_label("NSD’s tolerance, in pixels", exact=True)).to_have_value("2")
    chosen = page.get_by_test_id("stPopoverBody").locator("[aria-pressed=true]")
    expect(chosen.first).to_have_text("Precision")
    enter(page, "NSD’s tolerance, in pixels", 2.5)
    _, _, nsd = boundary_measures(TRUTH, SCORES >= 0.55, tolerance=2.5)
    expect(page.get_by_test_id("nsd")).to_have_text(f"{nsd:.1%}")

    other = page.context.new_page()
    other.goto(page.url)
    expect(other.get_by_test_id("nsd")).to_have_text(f"{nsd:.1%}")
    other.close()


def test_a_class_map_is_priced_by_pixels(page, tmp_path):
    truth, guess = (patches(seed, 4) for seed in (0, 1))
    names = saved(tmp_path / "truth/a.png", truth)
    upload(page, {"m": saved(tmp_path / "m/a.png", guess)}, truth=names)
    visit(page, "/threshold")
    hits = np.count_nonzero((truth == 1) & (guess == 1))
    expect(page.get_by_test_id("count-tp")).to_have_text(str(hits))
    expect(page.get_by_test_id("count-tn")).not_to_have_text("n/a")
