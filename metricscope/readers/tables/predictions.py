"""Every model that a table holds."""

from dataclasses import replace

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.mapping import LABEL_MAP
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.class_numbers import as_yes_no, by_order
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.decisions import (
    decision_output,
    is_top_class,
    names_labels,
    ranked_output,
    top_class_output,
    top_few_output,
)
from metricscope.readers.tables.families import family_outputs
from metricscope.readers.tables.offers import looks_like_probability
from metricscope.readers.tables.one_label import (
    could_be_measurement,
    one_label_outputs,
    score_columns,
    sum_to_one,
    unnamed_score_columns,
)
from metricscope.readers.tables.outputs import Output, Wanted, scores_in
from metricscope.readers.tables.relabelling import Relabelled, relabel
from metricscope.readers.tables.table import EACH_LABEL, Table, as_choice

PREDICTION_KINDS = ("scores", "classes", "lists", "top-class", "long")
_TITLE = "The columns that hold the scores"


def take_outputs(table: Table, wanted: Wanted, reading: Reading) -> Relabelled:
    """Find the models, record what was guessed, and remove their columns from the table."""
    long = long_outputs(table, wanted, reading)
    found = long or find_outputs(table, wanted, reading)
    read = relabel(found, table, wanted, reading, {})
    outputs = read.outputs
    if not long:
        used = [column for output in outputs for column in output.columns]
        why = "of their names and values" if outputs else _why_none(table, wanted)
        others = [EACH_LABEL] if len(wanted.labels) > 1 and outputs else []
        table.choose(reading, "score-column", _TITLE, as_choice(used), why, *others)
        table.remove(used)
    if not outputs:
        raise InputError(table.file, _why_none(table, wanted), "Name each column after its label.")
    _warn_of_order(found, wanted, table, reading)
    kinds = [output.kind for output in outputs]
    title = f"What the predictions in {table.file} hold"
    guess = "scores" if "scores" in kinds else kinds[0]
    table.ask(reading, "pred-kind", title, guess, PREDICTION_KINDS, "of their values")
    return read


def _warn_of_order(outputs: list[Output], wanted: Wanted, table: Table, reading: Reading) -> None:
    if wanted.numbered is not wanted.labels or reading.chosen(LABEL_MAP, table.source):
        return
    for output in outputs:
        is_classes = output.kind != "scores" and len(output.scores) > 1
        if is_classes and (numbered := by_order(output.parts.values(), wanted)):
            pairs = listed((f"{name} as {label}" for name, label in numbered.items()), 4)
            reading.warn(
                f"{table.file} numbers its classes, which were taken in the truth's order "
                f"({pairs}); --{LABEL_MAP} can confirm or change that."
            )


def find_outputs(table: Table, wanted: Wanted, reading: Reading) -> list[Output]:
    picked = table.chosen(reading, "score-column")
    kind = reading.chosen("pred-kind", table.source)
    if len(wanted.labels) != 1 or wanted.is_open:
        return _of_several_labels(table, picked, wanted, kind, reading)
    for column in picked or table:
        table.columns[column.name] = as_yes_no(column, table, wanted, reading)
    columns = [table.columns[each.name] for each in picked]
    columns = columns or _plain_scores(list(table), wanted, reading)
    return _with_confidence(
        one_label_outputs(columns, wanted.labels[0], reading), wanted, kind, reading
    )


def _of_several_labels(
    table: Table, picked: list[Column], wanted: Wanted, kind: str | None, reading: Reading
) -> list[Output]:
    columns = picked or list(table)
    if kind in (None, "scores") and (top_few := top_few_output(columns, wanted)):
        return [top_few]
    deciding = [
        column
        for column in columns
        if (picked or len(columns) == 1 or _is_named_as_decision(column, wanted))
        and not _is_named_after_label(column, wanted)
        and names_labels(column, wanted)
    ]
    rest = [column for column in columns if column not in deciding]
    vector = [each for each in rest if each.has_fractions and each.name.split(".")[-1].isdigit()]
    if len(deciding) == 1 and (ranked := ranked_output(deciding[0], vector, wanted)):
        return [ranked]
    decisions = [decision_output(column, wanted, kind) for column in deciding]
    if kind in ("classes", "lists") and decisions:
        return decisions
    if families := family_outputs(rest, wanted, reading):
        return families + decisions
    plain = rest if picked else _plain_scores(rest, wanted, reading, may_guess=not decisions)
    if len(plain) == 1 and not decisions and (top := _in_other_words(rest, plain[0], wanted)):
        return [top_class_output(top, plain[0], reading, len(wanted.labels))]
    if not plain and not decisions and wanted.may_guess:
        worded = [each for each in rest if not each.looks_numeric and _is_all_labels(each, wanted)]
        return [decision_output(column, wanted, kind) for column in worded]
    # Many scores for many classes are likelier to be misnamed labels than so many models.
    if not picked and min(len(plain), len(wanted.labels)) > 2:
        return decisions
    return _one_against_rest(plain, decisions, wanted, kind, reading)


def _in_other_words(columns: list[Column], confidence: Column, wanted: Wanted) -> Output | None:
    """A top class under the model's own names, such as `NEU` or `2 stars`, for the user to map."""
    for column in columns:
        is_worded = wanted.is_choice and not column.looks_numeric and not column.is_yes_no
        is_own = words.only(column.name, words.ROLE) and _is_named_as_decision(column, wanted)
        if is_worded and is_own and 1 < len(column.coded[0]) <= len(wanted.labels):
            decision = decision_output(column, wanted, "classes")
            if is_top_class(decision, confidence, wanted):
                return decision
    return None


def _is_all_labels(column: Column, wanted: Wanted) -> bool:
    return all(map(wanted.spellings.find, column.sample))


