"""Fills the report's template."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from typing import Any

from metrics_core.measures import AP, Needs
from metricscope.assets import asset, filled, script
from metricscope.audit.run import audit
from metricscope.catalogue import title_of
from metricscope.decide.compare import Comparison, compare
from metricscope.decide.record import decision_json
from metricscope.decide.saving import in_place
from metricscope.decide.single_choice import advise_choice, is_on, outcome
from metricscope.decide.single_choice_story import LABELS_ALONE
from metricscope.decide.story import kept_recipe_note, live_rate_note, total_text
from metricscope.decide.totals import totals
from metricscope.decide.wording import money_range, period
from metricscope.exports import csv_bytes
from metricscope.formatting import decimal, money, plural, threshold_text, whole
from metricscope.glossary import TERMS
from metricscope.project.project import Project
from metricscope.report.decision import decision_table, people_lines
from metricscope.report.views import report_data
from metricscope.study.base import Study
from metricscope.study.images import CAUSES
from metricscope.views.alone import alone_note
from metricscope.views.ranking import model_lines
from metricscope.views.rewording import without_flags
from metricscope.views.subject import Subject


@dataclass(frozen=True)
class Contents:
    """The slider opens on the first model and on `label`. `examples` adds text and images."""

    title: str
    models: Sequence[str]
    label: str
    examples: bool = False


def build_report(study: Study, project: Project, contents: Contents) -> bytes:
    settings, choices = project.settings, project.choices
    data = report_data(study, contents.models, project, contents.examples)
    page = filled(
        "report.html",
        money=lambda value: money(value, settings.currency),
        threshold=threshold_text,
        whole=whole,
        base64=lambda content: base64.b64encode(content).decode(),
        contents=contents,
        study=study,
        reworded=lambda note: without_flags(note, study.guesses),
        left=lambda mistakes: decimal(mistakes, int(settings.review.accuracy < 1)),
        labels_alone=LABELS_ALONE if is_on(study, settings) else "",
        choices=choices,
        synthetic=project.dataset.example,
        size=plural(len(study.ids), study.nouns.item),
        unit=study.nouns.unit_name(settings.unit) if study.units else "",
        volume=settings.volume,
        period=period(settings, study),
        live_rates=live_rate_note(study, settings),
        money_range=lambda low, high: money_range(low, high, settings.currency),
        models=[_model(study, name, project) for name in contents.models],
        comparison=_comparison(study, contents, project),
        currency=settings.currency,
        decision=decision_json(study, settings, choices),
        terms=_terms(study, project),
        data=data,
        sliding=[
            not Subject(study, model, label, settings).fixed
            for model in contents.models
            for label in study.labels
        ],
        today=date.today().isoformat(),
        version=version("metricscope"),
        styles=asset("view.css") + asset("report.css"),
        script=script("report.js"),
    )
    return page.encode()


def _terms(study: Study, project: Project) -> dict[str, str]:
    display, purpose = project.display, project.settings.purpose
    shown = {
        *display.shown("threshold", study.measures, purpose),
        *display.shown("comparison", study.measures, purpose),
    }
    names = {"Threshold": "threshold", "False alarm": "false_alarm", "Miss": "miss"}
    names |= {cause.title(): cause for cause in CAUSES if Needs.MATCHING in study.has}
    names |= {title_of(each): each.key for each in study.measures if each in shown or each is AP}
    return {name: TERMS[term] for name, term in (names | {"Range": "interval"}).items()}


def _comparison(study: Study, contents: Contents, project: Project) -> Comparison | None:
    """It ranks every model of the study, so it goes in only when they all do."""
    if not len(contents.models) == len(study.models) > 1:
        return None
    label = None if len(study.labels) > 1 else contents.label
    return compare(study, label, project.settings, project.display)


def _choice(study: Study, model: str, project: Project) -> dict[str, Any] | None:
    if not is_on(study, settings := project.settings):
        return None
    advice = advise_choice(study, model, settings)
    return {**advice.headline(), "in_use": outcome(study, model, settings)}


def _model(study: Study, model: str, project: Project) -> dict[str, Any]:
    settings, live = project.settings, project.live_sample(study, model)
    table = decision_table(study, model, settings)
    advised = table["recommended"].notna()
    return {
        "name": model,
        "rows": list(table.assign(advised=advised).itertuples()),
        "lines": model_lines(study, model, project),
        "people": people_lines(study, model, settings),
        "banded": "band" in table,
        "recipes": kept_recipe_note(study, model, settings),
        "choice": _choice(study, model, project),
        "alone": alone_note(study, model, settings),
        "csv": csv_bytes(table),
        "differing": sum(not in_place(study, model, label, settings) for label in study.labels),
        "lead": table["advice"][0] if len(table) == 1 else total_text(study, model, settings),
        "totals": totals(study, model, settings),
        "audit": audit(study, model, settings, live),
    }
