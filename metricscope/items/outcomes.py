"""How much of an outcome each item holds: a row's labels, or an image's objects or pixels."""

from dataclasses import replace

import numpy as np

from metrics_core.arrays import BoolArray, IntArray, flag
from metrics_core.policy import Policy
from metricscope.items.judging import Judging
from metricscope.items.selection import Change, Selection, Side, Span

# Whether each outcome is true, and whether it is flagged.
_CELLS = {"tp": (True, True), "fp": (False, True), "fn": (True, False), "tn": (False, False)}
_WRONG = ("fp", "fn")


def amounts(judging: Judging, selection: Selection) -> IntArray | None:
    """What meets the outcome, the truth and the scores together; None if they ask for nothing."""
    outcome = selection.outcome
    counted = outcome in _CELLS or outcome == "wrong"
    if not counted and selection.truth is None and selection.scores is None:
        return None
    if judging.is_choice:
        return _of_choice(judging, selection).astype(np.int64)
    if outcome == "wrong" and selection.truth is None and selection.scores is None:
        return judging.mistakes
    names = _WRONG if outcome == "wrong" else (str(outcome),) if counted else None
    of_label = _of_rows if judging.study.item_scores(judging.model) else _of_images
    total = np.zeros(len(judging.study.ids), dtype=np.int64)
    for label in judging.labels:
        total += of_label(judging, label, names, selection)
    return total


def standing(judging: Judging, selection: Selection) -> BoolArray | None:
    """The outcomes that are of a whole item."""
    match selection.outcome:
        case "right":
            return np.asarray(judging.wholly_known & (judging.mistakes == 0))
        case "judged":
            return judging.labels_known > 0
        case "left_out":
            return np.asarray(judging.labels_known == 0)
    return None


def changed(judging: Judging, against: Side, change: Change) -> BoolArray:
    """Among the items that both judge wholly. A row is fixed once it is wholly right, and an image
    once it has fewer mistakes.
    """
    other = replace(judging, side=against)
    now, before = judging.mistakes, other.mistakes
    if judging.study.item_scores(judging.model):
        now, before = np.sign(now), np.sign(before)
    moved = now < before if change == "fixed" else now > before
    return moved & judging.wholly_known & other.wholly_known


def _of_choice(judging: Judging, selection: Selection) -> BoolArray:
    chosen, wrong = judging.wholly_known, judging.mistakes > 0
    if selection.outcome == "wrong":
        chosen &= wrong
    if selection.truth is not None:
        chosen &= wrong != selection.truth
    if (span := selection.scores) is not None:
        chosen &= flag(judging.score, span.low) & ~flag(judging.score, span.high)
    return chosen


def _of_rows(
    judging: Judging, label: str, names: tuple[str, ...] | None, selection: Selection
) -> BoolArray:
    study, model = judging.study, judging.model
    scores, chosen = study.top_scores(model, label), np.ones(len(study.ids), dtype=bool)
    if (span := selection.scores) is not None:
        chosen &= flag(scores, span.low) & ~flag(scores, span.high)
    if selection.truth is not None:
        chosen &= study.presence(model, label, judging.unit) == selection.truth
    if names is not None:
        policy = judging.policy(label)
        fp, fn, known = study.mistakes(model, label, policy, judging.unit)
        wrong, flagged = (fp | fn) > 0, policy.flags(scores)
        chosen &= known & (wrong if names[0] in _WRONG else ~wrong)
        if len(names) == 1:
            chosen &= flagged == _CELLS[names[0]][1]
    return chosen


def _of_images(
    judging: Judging, label: str, names: tuple[str, ...] | None, selection: Selection
) -> IntArray:
    study, truth, span = judging.study, selection.truth, selection.scores
    total = np.zeros(len(study.ids), dtype=np.int64)
    if span is None:
        counts = judging.counts(label)
        for name in names or ():
            if (cell := getattr(counts, name)) is not None:
                total += cell
        if truth is None:
            return total
        return np.where(counts.known & ((counts.positives > 0) == truth), total if names else 1, 0)
    threshold = judging.policy(label).threshold
    sides = {
        True: Span(max(span.low, threshold), span.high),
        False: Span(span.low, min(span.high, threshold)),
    }
    parts = [(_CELLS[name][0], sides[_CELLS[name][1]]) for name in names or ()]
    for is_true, part in parts or [(True, span), (False, span)]:
        if truth in (None, is_true) and part.low < part.high:
            low, high = (
                study.item_counts(judging.model, label, Policy(end), "pixels")
                for end in (part.low, part.high)
            )
            total += low.tp - high.tp if is_true else low.fp - high.fp
    return total
