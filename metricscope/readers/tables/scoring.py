"""Finding a model's scores in an unlabelled table, as they were found in its labelled one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from metricscope.readers.mapping import LABEL_MAP, LabelMap, parse_map
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.outputs import UNNAMED_LABEL, Output, Wanted, other_class
from metricscope.readers.tables.predictions import find_outputs, long_outputs
from metricscope.readers.tables.relabelling import has_map, relabel
from metricscope.readers.tables.table import Table
from metricscope.study.base import Study

LIVE = "live"
# These describe the labelled files, so they apply here only when set for the live source.
_OWN_OPTIONS = (
    LABEL_MAP,
    "id-column",
    "score-column",
    "pred-kind",
    "header-row",
    "sheet",
    "separator",
)


def live_reading(choices: Mapping[str, str], model: str) -> Reading:
    kept = {key: value for key, value in choices.items() if key not in _OWN_OPTIONS}
    if rule := choices.get(f"missing-scores:{model}"):  # The model saves live scores the same way.
        kept = {f"missing-scores:{LIVE}": rule, **kept}
    return Reading(kept)


@dataclass(frozen=True)
class Scoring:
    """What is known of a model's output. `columns` says what each one stood for.

    `bounded`: its scores lay from 0 to 1. `hard`: they were yes or no. `flipped`: the user made
    "no" the positive class. `id_column` is the one that the user named, if any.
    """

    model: str
    labels: tuple[str, ...]
    columns: LabelMap = field(default_factory=dict)
    bounded: bool | None = None
    hard: bool = False
    flipped: bool = False
    id_column: str = ""

    @classmethod
    def of(cls, study: Study, model: str, choices: Mapping[str, str]) -> "Scoring":
        def is_bounded() -> bool:
            each = study.item_scores(model).values()
            return not any(np.any(scores < 0) or np.any(scores > 1) for scores in each)

        return cls(
            model,
            study.labels,
            _known_map(study, model),
            study.remember(("bounded", model), is_bounded),
            study.is_hard(model),
            is_flipped(study.labels, choices),
        )

    def entry(self) -> dict[str, Any]:
        """What a decision file keeps of it."""
        return {"columns": self.columns, "bounded": self.bounded, "hard": self.hard}

    def take(self, table: Table, reading: Reading) -> Output | None:
        """The model's scores for its labels. Every model's columns are removed from the table."""
        is_array = all(name.isdigit() for name in table.columns)
        wanted = Wanted(
            tuple(map(other_class, self.labels)) if self.flipped else self.labels,
            may_guess=is_array and len(self.labels) == 1,
            is_flipped=self.flipped,
            source=LIVE,
            has_map=bool(self.columns) or has_map(reading, LIVE),
        )
        outputs = long_outputs(table, wanted, reading) or find_outputs(table, wanted, reading)
        outputs = relabel(outputs, table, wanted, reading, self.columns).outputs
        if not outputs:
            return None
        table.remove([column for output in outputs for column in output.columns])
        output = max(outputs, key=self._likeness)
        if len(outputs) > 1:
            reading.note(
                f"{table.file} holds several models; {output.name} was taken as {self.model}."
            )
        own = {label: output.scores[label] for label in self.labels if label in output.scores}
        return replace(output, scores=own)

    def is_lost(self, output: Output, reading: Reading) -> bool:
        """Whether a column that was turned round may now be read as it is, under a new name."""
        if not self.columns or has_map(reading, LIVE):
            return False
        turned = set(self.labels) - set(self.columns.values())
        is_turned = not set(self.columns.values()) <= {*self.labels, None}
        unknown = (label for label, part in output.parts.items() if part not in self.columns)
        return is_turned and not turned.isdisjoint(unknown)

    def is_unplaced(self, output: Output, reading: Reading) -> bool:
        """Whether a named class would be taken as number 1 of two, though its number is unknown."""
        label = self.labels[0]
        is_named = label not in (UNNAMED_LABEL, other_class(UNNAMED_LABEL))
        if len(self.labels) > 1 or not (is_named and self.columns) or has_map(reading, LIVE):
            return False
        ends = sorted(column.name[-1] for column in output.columns)
        return ends == ["0", "1"] and output.parts[label] not in self.columns

    def _likeness(self, output: Output) -> tuple[int, bool, bool]:
        """By name; failing that, by kind, and by being a column that the labelled file had."""
        shared = set(words.words(self.model)) & set(words.words(output.name))
        is_known = not self.columns.keys().isdisjoint(output.parts.values())
        return len(shared), output.is_hard == self.hard, is_known


def is_flipped(labels: tuple[str, ...], choices: Mapping[str, str]) -> bool:
    said = words.plain(choices.get("positive-label", ""))
    return len(labels) == 1 and said in words.NO and said != words.plain(labels[0])


def _known_map(study: Study, model: str) -> LabelMap:
    maps = {
        guess.key.partition(":")[2]: guess
        for guess in study.guesses
        if guess.key.startswith(f"{LABEL_MAP}:") and guess.key != f"{LABEL_MAP}:truth"
    }
    own = [source for source in maps if f"{model} ".startswith(f"{source} ")]
    if not own and len(maps) != 1:
        return {}
    guess = maps[max(own or maps, key=len)]
    return parse_map(guess.value or "", guess.parts, guess.among)
