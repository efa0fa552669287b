"""Starting the dashboard in this process, and what the command line hands to it."""

import socket
import threading
import webbrowser
from dataclasses import dataclass
from typing import TYPE_CHECKING

import streamlit as st

from metricscope.assets import app_folder

if TYPE_CHECKING:
    from metricscope.project.project import Project

_EVERY_ADDRESS = ("0.0.0.0", "::")


@dataclass(frozen=True)
class Options:
    """With no `port`, the first free one from 8501 is taken.

    Visitors start on a copy of `opened`, or in the kept project whose id is `project`.
    """

    host: str = "127.0.0.1"
    port: int | None = None
    browser: bool = False
    require_token: bool = False
    opened: "Project | None" = None
    project: str | None = None


_options = Options()


def options() -> Options:
    return _options


def serve(chosen: Options) -> None:
    """Run the dashboard until it is interrupted."""
    from streamlit.web.cli import main as streamlit

    global _options
    _options = chosen
    flags = [
        f"--server.address={chosen.host}",
        *([] if chosen.port is None else [f"--server.port={chosen.port}"]),
        "--server.headless=true",
        "--browser.gatherUsageStats=false",
        "--logger.level=warning",
    ]
    streamlit(["run", str(app_folder() / "app.py"), *flags], standalone_mode=False)


def announce(token: str | None) -> None:
    """Print the link, once the port is known and listening."""
    address = link(st.get_option("server.address") or "0.0.0.0", st.get_option("server.port"))
    if token is None:
        print(f"Metricscope is at {address}")
    else:
        print(f"Metricscope is at {address}?token={token}")
        plain = " Traffic to this address is not encrypted." if address.startswith("http:") else ""
        print(f"Anyone with this link can use it.{plain}")
    print("Press Ctrl+C to stop.", flush=True)
    # A link handed to a browser shows in the list of processes, so a token is never handed over.
    if _options.browser and token is None:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()


def link(host: str, port: int) -> str:
    name = socket.gethostname() if host in _EVERY_ADDRESS else host
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    return f"{scheme}://{f'[{name}]' if ':' in name else name}:{port}{base_path()}"


def base_path() -> str:
    """`server.baseUrlPath`, with a slash at each end."""
    inner = (st.get_option("server.baseUrlPath") or "").strip("/")
    return f"/{inner}/" if inner else "/"
