"""This week's scores, read as the decision's were."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from metrics_core.arrays import FloatArray, IntArray
from metricscope.check.load import Load, live_load
from metricscope.check.terms import Terms
from metricscope.decide.record import Decision
from metricscope.decide.routing import Router
from metricscope.decide.spot import Routing
from metricscope.errors import InputError
from metricscope.readers.files import Files
from metricscope.readers.groups import NO_GROUP
from metricscope.readers.reading import Reading
from metricscope.readers.tables.ids import choose_ids
from metricscope.readers.tables.joining import item_names
from metricscope.readers.tables.metadata import choose_text_column, typed_frame
from metricscope.readers.tables.opening import open_tables
from metricscope.readers.tables.scoring import LIVE
from metricscope.study.base import group_numbers

_TEXT = "text-column"


@dataclass(frozen=True, eq=False)
class Scored:
    """`ids` are all different: a repeat has a number after it, and shares its first's group."""

    name: str
    ids: pd.Index
    scores: Mapping[str, FloatArray]
    texts: "pd.Series[str] | None" = None
    groups: IntArray | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Live:
    """Live scores under a decision."""

    terms: Terms
    scored: Scored

    @cached_property
    def routing(self) -> Routing:
        return Routing(self.scored.scores, self.terms.model, self.terms.settings)

    @cached_property
    def load(self) -> Load:
        return live_load(self.terms, self.routing)


def check_has_rows(decision: Decision) -> None:
    if not decision.of_rows:
        cause = f"was made for {decision.document['kind']}, and only rows can be sampled"
        fix = "Label some images in full, and check the decision on those."
        raise InputError(decision.name, cause, fix)


def read_scored(terms: Terms, files: Files, meta: Files, choices: Mapping[str, str]) -> Scored:
    """`meta` may hold the rows' texts. `choices` overrule the decision's reading options."""
    check_has_rows(terms.decision)
    parts = (key.partition(":") for key in sorted(choices))
    own = {o: choices[o + c + s] for o, c, s in parts if s in ("", terms.model, LIVE)}
    router, stored = Router.of(terms.decision, terms.model, own), terms.decision.choices
    new = router.read(files)
    ids, table = pd.Index(new.ids.to_pandas()), new.meta(router.reading)
    if meta:
        added = _read_meta(meta, ids, new.rest.id is not None, Reading(choices))
        table = pd.concat([added, table.drop(columns=added.columns, errors="ignore")], axis=1)
    # The labelled file's column of text may not be in this one.
    wanted = own.get(_TEXT) or (stored[_TEXT] if stored.get(_TEXT) in table else None)
    text = choose_text_column(table, Reading({_TEXT: wanted} if wanted else {}))
    group = own.get("group") or stored.get("group", NO_GROUP)
    if (groups := group_numbers(table, group)) is None and group != NO_GROUP:
        router.reading.note(f"{new.rest.file} has no column {group}, so no rows were grouped.")
    if not ids.is_unique:
        groups = pd.factorize(ids)[0].astype(np.int64) if groups is None else groups
        earlier = pd.Series(0, ids).groupby(level=0).cumcount()
        ids = pd.Index([f"{name} ({n + 1})" if n else name for name, n in earlier.items()])
    texts = None if text is None else table[text]
    return Scored(new.rest.file, ids, new.scores, texts, groups, tuple(router.reading.notes))


def _read_meta(files: Files, ids: pd.Index, has_ids: bool, reading: Reading) -> pd.DataFrame:
    table = open_tables(files, reading, "meta")
    choose_ids([table], reading)
    own, frame = pd.Index(item_names(table).to_pandas()), typed_frame([table], len(table), reading)
    if not has_ids or table.id is None:
        if len(own) != len(ids):
            cause = f"has {len(own):,} rows for {len(ids):,} scored ones, and they share no ids"
            raise InputError(table.file, cause, "Give both tables a column called id.")
        return frame
    if not ids.isin(own).any():
        cause = f"has none of the ids of the scores, such as {ids[0]}"
        raise InputError(table.file, cause, "Give the texts of the same rows.")
    by_id: pd.DataFrame = frame.set_axis(own)[~own.duplicated()]
    return by_id.reindex(ids).reset_index(drop=True)
