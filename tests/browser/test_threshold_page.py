import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from sklearn.metrics import matthews_corrcoef, roc_auc_score

from metricscope.examples.loaded import loaded_example
from tests.support.browser import (
    choose,
    click,
    drag,
    enter,
    go_to,
    settle,
    shown_counts,
    shown_threshold,
    type_threshold,
    visit,
)
from tests.support.mailbox import oracle


def chart(page, title):
    return page.locator(f'[data-chart="{title}"]')


def test_opens_on_a_live_example_that_fits_one_screen(page):
    visit(page, "/")
    assert "/threshold" in page.url
    expect(page.get_by_text("Synthetic example")).to_contain_text("Metricscope shows")
    expect(page.get_by_role("link", name="Load your own")).to_be_in_viewport()
    expect(page.get_by_test_id("sentence")).to_contain_text(
        "A day has 40 rows with the label Urgent"
    )
    parts = [page.get_by_test_id("threshold-slider"), page.get_by_test_id("count-tn")]
    for part in [*parts, chart(page, "Precision against recall"), chart(page, "Cost a day")]:
        expect(part).to_be_in_viewport(ratio=1)


def test_counts_follow_a_drag_with_no_round_trip(page):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    visit(page, "/threshold")
    before, seen, places = len(sent), set(), set()
    for _ in drag(page, [0.9, 0.7, 0.3, 0.1, 0.02]):
        counts = shown_counts(page)
        assert counts == oracle(shown_threshold(page))
        assert len(sent) == before
        seen.add(counts)
        places.add(chart(page, "Cost a day").locator(".ms-dot").bounding_box()["x"])
    assert len(seen) == len(places) == 5
    settle(page)
    assert len(sent) > before
    assert page.url.endswith(f"threshold={shown_threshold(page)}")


def test_keyboard_typing_and_clicking_a_curve(page):
    visit(page, "/threshold")
    click(page, "Show")
    click(page, "Even", role="radio")
    page.keyboard.press("Escape")
    page.get_by_test_id("threshold-slider").focus()
    for key in ("ArrowLeft", "ArrowLeft", "PageDown"):
        page.keyboard.press(key)
    assert shown_threshold(page) == 0.38
    assert shown_counts(page) == oracle(0.38)

    scores = loaded_example("mailbox").study.scores["Trained model"]["Urgent"]
    on_a_score = float(sorted(scores)[2500])
    for typed in (on_a_score, on_a_score * (1 + 1e-12)):
        type_threshold(page, typed)
        assert (shown_threshold(page), shown_counts(page)) == (typed, oracle(typed))
    assert oracle(on_a_score) != oracle(on_a_score * (1 + 1e-12))

    type_threshold(page, "half")
    expect(page.get_by_test_id("slider-message")).to_contain_text("Type a number")

    curve = chart(page, "Precision against recall").locator(".nsewdrag").bounding_box()
    page.mouse.click(curve["x"] + curve["width"] / 2, curve["y"] + 5)
    tp, _, fn, _ = shown_counts(page)
    assert tp / (tp + fn) == pytest.approx(0.5, abs=0.03)
    assert shown_counts(page) == oracle(shown_threshold(page))


def test_each_label_keeps_its_threshold_across_pages(page):
    visit(page, "/threshold")
    type_threshold(page, 0.2)
    click(page, "Auto Generated")
    assert shown_counts(page) == oracle(0.5, "Auto Generated")
    type_threshold(page, 0.9)
    go_to(page, "Data")
    go_to(page, "Threshold")
    assert shown_threshold(page) == 0.9
    choose(page, "Label", "Urgent")
    assert (shown_threshold(page), shown_counts(page)) == (0.2, oracle(0.2))


def test_costs_volume_and_currency_price_the_curve(page):
    visit(page, "/threshold")
    for field, value in [("Cost of a miss", 7), ("Rows a day", 500), ("Currency", "$")]:
        enter(page, field, value)
    _, fp, fn, _ = oracle(0.5)
    expect(chart(page, "Cost a day")).to_contain_text(f"${(fp * 0.2 + fn * 7) / 10:.2f}")
    enter(page, "Rows a day", "")
    expect(page.get_by_test_id("sentence")).to_contain_text("This data has 200 rows")


def test_accuracy_warning_and_undefined_precision(page):
    visit(page, "/threshold")
    expect(page.get_by_test_id("chart-warning")).to_be_empty()
    choose(page, "Model", "Never urgent")
    expect(page.get_by_test_id("accuracy")).to_have_text("96.0%")
    expect(page.get_by_test_id("precision")).to_have_text("n/a")
    expect(page.get_by_test_id("slider-message")).to_contain_text("precision is undefined")
    expect(page.get_by_test_id("chart-warning")).to_contain_text("no better than never")


def test_mistakes_follow_the_released_slider(page):
    study = loaded_example("mailbox").study
    truth, scores = study.pair("Trained model", "Urgent")
    surest = study.meta[study.text_column][~truth].iloc[scores[~truth].argmax()]
    visit(page, "/threshold")
    expect(page.get_by_test_id("false_alarm").locator("li").first).to_contain_text(surest)
    type_threshold(page, 1)
    expect(page.get_by_test_id("false_alarm")).to_contain_text("There are none")


def test_a_chart_saves_as_an_image(page):
    visit(page, "/threshold")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as PNG: Cost a day").click()
    with Image.open(download.value.path()) as image:
        assert (213, 94, 0) in {colour for _, colour in image.convert("RGB").getcolors(2**24)}


def test_every_stop_saves_as_csv(page):
    visit(page, "/threshold")
    with page.expect_download() as download:
        page.get_by_role("button", name="Every threshold, as CSV").click()
    table = pd.read_csv(download.value.path(), index_col="threshold")
    assert tuple(table.loc[0.04, ["tp", "fp", "fn", "tn"]]) == oracle(0.04)


def test_the_user_chooses_the_measures_the_curve_and_the_other_models(page):
    truth, scores = loaded_example("mailbox").study.pair("Trained model", "Urgent")
    visit(page, "/threshold")
    expect(page.get_by_test_id("mcc")).to_have_count(0)
    click(page, "Show")
    for choice in ("MCC", "Wholly right", "ROC in place", "Other models on"):
        page.get_by_test_id("stPopoverBody").get_by_text(choice).click()
        settle(page)
    page.keyboard.press("Escape")
    for _ in drag(page, [0.7, 0.2]):
        expected = matthews_corrcoef(truth, scores >= shown_threshold(page))
        expect(page.get_by_test_id("mcc")).to_have_text(f"{expected:.3f}")
    expect(chart(page, "ROC curve")).to_contain_text(f"{roc_auc_score(truth, scores):.3f}")
    expect(chart(page, "ROC curve").get_by_test_id("chart-warning")).to_contain_text("rare label")
    for title in ("ROC curve", "Cost a day"):
        expect(chart(page, title).locator(".legend")).to_contain_text("Never urgent")
    expect(page.get_by_text("Wholly right, at")).to_be_visible()
