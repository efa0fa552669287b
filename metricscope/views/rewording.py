"""Messages are written for the command line. This makes them name the dashboard's controls."""

import re
from collections.abc import Iterable

from metricscope.errors import Guess
from metricscope.formatting import capitalised
from metricscope.readers.inputs import READING_OPTIONS

UPLOADERS = {
    "pred": "Model",
    "truth": "Truth",
    "images": "Photos",
    "meta": "Metadata",
    "valid": "Valid regions",
    "names": "Class names or colour legend",
}
CONTROLS = {
    **{option: capitalised(option.replace("-", " ")) for option in READING_OPTIONS},
    **UPLOADERS,
    "live": "Add live data",
    "scheduler": "The Dask cluster",
}
_COMMANDS = {
    r" or from `metricscope [^`]*`": "",
    r"give the folder to `metricscope open`": "load it with “Choose whole folders”",
    r" \(--pred NAME=PATH\)": " on the Data page",
    r"\(--group .+\), or --group none": "(--group), or choose none",
}
# A flag, with the SOURCE=PLACEHOLDER that may follow it.
FLAG = re.compile(rf"(?<![\w-])--({'|'.join(CONTROLS)})(?![\w-])(?: (\w+)=[A-Z]+\b)?")


def without_flags(message: object, guesses: Iterable[Guess] = ()) -> str:
    """An option is called by the title of its control, if that is the only one among `guesses`."""
    titles: dict[str, set[str]] = {}
    for guess in guesses:
        titles.setdefault(guess.key.partition(":")[0], set()).add(guess.title)
    names = CONTROLS | {option: own.pop() for option, own in titles.items() if len(own) == 1}
    text = str(message)
    for command, instead in _COMMANDS.items():
        text = re.sub(command, instead, text)
    return FLAG.sub(lambda flag: f"“{names[flag[1]]}”", text)
