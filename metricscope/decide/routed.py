"""The file that says where each new row goes, and its totals."""

import csv
import io
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from metrics_core.policy import Zone
from metricscope.decide.routing import ZONE_NAMES, Router
from metricscope.exports import without_formulas
from metricscope.formatting import plural
from metricscope.readers.tables.new_scores import NewScores

FORMAT = 1


@dataclass(frozen=True)
class Routed:
    """`reviewed` counts a row once, however many labels send it."""

    model: str
    rows: int
    reviewed: int
    labels: dict[str, dict[str, int]]
    notes: list[str]

    def entry(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}


def write_routes(router: Router, blocks: Iterable[NewScores], stream: BinaryIO) -> Routed:
    """Plain UTF-8 for a program to read, so ids are kept as they are unless they are formulas."""
    heading = io.StringIO()
    labels = without_formulas(pa.chunked_array([router.labels], pa.large_string())).to_pylist()
    csv.writer(heading, lineterminator="\n").writerow(["id", *labels])
    stream.write(heading.getvalue().encode())
    names, counts = pa.array(ZONE_NAMES), np.zeros((len(Zone), len(labels)), dtype=np.int64)
    rows = reviewed = guarded = 0
    for block in blocks:
        zones, ids = router.zones(block), without_formulas(block.ids)
        columns = [ids, *(names.take(column % len(names)) for column in zones.T)]
        is_plain = not pc.any(pc.match_substring_regex(ids, r'[",\r\n]')).as_py()
        options = arrow_csv.WriteOptions(
            include_header=False, quoting_style="none" if is_plain else "needed"
        )
        arrow_csv.write_csv(pa.table(columns, names=["id", *labels]), stream, options)
        counts += [np.count_nonzero(zones == zone, axis=0) for zone in Zone]
        rows, reviewed = rows + len(block), reviewed + int((zones == Zone.REVIEW).any(axis=1).sum())
        guarded += pc.sum(pc.not_equal(ids, block.ids), min_count=0).as_py()
        origin = block.rest.id
    notes = [
        f"The ids are from the column {origin.name}."
        if origin is not None
        else "No column identifies the rows, so they are numbered from 1; --id-column names one.",
        *router.reading.notes,
    ]
    if guarded:
        notes.append(
            f"An apostrophe was put before {plural(guarded, 'id')} that a spreadsheet would run "
            "as a formula."
        )
    by_label = {
        label: {ZONE_NAMES[zone]: int(own[zone]) for zone in reversed(Zone)}
        for label, own in zip(router.labels, counts.T, strict=True)
    }
    return Routed(router.model, rows, reviewed, by_label, notes)
