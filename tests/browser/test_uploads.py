import re
import shutil

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.support.browser import (
    attach,
    choose,
    click,
    finish_opening,
    go_to,
    new_page,
    settle,
    shown_counts,
    type_threshold,
    upload,
    visit,
)


def table(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def test_nuclei_from_zips(page, data, tmp_path):
    zips = {
        name: shutil.make_archive(tmp_path / name, "zip", data / "nuclei", name)
        for name in ("truth", "images", "outlines", "centres")
    }
    models = {name: zips[name] for name in ("outlines", "centres")}
    upload(page, models, truth=zips["truth"], images=zips["images"])
    go_to(page, "Outline vs count")
    expect(page.get_by_test_id("verdict")).to_contain_text("“centres” counts better")
    expect(page.locator('[data-chart^="IoU, pooled"]')).to_contain_text("0.738 · 0.073")
    expect(page.locator('[data-chart^="Objects counted"]')).to_contain_text("2,984 · 2,907")
    expect(page.get_by_test_id("count-error")).to_contain_text("outlines 30.80 · centres 22.14")
    cells = page.get_by_test_id("stDataFrame").locator("td")
    expect(cells).to_contain_text(["outlines", "2246", "1632", "30.8", "centres", "2541", "22.138"])
    go_to(page, "Threshold")
    assert shown_counts(page) == (2246, 2984 - 2246, 4152 - 2246, None)
    click(page, "Pixels", role="radio")
    assert shown_counts(page)[:3] == (1_501_128, 288_773, 243_318)
    expect(page.get_by_text("Pixel AP 0.932")).to_be_visible()
    type_threshold(page, 0.9)
    assert shown_counts(page)[:3] == (956_420, 32_804, 788_026)
    choose(page, "Model", "centres")
    type_threshold(page, 0.3)
    assert shown_counts(page)[:3] == (290_700, 15_755, 1_453_746)


def test_ecg_gives_the_published_f1(page, data):
    upload(page, {"network": data / "ecg/model_1.npy"}, truth=data / "ecg/truth.csv")
    go_to(page, "Threshold")
    expect(page.get_by_test_id("map")).to_have_text("0.944")
    published = {
        "1dAVb": (0.124, "89.7%"),
        "RBBB": (0.07, "94.4%"),
        "LBBB": (0.05, "100.0%"),
        "SB": (0.278, "88.2%"),
        "AF": (0.390, "87.0%"),
        "ST": (0.174, "96.0%"),
    }
    for label, (threshold, f1) in published.items():
        choose(page, "Label", label)
        type_threshold(page, threshold)
        expect(page.get_by_test_id("f1")).to_have_text(f1)


def test_banking_with_a_model_added_later(page, data):
    folder = data / "banking"
    upload(page, {"words": folder / "words.csv"}, truth=folder / "truth.csv")
    attach(page, "model-0", folder / "characters.csv")
    click(page, "Add to the loaded data")
    go_to(page, "Report")
    with page.expect_download() as download:
        page.get_by_role("button", name="The full table").click()
    totals = pd.read_csv(download.value.path())[["caught", "false_alarms", "missed"]].sum()
    assert totals.tolist() == [3106, 186, 1556]
    go_to(page, "Threshold")
    expect(page.get_by_test_id("map")).to_have_text("0.908")
    choose(page, "Model", "characters")
    expect(page.get_by_test_id("map")).to_have_text("0.915")


def test_detections_against_a_folder_of_truth(page, data):
    visit(page, "/data")
    page.get_by_text("Choose whole folders").click()
    settle(page)
    attach(page, "truth", data / "voc100/truth_voc")
    page.get_by_text("Choose whole folders").click()
    settle(page)
    attach(page, "model-0", data / "voc100/detections_coco.json")
    click(page, re.compile("^Load$"))
    go_to(page, "Threshold")
    expect(page.get_by_test_id("coco-ap")).to_have_text("0.347")
    expect(page.get_by_test_id("ap50")).to_have_text("0.610")
    totals = np.zeros(3, dtype=int)
    for label in page.get_by_test_id("ranking").locator("tbody button").all_text_contents():
        page.get_by_test_id("ranking").get_by_role("button", name=label, exact=True).click()
        expect(page.get_by_test_id("sentence")).to_contain_text(f"objects with the label {label}")
        expect(page.get_by_test_id("count-tp")).not_to_be_empty()
        totals += shown_counts(page)[:3]
    assert totals.tolist() == [179, 183, 94]
    go_to(page, "Outline vs count")
    picture = page.get_by_test_id("overlay")
    before = picture.evaluate("canvas => canvas.toDataURL()")
    type_threshold(page, 1)
    assert picture.evaluate("canvas => canvas.toDataURL()") != before


def test_bad_input_is_named_and_loses_nothing(page, tmp_path):
    upload(page, {"good": table(tmp_path, "good.csv", "label,score\n1,0.5\n0,0.5\n")})
    upload(page, {"bad": table(tmp_path, "bad.npy", "not an array")})
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("bad.npy")
    go_to(page, "Threshold")
    assert shown_counts(page) == (1, 1, 0, 0)
    expect(page.get_by_text("AP 0.500")).to_be_visible()


def test_an_unclear_column_is_asked_for_and_a_guess_can_be_changed(page, tmp_path):
    rows = "first,second,score\n1,0,0.9\n1,0,0.8\n0,1,0.7\n0,0,0.1\n"
    upload(page, {"model": table(tmp_path, "unclear.csv", rows)})
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("unclear.csv")
    choose(page, "truth", "first")
    click(page, "Read it this way")
    go_to(page, "Threshold")
    assert shown_counts(page) == (2, 1, 0, 1)
    go_to(page, "Data")
    page.locator('[class*="st-key-guesses-"] summary').filter(has_text="model").click()
    finish_opening(page)
    choose(page, "holds the truth", "second")
    go_to(page, "Threshold")
    assert shown_counts(page) == (1, 2, 0, 1)


def test_users_text_stays_text(page, tmp_path):
    name = "**a** <img src=/x> ![b](/y) :red[c] $d$ www.e.test :smile: -> <a href='/z'>f</a>"
    rng = np.random.default_rng(0)
    truth = rng.random(200) < 0.4
    rows = {
        "id": [f"{name}{row}" for row in range(200)],
        "text": [f"{name} {row}" for row in range(200)],
    }
    scores = {name: np.clip(rng.normal(0.3 + 0.4 * truth, 0.2), 0, 1), "b": rng.random(200)}
    labels = {name: truth.astype(int), "b": truth.astype(int)}
    pd.DataFrame({**rows, "site": np.where(truth, name, "x"), **labels}).to_csv(
        tmp_path / "t.csv", index=False
    )
    pd.DataFrame({"id": rows["id"], **scores}).to_csv(tmp_path / "s.csv", index=False)
    upload(page, {name: tmp_path / "s.csv"}, truth=tmp_path / "t.csv")
    for title in ("Data", "Threshold", "Decide", "Trust", "Report", "Present"):
        go_to(page, title)
        main = page.get_by_test_id("stMain")
        assert name in main.inner_text().replace("\u2060", "")
        rendered = 'img[src="/x"], img[src="/y"], .katex, a[href*="e.test"], a[*|href="/z"]'
        assert (
            main.evaluate("(main, rendered) => main.querySelectorAll(rendered).length", rendered)
            == 0
        )
        assert "😄" not in main.inner_text()


def test_one_visitor_never_sees_anothers_data(page, browser, server, tmp_path):
    upload(page, {"secret": table(tmp_path, "secret.csv", "label,score\n1,0.9\n0,0.2\n")})
    go_to(page, "Threshold")
    other = new_page(browser, server.url)
    visit(other, page.url)
    expect(other.get_by_text("Bank mailbox")).to_be_visible()
    assert "secret" not in other.get_by_test_id("stMain").inner_text()
    other.context.close()
    assert shown_counts(page) == (1, 0, 0, 1)
