import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    choose,
    click,
    enter,
    go_to,
    new_page,
    open_example,
    settle,
    shown_counts,
    shown_threshold,
    type_threshold,
    upload,
    visit,
)
from tests.support.server import dashboard

ROWS = "label,score\n1,0.9\n1,0.4\n0,0.6\n0,0.1\n"
TWO_LABELS = "card,pin,card_score,pin_score\n0,1,.2,.9\n1,1,.8,.4\n1,0,.7,.6\n0,0,.3,.1\n"
CONNECTION = "data-test-connection-state"
RELEASE = """(threshold) => {
  const slider = document.querySelector('[data-testid=threshold-slider]');
  slider.value = threshold;
  for (const name of ['input', 'change']) slider.dispatchEvent(new Event(name));
}"""
RECORD_SOCKETS = """
  window.sockets = [];
  window.WebSocket = class extends WebSocket {
    constructor(...given) { super(...given); window.sockets.push(this); }
  };
"""


@pytest.fixture
def scores(tmp_path):
    (tmp_path / "mine.csv").write_text(ROWS)
    return tmp_path / "mine.csv"


def do_some_work(page, scores):
    upload(page, {"mine": scores})
    go_to(page, "Threshold")
    enter(page, "Cost of a miss", 7)
    type_threshold(page, 0.25)


def assert_work_is_there(page):
    assert (shown_threshold(page), shown_counts(page)) == (0.25, (2, 1, 0, 1))
    expect(page.locator('input[aria-label="Cost of a miss"]')).to_have_value("7")


def test_a_reload_keeps_data_thresholds_and_costs(page, scores):
    do_some_work(page, scores)
    page.reload()
    settle(page)
    assert_work_is_there(page)
    visit(page, "/")
    assert_work_is_there(page)


def test_a_slider_moved_while_the_connection_is_down_reaches_the_server(page, scores):
    def move_while_away(threshold, meanwhile=lambda: None):
        held = []
        page.route("**/_stcore/health", lambda request: held.append(request))
        page.evaluate("window.sockets.at(-1).close()")
        expect(page.get_by_test_id("stApp")).not_to_have_attribute(CONNECTION, "CONNECTED")
        page.evaluate(RELEASE, threshold)
        meanwhile()
        page.unroute("**/_stcore/health")
        expect(page.get_by_test_id("stApp")).to_have_attribute(CONNECTION, "CONNECTED")
        settle(page)

    page.add_init_script(RECORD_SOCKETS)
    do_some_work(page, scores)
    move_while_away(0.9)
    page.wait_for_url("**threshold=0.9")
    assert shown_counts(page) == (1, 0, 1, 2)

    other = page.context.new_page()
    visit(other, page.url)
    move_while_away(0.1, lambda: type_threshold(other, 0.6))
    expect(page.get_by_text("was not kept")).to_be_visible()
    assert shown_threshold(page) == 0.6
    type_threshold(page, 0.4321)
    assert shown_counts(page) == (1, 1, 1, 1)
    page.problems[:] = [each for each in page.problems if "_stcore/health" not in each]


def test_each_tab_keeps_its_own_data_and_view(page, tmp_path):
    def label(tab):
        return tab.get_by_role("combobox", name="Label").first

    (tmp_path / "two.csv").write_text(TWO_LABELS)
    upload(page, {"mine": tmp_path / "two.csv"})
    go_to(page, "Threshold")
    expect(page.get_by_text("unsaved", exact=True)).to_be_visible()
    other = page.context.new_page()
    open_example(other, "Bank mailbox")
    choose(page, "Label", "pin")
    type_threshold(page, 0.25)
    other.reload()
    expect(other.get_by_text("Synthetic example: Bank mailbox")).to_be_visible()
    page.reload()
    settle(page)
    assert (shown_threshold(page), shown_counts(page)) == (0.25, (2, 1, 0, 1))

    click(other, "Return to your data")
    go_to(other, "Threshold")
    expect(label(other)).to_have_value("pin")
    type_threshold(page, 0.35)
    choose(other, "Label", "card")
    enter(page, "Cost of a miss", 7)
    expect(label(page)).to_have_value("pin")
    assert shown_threshold(page) == 0.35
    go_to(other, "Decide")
    expect(label(other)).to_have_value("card")


