"""What is painted over an image, and over the slices of a volume."""

import base64
import io

import numpy as np
import tifffile
from PIL import Image
from playwright.sync_api import expect

from tests.support.accessibility import serious_findings
from tests.support.browser import (
    drag,
    enter,
    go_to,
    new_page,
    settle,
    type_threshold,
    upload,
)
from tests.support.command import run_command

COLOURS = {
    "hit": (42, 140, 230),
    "missed": (240, 100, 0),
    "spurious": (235, 110, 200),
    "true border": (0, 0, 0),
    "predicted border": (255, 240, 110),
    "mark": (255, 255, 255),
}


class Painted:
    """One model's overlay as it is now, addressed by the rows and columns of the mask."""

    def __init__(self, page, shape, model=0):
        url = page.get_by_test_id("overlay").nth(model).evaluate("canvas => canvas.toDataURL()")
        image = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
        self.rgba = np.asarray(image, dtype=int)
        size = np.array(self.rgba.shape[:2])
        self.scale = min(size / shape)
        self.corner = (size - self.scale * np.array(shape)) / 2

    def around(self, row, column, reach):
        y, x = (self.corner + self.scale * np.array([row, column])).astype(int)
        return self.rgba[y - reach : y + reach, x - reach : x + reach]

    def at(self, row, column, reach=3):
        """The names of the colours within a few pixels of the screen."""
        patch = self.around(row, column, reach)
        solid = patch[patch[..., 3] > 150][:, :3]
        return {name for name, rgb in COLOURS.items() if (abs(solid - rgb).max(1) < 12).any()}

    def mark(self, row, column):
        """Its width over its height: 1 for a ring, and more for the linked rings of a merge."""
        patch = self.around(row, column, 16)
        rows, columns = np.nonzero(patch.min(axis=2) > 240)
        return (np.ptp(columns) + 1) / (np.ptp(rows) + 1) if len(rows) else None


def test_a_merge_is_one_predicted_border_round_two_true_ones_and_is_marked(page, tmp_path):
    truth, scores = np.zeros((2, 30, 60), np.uint8)
    truth[8:23, 3:20], truth[8:23, 20:35], truth[8:23, 42:57] = 1, 2, 3
    scores[8:23, 3:35], scores[8:23, 19:21] = 230, 150
    for name, mask in (("truth", truth), ("guess", scores)):
        np.save(tmp_path / f"{name}.npy", mask if name == "truth" else mask / 255)
    upload(page, {"guess": tmp_path / "guess.npy"}, truth=tmp_path / "truth.npy")
    go_to(page, "Outline vs count")
    shown = Painted(page, truth.shape)
    assert shown.at(15, 20) == {"hit", "true border"}
    assert shown.at(8, 20) == {"true border", "predicted border"}
    assert shown.mark(15.5, 11.5) is None
    assert shown.mark(15.5, 27.5) > 1.4
    assert shown.mark(15.5, 49.5) == 1
    expect(page.get_by_test_id("image-merged")).to_have_text("1")
    assert page.locator("[data-key=ignored]").count() == 0

    type_threshold(page, 0.7)
    shown = Painted(page, truth.shape)
    assert "predicted border" in shown.at(15, 19) & shown.at(15, 21)
    assert shown.mark(15.5, 27.5) is None
    page.get_by_role("checkbox", name="Borders").uncheck()
    assert Painted(page, truth.shape).at(15, 19) == {"hit", "missed"}


def staircase():
    """A synthetic volume. Slice z has a square in place z, whose scores rise from 0.2 to 0.8."""
    truth, scores = np.zeros((4, 12, 48), np.uint8), np.zeros((4, 12, 48), np.float32)
    for z in range(4):
        square = np.s_[z, 1:11, 12 * z + 1 : 12 * z + 11]
        truth[square], scores[square] = 1, 0.2 * (z + 1)
    return truth, scores


def squares(page, slice_number, model=0):
    """The colour in each of the four places, once that slice is drawn. A voxel is twice as tall."""
    expect(page.locator(".ms-outline .ms-scene").nth(model)).to_have_attribute(
        "data-slice", str(slice_number)
    )
    shown = Painted(page.locator(".ms-outline"), (24, 48), model)
    return ["".join(shown.at(19, 12 * place + 3)) for place in range(4)]


def test_models_step_through_a_volume_together_with_the_threshold_live(page, tmp_path):
    truth, scores = staircase()
    spaced = {"imagej": True, "resolution": (1, 0.5), "metadata": {"axes": "ZYX", "spacing": 3}}
    for name, volume in (("truth", truth), ("rising", scores), ("sure", truth * np.float32(0.9))):
        tifffile.imwrite(tmp_path / f"{name}.tif", volume, **spaced)
    models = {name: tmp_path / f"{name}.tif" for name in ("rising", "sure")}
    upload(page, models, truth=tmp_path / "truth.tif")
    go_to(page, "Outline vs count")
    assert squares(page, 1) == ["missed", "", "", ""]
    page.get_by_role("button", name="Next slice").click()
    assert squares(page, 2) == ["", "missed", "", ""]
    assert squares(page, 2, model=1) == ["", "hit", "", ""]
    page.get_by_role("slider", name="Slice").press("ArrowRight")
    assert squares(page, 3) == ["", "", "hit", ""]

    held = [squares(page, 3)[2] for _ in drag(page, [0.7, 0.3, 0.7])]
    assert held == ["missed", "hit", "missed"]
    settle(page)
    type_threshold(page, 0.7123)  # No stop is there, so the view is made again.
    assert squares(page, 3) == ["", "", "missed", ""]
    page.get_by_test_id("threshold-slider").press("]")
    assert squares(page, 4) == ["", "", "", "hit"]
    expect(page.get_by_test_id("slice-name")).to_have_text("Slice 4 of 4")

    page.get_by_text("Split touching objects").click()
    enter(page, "Minimum area, in voxels", 101)
    assert squares(page, 4) == ["", "", "", "missed"]
    assert squares(page, 4, model=1) == ["", "", "", "hit"]


def test_a_report_steps_through_a_volume(browser, tmp_path):
    for name, volume in zip(("truth", "guess"), staircase(), strict=True):
        np.save(tmp_path / f"{name}.npy", volume)
    inputs = ["--truth", tmp_path / "truth.npy", "--pred", tmp_path / "guess.npy"]
    options = ["--spacing", "3,2,1", "--include-examples", "--out", tmp_path / "report.html"]
    assert run_command("report", *inputs, *options).code == 0
    page = new_page(browser)
    page.goto((tmp_path / "report.html").as_uri())
    page.get_by_role("slider", name="Slice").fill("3")
    assert squares(page, 3) == ["", "", "hit", ""]
    page.get_by_test_id("outline-threshold-value").fill("0.7")
    page.keyboard.press("Enter")
    assert squares(page, 3) == ["", "", "missed", ""]
    assert serious_findings(page, ".ms-outline") == []
    assert page.problems == []
    page.context.close()
