"""The app's scripts and styles, for the dashboard, the report and a notebook alike."""

import base64
import re
import zlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment, StrictUndefined

_IMPORT = re.compile(r'^import .* from "\./(.+)";\n', re.MULTILINE)
_NAMED_EXPORT = re.compile(r"^export (?!default)", re.MULTILINE)


def app_folder() -> Path:
    """Where app.py, pages/ and assets/ are: inside the installed package, or the checkout."""
    package = Path(__file__).resolve().parent
    return package / "_app" if (package / "_app").is_dir() else package.parent


def plotly_bundle() -> Path:
    package = find_spec("plotly")
    assert package is not None
    return Path(str(package.origin)).parent / "package_data" / "plotly.min.js"


def packed(content: bytes) -> str:
    """Text that `inflate` in assets/dom.js reads back."""
    return base64.b64encode(zlib.compress(content)).decode()


@cache
def packed_plotly() -> str:
    return packed(plotly_bundle().read_bytes())


@cache
def asset(name: str) -> str:
    return (app_folder() / "assets" / name).read_text(encoding="utf-8")


def filled(template: str, **values: object) -> str:
    """An HTML template, in which every value is escaped."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.from_string(asset(template)).render(**values)


@cache
def script(entry: str) -> str:
    """A module and those it imports as one, since a component and a report are single files.

    The modules then share a scope, so their top-level names must differ.
    """
    joined: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in joined:
            for imported in _IMPORT.findall(asset(name)):
                add(imported)
            joined[name] = _NAMED_EXPORT.sub("", _IMPORT.sub("", asset(name)))

    add(entry)
    return "\n".join(joined.values())