def test_a_links_threshold_is_shown_and_kept_only_when_asked(page):
    visit(page, "/threshold?label=Auto+Generated")
    type_threshold(page, 0.77)
    bookmark = "/threshold?label=Auto+Generated&threshold=0.875"
    visit(page, bookmark)
    expect(page.get_by_test_id("sentence")).to_contain_text("Auto Generated")
    assert shown_threshold(page) == 0.875
    click(page, "Go back to 0.77")
    assert shown_threshold(page) == 0.77

    visit(page, bookmark)
    go_to(page, "Report")
    assert "/report?" in page.url
    assert "label=Auto+Generated&threshold=0.875" in page.url
    click(page, "Keep 0.875")
    visit(page, "/threshold")
    assert shown_threshold(page) == 0.875


def test_a_story_goes_on_after_a_reload(page):
    visit(page, "/stories?story=mailbox&step=2")
    expect(page.get_by_text("Step 2 of")).to_be_visible()
    page.get_by_test_id("stMain").get_by_test_id("stBaseButton-primary").first.click()
    expect(page.get_by_text("Step 3 of")).to_be_visible()
    settle(page)
    told = page.locator(".st-key-story-text").inner_text()
    page.reload()
    expect(page.locator(".st-key-story-text")).to_have_text(told)


def test_the_token_lets_in_only_its_holder_and_data_can_be_deleted(browser, scores, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()

    def uploads():
        return [file for file in temporary.rglob("upload-*") if file.read_text() == ROWS]

    with dashboard("--require-token", env={"TMPDIR": str(temporary)}) as server:
        stranger = new_page(browser, server.url)
        assert stranger.goto("/threshold").status in (401, 403)
        stranger.context.close()

        page = new_page(browser, server.url)
        visit(page, server.link)
        assert "token" not in page.url
        do_some_work(page, scores)
        assert_work_is_there(page)
        assert len(uploads()) == 1

        go_to(page, "Data")
        click(page, "Delete my data")
        click(page, "Delete it now")
        expect(page.get_by_text("Deleted: your uploads")).to_be_visible()
        expect(page.get_by_text("made for other data")).to_have_count(0, timeout=1)
        assert uploads() == []
        visit(page, "/threshold")
        expect(page.get_by_text("Bank mailbox")).to_be_visible()
        assert page.problems == []
        page.context.close()


def test_a_release_just_before_leaving_the_page_is_kept(page):
    visit(page, "/threshold")
    page.evaluate(
        """() => {
          const slider = document.querySelector('[data-testid=threshold-slider]');
          slider.value = 0.55;
          for (const name of ['input', 'change']) slider.dispatchEvent(new Event(name));
          document.querySelector('[data-testid=stTopNavLink][href$=decide]').click();
        }"""
    )
    settle(page)
    assert "/decide?" in page.url
    go_to(page, "Threshold")
    assert shown_threshold(page) == 0.55


def test_controls_show_the_work_on_every_page(page):
    visit(page, "/threshold")
    choose(page, "Label", "Cards")
    for title in ("Decide", "Present", "Threshold"):
        go_to(page, title)
        expect(page.get_by_role("combobox", name="Label").first).to_have_value("Cards")
    expect(page.locator('input[aria-label="Currency"]')).to_have_value("£")


def test_reloading_an_older_tab_does_not_undo_newer_work(page):
    visit(page, "/threshold")
    older = page.context.new_page()
    visit(older, "/threshold")
    type_threshold(page, 0.77)
    older.reload()
    settle(older)
    assert shown_threshold(older) == 0.77


def test_back_leaves_the_page_however_often_the_slider_moved(page):
    visit(page, "/data")
    go_to(page, "Threshold")
    for threshold in (0.1, "20%"):
        type_threshold(page, threshold)
    assert shown_threshold(page) == 0.2
    page.go_back()
    expect(page.get_by_text("Load your data")).to_be_visible()


def test_a_page_that_cannot_apply_is_not_listed_but_answers(page):
    listed = page.get_by_test_id("stTopNavLink").filter(has_text="Outline vs count")
    visit(page, "/outline")
    expect(listed).to_have_count(0)
    click(page, "Open the Lemons example")
    expect(listed.first).to_be_visible()
