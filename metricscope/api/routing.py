"""New scores in any container, routed by a decision and handed back in the same container."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from metrics_core.decide.apply import route
from metricscope.api.tables import Rows, rows_of
from metricscope.api.values import Cells, Coco, Images, Paths, as_array, sorted_out
from metricscope.api.wording import warn
from metricscope.cli.inputs import files_of
from metricscope.decide.record import Decision
from metricscope.decide.routing import Router
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.mapping import LABEL_MAP
from metricscope.readers.tables import words
from metricscope.readers.tables.outputs import UNNAMED_LABEL, other_class

Spelling = Callable[[np.ndarray], np.ndarray]
Labels = str | Sequence[str] | None
_NAME = "scores"


def chosen_model(decision: Decision, model: str | None) -> str:
    models: list[str] = list(decision.document["models"])
    if model not in models and (model is not None or len(models) > 1):
        cause = f"has the models {listed(models)}"
        raise InputError("The decision", cause, "Choose one of them with model=.")
    return model or models[0]


def routed(
    decision: Decision,
    scores: Any,
    labels: Labels,
    model: str | None,
    choices: Mapping[str, str],
    spell: Spelling,
) -> Any:
    """`spell` turns an array of zones into what the caller gets."""
    model = chosen_model(decision, model)
    if decision.has_recipe:
        cause = "has a recipe, which makes objects and not zones"
        raise InputError("The decision", cause, "Use objects(), which numbers them.")
    if not decision.of_rows:
        return _routed_arrays(decision, scores, labels, model, choices, spell)
    if np.isscalar(scores) and not isinstance(scores, str):
        return routed(decision, [scores], labels, model, choices, spell).tolist()[0]
    router, value = Router.of(decision, model, choices), sorted_out(scores, _NAME)
    if isinstance(value, Images | Coco):
        raise InputError(_NAME, "are not rows", "Give each item a row and each label a column.")
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame | Cells) and not np.size(scores):
        names = [labels] if isinstance(labels, str) else list(labels or router.labels)
        return _like(scores, value, spell(np.zeros((0, len(names)), dtype=np.int8)), names)
    rows = None if isinstance(value, Paths) else rows_of(value, _NAME, "pred")
    if rows and len(router.labels) == 1:
        _check_class_is_plain(rows, router)
    own = list(value.columns if isinstance(value, pd.DataFrame) else rows.names if rows else ())
    wanted = _wanted(labels, router)
    if rows and len(rows.names) == len(router.labels) == 1:
        rows.names = [_lone_name(rows.names[0], router)]
    elif rows and labels is not None and len(rows.names) == len(wanted):
        router = _for_columns(router, wanted, rows)
    elif labels is not None and (rows is None or set(wanted) <= set(rows.names)):
        router = _only(router, wanted)
    files = files_of(value.paths) if isinstance(value, Paths) else ()
    new = router.read((rows.as_file(),) if rows else files)
    warn(router.reading.warnings)
    cells, kept = spell(router.zones(new)), [router.labels.index(label) for label in wanted]
    if rows is None or len(rows) != len(new):
        ids = pd.Index(new.ids.to_pandas(), name="id")
        return pd.DataFrame(cells[:, kept], index=ids, columns=wanted)
    places = _places(rows.names, router)
    kept.sort(key=lambda at: (places[at] is None, places[at]))
    names = [router.labels[at] if (place := places[at]) is None else own[place] for at in kept]
    return _like(scores, value, cells[:, kept], names)


def _check_class_is_plain(rows: Rows, router: Router) -> None:
    """`predict_proba` sorts the classes, and a decision for one does not know its place."""
    label, was_pair = router.labels[0], list(router.scoring.columns) == ["1"]
    is_unnamed = label in (UNNAMED_LABEL, other_class(UNNAMED_LABEL))
    if rows.names == ["0", "1"] and not (was_pair or is_unnamed):
        cause = f"have two columns, and nothing says which is for {label}"
        raise InputError(_NAME, cause, f"Give the column for {label} alone.")
    if len(rows.names) == 1 and was_pair and router.scoring.flipped:
        cause = "have one column, which could be for either class"
        raise InputError(_NAME, cause, "Give both columns, as the decision was made on.")


def _wanted(labels: Labels, router: Router) -> list[str]:
    given = [labels] if isinstance(labels, str) else router.labels if labels is None else labels
    wanted = list(dict.fromkeys(map(str, given)))
    if unknown := [label for label in wanted if label not in router.labels]:
        fix = f"Use labels among: {listed(router.labels, 50)}."
        raise InputError("The decision", f"has no label {listed(unknown)}", fix)
    if router.settings.single_choice and len(wanted) < len(router.labels):
        raise InputError("The decision", "chooses among all its classes", "Give each a column.")
    return wanted


def _only(router: Router, labels: list[str]) -> Router:
    kept = tuple(label for label in router.labels if label in labels)
    return replace(router, scoring=replace(router.scoring, labels=kept))


def _for_columns(router: Router, labels: list[str], rows: Rows) -> Router:
    """The caller has said what each column scores, unless they are named after labels."""
    if not set(router.scoring.columns.values()) <= {*router.labels, None}:
        cause = "was made on scores that were turned round"
        raise InputError("The decision", cause, "Give the columns as they were, with no labels=.")
    if all(name.isdigit() or name not in router.labels for name in rows.names):
        rows.names = list(labels)
    return _only(replace(router, scoring=replace(router.scoring, columns={})), labels)


def _lone_name(name: str, router: Router) -> str:
    """One column for one label is what the labelled scores were, unless those named their class."""
    known, label = list(router.scoring.columns), router.labels[0]
    is_generic = words.only(name, words.SCORE | words.PREDICTION)
    if len(known) != 1:
        return _NAME if is_generic or not known else name
    return known[0] if is_generic or words.key(known[0]) != words.key(label) else name


def _places(names: list[str], router: Router) -> list[int | None]:
    """For each label, which of the columns scored it, if that is plain."""
    if len(names) == len(router.labels) == 1:
        return [0]
    parts = {label: part for part, label in router.scoring.columns.items()}
    found = {words.stem(name, words.SCORE): place for place, name in enumerate(names)}
    found |= {name: place for place, name in enumerate(names)}
    return [found.get(parts.get(label, ""), found.get(label)) for label in router.labels]


def _like(given: Any, value: Any, cells: np.ndarray, names: list[Any]) -> Any:
    is_one = cells.shape[1] == 1
    if isinstance(value, pd.Series) and is_one:
        return pd.Series(cells[:, 0], index=value.index, name=value.name)
    if isinstance(value, pd.DataFrame | pd.Series):
        return pd.DataFrame(cells, index=value.index, columns=pd.Index(names))
    if isinstance(value, pa.Table) and type(given).__module__.startswith("polars"):
        columns = {str(name): each.tolist() for name, each in zip(names, cells.T, strict=True)}
        if hasattr(given, "columns"):
            return type(given)(columns)
        if is_one:
            return type(given)(given.name, cells[:, 0].tolist())
    is_column = getattr(given, "shape", ())[1:] == (1,)
    return cells[:, 0] if is_one and not is_column else cells


def _planes(labels: list[str], choices: Mapping[str, str]) -> Labels:
    """The class of each plane. A decision's own order is no guide: its background comes last."""
    if len(labels) == 1:
        return labels[0]
    numbers = [*map(str, range(len(labels)))]
    if set(labels) == set(numbers) and not any(key.startswith(LABEL_MAP) for key in choices):
        return numbers
    fix = f"List them in that order with labels=, or name the one class: {listed(labels, 50)}."
    raise InputError(_NAME, "do not say which class each entry of their last axis is for", fix)


