"""The present work beside its past: named decisions, and a model's earlier versions."""

import copy
import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from weakref import WeakKeyDictionary

from metricscope.decide import single_choice
from metricscope.decide.workload import can_review, workload
from metricscope.errors import InputError
from metricscope.project.corrections import corrected
from metricscope.project.entries import Edit, difference, entries_of
from metricscope.project.kept_files import problems_of
from metricscope.project.project import Dataset, NamedDecision, Project, Version
from metricscope.project.settings import TOP_CLASS, Settings
from metricscope.study.base import Study

MAX_NAME_LENGTH = 100
# The studies of earlier versions, for as long as the present one lives.
_studies: WeakKeyDictionary[Study, WeakKeyDictionary[Version, Study]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Standing:
    """One version of one model. `replaced` is None for the present one."""

    model: str
    number: int
    replaced: datetime | None
    cost: float = math.nan
    average_precision: float = math.nan
    problem: str = ""


def save_decision(project: Project, name: str, note: str) -> None:
    """Raises ValueError, in words for the user."""
    if not 0 < len(name := " ".join(name.split())) <= MAX_NAME_LENGTH:
        raise ValueError(f"Give the decision a name of up to {MAX_NAME_LENGTH} characters.")
    if name in project.decisions:
        raise ValueError(f"There is already a decision called “{name}”. Choose another name.")
    settings = copy.deepcopy(project.settings)
    project.decisions[name] = NamedDecision(settings, note.strip(), datetime.now(UTC))


def restore_decision(project: Project, name: str, study: Study) -> None:
    settings = copy.deepcopy(project.decisions[name].settings)
    if settings.today not in study.models:
        settings.today = None
    vars(project.settings).update(vars(settings))


def changes_since(project: Project, decision: NamedDecision) -> list[Edit]:
    then, now = (Project(project.dataset, each) for each in (decision.settings, project.settings))
    return difference(entries_of(then), entries_of(now))


def cost_under(study: Study, model: str, decided: Settings, prices: Settings) -> float:
    """What the policies of `decided` cost at `prices`: as measured, with any review."""
    policies = {(model, name): decided.policy(model, name) for name in (*study.labels, TOP_CLASS)}
    mixed = replace(prices, policies=policies, single_choice=decided.single_choice)
    if single_choice.is_on(study, mixed):
        return single_choice.outcome(study, model, mixed).cost
    if can_review(study) and mixed.has_band(model, study.labels):
        return workload(study, model, mixed).cost
    return math.fsum(
        mixed.costs(label).of(study.counts(model, label, policies[model, label], mixed.unit), items)
        for label in study.labels
        if (items := study.item_total(model, label))
    )


def cost_period(settings: Settings) -> str:
    return "on these files" if settings.volume is None else "a day"


def versioned_models(project: Project) -> list[str]:
    versioned = {source for source, _ in project.versions}
    return [source for source in project.dataset.inputs.predictions if source in versioned]


def standings(project: Project, study: Study, source: str) -> list[Standing]:
    """Oldest first. Each is read against the present truth, with the thresholds it last had.

    A table of several models is one `source`, and each of them is followed.
    """
    versions = {int(n): old for (name, n), old in project.versions.items() if name == source}
    found, followed = list[Standing](), {source}
    for number, version in sorted(versions.items()):
        try:
            old = _study_of(project, study, source, version)
        except InputError as error:
            found.append(Standing(source, number, version.replaced, problem=str(error)))
            continue
        own = _own_models(old, project, source)
        followed.update(own)
        for model in own:
            cost = cost_under(old, model, version.settings, project.settings)
            precision = old.mean_average_precision(model)
            found.append(Standing(model, number, version.replaced, cost, precision))
    alone = len(project.dataset.inputs.predictions) == 1
    for model in study.models:
        if alone or model in followed:
            cost = cost_under(study, model, project.settings, project.settings)
            precision = study.mean_average_precision(model)
            found.append(Standing(model, max(versions) + 1, None, cost, precision))
    return found


def bring_back(project: Project, source: str, number: int) -> Project:
    """With that version's files and thresholds as the newest. The present one is kept."""
    version = project.versions[source, str(number)]
    _check_files(source, version)
    brought = project.with_dataset(_dataset_with(project, source, version))
    old = _read_alone(project, source, version)
    for model in _own_models(old, project, source):
        for label in old.labels:
            policy = version.settings.policy(model, label)
            if policy != brought.settings.policy(model, label):
                brought.settings.policies[model, label] = policy
    return brought


def _study_of(project: Project, study: Study, source: str, version: Version) -> Study:
    read = _studies.setdefault(study, WeakKeyDictionary())
    if version not in read:
        _check_files(source, version)
        read[version] = _read_alone(project, source, version)
    return corrected(read[version], project.corrections)


def _dataset_with(project: Project, source: str, version: Version) -> Dataset:
    """What was chosen for this source alone goes with its version. The rest is the present."""
    own = f":{source}"
    choices = {key: value for key, value in project.choices.items() if not key.endswith(own)}
    choices |= {key: value for key, value in version.choices.items() if key.endswith(own)}
    return project.dataset.with_sources({f"pred:{source}": version.files}).choosing(choices)


def _read_alone(project: Project, source: str, version: Version) -> Study:
    """Or with the present masks of any model that its recipes take their seeds from."""
    dataset, policies = _dataset_with(project, source, version), version.settings.policies
    seeds = {
        own.recipe.seeds for (model, _), own in policies.items() if model == source and own.recipe
    }
    given = dataset.inputs.predictions
    needed = {name: files for name, files in given.items() if name == source or name in seeds}
    return replace(dataset, inputs=replace(dataset.inputs, predictions=needed)).read()


def _own_models(old: Study, project: Project, source: str) -> list[str]:
    others = project.dataset.inputs.predictions.keys() - {source}
    return [model for model in old.models if model not in others]


def _check_files(source: str, version: Version) -> None:
    if problems := problems_of(version.files):
        cause = f"this version’s files are not as they were. {' '.join(problems)}"
        raise InputError(source, cause, "Put them back to use it.")
