"""An unguessable id for each browser, so that its work outlives a reload."""

import re
import secrets

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "metricscope_visitor"


def visitor_id() -> str:
    """32 hex digits. A browser that refuses the cookie gets an id for this connection only."""
    cookie = st.context.cookies.get(COOKIE)
    if _is_id(cookie):
        return str(cookie)
    return str(st.session_state.setdefault(COOKIE, _new_id()))


class VisitorCookie:
    """Middleware that gives an id to a browser that has none."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or _is_id(HTTPConnection(scope).cookies.get(COOKIE)):
            await self.app(scope, receive, send)
            return

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # A proxy could hand a cached response, cookie and all, to someone else.
                if "max-age" not in headers.get("cache-control", ""):
                    headers.append("set-cookie", cookie_header(scope, COOKIE, _new_id()))
            await send(message)

        await self.app(scope, receive, send_with_cookie)


def cookie_header(scope: Scope, name: str, value: str) -> str:
    secure = "; Secure" if scope["scheme"] == "https" else ""
    return f"{name}={value}; Path=/; HttpOnly; SameSite=Lax{secure}"


def _new_id() -> str:
    return secrets.token_hex(16)


def _is_id(cookie: object) -> bool:
    return isinstance(cookie, str) and re.fullmatch("[0-9a-f]{32}", cookie) is not None
