"""The decision file: writing it, reading it back, and applying it to other data."""

import codecs
import json
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import orjson
import pandas as pd

from metrics_core.decide.advice import check_goal
from metrics_core.decide.apply import DECISION_FORMATS, DECISION_TYPE
from metrics_core.policy import Policy
from metricscope.decide.recommendation import HEADLINE_KEYS, recommend
from metricscope.decide.schema import RULE, SCHEMA
from metricscope.errors import Guess, InputError
from metricscope.exports import csv_bytes
from metricscope.formatting import jsonable, listed
from metricscope.project.settings import Goal, LabelSettings, Review, Settings
from metricscope.readers.files import InputFile
from metricscope.readers.normal_form import composed
from metricscope.study.base import Study

MAX_DECISION_BYTES = 100 * 1024**2
_EXPORT_AGAIN = "Use the JSON file from the Decide page or from `metricscope recommend --out`."


def _label_entry(settings: LabelSettings) -> dict[str, Any]:
    costs = {"cost_fp": settings.cost_fp, "cost_fn": settings.cost_fn}
    return {**costs, "goal": settings.goal.entry(), "prevalence": settings.prevalence}


def _model_entry(study: Study, model: str, label: str, settings: Settings) -> dict[str, Any]:
    policy, advice = settings.policy(model, label), recommend(study, model, label, settings)
    return {
        **policy.entry(),
        "counts": asdict(study.counts(model, label, policy, settings.unit)),
        "recommended": {key: getattr(advice, key) for key in HEADLINE_KEYS},
    }


def _document(study: Study, settings: Settings, choices: Mapping[str, str]) -> Any:
    banded = any(settings.has_band(model, study.labels) for model in study.models)
    return jsonable(
        {
            "type": DECISION_TYPE,
            # An older release must refuse what it would misapply, and can read the rest.
            "format": 2 if banded else 1,
            "kind": study.kind,
            "rule": RULE,
            "items": len(study.ids),
            "volume": settings.volume,
            "currency": settings.currency,
            "unit": settings.unit,
            "floor": settings.floor,
            **({} if settings.today is None else {"today": settings.today}),
            **({} if settings.review == Review() else {"review": asdict(settings.review)}),
            "reading": choices,
            "digests": study.digests,
            "labels": {label: _label_entry(settings.label(label)) for label in study.labels},
            "models": {
                model: {name: _model_entry(study, model, name, settings) for name in study.labels}
                for model in study.models
            },
        }
    )


def decision_json(study: Study, settings: Settings, choices: Mapping[str, str]) -> bytes:
    """The thresholds now in use, for every model. `choices` are the user's reading options."""
    text = json.dumps(_document(study, settings, choices), indent=2, ensure_ascii=False)
    return f"{text}\n".encode(errors="replace")


def decision_csv(study: Study, settings: Settings, choices: Mapping[str, str]) -> bytes:
    """The same for a spreadsheet, with a row for each model and label."""
    document = _document(study, settings, choices)
    shared = {key: document[key] for key in ("rule", "volume", "currency", "unit", "format")}
    rows = []
    for model, entries in document["models"].items():
        for label, entry in entries.items():
            priced = document["labels"][label]
            rows.append(
                {"model": model, "label": label}
                | {key: entry[key] for key in ("action", "threshold")}
                | {key: priced[key] for key in ("cost_fp", "cost_fn", "prevalence")}
                | {"goal": priced["goal"]["kind"], "target": priced["goal"]["target"]}
                | entry["counts"]
                | {f"recommended_{key}": value for key, value in entry["recommended"].items()}
                | shared
                | {"reading": "; ".join(f"{key}={value}" for key, value in choices.items())}
                | {"truth_sha256": study.digests.get("truth")}
                | {"pred_sha256": study.digests.get(f"pred:{model}")}
            )
    return csv_bytes(pd.DataFrame(rows))


