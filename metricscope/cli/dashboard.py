"""`metricscope` with no command: the dashboard."""

import socket
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING

from metricscope.errors import InputError

if TYPE_CHECKING:
    from metricscope.project.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("server")
    group.add_argument(
        "--port", type=_port, metavar="N", help="default: the first free one from 8501"
    )
    group.add_argument("--no-browser", action="store_true", help="do not open a browser")
    group.add_argument(
        "--host",
        default="127.0.0.1",
        metavar="ADDRESS",
        help="listen here; any address but loopback needs the printed link's token",
    )
    group.add_argument(
        "--require-token", action="store_true", help="ask for the token on loopback too"
    )


def run(
    args: Namespace, load: Callable[[], "Project | None"] = lambda: None, project: str | None = None
) -> int:
    from metricscope.server import access, launch

    access.fixed_token()  # A bad one is refused before any data is read.
    check_address(args.host, args.port)
    launch.serve(
        launch.Options(
            args.host, args.port, not args.no_browser, args.require_token, load(), project
        )
    )
    return 0


def check_address(host: str, port: int | None) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port or 0), family=family).close()
    except OSError as error:
        raise InputError(
            host if port is None else f"{host}, port {port}",
            f"cannot be listened on ({str(error.strerror).partition(' (')[0]})",
            "Give a free --port, and a --host that is an address of this machine.",
        ) from error


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 65535):
        raise ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)
