"""What was read, in a form that the user can hold against their files."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preview:
    """A table's first rows as they were written, and in plain words each column's role."""

    file: str
    columns: tuple[str, ...]
    roles: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
