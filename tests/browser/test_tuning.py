from playwright.sync_api import expect

from tests.support.browser import click, go_to, upload
from tests.support.touching import write_discs


def test_the_best_recipe_is_found_used_kept_by_decide_and_undone(page, tmp_path):
    write_discs(tmp_path)
    pictures = {each.name: sorted(each.iterdir()) for each in tmp_path.iterdir()}
    upload(page, {"outlines": pictures["outlines"]}, truth=pictures["truth"])
    go_to(page, "Decide")
    click(page, "Find the best recipe there", "link")
    page.get_by_role("button", name="Find the best recipe").click()
    expect(page.get_by_text("played no part in the choice")).to_contain_text(
        "0 objects missed, 0 spurious and 8 outlined"
    )
    click(page, "Use this recipe")
    expect(page.get_by_role("button", name="This recipe is in use")).to_be_disabled()
    go_to(page, "Decide")
    expect(page.get_by_text("and keep the recipe in use")).to_contain_text("nothing more to save")
    go_to(page, "Data")
    page.get_by_text("History", exact=True).click()
    click(page, "Undo")
    go_to(page, "Decide")
    expect(page.get_by_text("Use the recommended threshold.")).to_be_visible()
