"""Sending new scores where a decision says: to be acted on, reviewed or ignored."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from metrics_core.decide.top_class import TopClass
from metrics_core.policy import Zones
from metricscope.decide.record import Decision
from metricscope.errors import InputError
from metricscope.project.settings import TOP_CLASS, Settings
from metricscope.readers.files import Files
from metricscope.readers.mapping import LABEL_MAP
from metricscope.readers.reading import Reading
from metricscope.readers.tables.new_scores import NewScores, read_new_scores, stream_new_scores
from metricscope.readers.tables.scoring import LIVE, Scoring, is_flipped, live_reading

# In place of a zone, for a score that is missing and was left out.
UNDECIDED = -1
# By zone. UNDECIDED takes the last.
ZONE_NAMES = ("ignore", "review", "act", "")


@dataclass(frozen=True, eq=False)
class Router:
    """One model of a decision. `reading` gathers the notes on what it has read."""

    scoring: Scoring
    settings: Settings
    reading: Reading

    @classmethod
    def of(
        cls, decision: Decision, name: str, choices: Mapping[str, str] = MappingProxyType({})
    ) -> "Router":
        """`name` is that of the new scores' model, and `choices` are reading options for them."""
        if not decision.of_rows:
            cause = (
                f"was made for {decision.document['kind']}, and only rows of scores can be routed"
            )
            fix = "For arrays of scores, call the decision's apply in Python."
            raise InputError(decision.name, cause, fix)
        model, stored = decision.stored_model(name), decision.choices
        own = {f"{key.partition(':')[0]}:{LIVE}": value for key, value in choices.items()}
        labels, known = tuple(decision.document["labels"]), decision.document.get("scoring", {})
        if model not in known:
            # An older decision has only the user's own words on what the columns stand for.
            for option in (LABEL_MAP, "score-column", "pred-kind"):
                if said := stored.get(f"{option}:{model}", stored.get(option)):
                    own.setdefault(f"{option}:{LIVE}", said)
        facts = {key: known[model][key] for key in Scoring("", ()).entry() if model in known}
        facts["id_column"] = stored.get(f"id-column:{model}", stored.get("id-column", ""))
        scoring = Scoring(model, labels, flipped=is_flipped(labels, stored), **facts)
        reading = live_reading({**stored, **choices, **own}, model)
        return cls(scoring, decision.settings(), reading)

    @property
    def model(self) -> str:
        return self.scoring.model

    @property
    def labels(self) -> tuple[str, ...]:
        return self.scoring.labels

    def read(self, files: Files) -> NewScores:
        return read_new_scores(files, self.scoring, self.reading)

    def stream(self, files: Files, whole: Callable[[], Files]) -> Iterator[NewScores]:
        return stream_new_scores(files, self.scoring, self.reading, whole)

    def zones(self, new: NewScores) -> Zones:
        """Rows by labels. A row that a single choice defers is in review for every class."""
        columns = [new.scores[label] for label in self.labels]
        if self.settings.single_choice:
            return TopClass.of(columns).zones(self.settings.policy(self.model, TOP_CLASS))
        zones = np.empty((len(new), len(columns)), dtype=np.int8, order="F")
        for place, (label, scores) in enumerate(zip(self.labels, columns, strict=True)):
            zones[:, place] = self.settings.policy(self.model, label).zones(scores)
            zones[np.isnan(scores), place] = UNDECIDED
        return zones
