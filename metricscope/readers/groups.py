"""The metadata column that groups items which are not independent."""

import math
import shlex
from dataclasses import replace

import pandas as pd

from metricscope.errors import InputError
from metricscope.formatting import joined
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.study.base import Study, group_numbers

NO_GROUP = "none"
# What `metricscope perturb` says of each copy that it makes.
STRESS_COLUMNS = ("source", "kind", "strength")

_GROUPS = words.vocabulary(
    "thread conversation dialog dialogue chat session visit encounter patient participant donor"
    " specimen slide household user customer client author speaker video clip recording"
)
# With only a few values, these are kinds of item: `group` may be A and B, and `source` web or app.
_PERHAPS = words.vocabulary(
    "group cluster subject case study series scan sequence scene track well plate account family"
    " person document doc source src parent original orig image img photo id uid uuid guid"
)
_FILLERS = words.vocabulary("no nr num number name key code ref hash idx index file filename path")
_FEWEST, _FEWEST_PERHAPS = 3, 20
_MOST_OFFERED = 3
_LEAST_REPEATED, _SAMPLE = 0.05, 200


def choose_group(study: Study, meta: pd.DataFrame, reading: Reading) -> str | None:
    """A likely column is offered, and assumed only in a stress set. `study` has no group yet."""
    answer = reading.chosen("group")
    if meta.columns.empty:
        if answer not in (None, NO_GROUP):
            raise InputError(
                "--group",
                f"there is no metadata, so no column {answer!r}",
                "Add a table that has this column (--meta).",
            )
        return None
    is_stressed = is_stress_set(meta)
    offered = [] if answer or is_stressed else list(meta.columns)
    likely = [name for name in offered if _looks_like_group(name, meta, study)]
    doubt = f"{joined(likely, last='or')} may group related items"
    why = f"you have not said, but {doubt}" if likely else "items are taken to be independent"
    column = reading.choose(
        "group",
        title="The column that groups related items",
        guess=STRESS_COLUMNS[0] if is_stressed else NO_GROUP,
        among=tuple(dict.fromkeys([NO_GROUP, *likely, *meta.columns])),
        why="these are copies of the same photos" if is_stressed else why,
    )
    if likely:
        answers = [(name, f"group by {name}") for name in likely[:_MOST_OFFERED]]
        answers.append((NO_GROUP, "none: they are independent"))
        reading.guesses["group"] = replace(reading.guesses["group"], answers=tuple(answers))
        reading.warn(
            f"The ranges and promises assume independent {study.nouns.item}s, but the column "
            f"{doubt}: choose it as the group (--group {shlex.quote(likely[0])}), or --group none."
        )
    if column == NO_GROUP:
        return None
    if blank := int(meta[column].isna().sum()):
        reading.note(f"{column} is blank for {blank:,} of the items; each is a group of its own.")
    elif meta[column].nunique() == 1:
        reading.note(f"{column} has one value, so all the items are in one group.")
    return column


def is_stress_set(meta: pd.DataFrame) -> bool:
    """Whether each source has a row for every one of several kinds and strengths, or nearly."""
    if not set(STRESS_COLUMNS) <= set(meta.columns):
        return False
    described = meta[list(STRESS_COLUMNS)]
    sources, *conditions = described.nunique()
    is_full = 2 * len(meta) > sources * math.prod(conditions)
    return is_full and min(conditions) > 1 and not described.duplicated().any()


def _fewest_values(name: str) -> int | None:
    """How many values a column of this name needs to be a group; None if it cannot be one."""
    telling = [word for word in words.words(name) if word not in _FILLERS]
    if telling and (_GROUPS | _PERHAPS).issuperset(telling):
        is_sure = not _GROUPS.isdisjoint(telling) and telling[-1] not in ("group", "source")
        is_origin = len(telling) > 1 and telling[0] in ("source", "src", "parent", "original")
        return _FEWEST if is_sure or is_origin else _FEWEST_PERHAPS
    is_key = words.words(name)[-1] in words.ID and not words.has(name, words.TRUTH | words.MODEL)
    return _FEWEST_PERHAPS if is_key else None


def _looks_like_group(name: str, meta: pd.DataFrame, study: Study) -> bool:
    """By name and by shape: codes that recur, and that join items which are not yet one unit."""
    fewest, cells = _fewest_values(name), meta[name]
    if fewest is None or name == study.text_column or cells.dtype.kind not in "Oiuf":
        return False
    sample = cells.dropna().head(_SAMPLE)
    if cells.dtype.kind == "f" and (sample % 1 != 0).any():
        return False
    if cells.nunique() < fewest or sample.astype(str).str.count(" ").mean() > 2:
        return False
    groups = group_numbers(meta, name)
    assert groups is not None
    return bool(groups.max() + 1 <= (1 - _LEAST_REPEATED) * (study.item_units().max() + 1))
