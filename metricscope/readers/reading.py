"""The record of one load: the user's choices, the readers' guesses and their notes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from metrics_core import ObjectRules
from metrics_core.object_rules import CONNECTIVITIES
from metricscope.errors import Guess, InputError
from metricscope.formatting import listed
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import usual_spelling
from metricscope.study.account import Preview


def _as_spelt(typed: str, among: Sequence[str]) -> str:
    """Letter case is forgiven where it leaves no doubt."""
    alike = [name for name in among if name.casefold() == typed.casefold()]
    return alike[0] if len(alike) == 1 else typed


@dataclass
class Reading:
    """`neighbours` are names files that were used although nobody gave them.

    `origins` and `previews` become the study's.
    """

    choices: Mapping[str, str] = field(default_factory=dict)
    scheduler: str | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    origins: dict[str, str] = field(default_factory=dict)
    previews: list[Preview] = field(default_factory=list)
    guesses: dict[str, Guess] = field(default_factory=dict)
    consulted: set[str] = field(default_factory=set)
    neighbours: dict[Path | bytes, InputFile] = field(default_factory=dict)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def warn(self, text: str) -> None:
        """A note that changes what the figures mean, and so stands beside them everywhere."""
        self.note(text)
        if text not in self.warnings:
            self.warnings.append(text)

    def chosen(self, option: str, source: str | None = None) -> str | None:
        """What the user set for this source, or else for all."""
        key = f"{option}:{source}" if f"{option}:{source}" in self.choices else option
        self.consulted.add(key)
        return usual_spelling(option, self.choices[key]) if key in self.choices else None

    def choose(
        self,
        option: str,
        *,
        title: str,
        guess: str | None,
        among: Sequence[str] = (),
        why: str = "",
        source: str | None = None,
        file: str = "",
    ) -> str:
        """The user's choice or else the guess, recorded so that the Data page can offer it.

        With neither, raise an error that asks; `why` is then its cause.
        """
        key = option if source is None else f"{option}:{source}"
        chosen = self.chosen(option, source)
        value = guess if chosen is None else _as_spelt(chosen, among)
        if value is None or (among and value not in among):
            cause = why if value is None else f"{value!r} is not a possible {option}"
            options = f" to one of: {listed(among, 20)}" if among else ""
            question = Guess(key, title, None, tuple(among), cause)
            raise InputError(
                file or f"--{option}", cause, f"Set --{option}{options}.", "", question
            )
        reason = why if chosen is None else "your choice"
        self.guesses[key] = Guess(key, title, value, tuple(among), reason)
        return value

    def object_rules(self, axes: int = 2) -> ObjectRules:
        """For images, or with three `axes` for volumes."""
        among = tuple(map(str, CONNECTIVITIES[axes]))
        connectivity = (self.chosen("connectivity") or among[-1]).strip()
        if connectivity not in among:
            cause = f"{connectivity!r} is not possible for {'volumes' if axes == 3 else 'images'}"
            fix = f"Give {', '.join(among[:-1])} or {among[-1]}."
            question = Guess("connectivity", "Connectivity", None, among, cause)
            raise InputError("--connectivity", cause, fix, question=question)
        try:
            return ObjectRules(
                connectivity=int(connectivity),
                min_area=int(self.chosen("min-area") or 1),
                iou=float(self.chosen("iou") or 0.5),
            )
        except ValueError as error:
            raise InputError(
                "--min-area or --iou", str(error), "Give a number in that range."
            ) from error
