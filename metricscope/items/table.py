"""Items as a table: for a page of them, and for a download of them all."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray, IntArray
from metricscope.items.judging import Judging
from metricscope.items.wording import OUTCOME_NAMES, ZONE_NAMES, image_outcomes, score_text
from metricscope.study.base import Study

_Texts = NDArray[np.object_]


def item_table(judging: Judging, items: IntArray) -> pd.DataFrame:
    """The figures, each label's score, and the metadata."""
    study, own = judging.study, item_figures(judging, items)
    if len(judging.labels) > 1:
        own |= {f"score for {n}": study.top_scores(judging.model, n)[items] for n in judging.labels}
    meta = item_metadata(study, items)
    meta.columns = pd.Index([f"{name} (metadata)" if name in own else name for name in meta])
    return pd.concat([pd.DataFrame(own), meta], axis="columns")


def item_metadata(study: Study, items: IntArray) -> pd.DataFrame:
    meta = study.meta.iloc[items].reset_index(drop=True)
    return meta.drop(columns=[study.text_column] if study.text_column else [])


def item_figures(judging: Judging, items: IntArray) -> dict[str, Any]:
    """By column: the id and the text, what the truth and the models say, and the cost."""
    study, model = judging.study, judging.model
    own: dict[str, Any] = {"id": study.ids[items].astype(str)}
    if study.text_column is not None:
        own["text"] = study.meta[study.text_column].iloc[items].array
    of_items = _of_rows if study.item_scores(model) else _of_images
    own |= of_items(judging, items)
    if judging.has_zones:
        names = {int(zone): name for zone, name in ZONE_NAMES[judging.is_choice].items()}
        own["zone"] = pd.Series(judging.zones[items]).map(names).array
    own["cost"] = judging.cost[items]
    if len(judging.labels) == 1:
        for other in (each for each in study.models if each != model):
            own[f"score of {other}"] = study.top_scores(other, judging.labels[0])[items]
    return own


def _naming(size: int, having: Iterable[tuple[Any, BoolArray]]) -> _Texts:
    """For each item, the names that it has, with commas between."""
    texts = np.full(size, "", dtype=object)
    for name, has in having:
        before = texts[has]
        texts[has] = np.where(before == "", before, before + ", ") + name
    return texts


def _of_rows(judging: Judging, items: IntArray) -> dict[str, Any]:
    study, model, size = judging.study, judging.model, len(items)
    truths = {label: study.presence_of(model, label, items) for label in judging.labels}
    if len(judging.labels) == 1:
        (label,), outcomes = judging.labels, np.full(size, OUTCOME_NAMES["left_out"], dtype=object)
        counts = study.counts_of(model, label, judging.policy(label), judging.unit, items)
        for cell in ("tp", "fp", "fn", "tn"):
            outcomes[getattr(counts, cell) > 0] = OUTCOME_NAMES[cell]
        truth = np.select([truths[label] == 1, truths[label] == 0], ["yes", "no"], "unknown")
        return {"truth": truth, "score": study.top_scores(model, label)[items], "outcome": outcomes}
    scores = {label: study.top_scores(model, label)[items] for label in judging.labels}
    top = np.fmax.reduce(list(scores.values()))
    true = _naming(size, ((label, truth == 1) for label, truth in truths.items()))
    unsure = np.any([np.isnan(truth) for truth in truths.values()], axis=0)
    true[true == ""] = np.where(unsure[true == ""], "unknown", "none")
    if judging.is_choice:
        chosen = np.full(size, "", dtype=object)
        for label in reversed(judging.labels):
            chosen[scores[label] == top] = label
        cases = [~judging.wholly_known[items], judging.mistakes[items] > 0]
        outcomes = np.select(cases, [OUTCOME_NAMES["left_out"], "Wrong"], "Right")
        return {"truth": true, "top class": chosen, "score": top, "outcome": outcomes}
    flags = {label: judging.policy(label).flags(each) for label, each in scores.items()}
    said = np.full(size, "", dtype=object)
    for label, each in scores.items():
        policy = judging.policy(label)
        told = (flags[label] | (truths[label] == 1) | (each == top)) & ~np.isnan(each)
        parts = np.array(
            [f"{label} {score_text(score, policy, 3)}" for score in each[told]], dtype=object
        )
        said[told] = np.where(said[told] == "", parts, said[told] + ", " + parts)
    judged = {label: ~np.isnan(truths[label] + scores[label]) for label in judging.labels}
    missed = _naming(size, ((n, judged[n] & (truths[n] == 1) & ~flags[n]) for n in flags))
    alarms = _naming(size, ((n, judged[n] & (truths[n] == 0) & flags[n]) for n in flags))
    cases = [
        (missed != "") & (alarms != ""),
        missed != "",
        alarms != "",
        np.all(list(judged.values()), axis=0),
        np.any(list(judged.values()), axis=0),
    ]
    words = [
        "Missed " + missed + "; wrongly flagged " + alarms,
        "Missed " + missed,
        "Wrongly flagged " + alarms,
        "Right",
        "Right where it is judged",
    ]
    outcomes = np.select(cases, words, OUTCOME_NAMES["left_out"])
    return {"truth": true, "scores": said, "outcome": outcomes}


def _of_images(judging: Judging, items: IntArray) -> dict[str, Any]:
    sums, known = np.zeros((3, len(items)), dtype=np.int64), judging.labels_known[items] > 0
    for label in judging.labels:
        counts = judging.counts(label).take(items)
        sums += (counts.tp, counts.fn, counts.fp)
    names = image_outcomes(judging.unit)
    counted = {f"true {judging.study.nouns.unit_name(judging.unit)}": sums[0] + sums[1]}
    counted |= {names[cell].lower(): sums[at] for at, cell in enumerate(("tp", "fn", "fp"))}
    blanked = {name: pd.arrays.IntegerArray(each, ~known) for name, each in counted.items()}
    return {**blanked, "top score": judging.score[items]}
