"""Which label each column of scores or predicted class stands for, as `--label-map` may say."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from metrics_core.arrays import FloatArray
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.mapping import AS_READ, LABEL_MAP, LabelMap, choose_map
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.offers import looks_like_probability
from metricscope.readers.tables.outputs import Output, Wanted, complement, other_class, scores_in
from metricscope.readers.tables.table import Table


@dataclass(frozen=True)
class Targets:
    """What a part can stand for: a label, or its opposite, whose scores are then turned round."""

    opposites: dict[str, str]
    extra: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [*dict.fromkeys([*self.opposites, *self.extra, *self.opposites.values()])]


@dataclass(frozen=True)
class Relabelled:
    """The models under their final labels, and what each part was taken to stand for."""

    outputs: list[Output]
    mapping: LabelMap = field(default_factory=dict)
    targets: Targets = Targets({})


def has_map(reading: Reading, source: str) -> bool:
    return reading.chosen(LABEL_MAP, source) not in (None, AS_READ)


def shared_map_is_for(reading: Reading, parts: Container[str]) -> bool:
    """Whether a map that names no source starts with one of these parts."""
    return reading.choices.get(LABEL_MAP, "").partition("=")[0].strip() in parts


def without_shared_map(reading: Reading) -> Reading:
    """The same record, for a source that a map given for all is not about."""
    return replace(reading, choices={k: v for k, v in reading.choices.items() if k != LABEL_MAP})


def relabel(
    outputs: list[Output], table: Table, wanted: Wanted, reading: Reading, known: LabelMap
) -> Relabelled:
    """`known` is the map of the labelled files, which a live file follows."""
    if not outputs and len(wanted.labels) == 1 and not wanted.is_open:
        return Relabelled([])
    lone = _lone_label(outputs, wanted)
    if lone is None:
        spare, mapped = _spare_columns(outputs, table, reading), outputs
        guess, targets = _several(outputs, spare, wanted)
    else:
        spare, mapped = [], [output for output in outputs if len(output.scores) == 1]
        guess, targets = _single(mapped, lone, wanted)
    if not guess:
        return Relabelled(outputs)
    for part in guess.keys() & known.keys():
        is_other = lone is not None and known[part] not in (None, *targets.names)
        guess[part] = next(iter(targets.opposites.values())) if is_other else known[part]
    is_foreign = set(guess.values()).isdisjoint(targets.opposites)
    is_lost = wanted.may_guess and all(each.kind == "top-class" and is_foreign for each in outputs)
    unnamed = f"nothing says which of {listed(wanted.labels)} is scored by {listed(guess)}"
    mapping = choose_map(
        reading,
        table.source,
        title=f"What each score in {table.file} stands for",
        guess=guess,
        among=targets.names,
        why=unnamed if is_lost else "of their names, or else their order",
        file=table.file,
        ask=is_lost,
    )
    moved = [
        _moved(each, mapping, targets, reading) if each in mapped else each for each in outputs
    ]
    if added := [column for column in spare if mapping[column.name]]:
        moved = _with_added(moved, added, mapping, targets, reading)
    return Relabelled([output for output in moved if output.scores], mapping, targets)


def _lone_label(outputs: list[Output], wanted: Wanted) -> str | None:
    """The label, where the scores only say how likely one of two classes is."""
    if len(wanted.labels) == 1 and not wanted.is_open:
        return (
            wanted.labels[0] if all(list(o.scores) == [*wanted.labels] for o in outputs) else None
        )
    soft = [output for output in outputs if not output.is_hard] or outputs
    labels = {label for output in soft for label in output.scores}
    is_lone = wanted.is_choice and len(wanted.labels) == 2 and len(labels) == 1
    return labels.pop() if is_lone and labels <= set(wanted.labels) else None


def _single(
    outputs: list[Output], label: str, wanted: Wanted
) -> tuple[dict[str, str | None], Targets]:
    other = next((each for each in wanted.labels if each != label), other_class(label))
    positive = other if wanted.is_flipped else label
    guess: dict[str, str | None] = {}
    for output in outputs:
        # A bare score is for the positive class; a decision or a named score says what it is for.
        is_bare = len(output.columns) == 1 and not output.is_hard and not is_named(output, label)
        guess.update(dict.fromkeys(output.parts.values(), positive if is_bare else label))
    return guess, Targets({other: label} if wanted.is_flipped else {label: other})


def is_named(output: Output, label: str) -> bool:
    """Whether a lone score's own name says that it is for this label."""
    own = set(words.words(output.parts.get(label) or next(iter(output.parts.values()))))
    theirs = set(words.words(words.stem(label, words.TRUTH_AFFIX)))
    says_yes = theirs <= own or not own.isdisjoint({"yes", "pos", "positive"})
    return says_yes and (own - theirs).isdisjoint(words.NEGATIVE_CLASS)


