"""The one error that bad input raises."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Guess:
    """One decision about how to read the files, which the user can overrule.

    `key` is its entry in `Inputs.choices`. `value` is None where the reader could not decide.
    With no `among`, any text may be given. With `parts`, the value is a mapping (see
    `readers.mapping`) that gives each part one of `among`. In a question, `answers` holds the
    likely values, each with the words that describe it.
    """

    key: str
    title: str
    value: str | None
    among: tuple[str, ...] = ()
    why: str = ""
    parts: tuple[str, ...] = ()
    answers: tuple[tuple[str, str], ...] = ()


class InputError(Exception):
    """Something the user can fix. With a `question`, the browser offers a picker for it."""

    def __init__(
        self, file: str, cause: str, fix: str, place: str = "", question: Guess | None = None
    ) -> None:
        super().__init__(file, cause, fix, place, question)
        self.file, self.cause, self.fix, self.place = file, cause, fix, place
        self.question = question

    def __str__(self) -> str:
        where = f"{self.file}, {self.place}" if self.place else self.file
        return f"{where}: {self.cause.rstrip('.')}. {self.fix}"
