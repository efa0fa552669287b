"""Serving a team, on loopback: the access token, a path prefix and a proxy."""

import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.access import printed_link
from tests.support.browser import (
    attach,
    go_to,
    new_page,
    settle,
    shown_counts,
    shown_threshold,
    type_threshold,
    upload,
    visit,
)
from tests.support.nginx import HOST, NGINX, nginx
from tests.support.process import running
from tests.support.server import Server, dashboard, free_port


@pytest.fixture(scope="module")
def shared(browser):
    with dashboard("--require-token") as server:
        yield server


def test_the_link_opens_everything_and_a_stranger_gets_nothing(browser, shared, tmp_path):
    page, fetched = new_page(browser, shared.url), set()
    page.on("response", lambda response: response.ok and fetched.add(response.url))
    page.goto(printed_link(shared))
    settle(page)
    assert "token" not in page.url
    assert "metricscope" not in page.evaluate("document.cookie")

    (tmp_path / "model.csv").write_text("truth,score\n1,0.9\n1,0.8\n0,0.7\n0,0.1\n")
    upload(page, {"model": tmp_path / "model.csv"})
    visit(page, "/threshold")
    assert shown_counts(page) == (2, 1, 0, 1)
    assert page.problems == []
    page.context.close()

    stranger = new_page(browser, shared.url)
    assert stranger.goto("/threshold").status == 403
    assert "needs its access link" in stranger.inner_text("body")
    served = {url for url in fetched if url.startswith(shared.url)}
    for part in ("/static/", "/_stcore/upload_file/", "plotly.min.js"):
        assert any(part in url for url in served)
    assert {stranger.request.get(url).status for url in served} == {403}
    stranger.context.close()


@pytest.mark.skipif(NGINX is None, reason="nginx is missing. On Debian: apt-get install nginx")
def test_behind_nginx_with_tls_nothing_leaves_the_prefix(browser, shared, tmp_path):
    token = urlsplit(printed_link(shared)).query
    with nginx(tmp_path, shared.url) as origin:
        home = f"{origin}/metricscope/"
        page = new_page(browser, home, ignore_https_errors=True)
        visit(page, f"threshold?{token}&label=Urgent")
        assert page.url.startswith(f"{home}threshold?")
        assert "label=Urgent" in page.url
        assert "token" not in page.url
        expect(page.locator(".js-plotly-plot").first).to_be_visible()
        cookies = [each for each in page.context.cookies() if "metricscope" in each["name"]]
        assert [(each["path"], each["secure"]) for each in cookies] == [("/metricscope/", True)] * 2

        # Over nginx's default limit of 1 MB.
        rows = f"1,0.9,{'a' * 1000}\n0,0.7,{'b' * 1000}\n" * 600
        (tmp_path / "model.csv").write_text(f"truth,score,text\n{rows}")
        go_to(page, "Data")
        attach(page, "model-0", tmp_path / "model.csv")
        page.get_by_role("button", name="Load", exact=True).click()
        settle(page)
        visit(page, "threshold/")
        assert shown_counts(page) == (600, 600, 0, 0)
        with page.expect_download() as download:
            page.get_by_role("button", name="Every threshold, as CSV").click()
        assert download.value.url.startswith(home)
        assert download.value.path().stat().st_size
        page.context.close()
    assert page.problems == []


def test_streamlit_run_answers_to_any_name_under_a_base_path_with_a_fixed_token(browser):
    port, token = free_port(), "the-same-after-a-restart"
    command = [sys.executable, "-m", "streamlit", "run", Path(__file__).parents[2] / "app.py"]
    flags = [f"--server.port={port}", "--server.baseUrlPath=team/tools", "--server.headless=true"]
    with running([*command, *flags], port, {"METRICSCOPE_TOKEN": token}) as log:
        local = f"http://127.0.0.1:{port}"
        assert printed_link(Server(local, 0, log)) == f"{local}/team/tools/?token={token}"
        page = new_page(browser, f"http://{HOST}:{port}/team/tools")
        visit(page, f"tools?token={token}")
        assert urlsplit(page.url).path == "/team/tools/threshold"
        expect(page.locator(".js-plotly-plot").first).to_be_visible()
        type_threshold(page, 0.25)
        page.reload()
        settle(page)
        assert shown_threshold(page) == 0.25
        # Back leaves the app, and is not sent forward again by its first page.
        page.go_back()
        assert page.url == "about:blank"
        page.context.close()
    assert page.problems == []
