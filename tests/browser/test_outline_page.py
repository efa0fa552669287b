import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from skimage.measure import label

from metricscope.examples.loaded import loaded_example
from tests.support.browser import (
    choose,
    click,
    drag,
    go_to,
    new_page,
    open_example,
    settle,
    shown_threshold,
    type_threshold,
    upload,
    visit,
)
from tests.support.server import dashboard


def figures(page, name):
    return page.get_by_test_id(f"image-{name}").all_inner_texts()


def overlay(page):
    return page.get_by_test_id("overlay").first.evaluate("canvas => canvas.toDataURL()")


def counted(model, threshold):
    file = loaded_example("lemons").example.inputs.predictions[model][0]
    return str(label(np.asarray(Image.open(file.open())) / 255 >= threshold, connectivity=2).max())


@pytest.fixture
def lemons(page):
    open_example(page, "Lemons")
    go_to(page, "Outline vs count")
    return page


def test_a_table_gets_an_offer_of_an_example_that_fits(page):
    visit(page, "/outline")
    expect(page.get_by_text("This page is for masks and detections")).to_be_visible()
    click(page, "Open the Lemons example")
    assert figures(page, "predicted") == ["39", "47"]
    assert [round(float(iou), 2) for iou in figures(page, "iou")] == [0.91, 0.12]
    expect(page.get_by_test_id("verdict")).to_contain_text("“dots” counts better")
    expect(page.get_by_test_id("verdict")).not_to_contain_text("too close")


def test_overlays_and_counts_follow_a_drag(lemons):
    pictures = {overlay(lemons)}
    for _ in drag(lemons, [0.85, 0.3, 0.1]):
        threshold = shown_threshold(lemons)
        assert figures(lemons, "predicted") == [counted(m, threshold) for m in ("outlines", "dots")]
        pictures.add(overlay(lemons))
    assert len(pictures) == 4


def test_models_can_keep_their_own_thresholds(lemons):
    lemons.get_by_text("One slider for all models").click()
    settle(lemons)
    type_threshold(lemons, 0.1234, slider=1)
    assert figures(lemons, "predicted") == ["39", counted("dots", 0.1234)]
    go_to(lemons, "Threshold")
    assert shown_threshold(lemons) == 0.5
    go_to(lemons, "Outline vs count")
    assert [shown_threshold(lemons, slider) for slider in (0, 1)] == [0.5, 0.1234]
    lemons.get_by_text("One slider for all models").click()
    expect(lemons.get_by_test_id("threshold-value")).to_have_count(1)
    type_threshold(lemons, 0.3)
    lemons.get_by_text("One slider for all models").click()
    expect(lemons.get_by_test_id("threshold-value")).to_have_count(2)
    settle(lemons)
    assert [shown_threshold(lemons, slider) for slider in (0, 1)] == [0.5, 0.1234]


def test_a_thumbnail_on_present_opens_at_its_threshold_and_leaves_ones_own(lemons):
    go_to(lemons, "Present")
    type_threshold(lemons, 0.7)
    lemons.locator(".ms-gallery").get_by_role("button", name="Open").first.click()
    expect(lemons.get_by_text("Trial thresholds")).to_be_visible()
    settle(lemons)
    assert shown_threshold(lemons) == 0.7
    type_threshold(lemons, 0.6)
    assert shown_threshold(lemons) == 0.6
    go_to(lemons, "Data")
    go_to(lemons, "Outline vs count")
    expect(lemons.get_by_text("Trial thresholds")).to_have_count(0)
    assert shown_threshold(lemons) == 0.5


def test_zoom_stepping_and_the_scatter(lemons):
    whole = overlay(lemons)
    click(lemons, "Zoom in")
    assert overlay(lemons) != whole
    click(lemons, "Fit the image")
    assert overlay(lemons) == whole

    mistakes = {}
    for _ in range(6):
        place = lemons.get_by_text("of 6", exact=False).first.inner_text()
        mistakes[place] = sum(map(int, figures(lemons, "missed") + figures(lemons, "spurious")))
        click(lemons, "Next")
    in_order = [mistakes[f"Image {place} of 6"] for place in range(1, 7)]
    assert in_order == sorted(in_order, reverse=True)

    point = lemons.locator('[data-chart^="Each image"] .scatterlayer .trace').first.locator(
        ".point"
    )
    point.nth(2).scroll_into_view_if_needed()
    point.nth(2).hover(force=True)
    point.nth(2).click(force=True)
    expect(lemons.get_by_role("combobox", name="Image")).to_have_value("tree_3")
    expect(lemons.get_by_test_id("overlay").first).to_be_in_viewport(ratio=0.9)


