"""Text files that give one object to a line."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

from metricscope.errors import InputError
from metricscope.readers.detections.text import head, text_of
from metricscope.readers.files import Files, InputFile

CONFIDENCE_COLUMN, CONFIDENCE_TITLE = "confidence-column", "Column of the confidence"
LAST, SECOND, NO_CONFIDENCE = "last", "second", "none"
_SAMPLE_FILES, _SAMPLE_LINES = 100, 100
T = TypeVar("T")


def lines_of(text: str) -> Iterator[tuple[int, list[str]]]:
    """The number and the words of each line that is neither blank nor a comment."""
    for index, line in enumerate(text.splitlines(), 1):
        if content := line.partition("#")[0].strip(" \t\x1a\xa0"):
            yield index, _words(content)


def _words(line: str) -> list[str]:
    """A comma is a decimal point where spaces or semicolons already part the values."""
    if "," not in line and ";" not in line:
        return line.split()
    words = [word.strip(",") for word in line.replace(";", " ").split()]
    if len(words) < 5:
        return line.replace(",", " ").split()
    return [word.replace(",", ".") for word in words if word]


def read_lines(file: InputFile, read: Callable[[list[str]], T], fix: str) -> list[T]:
    values = []
    for index, words in lines_of(text_of(file)):
        try:
            values.append(read(words))
        except ValueError as error:
            raise InputError(file.name, str(error), fix, f"line {index}") from error
    return values


def sample_lines(files: Files, read: Callable[[list[str]], T]) -> list[list[T]]:
    """The first lines of files from all over the set. The full reading reports the faulty ones."""
    filled = [file for file in files if head(file, 64).strip()]
    sample = []
    for file in filled[:: max(1, len(filled) // _SAMPLE_FILES)]:
        with suppress(InputError):
            sample.append(read_lines(file, read, "")[:_SAMPLE_LINES])
    return sample
