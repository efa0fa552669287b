"""Real servers on loopback, one with the token forced on."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin, urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from metricscope.server import app_options, launch
from metricscope.server.access import is_loopback
from tests.support.access import ask, printed_link
from tests.support.server import dashboard

ROUTES = [
    ("GET", "/"),
    ("GET", "/threshold"),
    ("GET", "/favicon.png"),
    ("GET", "/metricscope/plotly.min.js"),
    ("GET", "/_stcore/health"),
    ("GET", "/_stcore/host-config"),
    ("GET", "/_stcore/metrics"),
    ("GET", "/media/picture.png"),
    ("PUT", "/_stcore/upload_file/session/file"),
    ("OPTIONS", "/_stcore/upload_file/session/file"),
]
REFUSAL = b"This Metricscope"


@pytest.fixture(scope="module")
def local():
    with dashboard() as server:
        yield printed_link(server)


@pytest.fixture(scope="module")
def shared():
    with dashboard("--require-token") as server:
        yield printed_link(server)


@pytest.fixture(scope="module")
def cookie(shared):
    return ask(shared, f"/?{urlsplit(shared).query}").headers["set-cookie"].partition(";")[0]


def websocket_opens(server, **headers):
    try:
        with connect(
            f"ws://{urlsplit(server).netloc}/_stcore/stream",
            additional_headers=headers,
            open_timeout=60,
            proxy=None,
        ):
            return True
    except InvalidStatus:
        return False


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_every_route_needs_the_token(shared, cookie, method, path):
    for response in (
        ask(shared, path, method),
        ask(shared, path, method, Cookie=cookie[:-1]),
        ask(shared, f"{path}?token=%C3%A9", method),
    ):
        assert (response.status, response.body.startswith(REFUSAL)) == (403, True)
        assert "set-cookie" not in response.headers
    assert not ask(shared, path, method, Cookie=cookie).body.startswith(REFUSAL)


def test_the_websocket_needs_the_token(shared, cookie):
    assert not websocket_opens(shared)
    assert not websocket_opens(shared, Cookie=cookie[:-1])
    assert websocket_opens(shared, Cookie=cookie)


def test_the_link_is_swapped_for_a_cookie_and_stays_on_this_site(shared):
    response = ask(shared, f"/threshold?label=A+%26+B&{urlsplit(shared).query}")
    assert (response.status, response.headers["location"]) == (303, "./threshold?label=A+%26+B")
    assert "HttpOnly; SameSite=Lax" in response.headers["set-cookie"]
    for path in ("//localhost/", "/%2Flocalhost/", "/%5Clocalhost"):
        location = ask(shared, f"{path}?{urlsplit(shared).query}").headers["location"]
        assert urlsplit(urljoin(f"http://team.invalid{path}", location)).netloc == "team.invalid"


@pytest.mark.parametrize(
    ("asked", "reached"),
    [
        ("/?TOKEN", "/"),
        ("/decide?project=Q3+%2F+%C3%A9&TOKEN&a=&a=2", "/decide?project=Q3+%2F+%C3%A9&a=&a=2"),
        ("/decide/?project=Q3", "/decide?project=Q3"),
    ],
)
def test_redirects_keep_the_query_and_a_prefix_that_a_proxy_took_off(
    shared, cookie, asked, reached
):
    asked = asked.replace("TOKEN", urlsplit(shared).query)
    location = ask(shared, asked, Cookie=cookie).headers["location"]
    outside = "https://team.invalid/tools/metricscope"
    assert urljoin(outside + asked, location) == outside + reached


def test_any_host_name_will_do_with_the_token_and_only_loopback_without(local, shared, cookie):
    assert ask(shared, "/", Host="office.invalid", Cookie=cookie).status == 200
    assert ask(local, "/", Host="office.invalid").status == 403
    assert ask(local, "/", Host=f"localhost:{urlsplit(local).port}").status == 200


def test_a_page_on_another_local_port_cannot_open_the_websocket(local):
    assert websocket_opens(local, Origin=local.rstrip("/"))
    assert not websocket_opens(local, Origin="http://localhost:1")


def test_each_browser_gets_one_visitor_cookie(local):
    first, second = (ask(local, "/threshold").headers["set-cookie"] for _ in range(2))
    assert re.fullmatch("metricscope_visitor=[0-9a-f]{32}; Path=/; HttpOnly; SameSite=Lax", first)
    assert first != second
    assert "set-cookie" not in ask(local, "/", Cookie=first.partition(";")[0]).headers
    assert "set-cookie" in ask(local, "/", Cookie="metricscope_visitor=mine").headers


def test_plotly_is_served_to_be_cached_and_so_without_a_cookie(local):
    response = ask(local, "/metricscope/plotly.min.js")
    assert b"plotly.js v" in response.body[:100]
    assert "max-age" in response.headers["cache-control"]
    assert "set-cookie" not in response.headers


@pytest.mark.parametrize(
    ("address", "token"),
    [("127.0.0.1", False), ("::1", False), ("0.0.0.0", True), ("192.0.2.7", True), (None, True)],
)
def test_any_address_but_loopback_prints_a_token(monkeypatch, capsys, address, token):
    monkeypatch.setattr("streamlit.get_option", {"server.address": address, "server.port": 1}.get)

    async def start_without_listening():
        async with app_options()["lifespan"](None):
            pass

    # On a thread of its own, as a browser test may have left an event loop running on this one.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, start_without_listening()).result()
    assert bool(re.search(r":1/\?token=[\w-]{43}\n", capsys.readouterr().out)) == token


def test_names_that_only_look_like_loopback_are_not():
    assert not any(map(is_loopback, ["", "localhost.invalid", "127.0.0.1.invalid", "::"]))
    assert launch.link("::1", 80) == "http://[::1]:80/"
