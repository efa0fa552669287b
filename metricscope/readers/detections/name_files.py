"""Files that give names to class numbers: data.yaml, or one name to a line."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from metricscope.errors import InputError
from metricscope.readers.decoding import decoded
from metricscope.readers.files import InputFile
from metricscope.readers.formats import NAMES, YAML
from metricscope.readers.normal_form import composed

MAX_NAMES_BYTES = 4 * 1024**2
_LISTS = ("classes", "labels", "names", "predefined_classes", "class_names", "_classes")


def is_names_file(file: InputFile) -> bool:
    return _is_names_file_name(file.name)


def _is_names_file_name(name: str) -> bool:
    path = PurePosixPath(name.lower())
    return path.suffix in (*NAMES.suffixes, *YAML.suffixes) or (
        path.suffix == ".txt" and path.stem in _LISTS
    )


def read_names(file: InputFile) -> dict[int, str]:
    """Names by class number; none for a YAML file about something else."""
    if file.size > MAX_NAMES_BYTES:
        raise InputError(file.name, "is too large for a list of names", "Give one name to a line.")
    text = decoded(file.read(), file.encoding)
    if file.suffix in YAML.suffixes:
        return _yaml_names(file.name, text)
    lines = [line.strip() for line in text.strip().splitlines()]
    return dict(enumerate(line for line in lines if line))


def names_files_near(file: InputFile) -> Iterator[list[InputFile]]:
    """Those in the file's folder, then in each of the two above.

    An upload has no neighbours, and an imported file only those that came with it.
    """
    if not (file.local and isinstance(file.location, Path)):
        for _, level in groupby(sorted(file.near, key=_depth), _depth):
            yield [replace(each, encoding=file.encoding) for each in level]
        return
    for depth, folder in enumerate(Path(os.path.abspath(file.location)).parents[:3]):
        try:
            names = sorted(filter(_is_names_file_name, os.listdir(folder)))
        except OSError:
            return
        paths = (folder / name for name in names if os.path.isfile(folder / name))
        yield [InputFile("../" * depth + path.name, path, encoding=file.encoding) for path in paths]


def _depth(neighbour: InputFile) -> int:
    return neighbour.name.count("../")


def _yaml_names(file_name: str, text: str) -> dict[int, str]:
    fix = "List the classes under `names:`, as in `0: person`."
    try:
        # This loader builds only text, lists and mappings, so `no` and `007` stay as typed.
        document: Any = yaml.load(text, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"line {mark.line + 1}" if mark else ""
        raise InputError(file_name, "is not valid YAML", fix, place) from error
    names = document.get("names") if isinstance(document, dict) else None
    if isinstance(names, list):
        names = {str(index): name for index, name in enumerate(names)}
    if not isinstance(names, dict):
        return {}
    for key, name in names.items():
        if not (key.isdecimal() and len(key) < 10 and isinstance(name, str) and name.strip()):
            raise InputError(file_name, f"class {key:.40} lacks a number or a name", fix)
    return {int(key): composed(name.strip()) for key, name in names.items()}
