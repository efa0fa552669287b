"""Messages are written for the command line. This makes them name the dashboard's controls."""

import re
from collections.abc import Iterable
from typing import get_args

from metricscope.errors import Guess, InputError
from metricscope.formatting import capitalised
from metricscope.readers.inputs import READING_OPTIONS
from metricscope.study.base import Kind

UPLOADERS = {
    "pred": "Model",
    "truth": "Truth",
    "images": "Photos",
    "meta": "Metadata",
    "valid": "Valid regions",
    "names": "Class names or colour legend",
}
_CONTROLS = {
    **{option: capitalised(option.replace("-", " ")) for option in READING_OPTIONS},
    **UPLOADERS,
    "live": "Add live data",
    "scheduler": "The Dask cluster",
}
_COMMANDS = {
    r" or from `metricscope [^`]*`": "",
    r"give the folder to `metricscope open`": "load it with “Choose whole folders”",
    r" \(--pred NAME=PATH\)": " on the Data page",
}
# A flag, with the SOURCE=PLACEHOLDER that may follow it.
_FLAG = re.compile(rf"(?<![\w-])--({'|'.join(_CONTROLS)})(?![\w-])(?: (\w+)=[A-Z]+\b)?")


def without_flags(message: object, guesses: Iterable[Guess] = ()) -> str:
    """An option is called by the title of its control, if that is the only one among `guesses`."""
    titles: dict[str, set[str]] = {}
    for guess in guesses:
        titles.setdefault(guess.key.partition(":")[0], set()).add(guess.title)
    names = _CONTROLS | {option: own.pop() for option, own in titles.items() if len(own) == 1}
    text = str(message)
    for command, instead in _COMMANDS.items():
        text = re.sub(command, instead, text)
    return _FLAG.sub(lambda flag: f"“{names[flag[1]]}”", text)


def question_of(error: InputError) -> Guess | None:
    """The error's own question, or else one for the reading option that its fix names.

    Files that were not loaded have no other controls on the Data page.
    """
    named = (flag for flag in _FLAG.finditer(error.fix) if flag[1] in READING_OPTIONS)
    if error.question or not (flag := next(named, None)):
        return error.question
    option, source = flag.groups()
    key = f"{option}:{source}" if source else option
    among = get_args(Kind) if option == "kind" else ()
    return Guess(key, _CONTROLS[option], None, among, READING_OPTIONS[option])
