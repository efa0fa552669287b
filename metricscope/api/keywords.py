"""A command's flags as keywords, checked by the command's own parser."""

import difflib
import importlib
import os
from argparse import Action, ArgumentError, ArgumentParser, Namespace
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from types import ModuleType
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from metricscope.api.sources import table_source
from metricscope.cli import new_scores
from metricscope.cli.inputs import ROLES
from metricscope.errors import InputError
from metricscope.readers.inputs import READING_OPTIONS
from metricscope.readers.mapping import LABEL_MAP, map_text

_SOURCE_METAVARS = ("PATH", "[NAME=]PATH", "FILE")
_DATA = ("pred", "live", "decision", *ROLES)
_SEVERAL = (list, tuple, np.ndarray, pd.Index)


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError("The keywords", message, "Correct them.")


@cache
def _declared(
    declare: Callable[[ArgumentParser], None],
) -> tuple[ArgumentParser, dict[str, Action]]:
    parser = _Parser(add_help=False, allow_abbrev=False, exit_on_error=False)
    declare(parser)
    # Python has its own ways to give the data, and every result comes back without `--out`.
    for group in parser._mutually_exclusive_groups:
        group.required = False
    for action in parser._actions:
        action.required = action.required and not _names_file(action)
    flags = {each.option_strings[-1]: each for each in parser._actions if each.option_strings}
    return parser, {flag[2:].replace("-", "_"): flags[flag] for flag in flags if flag != "--json"}


@cache
def known_flags() -> frozenset[str]:
    """Those of every command that Python has a function for, without their dashes."""
    names = ("evaluate", "recommend", "audit", "report", "check")
    commands = (importlib.import_module(f"metricscope.cli.{name}") for name in names)
    return frozenset(
        word.replace("_", "-") for each in commands for word in _declared(each.add_arguments)[1]
    )


def _names_file(action: Action) -> bool:
    return action.metavar in _SOURCE_METAVARS


def arguments(command: ModuleType, options: Mapping[str, Any]) -> Namespace:
    """What the command would have been given. None stands for a keyword that was left out.

    The study's files, live scores and a decision are left for the caller to fill in.
    """
    return _parsed(command.add_arguments, options)


def _parsed(declare: Callable[[ArgumentParser], None], options: Mapping[str, Any]) -> Namespace:
    parser, actions = _declared(declare)
    words: list[str] = []
    tables: dict[str, Any] = {}
    for keyword, value in options.items():
        if keyword not in actions:
            raise _unknown(keyword, actions)
        if value is None or keyword in _DATA:
            continue
        action = actions[keyword]
        if not _names_file(action) or isinstance(value, str | os.PathLike):
            words += _words(keyword, action, value)
        elif action.type is None:
            source = table_source(value, keyword)
            tables[keyword] = [source] if isinstance(action.default, list) else source
        else:
            raise TypeError(f"{keyword} takes a path, not a {type(value).__name__}.")
    try:
        return Namespace(**vars(parser.parse_args(words)) | tables)
    except ArgumentError as error:
        raise InputError(str(error.argument_name), error.message, "Correct it.") from error


def choices(options: Mapping[str, Any], of_masks: bool = False) -> dict[str, str]:
    """Keywords that may only be reading options, as `Inputs.choices` holds them."""
    if odd := options.keys() & {"decision", "pred", "project"}:
        raise TypeError(f"There is no keyword {odd.pop()!r} here.")
    declare = new_scores.add_applying_arguments if of_masks else new_scores.add_decision_arguments
    return new_scores.reading_choices(_parsed(declare, options), of_masks)


def _unknown(keyword: str, known: Collection[str]) -> TypeError:
    near = difflib.get_close_matches(keyword, known, 1)
    hint = f"Did you mean {near[0]}?" if near else f"Use one of: {', '.join(known)}."
    return TypeError(f"There is no keyword {keyword!r} here. {hint}")


def _words(keyword: str, action: Action, value: Any) -> list[str]:
    flag = action.option_strings[-1]
    if action.nargs == 0:
        if not isinstance(value, bool | np.bool_):
            raise TypeError(f"{keyword} takes True or False, not {value!r}.")
        return [flag] if value else []
    texts = list(_texts(flag[2:], action, value))
    is_by_name = isinstance(value, Mapping | pd.Series) and flag[2:] != LABEL_MAP
    is_repeatable = isinstance(action.default, list)
    if not is_repeatable and (len(texts) != 1 or is_by_name):
        raise TypeError(f"{keyword} takes one value, not a {type(value).__name__}.")
    return [f"{flag}={text}" for text in texts]


def _texts(flag: str, action: Action, value: Any) -> Iterator[str]:
    """A text for each time that the flag would be typed."""
    form = str(action.metavar)
    if isinstance(value, Mapping | pd.Series):
        pairs = dict(value.items())
        if flag == LABEL_MAP and not any(isinstance(each, Mapping) for each in pairs.values()):
            yield map_text({str(k): None if v is None else str(v) for k, v in pairs.items()})
            return
        for name, inner in pairs.items():
            for text in () if inner is None else _texts(flag, action, inner):
                yield text if name is None else f"{name}={text}"
    elif not isinstance(value, _SEVERAL) or getattr(value, "ndim", 1) == 0:
        yield _text(value)
    elif flag == "group":
        raise TypeError('group names a column of meta, as in meta={"site": sites}, group="site".')
    elif ":" in form:
        yield ":".join(map(_text, value))
    elif flag in READING_OPTIONS or "," in form:
        yield ",".join(map(_text, value))
    elif form.startswith("[LABEL=]"):
        # As on the command line, the last would win for every label.
        keyword = flag.replace("-", "_")
        raise TypeError(f"{keyword} takes one value for all labels, or a dict by label.")
    else:
        yield from map(_text, value)


def _text(value: Any) -> str:
    """A float is written in full, so that the parser gets the same number back."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.item()
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(os.fspath(value) if isinstance(value, os.PathLike) else value)
