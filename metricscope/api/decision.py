"""A decision in Python: saved, loaded, and applied to new scores."""

import copy
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metrics_core.policy import Policy, Zone
from metrics_core.recipes import Recipe
from metricscope.api import keywords
from metricscope.api.documents import json_file
from metricscope.api.instances import objects_of
from metricscope.api.printing import Printed
from metricscope.api.routing import routed
from metricscope.api.wording import in_python
from metricscope.cli import output
from metricscope.cli.destination import check_destination, save
from metricscope.cli.inputs import Held, Source, read_decision_from
from metricscope.decide.recipe_words import recipe_text
from metricscope.decide.record import Decision as Record
from metricscope.decide.routing import UNDECIDED, ZONE_NAMES
from metricscope.errors import InputError
from metricscope.formatting import threshold_text
from metricscope.readers.files import InputFile


class Decision(Printed):
    """What to do with each label's scores. It comes from `recommend(...).decision` or `load`.

    >>> import metricscope as ms
    >>> decision = ms.recommend([0] * 60 + [1] * 40, [0.1] * 60 + [0.8] * 40).decision
    >>> decision.apply([0.05, 0.9]).tolist()
    [False, True]
    """

    def __init__(self, record: Record) -> None:
        self._record = record

    @classmethod
    def load(cls, source: "str | os.PathLike[str] | Mapping[str, Any]") -> "Decision":
        """From the path of a decision file, or from what `to_dict` returned."""
        with in_python():
            return cls(read_decision_from(decision_source(source)))

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Write the JSON file that `--decision` and the dashboard read."""
        target = Path(path).expanduser()
        with in_python():
            if target.suffix.lower() == ".csv":
                fix = "Name it .json. For a table, use to_frame(), or --out in recommend."
                raise InputError(str(path), "would hold JSON", fix)
            check_destination(target)
            save(target, self._record.to_json())

    def to_dict(self) -> dict[str, Any]:
        """The content of the decision file."""
        return copy.deepcopy(dict(self._record.document))

    def to_frame(self) -> pd.DataFrame:
        """A row for each model and label: act from `threshold`, and review from `review`.

        If any has a recipe, its keys are further columns.
        """
        has_recipe = self._record.has_recipe
        return pd.DataFrame(
            {"model": model, "label": label, "threshold": policy.threshold}
            | {"review": np.nan if policy.review is None else policy.review}
            | (asdict(policy.recipe or Recipe()) if has_recipe else {})
            for model, label, policy in self._policies()
        )

    def apply(
        self,
        scores: Any,
        labels: str | Sequence[str] | None = None,
        *,
        model: str | None = None,
        **options: Any,
    ) -> Any:
        """True where `score >= threshold`. A decision that has people review gives `route`'s words.

        `scores` are read as the labelled ones were: (n,) for one label, or (n, 2) from
        `predict_proba`; (n, k) for k labels; or a frame or a path with a column for each label.
        For masks and detections they are an array of any shape, or a list or a dict of arrays;
        any classes are on the last axis, and `labels` gives their order unless they are 0, 1, 2.
        `labels` names the one label, or that of each column, where only some are given. `model`
        chooses among several, and `options` are reading options such as `score_column`.

        The result is of the same kind as `scores`, with the same index and column names.
        A decision with a recipe gives what `objects` does.
        """
        if self._record.has_recipe:
            if labels is not None:
                raise TypeError("With a recipe, masks are read as the labelled ones: no labels=.")
            return self.objects(scores, model=model, **options)
        if self._record.document["format"] > 1:
            return self.route(scores, labels, model=model, **options)

        def flags(zones: np.ndarray) -> np.ndarray:
            if (zones == UNDECIDED).any():
                fix = "Use route(), which leaves them blank, or --missing-scores 'rank lowest'."
                raise InputError("scores", "some are missing, so are neither yes nor no", fix)
            return np.asarray(zones == Zone.ACT)

        with in_python():
            return routed(self._record, scores, labels, model, keywords.choices(options), flags)

    def route(
        self,
        scores: Any,
        labels: str | Sequence[str] | None = None,
        *,
        model: str | None = None,
        **options: Any,
    ) -> Any:
        """As `apply`, but always "act", "review" or "ignore", as `metricscope apply` writes."""
        words = np.array(ZONE_NAMES, dtype=object).take
        with in_python():
            return routed(self._record, scores, labels, model, keywords.choices(options), words)

    def objects(self, scores: Any, *, model: str | None = None, **options: Any) -> Any:
        """The instance masks that `metricscope apply` writes: 0, and objects numbered from 1.

        `scores` are one mask or volume, a stack, a list or a dict of them, or a path. The result
        is the same, or for a path a dict by image; with several labels, a mask is a dict by label.
        Where a recipe takes its seeds from another model, give a dict of the two, the seeds last.
        """
        with in_python():
            return objects_of(self._record, scores, model, keywords.choices(options, of_masks=True))

    def _policies(self) -> list[tuple[str, str, Policy]]:
        document = self._record.document
        models = document["models"]
        if choice := document.get("single_choice"):
            models = {model: {"top class": entry} for model, entry in choice["models"].items()}
        return [
            (model, label, Policy.from_entry(entry))
            for model, entries in models.items()
            for label, entry in entries.items()
        ]

    def _describe(self) -> None:
        if self._record.has_recipe:
            dot = self._record.dot
            rows = [
                [
                    model,
                    label,
                    recipe_text(policy.recipe, dot(model)),
                    threshold_text(policy.threshold),
                ]
                for model, label, policy in self._policies()
            ]
            output.print_table(["Model", "Label", "Objects are", "Threshold"], rows, text_columns=3)
            return
        rows = [
            [model, label, threshold_text(act), "" if np.isnan(review) else threshold_text(review)]
            for model, label, act, review in self.to_frame().itertuples(index=False)
        ]
        width = 4 if any(row[3] for row in rows) else 3
        headings = ["Model", "Label", "Act from", "Review from"]
        output.print_table(headings[:width], [row[:width] for row in rows], text_columns=2)


def decision_source(given: Any) -> Source:
    """The value of `--decision`, from a decision, advice that has one, a dict or a path."""
    given = getattr(given, "decision", given)
    if isinstance(given, Decision):
        return Held((InputFile(given._record.name, given._record.to_json()),))
    if isinstance(given, Mapping):
        return Held((json_file(given, "decision"),))
    if not isinstance(given, str | os.PathLike):
        raise TypeError(f"A decision is a Decision, a dict or a path, not {type(given).__name__}.")
    return os.fsdecode(given)
