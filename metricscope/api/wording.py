"""Messages are written for the command line. This makes them name Python's keywords."""

import inspect
import re
import shlex
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from metricscope import errors
from metricscope.api.keywords import known_flags


class InputError(errors.InputError, ValueError):
    """The data or a keyword cannot be used. It gives the place, the cause and the fix."""


class InputWarning(UserWarning):
    """Something about the data changes what the figures mean."""


_PHRASES = {
    r"--(pred|live) NAME=PATH": r"\1={NAME: ...}",
    r"(--[a-z-]*kind) to (labels|masks|classes|binary)\b": r"\1 '\2'",
    r"\(--group ([^\s']+)\)": r"(--group '\1')",
    r"set the kind to (labels|masks)\b": r"set --kind '\1'",
    r"\bLABEL=X\b": "{LABEL: X}",
}
# A flag, and what can only be its value: quoted, a pair, a usual answer, or before an "if".
_FLAG = re.compile(
    r"(?<![\w-])--([a-z][a-z-]*)(?![\w-])"
    r"(?: ((?:'[^']*'|\"'\")+|[^\s=']+=[^\s)]*[^\s).,]|(?:yes|no|none|soft)\b|\S+(?= if )))?"
)


def with_keywords(message: str) -> str:
    for phrase, instead in _PHRASES.items():
        message = re.sub(phrase, instead, message)
    return _FLAG.sub(_as_keyword, message)


def _as_keyword(found: re.Match[str]) -> str:
    flag, value = found.groups("")
    if flag not in known_flags():
        return found[0]
    text = "".join(shlex.split(value)) if value.startswith("'") else value
    return f"{flag.replace('-', '_')}={repr(text) if value else ''}"


@contextmanager
def in_python() -> Iterator[None]:
    """Bad input inside it raises the public error, which names keywords."""
    try:
        yield
    except InputError:
        raise
    except errors.InputError as error:
        file, cause, fix = map(with_keywords, (error.file, error.cause, error.fix))
        file = re.sub(r"=(?=$|,| )", "", file) if error.file.startswith("--") else file
        raise InputError(file, cause, fix, error.place, error.question) from None


def warn(messages: Iterable[str]) -> None:
    """As from the line that called the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("metricscope."):
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(with_keywords(message), InputWarning, level)
