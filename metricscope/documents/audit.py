"""An evaluation, with each model's rating, findings and next steps."""

from collections.abc import Mapping

from metricscope.audit.findings import Finding, items_of
from metricscope.audit.run import audit
from metricscope.documents.evaluation import Document, evaluation
from metricscope.formatting import jsonable
from metricscope.project.settings import Settings
from metricscope.study.base import Study
from metricscope.study.live import LiveSample

FINDING_KEYS = ("check", "status", "label", "column", "level", "message", "labels", "p")


def _entry(study: Study, settings: Settings, finding: Finding) -> Document:
    entry: Document = jsonable({key: getattr(finding, key) for key in FINDING_KEYS})
    return entry | {"items": study.ids[items_of(study, settings, finding)].astype(str).tolist()}


def audits(study: Study, settings: Settings, live: Mapping[str, LiveSample]) -> Document:
    """`live` is by model."""
    document = evaluation(study, settings)
    document["floor"] = settings.floor
    document["notes"] += [note for sample in live.values() for note in sample.notes]
    for model, figures in document["models"].items():
        checked = audit(study, model, settings, live.get(model))
        factors = {
            each.key: {"title": each.title, "score": each.score, "evidence": each.evidence}
            for each in checked.rating.factors
        }
        findings = [_entry(study, settings, each) for each in checked.findings]
        figures["rating"] = vars(checked.rating) | {"factors": factors}
        figures["findings"], figures["next_steps"] = findings, [*checked.next_steps]
    return document
