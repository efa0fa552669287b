from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

from metricscope.examples.weekday import build, live_truth
from tests.support.browser import click, enter, go_to, open_example, settle, upload
from tests.support.touching import write_discs


def give(page, field, path):
    page.locator(f'[class*="st-key-upload-check-{field}"] input[type=file]').set_input_files(path)
    settle(page)


def test_from_live_scores_to_a_verdict(page, tmp_path):
    ((live,),) = build().live.values()
    (tmp_path / "week.csv").write_bytes(live.read())
    truth = live_truth().set_axis(pd.read_csv(tmp_path / "week.csv").id)
    open_example(page, "Monday and Friday")
    go_to(page, "Check")
    give(page, "live", tmp_path / "week.csv")
    expect(page.get_by_text("the load has moved")).to_be_visible()

    enter(page, "Rows to label", 40)
    click(page, "Draw the rows")
    progress = page.get_by_test_id("label-progress")
    expect(page.get_by_test_id("labeller")).to_be_focused()
    settle(page)
    page.keyboard.press("ArrowRight")
    for done in range(1, 40):
        if done == 20:
            page.reload()
            expect(progress).to_have_text("Row 21 · 19 of 40 labelled · 1 skipped")
            expect(page.get_by_test_id("verdict-broken")).to_have_count(0)
        row = truth.loc[page.get_by_test_id("label-id").inner_text()]
        for key, has in zip("12", row, strict=True):
            if has:
                page.keyboard.press(key)
        page.keyboard.press("Enter")
    expect(page.get_by_text("On 39 labelled rows, the decision is broken")).to_be_visible()
    expect(page.get_by_text("1 of the 40 rows had no answer")).to_be_visible()
    expect(page.get_by_test_id("verdict-broken").first).to_contain_text("recorded")
    expect(page.locator('[data-chart="Verdicts of every label"]')).to_be_visible()

    with page.expect_download() as saving:
        click(page, "Download the sample")
    sample = pd.read_csv(saving.value.path(), index_col="id")
    assert sample[truth.columns][1:].astype(bool).equals(truth.loc[sample.index[1:]])
    sample[truth.columns] = truth.loc[sample.index]
    sample.to_csv(tmp_path / "labelled.csv")
    click(page, "Add a labelled file")
    give(page, "truth", tmp_path / "labelled.csv")
    expect(page.get_by_text("On 40 labelled rows, the decision is broken")).to_be_visible()
    expect(page.get_by_role("button", name="1 check kept")).to_be_visible()


def test_a_recipe_is_checked_with_its_seeds(page, tmp_path):
    write_discs(tmp_path)
    pictures = {each.name: sorted(each.iterdir()) for each in tmp_path.iterdir()}
    decision = Path(__file__).parents[1] / "metricscope/decide/decision_format_2_recipe.json"
    upload(page, {"outlines": pictures["outlines"]}, truth=pictures["truth"])
    go_to(page, "Check")
    click(page, "Use a decision file")
    give(page, "decision", decision)
    give(page, "live", pictures["outlines"])
    expect(page.get_by_text("The masks of centres on the same images")).to_be_visible()
    give(page, "seeds", pictures["centres"])
    give(page, "truth", pictures["truth"])
    # The bare threshold would find five of the eight.
    expect(page.locator('[data-testid^="verdict-"]').first).to_contain_text("100.0%")
    click(page, "Remove the seeds")
    expect(page.locator('[data-testid^="verdict-"]')).to_have_count(0)
