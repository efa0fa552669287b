"""The columns that score a single label, each of which is a model."""

from itertools import combinations

import numpy as np

from metricscope.formatting import listed
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.offers import could_score, holds_values, looks_like_probability
from metricscope.readers.tables.outputs import Output, Wanted, scores_in

_MOST_COMPARED = 12


def score_columns(columns: list[Column], label: str, wanted: Wanted) -> list[Column]:
    """Those named as scores or decisions. Beside a `score`, a `credit_score` of 640 is not."""
    usable = [each for each in columns if _is_usable(each)]
    own = [each for each in usable if _mentions(each, label)]
    named = [
        each
        for each in usable
        if each in own or words.names_output(each.name) or wanted.is_named_like_truth(each)
    ]
    if any(each.has_fractions for each in own):
        return [
            each
            for each in named
            if each in own
            or _is_plain(each)
            or each.is_yes_no
            or words.has(each.name, words.DECIDER | {"model"})
        ]
    sure = [
        each
        for each in named
        if _is_plain(each)
        or each.is_yes_no
        or each.in_unit_range
        or words.has(each.name, frozenset({"logit"}))
    ]
    return sure if any(not each.is_yes_no for each in sure) else named


def could_be_measurement(column: Column, label: str) -> bool:
    """Whether only a word in its name makes a score of it, as of a `credit_score` of 640."""
    is_logit = words.has(column.name, frozenset({"logit", "logits", "model"}))
    return not (_is_plain(column) or column.in_unit_range or is_logit or _mentions(column, label))


def unnamed_score_columns(columns: list[Column], reading: Reading) -> list[Column]:
    """Failing a name: the columns of probabilities, or the only one that could be a score."""
    usable = [each for each in columns if _is_usable(each)]
    if len(usable) > 1 and _are_classes(columns):
        return usable if len(usable) == 2 and _score_two_classes(*usable) else []
    found = [each for each in usable if looks_like_probability(each)]
    if not found and len(usable) == 1 and (len(columns) == 1 or usable[0].has_fractions):
        found = usable
    if found and len(found) < len(columns):
        names = listed(each.name for each in found)
        reading.note(f"{found[0].file}: no column is named as a score, so took {names}.")
    return found


def _are_classes(columns: list[Column]) -> bool:
    """Columns 0, 1 and 2 are classes, but 500, 800 and 300 name models, unless they add up to 1."""
    if not all(each.name.isdecimal() for each in columns):
        return False
    numbers = [int(each.name) for each in columns]
    is_run = min(numbers) <= 1 and max(numbers) - min(numbers) < len(numbers)
    return is_run or sum_to_one(*columns)


def _score_two_classes(first: Column, second: Column) -> bool:
    """Whether two columns without names could be what a two-class model puts out."""
    if first.in_unit_range and second.in_unit_range:
        return sum_to_one(first, second)
    return (first.has_fractions or second.has_fractions) and not (
        first.is_yes_no or second.is_yes_no
    )


def one_label_outputs(columns: list[Column], label: str, reading: Reading) -> list[Output]:
    """A model for each column, but one for a pair that scores the two classes."""
    outputs = {
        each: Output(each.name, {label: scores_in(each)}, [each], parts={label: each.name})
        for each in columns
    }
    for pair in combinations(columns[:_MOST_COMPARED], 2):
        if all(each in outputs for each in pair) and _is_class_pair(*pair):
            no, yes = _in_order(*pair, label, reading)
            del outputs[no]
            outputs[yes] = _from_pair(no, yes, label, reading)
    return list(outputs.values())


def _is_usable(column: Column) -> bool:
    is_truth = words.has(column.name, words.SURE_TRUTH) and not words.has(column.name, words.MODEL)
    # Over probabilities, `True` is a class, as in the columns of `predict_proba`.
    is_truth = is_truth and not (column.key == "true" and looks_like_probability(column))
    is_plain_score = words.only(column.name, words.SCORE)
    return not is_truth and (is_plain_score or (holds_values(column) and bool(column.sample)))


def _is_plain(column: Column) -> bool:
    return all(word in words.ROLE or word.isdigit() for word in words.words(column.name))


def _mentions(column: Column, label: str) -> bool:
    names = {words.key(label), words.key(words.stem(label, words.TRUTH_AFFIX))}
    return any(
        words.key(run) in names and could_score(column, before + after)
        for run, before, after in words.splits(column.name)
    )


def sum_to_one(*columns: Column) -> bool:
    if not all(each.is_numeric for each in columns):
        return False
    total = np.sum([each.numbers() for each in columns], axis=0)
    return bool((np.abs(total[~np.isnan(total)] - 1) <= 0.011).all())


def _is_class_pair(first: Column, second: Column) -> bool:
    """Columns for 0 and 1, or for no and yes; or any two of fractions that add up to 1."""
    ours, theirs = set(words.words(first.name)), set(words.words(second.name))
    apart = ours ^ theirs
    if len(apart) == 2 and apart & words.NO and apart & words.YES and "model" not in ours:
        return first.is_yes_no == second.is_yes_no
    # In a few rows, or with a constant 0.5, two models may add up to 1 by chance.
    is_named = bool(apart & (words.POSITIVE_CLASS | words.NEGATIVE_CLASS))
    is_telling = len({*first.sample, *second.sample}) > (1 if is_named else 3)
    return first.has_fractions and is_telling and sum_to_one(first, second)


def _in_order(first: Column, second: Column, label: str, reading: Reading) -> tuple[Column, Column]:
    """The negative class's column, then the positive's."""
    ours, theirs = set(words.words(first.name)), set(words.words(second.name))
    positive = words.POSITIVE_CLASS | set(words.words(label))
    lean = [
        bool(own & positive) - 2 * bool(own & words.NEGATIVE_CLASS)
        for own in (ours - theirs, theirs - ours)
    ]
    if {first.name[-1], second.name[-1]} == {"0", "1"} and first.name[:-1] == second.name[:-1]:
        lean = [int(first.name[-1]), int(second.name[-1])]
    if lean[0] != lean[1]:
        return (first, second) if lean[1] > lean[0] else (second, first)
    name = reading.choose(
        "positive-label",
        title=f"The column for a truth of 1 in {first.file}",
        guess=None,
        among=(first.name, second.name),
        why=f"{first.name} and {second.name} score two classes, and either could be the truth's 1",
        file=first.file,
    )
    return (first, second) if name == second.name else (second, first)


def _from_pair(no: Column, yes: Column, label: str, reading: Reading) -> Output:
    scores, used = scores_in(yes), yes.name
    is_log = np.allclose(
        np.exp(np.minimum(scores_in(no), 1)) + np.exp(np.minimum(scores, 1)), 1, atol=0.011
    )
    if not (no.in_unit_range and yes.in_unit_range) and not is_log:
        # One logit says nothing without the other: it is their difference that ranks the rows.
        scores, used = scores - scores_in(no), f"{yes.name} minus {no.name}"
    reading.note(
        f"{yes.file}: the columns {no.name} and {yes.name} score the two classes, so the score of "
        f"{label} is column {used}."
    )
    return Output(yes.name, {label: scores}, [no, yes], parts={label: yes.name})
