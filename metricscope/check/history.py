"""The checks that a project keeps."""

import hashlib
import math
from dataclasses import replace
from datetime import UTC, datetime

from metricscope.check.results import Check
from metricscope.check.terms import UNKNOWN
from metricscope.project.checks import KeptCheck, KeptFigure
from metricscope.project.project import Project
from metricscope.readers.files import Files


def keep(project: Project, check: Check, live: Files) -> None:
    """One for each model and set of live files: checking those again brings it up to date."""
    digests = [check.terms.model, *sorted(file.digest() for file in live)]
    key = hashlib.sha256("\n".join(digests).encode()).hexdigest()[:16]
    kept, earlier = _summary(check), project.checks.get(key)
    project.checks[key] = replace(kept, made=earlier.made) if earlier else kept


def checks_of(project: Project, model: str) -> dict[str, KeptCheck]:
    """By key, oldest first."""
    own = (pair for pair in project.checks.items() if pair[1].model == model)
    return dict(sorted(own, key=lambda pair: pair[1].made.timestamp()))


def _summary(check: Check) -> KeptCheck:
    figures = tuple(
        KeptFigure(
            label.label,
            ruling.term.measure,
            ruling.verdict,
            *(
                float(number) if math.isfinite(number) else None
                for number in (ruling.term.limit, *label.figures.get(ruling.term.measure, UNKNOWN))
            ),
        )
        for label in check.labels
        for ruling in label.rulings
    )
    verdicts = {label.label: label.verdict for label in check.labels}
    now = datetime.now(UTC)
    return KeptCheck(now, check.terms.model, check.live, check.labelled, verdicts, figures)