@dataclass(frozen=True)
class Decision:
    """A decision file that has been checked. `name` is the file's.

    `pairs` is the user's choice of a stored model for each loaded one, where their names differ.
    """

    name: str
    document: Mapping[str, Any]
    pairs: Mapping[str, str] = field(default_factory=dict)

    @property
    def choices(self) -> dict[str, str]:
        """The reading options, as keys of `Inputs.choices`."""
        return dict(self.document["reading"])

    def choices_for(self, models: Collection[str]) -> dict[str, str]:
        """The same, with a model's own options following it to its new name, or left behind."""
        pairs = self._pair_models(models)
        choices: dict[str, str] = {}
        for key, value in self.choices.items():
            option, _, source = key.partition(":")
            if source in self.document["models"]:
                choices |= {f"{option}:{new}": value for new, old in pairs.items() if old == source}
            else:
                choices[key] = value
        return choices

    def settings_for(self, study: Study) -> tuple[Settings, list[str]]:
        """The decision as settings for this study, and notes on whatever did not match."""
        document = self.document
        self.check_kind(study)
        models, labels = self._pair_models(study.models), self._pair_labels(study.labels)
        settings = Settings(
            **{key: document[key] for key in ("volume", "currency", "unit", "floor")}
        )
        team = document.get("review", {})
        settings.review = Review(**{key: team[key] for key in asdict(Review()) if key in team})
        if document.get("today") in study.models:
            settings.today = document["today"]
        for label, stored in labels.items():
            entry = document["labels"][stored]
            settings.labels[label] = LabelSettings(
                cost_fp=float(entry["cost_fp"]),
                cost_fn=float(entry["cost_fn"]),
                goal=Goal(
                    entry["goal"]["kind"], entry["goal"]["target"], entry["goal"].get("recall")
                ),
                prevalence=entry["prevalence"],
            )
            for model, old in models.items():
                settings.policies[model, label] = Policy.from_entry(document["models"][old][stored])
        notes = self._mismatches("model", models, study.models)
        return settings, notes + self._mismatches("label", labels, study.labels)

    def check_kind(self, study: Study) -> None:
        if (kind := self.document["kind"]) != study.kind:
            cause = f"was made for {kind}, but these files hold {study.kind}"
            raise InputError(self.name, cause, "Use a decision that was made on the same kind.")

    def made_on(self, study: Study) -> bool:
        """Whether these are the very files that the decision was made on."""
        return sorted(study.digests.values()) == sorted(self.document["digests"].values())

    def _pair_models(self, models: Collection[str]) -> dict[str, str]:
        stored = self.document["models"]
        if same := dict(self.pairs) or {model: model for model in models if model in stored}:
            return same
        if len(stored) == 1:
            return dict.fromkeys(models, next(iter(stored)))
        raise InputError(
            self.name,
            f"has thresholds for the models {listed(stored)}, and none for {listed(models)}",
            "Give the predictions one of those names (--pred NAME=PATH).",
            question=Guess(
                "models", "Whose thresholds each model takes", None, (*stored,), parts=(*models,)
            ),
        )

    def _pair_labels(self, labels: Collection[str]) -> dict[str, str]:
        stored = self.document["labels"]
        if same := {label: label for label in labels if label in stored}:
            return same
        if len(stored) == len(labels) == 1:
            return dict(zip(labels, stored, strict=True))
        raise InputError(
            self.name,
            f"has the labels {listed(stored)}, but these files have {listed(labels)}",
            "Rename the labels to match, or use the decision that was made for these.",
        )

    def _mismatches(
        self, noun: str, pairs: Mapping[str, str], loaded: Collection[str]
    ) -> list[str]:
        notes = [
            f"The {noun} {new} takes the thresholds that {self.name} has for {old}."
            for new, old in pairs.items()
            if new != old
        ]
        if new_names := [name for name in loaded if name not in pairs]:
            notes.append(
                f"{self.name} has no threshold for the {noun} {listed(new_names, 20)}, "
                f"so the default of {Policy().threshold} applies."
            )
        used = set(pairs.values())
        if absent := [name for name in self.document[f"{noun}s"] if name not in used]:
            notes.append(f"These files lack the {noun} {listed(absent, 20)} of {self.name}.")
        return notes


def _parse(file: InputFile) -> dict[str, Any]:
    if file.size > MAX_DECISION_BYTES:
        raise InputError(file.name, "is too large to be a decision file", _EXPORT_AGAIN)
    try:
        document = orjson.loads(file.read().removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        place = f"line {error.lineno}"
        raise InputError(file.name, "is not valid JSON", _EXPORT_AGAIN, place) from error
    if not isinstance(document, dict) or document.get("type") != DECISION_TYPE:
        raise InputError(file.name, "is not a Metricscope decision file", _EXPORT_AGAIN)
    if (stated := document.get("format")) not in DECISION_FORMATS:
        cause = f"has format {stated!r:.20}; this release reads up to {DECISION_FORMATS[-1]}"
        raise InputError(file.name, cause, "Upgrade Metricscope, or export the decision again.")
    return {key: _composed(value) for key, value in document.items()}


def _composed(value: Any, depth: int = 3) -> Any:
    """Names as the readers spell them. Two that would become one are both kept as they are."""
    if isinstance(value, dict) and depth:
        counts = Counter(map(composed, value))
        return {
            composed(key) if counts[composed(key)] == 1 else key: _composed(inner, depth - 1)
            for key, inner in value.items()
        }
    return composed(value) if isinstance(value, str) else value


def read_decision(file: InputFile) -> Decision:
    from jsonschema import Draft202012Validator

    def fault(cause: str, *path: object) -> InputError:
        place = " > ".join(map(str, path))
        return InputError(file.name, cause, "Correct it, or export the decision again.", place)

    document = _parse(file)
    if error := next(Draft202012Validator(SCHEMA).iter_errors(document), None):
        raise fault(error.message[-200:], *error.absolute_path)
    for label, entry in document["labels"].items():
        try:
            check_goal(entry["goal"]["kind"], entry["goal"]["target"])
        except ValueError as wrong:
            raise fault(str(wrong), "labels", label, "goal") from wrong
    for model, entries in document["models"].items():
        if odd := sorted(entries.keys() ^ document["labels"].keys()):
            raise fault(f"{listed(odd)} must be both here and under labels", "models", model)
    return Decision(file.name, document)
