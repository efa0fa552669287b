import json
import subprocess

from playwright.sync_api import expect

from tests.support.browser import (
    choose,
    click,
    enter,
    go_to,
    settle,
    shown_counts,
    shown_threshold,
    upload,
    visit,
)
from tests.support.server import COMMAND

COLUMNS = {"Miss": 3, "In use": 8}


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


def cell(page, column, row=0):
    """The grid is drawn on a canvas, behind which it keeps a table for screen readers."""
    return page.get_by_test_id(f"glide-cell-{COLUMNS[column]}-{row}")


def type_in_first_row(page, column, text):
    grid, first_cell = page.get_by_test_id("stDataFrame").first, {"x": 20, "y": 50}
    # The grid takes a click only on a cell that it has already seen the pointer over.
    grid.hover(position=first_cell)
    settle(page)
    grid.click(position=first_cell, delay=100)
    for step in range(COLUMNS[column]):
        expect(page.get_by_test_id(f"glide-cell-{step}-0")).to_have_attribute(
            "aria-selected", "true"
        )
        page.keyboard.press("ArrowRight")
    expect(cell(page, column)).to_have_attribute("aria-selected", "true")
    page.keyboard.press("Enter")
    editor = page.locator(".gdg-input")
    editor.fill(text)
    editor.press("Enter")
    settle(page)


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
    type_in_first_row(page, "In use", "0.31")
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
    type_in_first_row(page, "Miss", "25")
    click(page, "Apply all recommendations")
    path = export(page, "Decision file (JSON)", tmp_path)
    assert json.loads(path.read_bytes())["reading"] == {"group": "age"}

    page.context.clear_cookies()
    load_ecg()
    expect(cell(page, "Miss")).to_have_text("1")
    give_file(page, "Load a decision", data / "ecg/truth.csv")
    expect(page.get_by_text("is not valid JSON")).to_be_visible()
    page.keyboard.press("Escape")
    give_file(page, "Load a decision", path)
    expect(page.get_by_text("It was made on these same files")).to_be_visible()
    expect(cell(page, "Miss")).to_have_text("25")
    assert (
        export(page, "Decision file (JSON)", tmp_path / "again").read_bytes() == path.read_bytes()
    )


def test_an_edit_gives_way_to_later_changes_and_a_bad_one_is_refused(page):
    visit(page, "/decide")
    type_in_first_row(page, "In use", "high")
    expect(page.get_by_text("Urgent was not changed")).to_be_visible()
    expect(cell(page, "In use")).to_have_text("0.5")
    type_in_first_row(page, "In use", "0.9")
    expect(cell(page, "In use")).to_have_text("0.9")
    click(page, "Apply to this label")
    expect(cell(page, "In use")).to_contain_text("0.0")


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
    expect(cell(page, "Miss", row=1)).to_have_text("0.3")
    click(page, "Set costs and goals")
    click(page, "Goal", "radio")
    choose(page, "Goal", "Recall at least")
    click(page, "Set for 6 labels")
    expect(page.get_by_text("95% sure of catching at least 95%")).to_be_visible()
