"""A family of labels, named by a pattern such as `Cards/*`."""

import glob
from collections.abc import Sequence
from fnmatch import fnmatchcase


def matching(pattern: str, labels: Sequence[str]) -> list[str]:
    """Only `*` is special, and stands for any text. A label's own name is never a pattern."""
    if pattern in labels:
        return [pattern]
    escaped = "*".join(map(glob.escape, pattern.split("*")))
    return [label for label in labels if fnmatchcase(label, escaped)]
