"""`show` in a real JupyterLab and as HTML alone, and `dashboard` on data in memory."""

import sys
from urllib.parse import urlsplit

import nbformat
import numpy as np
from playwright.sync_api import expect

import metricscope as ms
from tests.support.browser import drag, new_page, shown_counts, shown_threshold, visit
from tests.support.jupyter import cell, command, jupyterlab, notebook, open_notebook, run_cell
from tests.support.process import is_listening

SCORES = np.linspace(0, 1, 200)
TRUTH = np.arange(200) % 10 < SCORES * 10
CELLS = (
    f"""import ipywidgets, numpy as np, metricscope as ms
y, p = {TRUTH.tolist()}, np.linspace(0, 1, 200)
view, heard = ms.show(y, dict(old=p, new=p ** 2), cost_fn=5), []
view.observe(lambda change: heard.append(change.new), "threshold")
ipywidgets.VBox([view])""",
    "view",
    "print(view.model, view.threshold, heard[-1])",
    "view.threshold = 0.123456",
    """truth = np.zeros((2, 20, 20), bool)
truth[:, 5:15, 5:15] = True
ms.show(truth, np.where(truth, 0.7, 0.1))""",
)


def counts_at(threshold, scores=SCORES):
    flagged = scores >= threshold
    cells = (flagged & TRUTH, flagged & ~TRUTH, ~flagged & TRUTH, ~flagged & ~TRUTH)
    return tuple(int(each.sum()) for each in cells)


def type_in(view, value):
    view.get_by_test_id("threshold-value").fill(value)
    view.get_by_test_id("threshold-value").press("Enter")


def test_the_widget_and_python_follow_each_other_and_the_saved_notebook_works(browser, tmp_path):
    nbformat.write(notebook(*CELLS), tmp_path / "work.ipynb")
    with jupyterlab(tmp_path) as url:
        page = new_page(browser, url)
        open_notebook(page, "work.ipynb")
        # In a layout no output carries Plotly, so the widget asks the kernel for it.
        boxed = run_cell(page, 0).locator(".ms-live")
        expect(boxed.locator(".ms-stage[data-drawn]").first).to_be_visible()
        live = run_cell(page, 1).locator(".ms-live")
        expect(live).to_be_visible()
        expect(cell(page, 1).locator(".ms-saved")).to_be_hidden()

        seen = [(shown_threshold(page), shown_counts(page)) for _ in drag(page, [0.3, 0.7])]
        assert seen[0][0] < 0.5 < seen[1][0]
        assert [counts for _, counts in seen] == [counts_at(at) for at, _ in seen]
        dragged = str(seen[1][0])
        # The second view of it moves only once Python has heard.
        expect(live.get_by_test_id("threshold-value")).to_have_value(dragged)
        expect(run_cell(page, 2)).to_have_text(f"old {dragged} {dragged}")

        boxed.get_by_label("Model", exact=True).select_option("new")
        expect(boxed.get_by_test_id("threshold-value")).to_have_value("0.5")
        type_in(boxed, "0.654321")
        expect(live.get_by_test_id("threshold-value")).to_have_value("0.654321")
        expect(run_cell(page, 2)).to_have_text("new 0.654321 0.654321")
        run_cell(page, 3)
        expect(boxed.get_by_test_id("threshold-value")).to_have_value("0.123456")
        assert shown_counts(page) == counts_at(0.123456, SCORES**2)
        expect(run_cell(page, 4).locator(".ms-live .ms-scene[data-drawn]")).to_be_attached()
        assert page.problems == []

        command(page, "docmanager:save")
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        page.on("dialog", lambda dialog: dialog.accept())
        open_notebook(page, "work.ipynb")
        saved, masks = (cell(page, n).locator(".ms-saved") for n in (1, 4))
        saved.scroll_into_view_if_needed()
        expect(saved.locator(".ms-stage[data-drawn]").first).to_be_visible()
        expect(saved.get_by_test_id("threshold-value")).to_have_value("0.123456")
        type_in(saved, "0.8")
        assert shown_counts(saved) == counts_at(0.8, SCORES**2)
        expect(cell(page, 1).get_by_text("model not found")).to_be_hidden()
        masks.scroll_into_view_if_needed()
        expect(masks.get_by_test_id("image-missed")).to_have_text("0")
        type_in(masks, "0.8")
        expect(masks.get_by_test_id("image-missed")).to_have_text("1")
        page.context.close()
    assert [each for each in page.problems if "widget model not found" not in each] == []


def test_without_anywidget_the_html_stands_alone(browser, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    view = ms.show(TRUTH, {"old": SCORES, "<b>new</b>": SCORES**2})
    (tmp_path / "cell.html").write_text(f'<meta charset="utf-8">{view._repr_html_()}')
    page = new_page(browser)
    page.goto((tmp_path / "cell.html").as_uri())
    expect(page.locator(".ms-stage[data-drawn]")).to_have_count(4)
    for _ in drag(page, [0.3]):
        dragged = shown_threshold(page)
        assert (dragged < 0.5, shown_counts(page)) == (True, counts_at(dragged))
    page.get_by_label("Model", exact=True).select_option("<b>new</b>")
    expect(page.get_by_test_id("threshold-value")).to_have_value("0.5")
    assert shown_counts(page) == counts_at(0.5, SCORES**2)
    page.get_by_label("Model", exact=True).select_option("old")
    expect(page.get_by_test_id("threshold-value")).to_have_value(str(dragged))
    page.context.close()
    assert page.problems == []


def test_the_dashboard_shows_data_that_is_nowhere_on_disk(browser, tmp_path, monkeypatch):
    for name in ("TMPDIR", "METRICSCOPE_HOME", "METRICSCOPE_CACHE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    with ms.dashboard(TRUTH, SCORES, threshold=0.3, port=0) as app:
        page = new_page(browser, app.url)
        visit(page, "/threshold")
        assert shown_counts(page) == counts_at(0.3)
        assert [
            path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size
        ] == []
        page.context.close()
    assert not is_listening(urlsplit(app.url).port)
    assert page.problems == []
