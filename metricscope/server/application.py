"""The ASGI application: Streamlit, behind the access check and the visitor cookie."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from metricscope.assets import plotly_bundle
from metricscope.server import launch
from metricscope.server.access import AccessCheck, is_loopback, new_token
from metricscope.server.visitor import VisitorCookie

PLOTLY_URL = "/metricscope/plotly.min.js"


def app_options() -> dict[str, Any]:
    """The keywords for `st.App`. Any address but loopback gets a token, however it is started."""
    shared = not is_loopback(st.get_option("server.address") or "")
    token = new_token() if shared or launch.options().require_token else None

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        launch.announce(token)
        yield

    return {
        "routes": [Route(PLOTLY_URL, _plotly)],
        "middleware": [Middleware(AccessCheck, token=token), Middleware(VisitorCookie)],
        "lifespan": lifespan,
    }


async def _plotly(_: Request) -> Response:
    return FileResponse(
        plotly_bundle(),
        media_type="text/javascript",
        headers={"Cache-Control": "private, max-age=86400"},
    )
