"""Which label each score column or class number stands for: guessed, or said by the user."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import replace

from metricscope.errors import Guess, InputError
from metricscope.formatting import listed
from metricscope.readers.reading import Reading

LABEL_MAP, AS_READ = "label-map", "as-read"
# Each part's label, or None for a part that is not used.
LabelMap = Mapping[str, str | None]


def map_text(mapping: LabelMap) -> str:
    """As the flag takes it: `FROM=TO` pairs in one CSV row, so a name may hold a comma."""
    text = io.StringIO()
    csv.writer(text).writerow(f"{part}={label or ''}" for part, label in mapping.items())
    return text.getvalue().removesuffix("\r\n")


def _by_number(typed: str, parts: Sequence[str]) -> str:
    """`0` and `LABEL_0` stand for `score.LABEL_0`, if no other part ends that way."""
    ending = [part for part in parts if part.endswith((f"_{typed}", f".{typed}"))]
    return ending[0] if len(ending) == 1 and typed[-1:].isdigit() else typed


def parse_map(text: str, parts: Sequence[str], among: Sequence[str]) -> dict[str, str | None]:
    """Raises ValueError, in words for the user. Either name may itself hold `=`."""
    try:
        pairs = [pair for row in csv.reader(io.StringIO(text)) for pair in row]
    except csv.Error as error:
        raise ValueError(f"it is not a list of pairs ({error})") from error
    mapping: dict[str, str | None] = {}
    for pair in pairs:
        halves = [(pair[:at], pair[at + 1 :]) for at, sign in enumerate(pair) if sign == "="]
        halves += [(part.strip(), label.strip()) for part, label in halves]
        if not any(part in parts for part, _ in halves):
            halves = [(_by_number(part, parts), label) for part, label in halves]
        if not (named := [half for half in halves if half[0] in parts]):
            raise ValueError(f"{pair!r} does not start with one of {listed(parts, 20)} and =")
        if not (whole := [half for half in named if half[1] in among or not half[1]]):
            raise ValueError(f"{named[0][1]!r} is not one of the labels {listed(among, 20)}")
        part, label = whole[0][0], whole[0][1] or None
        if mapping.setdefault(part, label) != label:
            raise ValueError(f"{part!r} is given two labels")
    return mapping


def choose_map(
    reading: Reading,
    source: str,
    *,
    title: str,
    guess: LabelMap,
    among: Sequence[str],
    why: str,
    file: str,
    ask: bool = False,
) -> dict[str, str | None]:
    """The `guess` as the user has overruled it, recorded so that the Data page can offer it.

    A part that the user leaves out keeps its guess, unless that label was given to another. With
    `ask`, the guess is not good enough to go on with, and `why` is the cause of an error.
    """
    chosen, mapping = reading.chosen(LABEL_MAP, source), dict(guess)
    offer = Guess(f"{LABEL_MAP}:{source}", title, map_text(guess), (*among,), why, (*guess,))
    example = map_text(dict(zip(list(guess)[:2], among, strict=False)))
    fix = f"Say which is which, as in --{LABEL_MAP} '{example}'."
    if chosen is None and ask:
        raise InputError(file, why, fix, question=offer)
    if chosen not in (None, AS_READ):
        try:
            given = parse_map(str(chosen), offer.parts, among)
        except ValueError as error:
            raise InputError(f"--{LABEL_MAP}", str(error), fix, file, offer) from error
        taken = set(given.values())
        mapping = {part: None if old in taken else old for part, old in guess.items()} | given
    reason = why if chosen is None else "your choice"
    reading.guesses[offer.key] = replace(offer, value=map_text(mapping), why=reason)
    return mapping
