"""Choices whose possible answers differ from one source to the next."""

from dataclasses import replace

from metricscope.errors import Guess
from metricscope.readers.reading import Reading


def choose_for_source(reading: Reading, guess: Guess, source: str, file: str) -> tuple[str, bool]:
    """The answer, and whether the user gave it.

    A choice made for all sources is passed over by one that has a guess and no such answer:
    `--annotation-format voc` settles a mixed folder of truth without upsetting COCO predictions.
    """
    option, key = guess.key, f"{guess.key}:{source}"
    is_given = key in reading.choices or reading.choices.get(option) in guess.among
    if guess.value is not None and not is_given:
        reading.guesses[key] = replace(guess, key=key)
        return guess.value, False
    answer = reading.choose(
        option,
        title=guess.title,
        guess=None,
        among=guess.among,
        why=guess.why,
        source=source,
        file=file,
    )
    return answer, True
