import os
import random
import resource
import signal
import threading
from itertools import count

import pytest
from playwright.sync_api import expect

from metricscope.project.project import Dataset, Project
from metricscope.project.store import Store
from metricscope.readers.inputs import Inputs
from metricscope.readers.sources import collect
from tests.support.browser import (
    click,
    enter,
    go_to,
    new_page,
    settle,
    shown_counts,
    shown_threshold,
    type_threshold,
    upload,
    visit,
)
from tests.support.server import dashboard, free_port

ROWS = "label,score\n1,0.9\n1,0.4\n0,0.6\n0,0.1\n"
KILLS = 3
# The server puts a threshold in the URL once it has taken it. Returns those, and the last one sent.
EDIT_UNTIL_CUT_OFF = """async (first) => {
  const app = document.querySelector('[data-testid=stApp]');
  const acknowledged = [];
  for (let number = first; ; number++) {
    const box = document.querySelector('[data-testid=threshold-value]');
    box.value = number / 10000;
    box.dispatchEvent(new Event('change'));
    while (Number(new URLSearchParams(location.search).get('threshold')) !== number / 10000) {
      if (app.dataset.testConnectionState !== 'CONNECTED') return [acknowledged, number];
      await new Promise((resume) => setTimeout(resume, 2));
    }
    acknowledged.push(number / 10000);
  }
}"""


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("METRICSCOPE_HOME", str(tmp_path / "home"))
    return Store()


@pytest.fixture
def scores(tmp_path):
    (tmp_path / "mine.csv").write_text(ROWS)
    return tmp_path / "mine.csv"


def keep(store, name, path):
    return store.keep(name, Project(Dataset(Inputs({"mine": collect([path])}))))


def cost(page, of):
    return page.locator(f'input[aria-label="Cost of a {of}"]')


def act(page, project, action):
    row = page.locator('[class*="st-key-project-"]').filter(
        has=page.get_by_text(project, exact=True)
    )
    row.get_by_role("button", name="More").click()
    page.get_by_role("menuitem", name=action).click()
    settle(page)
    return page.get_by_role("dialog")


def name_it(place, name, button):
    place.get_by_label("Name of the project").fill(name)
    place.get_by_role("button", name=button).click()
    settle(place.page)


def test_two_browsers_share_a_project_that_outlives_the_server(browser, store, scores, tmp_path):
    port = free_port()
    with dashboard(port=port) as server:
        page, colleague = new_page(browser, server.url), new_page(browser, server.url)
        upload(page, {"mine": scores})
        expect(page.get_by_text("Everyone who can open this server")).to_be_visible()
        name_it(page.get_by_test_id("stMain"), "Spam *filter*", "Keep as a project")
        expect(page.get_by_text("Project: Spam *filter* · 4 rows · saved")).to_be_visible()
        go_to(page, "Threshold")
        type_threshold(page, 0.25)
        visit(colleague, page.url)
        assert (shown_threshold(colleague), shown_counts(colleague)) == (0.25, (2, 1, 0, 1))

        enter(page, "Cost of a miss", 7)
        enter(colleague, "Cost of a false alarm", 2)
        expect(cost(colleague, "miss")).to_have_value("7")
        enter(page, "Cost of a false alarm", 3)
        expect(page.get_by_text("was not kept")).to_be_visible()
        expect(cost(page, "false alarm")).to_have_value("2")
        assert page.problems == colleague.problems == []
        page.context.close()
    scores.unlink()

    with dashboard(port=port):
        page = colleague
        settle(page)
        page.problems.clear()  # Its attempts to reach the server while there was none.
        enter(page, "Cost of a miss", 8)
        assert (shown_threshold(page), shown_counts(page)) == (0.25, (2, 1, 0, 1))
        costs = store.open(store.find("Spam *filter*")).project().settings.costs("positive")
        assert (costs.miss, costs.false_alarm) == (8, 2)

        go_to(page, "Data")
        name_it(act(page, "Spam *filter*", "Rename"), "Spam", "Rename")
        name_it(act(page, "Spam", "Copy"), "Ham", "Make the copy")
        with page.expect_download() as download:
            act(page, "Ham", "Export").get_by_role("button", name="Download").click()
        download.value.save_as(exported := tmp_path / download.value.suggested_filename)
        page.keyboard.press("Escape")
        dialog = act(page, "Ham", "Delete")
        assert [each.name for each in store.list()] == ["Ham", "Spam"]
        dialog.get_by_role("button", name="Delete for good").click()
        settle(page)
        assert [each.name for each in store.list()] == ["Spam"]
        click(page, "Import a project")
        page.get_by_role("dialog").locator("input[type=file]").set_input_files(exported)
        click(page, "Import and open")
        expect(page.get_by_text("Project: Ham")).to_be_visible()
        go_to(page, "Threshold")
        expect(cost(page, "miss")).to_have_value("8")
        assert page.problems == []
        page.context.close()


def test_a_server_killed_during_edits_has_saved_all_that_it_acknowledged(browser, store, scores):
    def saved():
        changes = store.open(project).history(10_000)
        return [edit.after.threshold for change in reversed(changes) for edit in change.edits]

    project, port, chance = keep(store, "Spam", scores).id, free_port(), random.Random(0)
    page, last, acknowledged = new_page(browser, f"http://127.0.0.1:{port}"), 1000, []
    for kills in count():
        with dashboard("open", "--project", "Spam", port=port) as server:
            if kills:  # The page was left open, with an edit that nobody had answered.
                page.wait_for_url(f"**threshold={last / 10000}")
            else:
                visit(page, "/threshold")
            settle(page)
            if kills == KILLS:
                break
            type_threshold(page, (last + 1) / 10000)
            threading.Timer(chance.uniform(0.2, 1.5), os.kill, (server.pid, signal.SIGKILL)).start()
            answered, sent = page.evaluate(EDIT_UNTIL_CUT_OFF, last + 2)
            acknowledged += [(last + 1) / 10000, *answered]
            last = sent
        assert set(acknowledged) <= set(saved())
    assert saved() == [number / 10000 for number in range(1001, last + 1)]
    page.context.close()


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit another process")
def test_a_moved_file_a_full_disk_and_damage_are_told_and_lose_nothing(browser, store, scores):
    moved, damaged = keep(store, "Moved", scores), keep(store, "Damaged", scores)
    (damaged.folder / "project.sqlite").write_bytes(b"not a database" * 100)
    elsewhere = scores.rename(scores.with_name("elsewhere.csv"))
    with dashboard() as server:
        page = new_page(browser, server.url)
        visit(page, f"/threshold?project={moved.id}")
        expect(page.get_by_role("alert")).to_contain_text("mine.csv")
        expect(page.get_by_text("is damaged")).to_be_visible()
        click(page, "Mend it")
        page.locator("input[type=file]").set_input_files(elsewhere)
        page.get_by_test_id("threshold-value").wait_for()
        settle(page)
        assert shown_counts(page) == (1, 1, 1, 1)

        usual = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
        enter(page, "Cost of a miss", 7)
        expect(page.get_by_role("alert")).to_contain_text("disk is full")
        assert moved.project().settings.costs("positive").miss == 1
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, usual)
        click(page, "Try saving again")
        expect(page.get_by_role("alert")).to_have_count(0)
        assert moved.project().settings.costs("positive").miss == 7
        assert page.problems == []
        page.context.close()