def test_hard_masks_need_no_slider_and_the_overlay_is_right(page, tmp_path):
    truth, predicted = np.zeros((2, 40, 40), np.uint8)
    truth[:, :20], predicted[:20] = 255, 255
    for name, mask in (("truth", truth), ("guess", predicted)):
        Image.fromarray(mask).save(tmp_path / f"{name}.png")
    upload(page, {"guess": tmp_path / "guess.png"}, truth=tmp_path / "truth.png")
    go_to(page, "Outline vs count")
    expect(page.get_by_test_id("threshold-slider")).to_have_count(0)
    assert figures(page, "iou") == ["0.333"]

    def colour(right, down):
        """The mean RGBA of a patch in one quarter of the picture."""
        patch = page.get_by_test_id("overlay").evaluate(
            """(canvas, [right, down]) => [...canvas.getContext('2d').getImageData(
                 canvas.width / 2 + right * canvas.height * 0.4, canvas.height * (0.5 + down * 0.4),
                 10, 10).data]""",
            [right, down],
        )
        return np.median(np.reshape(patch, (-1, 4)), axis=0)

    assert colour(-1, -1)[:3] == pytest.approx([42, 140, 230], abs=3)
    assert colour(-1, 1)[:3] == pytest.approx([240, 100, 0], abs=3)
    assert colour(1, -1)[:3] == pytest.approx([235, 110, 200], abs=3)
    assert colour(1, 1)[3] == 0


def test_a_file_that_changes_after_open_is_named(browser, tmp_path):
    for folder in ("truth", "model"):
        (tmp_path / folder).mkdir()
        for name in "ab":
            Image.fromarray(255 * np.tri(20, dtype=np.uint8)).save(
                tmp_path / folder / f"{name}.png"
            )
    with dashboard("open", "--truth", tmp_path / "truth", "--pred", tmp_path / "model") as server:
        page = new_page(browser, server.url)
        visit(page, "/")
        assert figures(page, "iou") == ["1.000"]
        (tmp_path / "model/b.png").unlink()
        click(page, "Next")
        expect(page.get_by_test_id("stAlertContentError")).to_contain_text("b.png")
        page.context.close()


def test_class_maps_show_each_models_miou_and_confusion(page, tmp_path):
    truth = np.repeat([[0, 1, 2, 255]], 4, axis=0).astype(np.uint8)
    masks = {"truth": truth, "right": truth % 255, "wrong": np.minimum(truth, 1)}
    for name, mask in masks.items():
        Image.fromarray(mask).save(tmp_path / f"{name}.png")
    models = {name: tmp_path / f"{name}.png" for name in ("right", "wrong")}
    upload(page, models, truth=tmp_path / "truth.png")
    go_to(page, "Outline vs count")
    expect(page.get_by_test_id("stMetricValue")).to_have_text("1.000")
    page.get_by_role("combobox", name="Model").scroll_into_view_if_needed()
    settle(page)
    choose(page, "Model", "wrong")
    expect(page.get_by_test_id("stMetricValue")).to_have_text("0.500")
    cells = page.locator('[data-chart="Class confusion"] .heatmap-label').all_text_contents()
    assert sorted(cells) == ["0"] * 6 + ["4"] * 3


def test_a_thumbnail_opens_at_the_threshold_that_it_was_counted_at(page):
    open_example(page, "Lemons")
    go_to(page, "Present")
    presented = shown_threshold(page)
    card = page.locator(".ms-gallery .ms-note").filter(has_text="missed").first
    missed = card.inner_text().split()[0]
    card.locator("..").get_by_role("button", name="Open").click()
    settle(page)
    assert shown_threshold(page) == presented != 0.5
    assert figures(page, "missed")[0] == missed
    click(page, "Use my thresholds")
    assert shown_threshold(page) == 0.5
