"""What the functions return: a command's JSON document, and other ways to look at it."""

import copy
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from metrics_core.policy import Policy
from metricscope.api import figures
from metricscope.api.decision import Decision
from metricscope.api.figures import Charts
from metricscope.api.printing import Printed
from metricscope.api.wording import in_python, with_keywords
from metricscope.cli import audit, evaluate, output, recommend
from metricscope.cli.destination import check_destination, save
from metricscope.decide.recommendation import apply_everywhere
from metricscope.decide.record import Decision as Record
from metricscope.documents.audit import FINDING_KEYS
from metricscope.documents.evaluation import Document
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.project.project import Project, files_in
from metricscope.project.settings import Settings
from metricscope.study.base import Study
from metricscope.views.subject import Subject

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def plain_document(document: Document) -> Document:
    """A copy, whose notes name keywords."""
    notes = {key: [*map(with_keywords, document.get(key, ()))] for key in ("notes", "warnings")}
    return copy.deepcopy(document | {key: notes[key] for key in notes if key in document})


def flat(entry: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested keys are joined, as in `objects_found`. A policy's threshold may be infinite."""
    for key, value in entry.items():
        if isinstance(value, Mapping):
            yield from flat(value, f"{prefix}{key}_")
        elif key == "threshold" and value is None and entry.get("action"):
            yield prefix + key, Policy.from_entry(entry).threshold
        else:
            yield prefix + key, copy.deepcopy(value)


def frame_of(rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """What is undefined is NaN."""
    frame = pd.DataFrame([dict(flat(row)) for row in rows])
    return frame.astype({name: float for name in frame.columns if frame[name].isna().all()})


class Result(Printed):
    def __init__(self, document: Document, project: Project, study: Study) -> None:
        self._document, self._project, self._study = document, project, study

    @cached_property
    def _study(self) -> Study:
        """A result is pickled without its study, which is read again if it is needed."""
        return self._project.study()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_study"}

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return plain_document(self._document)

    def figure(
        self, name: str | None = None, *, model: str | None = None, label: str | None = None
    ) -> "Figure":
        """One of `figures`, by default the first."""
        with in_python():
            charts, subject, of = self._charts(model, label)
            chart = charts[_one_of("chart", name, list(charts))]()
            return figures.plotly_figure(chart, subject, of)

    def figures(self, *, model: str | None = None, label: str | None = None) -> "dict[str, Figure]":
        """Plotly figures by name, such as "pr"; by default of the first model and label."""
        with in_python():
            charts, subject, of = self._charts(model, label)
            return {
                name: figures.plotly_figure(draw(), subject, of) for name, draw in charts.items()
            }

    @property
    def _in_use(self) -> Settings:
        return self._project.settings

    def _subject(self, model: str | None, label: str | None) -> Subject:
        study, display = self._study, replace(self._project.display, log_odds=False)
        model, label = _one_of("model", model, study.models), _one_of("label", label, study.labels)
        return Subject(study, model, label, self._in_use, display=display)

    def _charts(self, model: str | None, label: str | None) -> tuple[Charts, Subject, str]:
        subject = self._subject(model, label)
        return figures.threshold_charts(subject), subject, f"{subject.model}, {subject.label}"

    def _introduce(self) -> None:
        """A column of truth and one of scores need no word on how they were read."""
        study = self._study
        is_held = all(isinstance(each.location, bytes) for each in files_in(self._project.dataset))
        if not is_held or len(study.labels) > 1 or len(study.meta.columns) or study.warnings:
            output.print_reading(study)

    def _by_label(self) -> Iterator[tuple[dict[str, str], Document]]:
        for model, entry in self._document["models"].items():
            for label, each in entry["labels"].items():
                yield {"model": model, "label": label}, each


def _one_of(noun: str, name: object, among: Sequence[str]) -> str:
    if name is not None and str(name) not in among:
        raise InputError(str(name), f"is not a {noun} here", f"Use one of: {listed(among, 50)}.")
    return among[0] if name is None else str(name)


class Evaluation(Result):
    """The figures at the thresholds given."""

    @property
    def passed(self) -> bool:
        """Whether every bound in `require` holds."""
        return all(each["passed"] for each in self._document["requirements"])

    def to_frame(self) -> pd.DataFrame:
        """A row for each model and label, with its figures."""
        return frame_of([names | entry for names, entry in self._by_label()])

    def _describe(self) -> None:
        self._introduce()
        evaluate.describe(self._document, self._project, self._study)


class Advice(Result):
    """A recommendation for each label. Its charts are at the recommended thresholds."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each model and label: its `status`, `threshold`, `cost` and the rest.

        A single choice has one row for each model.
        """
        if self._project.settings.single_choice:
            models = self._document["models"].items()
            advised = {model: entry["single_choice"]["recommended"] for model, entry in models}
            return frame_of([{"model": m, "label": "top class"} | advised[m] for m in advised])
        return frame_of([names | entry["recommended"] for names, entry in self._by_label()])

    @cached_property
    def decision(self) -> Decision:
        """The recommendations, ready to save and to apply."""
        return Decision(Record.of(self._study, self._in_use, self._project.choices))

    @cached_property
    def _in_use(self) -> Settings:
        decided = copy.deepcopy(self._project.settings)
        apply_everywhere(self._study, decided)
        return decided

    def _charts(self, model: str | None, label: str | None) -> tuple[Charts, Subject, str]:
        charts, subject, of = super()._charts(model, label)
        return dict(sorted(charts.items(), key=lambda each: each[0] != "cost")), subject, of

    def _describe(self) -> None:
        self._introduce()
        recommend.describe(self._document, self._project, self._study)


class Audit(Result):
    """Each model's rating and findings. Its charts are of all labels, unless one is named."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each finding, with its model."""
        models = self._document["models"].items()
        rows = [{"model": name} | each for name, entry in models for each in entry["findings"]]
        return pd.DataFrame(copy.deepcopy(rows), columns=["model", *FINDING_KEYS])

    def _charts(self, model: str | None, label: str | None) -> tuple[Charts, Subject, str]:
        subject = self._subject(model, label)
        if label is None and len(self._study.labels) > 1:
            return figures.audit_charts(subject, None), subject, subject.model
        of = f"{subject.model}, {subject.label}"
        return figures.audit_charts(subject, subject.label), subject, of

    def _describe(self) -> None:
        self._introduce()
        audit.describe(self._document, self._project, self._study)


class Report(Advice):
    """A page in which the slider works. Its figures and frame are those of `recommend`."""

    def __init__(self, document: Document, project: Project, study: Study, html: str) -> None:
        super().__init__(document, project, study)
        self.html = html

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Write the page, which needs no other file and no network."""
        with in_python():
            check_destination(target := Path(path).expanduser())
            save(target, self.html.encode())

    @cached_property
    def _in_use(self) -> Settings:
        return self._project.settings

    def __repr__(self) -> str:
        size = f"A report of {len(self.html) / 1e6:.1f} MB; save(path) writes it."
        return f"{size}\n\n{super().__repr__()}"

    def _repr_html_(self) -> str:
        rights = "allow-scripts allow-downloads allow-modals"
        size = "width:100%;height:800px;border:0"
        frame = f'title="Report" sandbox="{rights}" style="{size}" srcdoc="{escape(self.html)}"'
        return f"<iframe {frame}></iframe>"
