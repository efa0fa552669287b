"""The ASGI application: Streamlit, behind the access check and the visitor cookie."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route

from metricscope.assets import app_folder, plotly_bundle, script
from metricscope.errors import InputError
from metricscope.examples import FIRST_EXAMPLE
from metricscope.examples.loaded import loaded_example
from metricscope.scratch import clear_leftovers, stop_on_hang_up
from metricscope.server import launch
from metricscope.server.access import AccessCheck, fixed_token, is_loopback, new_token
from metricscope.server.redirects import RelativeRedirects
from metricscope.server.visitor import VisitorCookie


def app_options() -> dict[str, Any]:
    """The keywords for `st.App`."""
    token, base = _token(), launch.base_path()
    pages = ["", *(page.stem for page in (app_folder() / "pages").glob("*.py"))]

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        stop_on_hang_up()
        clear_leftovers()
        threading.Thread(target=_prepare_first_page, daemon=True).start()
        launch.announce(token)
        yield

    return {
        "routes": [
            Route(f"{base}metricscope/plotly.min.js", _plotly),
            *(Route(base + page, _page) for page in pages),
        ],
        "middleware": [
            Middleware(RelativeRedirects),
            Middleware(AccessCheck, token=token),
            Middleware(VisitorCookie),
        ],
        "lifespan": lifespan,
    }


def _token() -> str | None:
    """Any address but loopback gets one, however the server is started."""
    try:
        fixed = fixed_token()
    except InputError as error:
        raise SystemExit(str(error)) from error  # `streamlit run` would bury it in a traceback.
    shared = not is_loopback(st.get_option("server.address") or "")
    return fixed or (new_token() if shared or launch.options().require_token else None)


def _prepare_first_page() -> None:
    """While the browser is still fetching Streamlit's scripts."""
    given = launch.options().opened
    study = given.dataset.read() if given else loaded_example(FIRST_EXAMPLE).study
    if given:
        given.dataset.share(study)
    study.mean_average_precision(study.models[0])


async def _plotly(_: Request) -> Response:
    return FileResponse(
        plotly_bundle(),
        media_type="text/javascript",
        # Compressing it for each request would take longer than sending it.
        headers={"Cache-Control": "private, max-age=86400", "Content-Encoding": "identity"},
    )


async def _page(_: Request) -> Response:
    """Streamlit's page, with a script of ours ahead of its own."""
    shell = (Path(st.__file__).parent / "static" / "index.html").read_text(encoding="utf-8")
    page = shell.replace("<script", f"<script>{{{script('shell.js')}}}</script><script", 1)
    return HTMLResponse(page, headers={"Cache-Control": "no-cache"})