def _is_named_as_decision(column: Column, wanted: Wanted) -> bool:
    is_plain = (
        words.only(column.name, words.TRUTH - words.SURE_TRUTH) and column.file != wanted.truth_file
    )
    return words.names_output(column.name) or wanted.is_named_like_truth(column) or is_plain


def _is_named_after_label(column: Column, wanted: Wanted) -> bool:
    """A `pred_2` of 0s and 1s speaks of class 2; it does not predict the classes 0 and 1."""
    names = (run for run, _, _ in words.splits(column.name))
    is_alone = column.name == "0" and wanted.is_open
    return column.is_yes_no and not is_alone and any(map(wanted.spellings.find, names))


def _plain_scores(
    columns: list[Column], wanted: Wanted, reading: Reading, may_guess: bool = True
) -> list[Column]:
    named = score_columns(columns, wanted.labels[0] if wanted.labels else "", wanted)
    if wanted.may_guess and _rival_scores(columns, named, wanted):
        return []
    if not may_guess or not wanted.may_guess or any(not each.is_yes_no for each in named):
        return named
    if any(words.only(each.name, words.SCORE) for each in named):
        return named
    return unnamed_score_columns([each for each in columns if each not in named], reading) + named


def _rival_scores(columns: list[Column], named: list[Column], wanted: Wanted) -> list[Column]:
    """The columns that could each be the scores, where neither names nor values settle it."""
    if not named or not all(
        could_be_measurement(each, "".join(wanted.labels[:1])) for each in named
    ):
        return []
    others = [each for each in columns if each not in named and looks_like_probability(each)]
    return [*named, *others] if others else []


def _with_confidence(
    outputs: list[Output], wanted: Wanted, kind: str | None, reading: Reading
) -> list[Output]:
    """Join a decision and a score into one model, if the score is confidence in the decision."""
    soft = [output for output in outputs if not output.is_hard]
    hard = [output for output in outputs if output.is_hard]
    if len(soft) != 1 or len(soft[0].columns) != 1 or not hard:
        return outputs
    confidence = soft[0].columns[0]
    is_own = words.only(hard[0].name, words.ROLE)
    if kind == "top-class" or (
        kind is None and is_own and is_top_class(hard[0], confidence, wanted)
    ):
        return [top_class_output(hard[0], confidence, reading), *hard[1:]]
    return outputs


def _one_against_rest(
    columns: list[Column],
    decisions: list[Output],
    wanted: Wanted,
    kind: str | None,
    reading: Reading,
) -> list[Output]:
    """Scores that name no label, where the truth has several."""
    if not columns or not wanted.labels or not wanted.may_guess:
        return decisions
    if len(columns) == 1 and reading.chosen("positive-label") is None:
        both = [Output(columns[0].name, {}, columns), *decisions]
        if (joined := _with_confidence(both, wanted, kind, reading)) is not both:
            return joined
    guess = words.positive_class(wanted.labels) if wanted.is_choice else None
    # Labels of their own, or a column for each class, are for the user to map.
    is_for_map = wanted.has_map or not wanted.is_choice or _is_one_for_each(columns, wanted)
    if is_for_map and guess is None and reading.chosen("positive-label") is None:
        return decisions
    doubt = f"the column {columns[0].name} does not say which of {listed(wanted.labels)} it scores"
    label = reading.choose(
        "positive-label",
        title="The class that a high score stands for",
        guess=guess,
        among=wanted.labels,
        why="of its name" if guess else doubt,
        file=columns[0].file,
    )
    reading.note(f"{columns[0].file}: a high score was taken to mean {label}.")
    return one_label_outputs(columns, label, reading) + decisions


def _is_one_for_each(columns: list[Column], wanted: Wanted) -> bool:
    return len(columns) == len(wanted.labels) and sum_to_one(*columns)


def long_outputs(table: Table, wanted: Wanted, reading: Reading) -> list[Output]:
    families = {
        name: family
        for name, family in table.spread.items()
        if words.names_output(name) or not words.has(name, words.SURE_TRUTH | words.ABOUT_MODEL)
    }
    likely = [name for name in families if words.names_output(name)] or list(families)
    if not likely:
        return []
    guess = ", ".join(likely)
    title, among = f"{_TITLE} in {table.file}", tuple(dict.fromkeys([guess, *table.spread]))
    choice = table.ask(reading, "score-column", title, guess, among, "it varies with the label")
    names = likely if choice == guess else [choice]
    return [_long_output(name, table.spread[name], wanted, reading) for name in names]


def _long_output(name: str, family: dict[str, Column], wanted: Wanted, reading: Reading) -> Output:
    columns = list(family.values())
    if len(wanted.labels) == 1 and not wanted.is_open and len(family) == 2:
        # The two classes of a yes/no truth are read as two columns would be.
        classes = [
            Column(part, each.cells, each.file, each.rows, each.decimal_mark)
            for part, each in family.items()
        ]
        pair, *others = one_label_outputs(classes, wanted.labels[0], reading)
        if not others:
            return replace(pair, name=name, columns=columns, kind="long")
    numbered = by_order(family, wanted)
    parts = {wanted.spellings.find(part) or numbered.get(part, part): part for part in family}
    scores = {label: scores_in(family[part]) for label, part in parts.items()}
    return Output(name, scores, columns, "long", parts)


def _why_none(table: Table, wanted: Wanted) -> str:
    named = score_columns(list(table), "".join(wanted.labels[:1]), wanted)
    if rivals := _rival_scores(list(table), named, wanted):
        return f"{listed(each.name for each in rivals)} could each be the scores"
    if len(wanted.labels) > 1:
        return f"no column is named after a label ({listed(wanted.labels)}) or as a score"
    return "no column is named as a score (score, prob, y_pred) or holds probabilities"
