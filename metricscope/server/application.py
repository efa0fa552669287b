"""The ASGI application: Streamlit, behind the access check and the visitor cookie."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route

from metricscope.assets import app_folder, plotly_bundle
from metricscope.server import launch
from metricscope.server.access import AccessCheck, is_loopback, new_token
from metricscope.server.visitor import VisitorCookie

PLOTLY_URL = "/metricscope/plotly.min.js"


def app_options() -> dict[str, Any]:
    """The keywords for `st.App`. Any address but loopback gets a token, however it is started."""
    shared = not is_loopback(st.get_option("server.address") or "")
    token = new_token() if shared or launch.options().require_token else None

    pages = (app_folder() / "pages").glob("*.py")

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        launch.announce(token)
        yield

    return {
        "routes": [Route(PLOTLY_URL, _plotly), *(Route(f"/{page.stem}", _page) for page in pages)],
        "middleware": [Middleware(AccessCheck, token=token), Middleware(VisitorCookie)],
        "lifespan": lifespan,
    }


async def _plotly(_: Request) -> Response:
    return FileResponse(
        plotly_bundle(),
        media_type="text/javascript",
        headers={"Cache-Control": "private, max-age=86400"},
    )


async def _page(_: Request) -> Response:
    """Streamlit's page, told where its server is; it would probe for that and log two errors."""
    shell = (Path(st.__file__).parent / "static" / "index.html").read_text(encoding="utf-8")
    hint = '<script>window.__streamlit = {BACKEND_BASE_URL: new URL(".", location).href}</script>'
    return HTMLResponse(
        shell.replace("<head>", f"<head>{hint}", 1), headers={"Cache-Control": "no-cache"}
    )
