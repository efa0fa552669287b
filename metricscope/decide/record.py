"""The decision file: writing it, reading it back, and applying it to other data."""

import codecs
import json
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import orjson
import pandas as pd

from metrics_core.decide.advice import check_goal
from metrics_core.decide.apply import DECISION_FORMATS, DECISION_TYPE
from metrics_core.policy import Policy
from metrics_core.recipes import Recipe
from metricscope.decide.decision_document import decision_document
from metricscope.decide.schema import SCHEMA
from metricscope.errors import Guess, InputError
from metricscope.exports import csv_bytes
from metricscope.formatting import listed
from metricscope.project.settings import TOP_CLASS, Goal, LabelSettings, Review, Settings
from metricscope.readers.files import InputFile
from metricscope.readers.masks.recorded import Recorded
from metricscope.readers.normal_form import composed
from metricscope.study.base import Study

MAX_DECISION_BYTES = 100 * 1024**2
_EXPORT_AGAIN = "Use the JSON file from the Decide page or from `metricscope recommend --out`."


def decision_json(study: Study, settings: Settings, choices: Mapping[str, str]) -> bytes:
    """The thresholds now in use, for every model. `choices` are the user's reading options."""
    return Decision.of(study, settings, choices).to_json()


def decision_csv(study: Study, settings: Settings, choices: Mapping[str, str]) -> bytes:
    """The same for a spreadsheet, with a row for each model and label."""
    document = decision_document(study, settings, choices)
    shared = {key: document[key] for key in ("rule", "volume", "currency", "unit", "format")}
    rows = []
    if choice := document.get("single_choice"):
        prices = {key: choice[key] for key in ("cost_fp", "cost_fn")} | shared
        for model, entry in choice["models"].items():
            advised = {f"recommended_{key}": at for key, at in entry.pop("recommended").items()}
            rows.append({"model": model, "label": TOP_CLASS} | entry | advised | prices)
        return csv_bytes(pd.DataFrame(rows))
    has_recipe = _any_has(document, "recipe")
    for model, entries in document["models"].items():
        for label, entry in entries.items():
            priced = document["labels"][label]
            band = Policy.from_entry(entry).review
            rows.append(
                {"model": model, "label": label}
                | {key: entry[key] for key in ("action", "threshold")}
                | ({"review_from": band} if "workload" in document else {})
                | (entry.get("recipe", asdict(Recipe())) if has_recipe else {})
                | {key: priced[key] for key in ("cost_fp", "cost_fn", "prevalence")}
                | {"goal": priced["goal"]["kind"], "target": priced["goal"]["target"]}
                | ({"recall_target": recall} if (recall := priced["goal"].get("recall")) else {})
                | entry["counts"]
                | {f"recommended_{key}": value for key, value in entry["recommended"].items()}
                | shared
                | {"reading": "; ".join(f"{key}={value}" for key, value in choices.items())}
                | {"truth_sha256": study.digests.get("truth")}
                | {"pred_sha256": study.digests.get(f"pred:{model}")}
            )
    return csv_bytes(pd.DataFrame(rows).astype({"split_distance": "Int64"} if has_recipe else {}))


