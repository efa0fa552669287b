import json
import subprocess

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.support.browser import (
    attach,
    choose,
    click,
    enter,
    finish_opening,
    go_to,
    settle,
    shown_counts,
    shown_threshold,
    upload,
    visit,
)
from tests.support.server import COMMAND


def export(page, title, folder):
    click(page, "Export")
    with page.expect_download() as started:
        page.get_by_role("button", name=title).click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    page.keyboard.press("Escape")
    return path


def give_file(page, button, path):
    click(page, button)
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(path)


def cell(page, column, label):
    return page.get_by_label(f"{column} of {label}", exact=True)


def type_in(page, column, label, text):
    enter(page, f"{column} of {label}", text)


def column_of(page, key):
    return page.locator(f'[data-column="{key}"]').all_inner_texts()


def test_from_upload_to_a_file_that_gives_the_same_counts(page, data, tmp_path):
    truth, words = data / "banking/truth.csv", data / "banking/words.csv"
    upload(page, {"words": words}, truth=truth)
    go_to(page, "Decide")
    click(page, "Set costs and goals")
    click(page, "Set for 48 labels")
    costs = tmp_path / "costs.csv"
    costs.write_text("label,cost_fp,cost_fn\ncard,0.2,5\n")
    give_file(page, "Import costs", costs)
    expect(page.get_by_text("Costs were set for 1 label.")).to_be_visible()
    click(page, "Apply all recommendations")
    type_in(page, "In use", "account", "0.31")
    path = export(page, "Decision file (JSON)", tmp_path)
    assert export(page, "For a spreadsheet", tmp_path).read_text("utf-8-sig").count("\n") == 49

    command = ["evaluate", "--truth", truth, "--pred", f"renamed={words}", "--decision", path]
    printed = subprocess.run([*COMMAND, *command, "--json"], capture_output=True, check=True)
    figures = json.loads(printed.stdout)["models"]["renamed"]["labels"]
    assert [figures[label]["cost_fn"] for label in ("account", "card")] == [10, 5]
    assert figures["account"]["threshold"] == 0.31
    assert figures["card"]["threshold"] < 0.2
    go_to(page, "Threshold")
    for label in ("account", "card", "why"):
        choose(page, "Label", label)
        assert shown_threshold(page) == figures[label]["threshold"]
        assert shown_counts(page) == tuple(figures[label][key] for key in ("tp", "fp", "fn", "tn"))


def test_loading_a_decision_restores_the_work_and_its_reading_options(page, data, tmp_path):
    def load_ecg():
        files = {"truth": data / "ecg/truth.csv", "meta": data / "ecg/attributes.csv"}
        upload(page, {"net": data / "ecg/model_1.npy"}, **files)
        go_to(page, "Decide")

    load_ecg()
    choose(page, "Group related items by", "age")
    enter(page, "Rows a day", 400)
    type_in(page, "Miss cost", "1dAVb", "25")
    click(page, "Apply all recommendations")
    path = export(page, "Decision file (JSON)", tmp_path)
    assert json.loads(path.read_bytes())["reading"] == {"group": "age"}

    page.context.clear_cookies()
    load_ecg()
    expect(cell(page, "Miss cost", "1dAVb")).to_have_value("1")
    give_file(page, "Load a decision", data / "ecg/truth.csv")
    expect(page.get_by_text("is not valid JSON")).to_be_visible()
    page.keyboard.press("Escape")
    give_file(page, "Load a decision", path)
    expect(page.get_by_text("It was made on these same files")).to_be_visible()
    expect(cell(page, "Miss cost", "1dAVb")).to_have_value("25")
    assert (
        export(page, "Decision file (JSON)", tmp_path / "again").read_bytes() == path.read_bytes()
    )


def test_an_edit_gives_way_to_later_changes_and_a_bad_one_is_refused(page):
    visit(page, "/decide")
    in_use = cell(page, "In use", "Urgent")
    for typed, reason in (("high", "“high” is not a number"), ("50", "type 0.5")):
        type_in(page, "In use", "Urgent", typed)
        expect(page.locator('[data-label="Urgent"]').get_by_role("alert")).to_contain_text(reason)
        expect(in_use).to_have_value("0.5")
    type_in(page, "In use", "Urgent", "0,9")
    expect(in_use).to_have_value("0.9")
    expect(page.get_by_test_id("refusal")).to_have_count(0)
    type_in(page, "In use", "Urgent", "90")
    click(page, "Apply to this label")
    expect(page.get_by_test_id("refusal")).to_have_count(0)
    exact = in_use.get_attribute("title")
    assert float(exact) < 0.1
    in_use.press("Enter")
    expect(in_use).to_have_value(exact)
    go_to(page, "Threshold")
    assert shown_threshold(page) == float(exact)

    enter(page, "Cost of a miss", "2,5")
    enter(page, "Cost of a miss", "lots")
    expect(page.get_by_text("“lots” is not a number")).to_be_visible()
    expect(page.locator('input[aria-label="Cost of a miss"]')).to_have_value("2.5")


