"""Which columns hold the truth."""

import numpy as np

from metrics_core.arrays import FloatArray
from metricscope.formatting import listed
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.label_cells import labels_in, separator_in
from metricscope.readers.tables.offers import Offers, looks_like_probability
from metricscope.readers.tables.table import EACH_LABEL, Table, as_choice

_MOST_COMPARED, _FEWEST_DIVIDED, _FEWEST_CONFIDENCES = 8, 5, 10
_LEAST_DEVIATIONS = 3.3
_NAMES = words.SURE_TRUTH | words.LIKELY_TRUTH
_DECORATION = words.TRUTH_AFFIX | {"id", "ids", "name", "names", "value", "list"}


def choose_truth_columns(table: Table, offers: Offers, reading: Reading) -> list[Column]:
    guess, why = _guess(table, offers)
    title = "The column that holds the truth"
    several = [EACH_LABEL] if len(_yes_no_columns(table, offers)) > 1 else []
    choice = table.choose(reading, "truth-column", title, as_choice(guess), why, *several)
    if choice == EACH_LABEL:
        return guess if len(guess) > 1 else _yes_no_columns(table, offers)
    return table.named(choice)


def is_generic(column: Column) -> bool:
    """Whether the name says only that this is the truth, as `label` and `y_true` do."""
    return words.has(column.name, words.TRUTH) and words.only(column.name, _DECORATION)


def label_name(column: Column, offers: Offers) -> str:
    """`Urgent` for `true_Urgent`, unless the scores go by the whole name."""
    if offers.scoring(column.name, column):
        return column.name
    stem = words.stem(column.name, words.TRUTH_AFFIX)
    if stem.isdigit() or offers.scoring(stem, column):
        return stem
    return words.stem(column.name, words.SURE_TRUTH | {"label", "y"})


def _is_numbered(column: Column, affixes: frozenset[str] = words.MODEL) -> bool:
    return words.stem(column.name, affixes).isdigit()


def _is_output(column: Column, table: Table, offers: Offers) -> bool:
    """Whether a yes/no column is a model's decision, rather than a label with such a name."""
    if not words.names_output(column.name):
        return False
    if any(other.has_fractions for other in offers.scoring(column.name, column)):
        return False
    return table in offers.tables or words.has(column.name, words.PREDICTION - {"model", "output"})


def _yes_no_columns(table: Table, offers: Offers) -> list[Column]:
    return [each for each in table if each.is_yes_no and not _is_output(each, table, offers)]


def _guess(table: Table, offers: Offers) -> tuple[list[Column], str]:
    if len(table.columns) == 1:
        return list(table), "it is the only one"
    yes_no, named = _yes_no_columns(table, offers), _named(table)
    numbered = [column for column in table if _is_numbered(column, words.TRUTH_AFFIX)]
    if len(numbered) > 1 and not named and all(column in yes_no for column in numbered):
        return numbered, "they are numbered and hold only yes and no"
    paired = _paired(table, yes_no, named, offers)
    if (paired or not named) and (mapped := _mapped(yes_no, paired, offers)):
        return mapped, "you gave them scores"
    apart = [column for column in named if column not in paired]
    if paired and apart and all(_is_cut_from_score(each, table, offers) for each in paired):
        return [], f"{listed(each.name for each in apart + paired)} could each be the truth"
    if paired:
        return paired, "the predictions have columns of the same names"
    if len(named) == 1 and (rivals := _truths_beside_top_class(named[0], table, offers)):
        cause = f"{named[0].name} may be the predicted class, with the model's confidence in it"
        return (
            [],
            f"{listed(each.name for each in rivals + named)} could each be the truth: {cause}",
        )
    if len(named) == 1:
        return named, "of its name"
    if named:
        return [], f"{listed(each.name for each in named)} could each be the truth"
    return _by_content(table, yes_no, offers)