def _routed_arrays(
    decision: Decision,
    scores: Any,
    labels: Labels,
    model: str,
    choices: Mapping[str, str],
    spell: Spelling,
) -> Any:
    """Pixels' or detections' scores, which no reader stands between."""
    stored = decision.choices
    if choices or stored.get(f"invert:{model}", stored.get("invert", "no")).casefold() != "no":
        cause = f"is for {decision.document['kind']}, whose reading options are not applied here"
        fix = "Prepare the scores yourself, and call metrics_core.apply_decision."
        fix += " Or use objects(), which applies them." * decision.of_masks
        raise InputError("The decision", cause, fix)

    if labels is None and not hasattr(scores, "columns"):
        labels = _planes(list(decision.document["models"][model]), stored)

    def one(values: Any) -> np.ndarray:
        array = as_array(values, _NAME)
        if np.ma.is_masked(array):
            raise InputError(_NAME, "has masked values", "Fill them in first.")
        try:
            return spell(route(decision.document, array, labels, model=model))
        except ValueError as error:
            fix = "Give an array of numbers, with any classes on its last axis."
            raise InputError(_NAME, str(error), fix) from error

    if isinstance(scores, Mapping):
        return {name: one(each) for name, each in scores.items()}
    if isinstance(scores, list | tuple) and scores and getattr(scores[0], "ndim", 0) > 1:
        return [one(each) for each in scores]
    return one(scores)