def test_the_table_opens_dearest_first_and_holds_still_during_edits(page, tmp_path):
    names, random = [f"L{number:03}" for number in range(100)], np.random.default_rng(0)
    truth = random.random((60, 100)) < 0.4
    scores = (truth + random.normal(size=truth.shape) * np.linspace(0.2, 1, 100) + 5) / 11
    for name, values in (("truth", truth.astype(int)), ("model", scores)):
        pd.DataFrame(values, columns=names).to_csv(tmp_path / f"{name}.csv", index=False)
    upload(page, {"model": tmp_path / "model.csv"}, truth=tmp_path / "truth.csv")
    go_to(page, "Decide")
    table = page.get_by_test_id("label-table")
    expect(table).not_to_contain_text("Working it out")
    expect(page.get_by_role("button", name="Set costs and goals")).to_be_enabled()
    settle(page)
    costs = [float(cost) for cost in column_of(page, "cost")]
    assert costs == sorted(costs, reverse=True)
    assert costs[0] > costs[-1]
    assert table.bounding_box()["height"] > 600

    click(page, "Miss cost")
    cell(page, "Miss cost", "L075").focus()
    for _ in range(10):
        page.keyboard.press("ArrowDown")
    scrolled = table.evaluate("table => table.scrollTop")
    for text, key in (("£1,200", "Tab"), ("0,5", "Tab"), ("R", "Tab"), ("95%", "Enter")):
        page.keyboard.type(text)
        page.keyboard.press(key)
    expect(cell(page, "Target", "L085")).to_have_value("95")
    settle(page)
    expect(cell(page, "Target", "L085")).to_be_focused()
    expect(cell(page, "Miss cost", "L085")).to_have_value("1200")
    expect(cell(page, "False alarm cost", "L085")).to_have_value("0.5")
    expect(cell(page, "Goal", "L085")).to_have_value("Recall at least")
    assert column_of(page, "label") == names
    assert table.evaluate("table => table.scrollTop") == scrolled > 0
    expect(table.locator("[aria-sort]")).to_have_text("Miss cost")


def test_the_comparison_exposes_accuracy_and_calibration_is_drawn(page):
    visit(page, "/decide")
    click(page, "Compare models", "tab")
    expect(page.get_by_text("Accuracy can be gamed here")).to_contain_text("96.00%")
    click(page, "Calibration", "tab")
    expect(page.get_by_text("Perfectly calibrated")).to_be_visible()


def test_a_wage_and_a_goal_are_set_for_every_label(page):
    visit(page, "/decide")
    click(page, "Set costs and goals")
    click(page, "From a wage", "radio")
    enter(page, "Hourly wage", 30)
    page.get_by_role("dialog").get_by_text("Both", exact=True).click()
    settle(page)
    click(page, "Set for 6 labels")
    expect(cell(page, "Miss cost", "Cards")).to_have_value("0.3")
    click(page, "Set costs and goals")
    click(page, "Goal", "radio")
    choose(page, "Goal", "Recall at least")
    click(page, "Set for 6 labels")
    expect(page.get_by_text("95% sure of catching at least 95%")).to_be_visible()


def test_a_taken_name_and_a_decision_for_other_models_each_ask(page, tmp_path):
    table = tmp_path / "old.csv"
    table.write_text("label,score\n1,0.9\n0,0.6\n1,0.4\n0,0.1\n")
    upload(page, {"old": table})
    attach(page, "model-0", table)
    click(page, "Add to the loaded data")
    click(page, "Keep both")
    expect(page.get_by_text("Your data: old, old (2)")).to_be_visible()
    go_to(page, "Decide")
    page.locator('[data-column="threshold"] input').fill("0.7")
    page.keyboard.press("Enter")
    settle(page)
    path = export(page, "Decision file (JSON)", tmp_path)

    upload(page, {"new": table})
    go_to(page, "Decide")
    give_file(page, "Load a decision", path)
    expect(page.get_by_role("dialog")).to_contain_text("and none for new. Choose below.")
    finish_opening(page)
    choose(page, "new", "old")
    click(page, "Read it this way")
    expect(page.locator('[data-column="threshold"] input')).to_have_value("0.7")