def _is_cut_from_score(column: Column, table: Table, offers: Offers) -> bool:
    """A `spam` that `spam_score` divides perfectly may be the model's own decision."""
    marks = column.marks()
    for other in offers.scoring(label_name(column, offers), column):
        if other in table.columns.values() and other.has_fractions:
            scores = other.numbers()
            yes, no = (scores[(marks == mark) & ~np.isnan(scores)] for mark in (1, 0))
            if min(len(yes), len(no)) >= _FEWEST_DIVIDED and yes.min() >= no.max():
                return True
    return False


def _truths_beside_top_class(label: Column, table: Table, offers: Offers) -> list[Column]:
    """The other columns of the same classes, if `label` and a lone score could be a top class."""
    outputs = [each for each in table if words.names_output(each.name)]
    is_truth = words.has(label.name, _NAMES - {"label"})
    if is_truth or table not in offers.tables or len(outputs) != 1:
        return []
    (score,), classes = outputs, set(label.coded[0])
    if not (score.has_fractions and score.is_numeric and score.in_unit_range):
        return []
    scores = score.numbers()
    # The likeliest of k classes has at least a kth of the probability.
    if len(scores) < _FEWEST_CONFIDENCES or (scores < 1 / max(len(classes), 2) - 0.01).any():
        return []
    others = [each for each in table if each not in (label, score) and not each.has_fractions]
    if label.is_yes_no:
        return [each for each in others if each.is_yes_no and _may_decide(label, each, scores)]
    return [
        each
        for each in others
        if 2 * len(classes.intersection(each.sample)) > len(set(each.sample))
        and not _say_the_same(label, each)
    ]


def _may_decide(label: Column, other: Column, scores: FloatArray) -> bool:
    """`label` goes with the other column, or the scores do not rise with it as its own would."""
    ours, theirs = label.marks() == 1, other.marks() == 1
    if np.array_equal(ours, theirs) or not (ours.std() and theirs.std()):
        return False
    deviations = np.corrcoef(ours, theirs)[0, 1] * np.sqrt(len(ours))
    rise = np.nansum((scores - np.nanmean(scores))[ours])
    return bool(deviations > _LEAST_DEVIATIONS or rise < 0)


def _mapped(yes_no: list[Column], paired: list[Column], offers: Offers) -> list[Column]:
    """With the columns that the user's map names. Beside just one, the others stay labels too."""
    labels = {column: label_name(column, offers) for column in yes_no}
    said = offers.mapped(list(labels.values()))
    found = [column for column in yes_no if column in paired or labels[column] in said]
    if set(found) <= set(paired):
        return []
    return found if len(found) > 1 else yes_no


def _named(table: Table) -> list[Column]:
    """The columns that are named as the truth. No name outranks another, unless it says so."""
    generic = [column for column in table if is_generic(column)]
    plausible = [column for column in generic if not column.has_fractions]
    named = [each for each in plausible if words.has(each.name, _NAMES)] or [
        column
        for column in table
        if words.has(column.name, words.SURE_TRUTH | {"label"})
        and not words.has(column.name, words.MODEL | words.ABOUT_MODEL)
        and not (column.has_fractions or _is_numbered(column, words.TRUTH_AFFIX))
    ]
    if named:
        stated = [column for column in named if column in plausible and _is_stated(column)]
        return _distinct(stated or [each for each in named if _has_few_values(each)] or named)
    # Beside `is_fraud`, a `category` is as likely to be metadata.
    rivals = [
        column
        for column in table
        if column.is_yes_no and column not in generic and not words.names_output(column.name)
    ]
    return generic if any(column.is_yes_no for column in plausible) or not rivals else []


def _is_stated(column: Column) -> bool:
    """`y_true` and `gold_label` can only be the truth, but `gold` may be a customer's tier."""
    return words.has(column.name, words.SURE_TRUTH) and not words.only(
        column.name, words.PERHAPS_TRUTH
    )


def _has_few_values(column: Column) -> bool:
    """An `expected` amount or a `y` in pixels takes too many values to be a class."""
    is_amount = column.looks_numeric and 2 * len(set(column.sample)) > max(len(column.sample), 20)
    return bool(column.sample) and not is_amount