def _several(
    outputs: list[Output], spare: list[Column], wanted: Wanted
) -> tuple[dict[str, str | None], Targets]:
    labels = set(wanted.labels)
    parts = {part: label for output in outputs for label, part in output.parts.items()}
    guess = {
        part: label if wanted.is_open or label in labels else None for part, label in parts.items()
    }
    opposites = {label: f"not {label}" for label in wanted.labels}
    if wanted.is_flipped:
        opposites = {other_class(label): label for label in wanted.labels}
    extra = tuple(label for label in guess.values() if label and label not in labels)
    return guess | dict.fromkeys(column.name for column in spare), Targets(opposites, extra)


def _spare_columns(outputs: list[Output], table: Table, reading: Reading) -> list[Column]:
    """Those that could be scores, but whose names tie them to no label."""
    used = {column for output in outputs for column in output.columns}
    picked = table.chosen(reading, "score-column")
    return [
        column
        for column in picked or table
        if column not in used
        and column.has_fractions
        and (
            picked
            or words.names_output(column.name)
            or words.class_number(column.name) is not None
            or looks_like_probability(column)
        )
    ]


def _moved(output: Output, mapping: LabelMap, targets: Targets, reading: Reading) -> Output:
    if all(mapping[part] == label in targets.opposites for label, part in output.parts.items()):
        return output
    turned = {
        other: label for label, other in targets.opposites.items() if other not in targets.opposites
    }
    scores: dict[str, FloatArray] = {}
    parts: dict[str, str] = {}
    for old, part in output.parts.items():
        values, target = output.scores[old], mapping[part]
        if target is None:
            continue
        if target in turned:
            values = _turned(values, part, turned[target], output.columns[0].file, reading)
        label = turned.get(target, target)
        if label in scores and not output.is_hard:
            cause = f"{parts[label]} and {part} are both scores of {label} in one model"
            raise InputError(f"--{LABEL_MAP}", cause, "Give each a label of its own, or none.")
        scores[label] = np.maximum(scores[label], values) if label in scores else values
        parts.setdefault(label, part)
    if unused := [part for part in output.parts.values() if mapping[part] is None]:
        file = output.columns[0].file
        reading.note(f"{file} has labels that the truth lacks, left out: {listed(unused)}.")
    if output.rest is not None:
        scores = dict.fromkeys(targets.opposites, output.rest) | scores
    return replace(output, scores=scores, parts=parts)


def _turned(values: FloatArray, part: str, label: str, file: str, reading: Reading) -> FloatArray:
    is_probability = not (((values < 0) | (values > 1)) & np.isfinite(values)).any()
    formula = f"1 minus {part}" if is_probability else f"minus {part}"
    reading.note(f"{file}: the score of {label}, to which its threshold applies, is {formula}.")
    return complement(values) if is_probability else -values


def _with_added(
    outputs: list[Output],
    added: list[Column],
    mapping: LabelMap,
    targets: Targets,
    reading: Reading,
) -> list[Output]:
    """Each column joins the first model that lacks its label, or else starts a new one."""
    outputs = list(outputs)
    for column in added:
        name = column.name
        own = _moved(
            Output(name, {"": scores_in(column)}, [column], parts={"": name}),
            mapping,
            targets,
            reading,
        )
        homes = (at for at, each in enumerate(outputs) if _can_join(each, own.scores))
        if (at := next(homes, None)) is None:
            outputs.append(own)
        else:
            home = outputs[at]
            outputs[at] = Output(
                home.name,
                home.scores | own.scores,
                [*home.columns, column],
                parts=home.parts | own.parts,
            )
    return outputs


def _can_join(output: Output, scores: Mapping[str, FloatArray]) -> bool:
    is_scores = output.kind == "scores" and not output.is_hard
    return is_scores and output.scores.keys().isdisjoint(scores)
