"""`check`: whether a decision still holds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from metricscope.api import keywords
from metricscope.api.decision import decision_source
from metricscope.api.loading import Data, check_nothing_added
from metricscope.api.printing import Printed
from metricscope.api.results import frame_of, plain_document
from metricscope.api.sources import study_sources
from metricscope.api.wording import in_python, warn
from metricscope.cli import check as command
from metricscope.cli.inputs import ROLES, Held
from metricscope.cli.new_scores import decision_of
from metricscope.cli.output import terminal_progress
from metricscope.errors import InputError
from metricscope.readers.reading import Reading


class Verdicts(Printed):
    """For each label: the decision holds, is broken, or these labels cannot tell."""

    def __init__(self, checked: command.Checked) -> None:
        self._checked = checked

    @property
    def passed(self) -> bool:
        """Whether no label is broken."""
        return not self._checked.check.with_verdict("broken")

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return plain_document(self._checked.document)

    def to_frame(self) -> pd.DataFrame:
        """A row for each label, broken ones first: its `verdict`, and its figures with ranges."""
        ((model, entry),) = self._checked.document["models"].items()
        labels = {"top class": entry["single_choice"]} if "single_choice" in entry else {}
        entries = (labels | entry["labels"]).items()
        return frame_of([{"model": model, "label": name} | each["check"] for name, each in entries])

    def _describe(self) -> None:
        command.describe(self._checked)


def check(truth: Any = None, pred: Any = None, *, decision: Any = None, **options: Any) -> Verdicts:
    """Whether `decision`, a `Decision` or its file, or that of `project`, holds on live data.

    `pred` is one model's live scores, (n,) or (n, k), or its masks or detections. `truth` is for
    all of them, or for a sample: from `metricscope sample`, or drawn at random and joined by id or
    index. Both are anything that `load` takes or returns, and keywords are reading options. Where a
    recipe takes its seeds from another model, `pred` is a dict of the two, the seeds last.

    >>> import metricscope as ms
    >>> truth, scores = [0, 1] * 200, [0.1, 0.9] * 200
    >>> decision = ms.recommend(truth, scores, min_recall=0.9).decision
    >>> later = [0.1, 0.05] * 100 + [0.1, 0.9] * 100
    >>> ms.check(truth, later, decision=decision).to_frame()["verdict"][0]
    'broken'
    """
    with in_python(), terminal_progress():
        args, reading = keywords.arguments(command, options), Reading()
        if (decision is None) == (options.get("project") is None):
            raise TypeError("Give the decision to check, or else the project that has it.")
        args.decision = None if decision is None else decision_source(decision)
        if isinstance(truth, Data):
            check_nothing_added({"pred": pred, **options})
            sources = _loaded(truth, options)
        elif truth is None and pred is None:
            raise TypeError("Give truth and pred, or one table that holds both.")
        else:
            truth, pred = (None, truth) if pred is None else (truth, pred)
            kind = decision_of(args).document["kind"]
            sources = dict(study_sources(truth, pred, {**options, "kind": kind}, reading))
        if len(sources["pred"]) > 1 and not decision_of(args).has_recipe:
            raise InputError("pred", "holds several models", "Check one at a time: {NAME: scores}.")
        vars(args).update(sources)
        args.id_column = args.id_column or None
        checked = command.work(args)
    found = checked.check
    notes = [*(note for note in reading.notes if note not in reading.warnings), *found.notes]
    warnings = [*reading.warnings, *found.warnings]
    warn(warnings)
    found = replace(found, notes=tuple(notes), warnings=tuple(warnings))
    document = checked.document | {"notes": notes, "warnings": warnings}
    return Verdicts(command.Checked(found, document))


def _loaded(data: Data, options: Mapping[str, Any]) -> dict[str, Any]:
    """Its files, and the reading options that `check` has and was not given."""
    inputs = data.project.dataset.inputs
    sources: dict[str, Any] = {role: [Held(getattr(inputs, role))] for role in ROLES}
    for key, value in inputs.choices.items():
        option, _, source = key.partition(":")
        if options.get(keyword := option.replace("-", "_")) is None:
            source = source or ("truth" if option.startswith("truth-") else "")
            sources[keyword] = f"{source}={value}" if source in ("truth", "meta") else value
    return sources | {"pred": [Held(files, model) for model, files in inputs.predictions.items()]}
