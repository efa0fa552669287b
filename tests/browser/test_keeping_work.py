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


def test_a_dropped_connection_keeps_them(page, scores):
    page.add_init_script(RECORD_SOCKETS)
    do_some_work(page, scores)
    page.evaluate("window.sockets.at(-1).close()")
    page.wait_for_function("window.sockets.length > 1")
    settle(page)
    assert_work_is_there(page)
    type_threshold(page, 0.4321)
    assert shown_counts(page) == (1, 1, 1, 1)


def test_looking_at_an_example_keeps_them(page, scores):
    do_some_work(page, scores)
    open_example(page, "Bank mailbox")
    click(page, "Return to your data")
    go_to(page, "Threshold")
    assert_work_is_there(page)


def test_the_url_holds_the_page_label_and_threshold(page):
    visit(page, "/threshold?label=Auto+Generated&threshold=0.875")
    expect(page.get_by_test_id("sentence")).to_contain_text("Auto Generated")
    assert shown_threshold(page) == 0.875
    go_to(page, "Report")
    assert "/report?" in page.url
    assert "label=Auto+Generated&threshold=0.875" in page.url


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


def test_each_tab_looks_at_its_own_label(page):
    visit(page, "/threshold")
    other = page.context.new_page()
    visit(other, "/threshold")
    choose(other, "Label", "Cards")
    enter(page, "Cost of a miss", 7)
    expect(page.get_by_role("combobox", name="Label").first).to_have_value("Urgent")
    go_to(other, "Decide")
    expect(other.get_by_role("combobox", name="Label").first).to_have_value("Cards")


def test_a_tab_follows_data_that_another_tab_loaded(page, scores):
    visit(page, "/threshold")
    upload(page.context.new_page(), {"mine": scores})
    choose(page, "Label", "Cards")
    assert shown_counts(page) == (1, 1, 1, 1)


def test_a_page_that_cannot_apply_is_not_listed_but_answers(page):
    listed = page.get_by_test_id("stTopNavLink").filter(has_text="Outline vs count")
    visit(page, "/outline")
    expect(listed).to_have_count(0)
    click(page, "Open the Lemons example")
    expect(listed.first).to_be_visible()
