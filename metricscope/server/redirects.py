"""Redirects that hold behind a proxy, which may have taken a prefix off the path."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class RelativeRedirects:
    """Middleware that makes each redirect within the server relative: ours and Streamlit's."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_relative(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if "location" in headers:
                    headers["location"] = _relative(headers["location"], scope)
            await send(message)

        await self.app(scope, receive, send_relative)


def _relative(location: str, request: Scope) -> str:
    target = urlsplit(location)
    if target.netloc not in ("", Headers(scope=request).get("host")) or target.path[:1] != "/":
        return location
    to_root = "../" * (request["raw_path"].count(b"/") - 1) or "./"
    return target._replace(scheme="", netloc="", path=to_root + target.path[1:]).geturl()
