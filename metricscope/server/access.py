"""Who may reach the server: this machine's browser, or anyone who holds the token."""

import ipaddress
import os
import re
import secrets
from urllib.parse import quote, urlencode, urlsplit

import streamlit as st
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from metricscope.errors import InputError
from metricscope.server.visitor import cookie_header

TOKEN_VARIABLE = "METRICSCOPE_TOKEN"
_SHORTEST_TOKEN = 16
_POLICY_VIOLATION = 1008
_NEEDS_TOKEN = (
    "This Metricscope needs its access link. Open the link, with its token, "
    "that was printed where it was started, or ask whoever started it."
)
_WRONG_HOST = (
    "This Metricscope answers only at localhost. Start it with --host to share it, "
    "or with --require-token behind a proxy."
)
_WRONG_ORIGIN = (
    "This Metricscope does not take requests from other sites. "
    "A proxy in front of it must pass on the Host header, with its port."
)


def new_token() -> str:
    return secrets.token_urlsafe(32)


def fixed_token() -> str | None:
    """The environment's. An empty one is an error, or a secret that went missing would open up."""
    token = os.environ.get(TOKEN_VARIABLE)
    if token is None or re.fullmatch(f"[A-Za-z0-9._~-]{{{_SHORTEST_TOKEN},}}", token):
        return token
    raise InputError(
        TOKEN_VARIABLE,
        f"is not {_SHORTEST_TOKEN} or more letters, digits and the signs . _ ~ -",
        "Make one with `openssl rand -hex 32`, or unset it for a new token at each start.",
    )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class AccessCheck:
    """Middleware ahead of every route, so that none is exempt.

    With no token, the Host must be loopback, which stops DNS rebinding. With one, any Host will
    do: a rebound name has no cookie.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = None if scope["type"] == "lifespan" else self._intercept(HTTPConnection(scope))
        if answer is None:
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose(_POLICY_VIOLATION)(scope, receive, send)
        else:
            await answer(scope, receive, send)

    def _intercept(self, request: HTTPConnection) -> Response | None:
        if not _is_same_origin(request):
            return _refusal(_WRONG_ORIGIN)
        if self.token is None:
            return None if is_loopback(_host_name(request)) else _refusal(_WRONG_HOST)
        if self._is_token(request.query_params.get("token", "")):
            return self._swap_for_cookie(request, self.token)
        if self._is_token(request.cookies.get(_cookie_name(request), "")):
            return None
        return _refusal(_NEEDS_TOKEN)

    def _is_token(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(errors="replace"), str(self.token).encode())

    def _swap_for_cookie(self, request: HTTPConnection, token: str) -> Response:
        """The address bar and the history are left without the token."""
        kept = urlencode(
            [pair for pair in request.query_params.multi_items() if pair[0] != "token"]
        )
        # Two leading slashes would name another site.
        path = "/" + quote(request.scope["path"].lstrip("/"))
        headers = {
            "Set-Cookie": cookie_header(request.scope, _cookie_name(request), token),
            "Cache-Control": "no-store",
        }
        return RedirectResponse(f"{path}?{kept}" if kept else path, 303, headers)


def _refusal(reason: str) -> Response:
    return PlainTextResponse(reason, 403, {"Cache-Control": "no-store"})


def _cookie_name(request: HTTPConnection) -> str:
    """Browsers share cookies between ports, and each server has its own token."""
    return f"metricscope_access_{request.scope['server'][1]}"


def _host_name(request: HTTPConnection) -> str:
    try:
        return urlsplit("//" + request.headers.get("host", "")).hostname or ""
    except ValueError:
        return ""


def _is_same_origin(request: HTTPConnection) -> bool:
    """Streamlit alone would trust every local port, and ask the internet for our address."""
    origin = request.headers.get("origin")
    return (
        origin is None
        or origin.partition("://")[2] == request.headers.get("host")
        or origin in st.get_option("server.corsAllowedOrigins")
    )
