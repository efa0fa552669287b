"""The Decide page, where each row has one class."""

import json
import re

from playwright.sync_api import expect

from tests.support.browser import click, enter, go_to, upload
from tests.support.command import run_command
from tests.support.single_choice import classified, write_classified


def test_a_promised_accuracy_is_applied_as_the_command_recommends_it(page, tmp_path):
    files = write_classified(tmp_path)
    flags = ("--single-choice", "--cost-fp", 5, "--min-precision", 0.9, "--json")
    advised = json.loads(run_command("recommend", *files, *flags).out)["models"]["model"]
    accepted = (classified()[1].max(axis=1) >= advised["single_choice"]["threshold"]).sum()

    upload(page, {"model": files[3]}, truth=files[1])
    go_to(page, "Decide")
    page.get_by_text("One class a row").click()
    enter(page, "Cost of a wrong class", 5)
    enter(page, "Promised accuracy (%)", 90)
    click(page, "Apply the recommendation")
    expect(page.get_by_text(re.compile(f"accepts {accepted} of the 600 rows"))).to_be_visible()
    expect(page.get_by_role("button", name="Apply the recommendation")).to_be_disabled()
