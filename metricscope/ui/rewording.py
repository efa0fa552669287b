"""Turns a message that was written for the command line into a control or a question."""

from typing import get_args

from metricscope.errors import Guess, InputError
from metricscope.readers.inputs import READING_OPTIONS
from metricscope.study.base import Kind
from metricscope.views.rewording import CONTROLS, FLAG


def question_of(error: InputError) -> Guess | None:
    """The error's own question, or else one for the reading option that its fix names.

    Files that were not loaded have no other controls on the Data page.
    """
    named = (flag for flag in FLAG.finditer(error.fix) if flag[1] in READING_OPTIONS)
    if error.question or not (flag := next(named, None)):
        return error.question
    option, source = flag.groups()
    key = f"{option}:{source}" if source else option
    among = get_args(Kind) if option == "kind" else ()
    return Guess(key, CONTROLS[option], None, among, READING_OPTIONS[option])