def _distinct(columns: list[Column]) -> list[Column]:
    """Of columns that say the same, as `label` and `label_name` do, the most plainly named."""
    kept: list[Column] = []
    for column in sorted(columns, key=lambda each: not words.only(each.name, words.TRUTH)):
        if len(kept) > _MOST_COMPARED or not any(_say_the_same(column, each) for each in kept):
            kept.append(column)
    return kept


def _say_the_same(first: Column, second: Column) -> bool:
    if first.is_yes_no and second.is_yes_no:
        return np.array_equal(first.marks(), second.marks())
    # Cells are numbered as they are first met, so the same classes get the same numbers.
    is_renamed = first.looks_numeric != second.looks_numeric or first.sample == second.sample
    return is_renamed and np.array_equal(first.coded[1], second.coded[1])


def _paired(
    table: Table, yes_no: list[Column], named: list[Column], offers: Offers
) -> list[Column]:
    """The yes/no columns that have a column of predictions named after them."""
    labels = {
        column: label_name(column, offers)
        for column in table
        if column in yes_no or column.looks_numeric
    }
    partners = {column: offers.scoring(labels[column], column) for column in yes_no}
    paired = [column for column in yes_no if partners[column]]
    particular = [column for column in paired if not is_generic(column)]
    has_scores = any(other.has_fractions for each in particular for other in partners[each])
    is_named_apart = any(column not in paired and is_generic(column) for column in named)
    if not particular or (offers.has_plain_output and (is_named_apart or not has_scores)):
        return []
    if is_named_apart and not has_scores:
        return []
    affixes = {column.name.replace(labels[column], "", 1) for column in particular} - {""}
    return [
        column
        for column in table
        if column in paired
        or (column in yes_no and column.name.replace(labels[column], "", 1) in affixes)
        or (column in labels and _is_faulty_label(column, table, offers))
    ]


def _is_faulty_label(column: Column, table: Table, offers: Offers) -> bool:
    """A label's column that is blank or has a typing slip must not pass for metadata."""
    if column.is_yes_no or column.has_fractions or words.names_output(column.name):
        return False
    cells = [cell for cell in column.sample if cell not in ("0", "1")]
    scores = offers.scoring(label_name(column, offers), column)
    return 2 * len(cells) <= len(column.sample) and any(each.has_fractions for each in scores)


def _by_content(table: Table, yes_no: list[Column], offers: Offers) -> tuple[list[Column], str]:
    worded = [
        column
        for column in table
        if not (column.is_yes_no or column.has_fractions or words.names_output(column.name))
    ]
    naming = [column for column in worded if _names_labels(column, offers)]
    if len(naming) == 1:
        return naming, "it names the labels that the predictions have"
    if len(yes_no) == 1:
        return yes_no, "it is the only column of yes and no"
    if yes_no and all(sum(map(_is_numbered, other)) == len(yes_no) for other in offers.tables):
        return yes_no, "there is one for each column of scores"
    if any(column.name in offers.decided for column in yes_no):
        return yes_no, "the predictions name them"
    two_valued = [column for column in worded if len(set(column.sample)) == 2]
    if not yes_no and len(two_valued) == 1:
        return two_valued, "it is the only column with two values"
    if yes_no:
        names = listed(column.name for column in yes_no)
        return [], f"{names} could each be the truth, and no score is named after one"
    cause = "no column is named like the truth (label, y_true) or holds only yes and no"
    if table in offers.tables:
        return [], f"{cause}; if the truth is in another file, add that file as the truth"
    is_swapped = any(map(looks_like_probability, table))
    return [], f"{cause}; the truth and the scores may have been swapped" if is_swapped else cause


def _names_labels(column: Column, offers: Offers) -> bool:
    cells = list(dict.fromkeys(column.sample))
    separator = separator_in(cells, offers.is_scored)
    names = {name for cell in cells for name in labels_in(cell, separator)}
    known = sum(map(offers.is_predicted, names))
    return known > 0 and 2 * known >= len(names) and (known > 1 or not column.looks_numeric)