@dataclass(frozen=True)
class Decision:
    """A decision file that has been checked. `name` is the file's.

    `pairs` is the user's choice of a stored model for each loaded one, where their names differ.
    """

    name: str
    document: Mapping[str, Any]
    pairs: Mapping[str, str] = field(default_factory=dict)

    @property
    def of_rows(self) -> bool:
        """Whether it was made for rows of labels, and not for images."""
        return bool(self.document["kind"] == "labels")

    @property
    def of_masks(self) -> bool:
        return bool(self.document["kind"] == "masks")

    @property
    def has_recipe(self) -> bool:
        return _any_has(self.document, "recipe")

    def dot(self, model: str) -> str:
        """What the model's masks are made of."""
        return "voxel" if self.document.get("masks", {}).get(model, {}).get("volume") else "pixel"

    def seeds_of(self, model: str) -> list[str]:
        """The other models whose masks this one's recipes need."""
        recipes = (entry.get("recipe", {}) for entry in self.document["models"][model].values())
        named = dict.fromkeys(recipe.get("seeds") for recipe in recipes)
        return [name for name in named if name not in (None, model)]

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

    @classmethod
    def of(
        cls, study: Study, settings: Settings, choices: Mapping[str, str], judged: bool = True
    ) -> "Decision":
        """The one now in use."""
        return cls("the decision", decision_document(study, settings, choices, judged))

    def to_json(self) -> bytes:
        text = json.dumps(self.document, indent=2, ensure_ascii=False)
        return f"{text}\n".encode(errors="replace")

    def settings(self) -> Settings:
        """Under the decision's own names."""
        models, labels = ({name: name for name in self.document[k]} for k in ("models", "labels"))
        return self._settings(models, labels)

    def settings_for(self, study: Study) -> tuple[Settings, list[str]]:
        """The decision as settings for this study, and notes on whatever did not match."""
        self.check_kind(study)
        models, labels = self._pair_models(study.models), self._pair_labels(study.labels)
        notes = self._mismatches("model", models, study.models)
        notes += self._mismatches("label", labels, study.labels)
        settings = self._settings(models, labels, study.models)
        recipes = ((model, policy.recipe) for (model, _), policy in settings.policies.items())
        notes += dict.fromkeys(
            f"{model} takes its seeds from {recipe.seeds}, which is not among these files, so "
            f"touching objects are not split. Add the masks of {recipe.seeds} under that name."
            for model, recipe in recipes
            if recipe and recipe.seeds not in (None, *study.models)
        )
        return settings, notes

    def _settings(
        self, models: Mapping[str, str], labels: Mapping[str, str], loaded: Collection[str] = ()
    ) -> Settings:
        """`models` and `labels` give the stored name for each that is wanted."""
        document = self.document
        shared = ("volume", "currency", "unit", "floor", "purpose", "tolerance")
        settings = Settings(**{key: document[key] for key in shared if key in document})
        team = document.get("review", {})
        settings.review = Review(**{key: team[key] for key in asdict(Review()) if key in team})
        if document.get("today") in (*models, *loaded):
            settings.today = document["today"]
        for label, stored in labels.items():
            settings.labels[label] = _label_settings(document["labels"][stored])
            for model, old in models.items():
                policy = Policy.from_entry(document["models"][old][stored])
                settings.policies[model, label] = _with_seeds_renamed(policy, model, models)
        if choice := document.get("single_choice"):
            settings.single_choice, settings.labels[TOP_CLASS] = True, _label_settings(choice)
            for model, old in models.items():
                settings.policies[model, TOP_CLASS] = Policy.from_entry(choice["models"][old])
        return settings

    def stored_model(self, name: str) -> str:
        """The one whose thresholds a model of this name takes."""
        return self._pair_models([name])[name]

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


def _with_seeds_renamed(policy: Policy, model: str, models: Mapping[str, str]) -> Policy:
    """`models` gives the stored name of each. Seeds from none of them keep their model's name."""
    if policy.recipe is None or (stored := policy.recipe.seeds) is None:
        return policy
    sources = [new for new, old in models.items() if old == stored] or [stored]
    seeds = None if model in sources else sources[0]
    return replace(policy, recipe=replace(policy.recipe, seeds=seeds))


def _any_has(document: Mapping[str, Any], key: str) -> bool:
    return any(entry.get(key) for own in document["models"].values() for entry in own.values())


def _label_settings(entry: Mapping[str, Any]) -> LabelSettings:
    goal = entry["goal"]
    return LabelSettings(
        cost_fp=float(entry["cost_fp"]),
        cost_fn=float(entry["cost_fn"]),
        goal=Goal(goal["kind"], goal["target"], goal.get("recall")),
        prevalence=entry["prevalence"],
    )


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


def _composed(value: Any, depth: int = 4) -> Any:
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
    choice = document.get("single_choice")
    aims = [(("labels", label), entry["goal"]) for label, entry in document["labels"].items()]
    for place, goal in aims + ([(("single_choice",), choice["goal"])] if choice else []):
        try:
            check_goal(goal["kind"], goal["target"])
        except ValueError as wrong:
            raise fault(str(wrong), *place, "goal") from wrong
    for model, entries in document["models"].items():
        if odd := sorted(entries.keys() ^ document["labels"].keys()):
            raise fault(f"{listed(odd)} must be both here and under labels", "models", model)
        for label, entry in entries.items():
            if entry.get("review") != Policy.from_entry(entry).band():
                cause = "a band's high end must be the threshold, and above its low end"
                raise fault(cause, "models", model, label, "review")
            recipe = entry.get("recipe", {})
            for key, used in asdict(Recipe(**recipe)).items() if recipe else ():
                if recipe.get(key) != used:
                    need = "takes no" if used is None else "needs a"
                    cause = f"the split {recipe['split']} {need} {key}"
                    raise fault(cause, "models", model, label, "recipe")
    for model, entry in document.get("masks", {}).items():
        try:
            Recorded.from_entry(entry)
        except ValueError as wrong:
            raise fault(str(wrong), "masks", model) from wrong
    if choice and choice["models"].keys() != document["models"].keys():
        raise fault("must be those under models", "single_choice", "models")
    banded = _any_has(document, "review")
    decision = Decision(file.name, document)
    if (choice or banded) and (document["format"] == 1 or not decision.of_rows):
        raise fault("a band or a single choice needs format 2, and the kind labels", "format")
    if decision.has_recipe and (document["format"] == 1 or not decision.of_masks):
        raise fault("a recipe needs format 2, and the kind masks", "format")
    return decision
