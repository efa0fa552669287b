"""Columns named after labels. Those that share their other words are one model."""

from collections import defaultdict

import numpy as np

from metricscope.errors import Guess, InputError
from metricscope.formatting import listed, plural
from metricscope.readers.mapping import LABEL_MAP
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.offers import could_score, holds_values
from metricscope.readers.tables.outputs import Output, Wanted, scores_in

Affix = tuple[words.Words, words.Words]
Family = dict[str, Column]

_OUTPUT_WORDS = (words.SCORE | words.PREDICTION) - {"model"}
_ZEROS = frozenset({"0"})


def family_outputs(columns: list[Column], wanted: Wanted, reading: Reading) -> list[Output]:
    numbered = _numbered(columns, wanted, reading)
    taken = {column for family in numbered.values() for column in family.values()}
    families = numbered | _named([each for each in columns if each not in taken], wanted)
    return [
        Output(
            " ".join(before + after) or "scores",
            {label: scores_in(column) for label, column in family.items()},
            list(family.values()),
            parts={label: column.name for label, column in family.items()},
        )
        for (before, after), family in _merged(families).items()
    ]


def _numbered(columns: list[Column], wanted: Wanted, reading: Reading) -> dict[Affix, Family]:
    """Columns 0, 1, 2 or `prob_0`, `prob_1` go to the labels in order, unless those are numbers."""
    families: dict[Affix, Family] = {}
    for prefix, run in _runs(columns, wanted).items():
        found = {wanted.spellings.find(str(number)) for number in run}
        if found >= set(wanted.labels) and (wanted.is_open or None not in found):
            continue
        file = run[min(run)].file
        order = wanted.numbered if len(run) == len(wanted.numbered) else wanted.labels
        if len(run) == len(order):
            families[prefix, ()] = dict(zip(order, map(run.__getitem__, sorted(run)), strict=True))
            reading.note(f"{file}: the columns are numbered, and were taken as {listed(order)}.")
        elif min(run) == 0 and not (wanted.is_open and len(found) > 1 and prefix):
            if wanted.has_map:
                continue
            cause = (
                f"has {plural(len(run), 'numbered column')} of scores but the truth has "
                f"{plural(len(order), 'label')} ({listed(order)})"
            )
            parts = tuple(column.name for column in run.values())
            title = f"What each score in {file} stands for"
            question = Guess(f"{LABEL_MAP}:{wanted.source}", title, None, order, cause, parts)
            fix = f"Give one column for each label, or say which is which with --{LABEL_MAP}."
            raise InputError(file, cause, fix, question=question)
    return families


def _runs(columns: list[Column], wanted: Wanted) -> dict[words.Words, dict[int, Column]]:
    """Columns numbered without a gap from 0 or 1, by the words before the number."""
    runs: dict[words.Words, dict[int, Column]] = defaultdict(dict)
    for column in columns:
        name = words.words(column.name)
        prefix, number = name[:-1], name[-1]
        is_output = not prefix or not _OUTPUT_WORDS.isdisjoint(prefix)
        is_output = is_output or (prefix in (("label",), ("class",)) and column.has_fractions)
        is_numbered = number.isdecimal() and len(number) < 6 and is_output and holds_values(column)
        parts = (run for run, _, _ in words.splits(column.name) if not run.isdecimal())
        if is_numbered and not any(map(wanted.spellings.find, parts)):
            runs[prefix][int(number)] = column
    return {
        prefix: run
        for prefix, run in runs.items()
        if len(run) > 1 and min(run) <= 1 and max(run) - min(run) < len(run)
    }


def _named(columns: list[Column], wanted: Wanted) -> dict[Affix, Family]:
    candidates = _by_affix(columns, wanted)
    most = max(map(len, candidates.values()), default=0)
    # `how_long` is another label beside `how`, not a model `long` that scores only that one.
    families = {
        affix: family
        for affix, family in candidates.items()
        if len(family) >= min(most, max(2, most / 2)) or words.MODEL.issuperset(_words(affix))
    }
    taken = {column for family in families.values() for column in family.values()}
    order = {column: position for position, column in enumerate(columns)}
    for affix in sorted(families, key=lambda affix: -len(_words(affix))):
        whole = _other_labels(affix, families[affix], columns, taken) | families[affix]
        taken.update(whole.values())
        families[affix] = dict(sorted(whole.items(), key=lambda item: order[item[1]]))
    return families


def _words(affix: Affix) -> words.Words:
    return affix[0] + affix[1]


def _by_affix(columns: list[Column], wanted: Wanted) -> dict[Affix, Family]:
    """Each column goes to the longest label in its name. Of two spellings, the exact one wins."""
    families: dict[Affix, Family] = defaultdict(dict)
    for column in columns:
        for run, before, after in words.splits(column.name):
            label = wanted.spellings.find(run)
            if label is not None and could_score(column, before + after):
                if label not in families[before, after] or run == label:
                    families[before, after][label] = column
                break
    return families


def _other_labels(
    affix: Affix, family: Family, columns: list[Column], taken: set[Column]
) -> Family:
    """The columns that look like this family's, but name a label that the truth does not."""
    is_hard = all(column.is_yes_no for column in family.values())
    is_unit = all(column.in_unit_range for column in family.values())
    found = {}
    for column in columns:
        if column in taken or not holds_values(column) or not column.sample:
            continue
        run = next((run for run, *rest in words.splits(column.name) if tuple(rest) == affix), None)
        if run is None or words.only(run, words.ROLE) or words.has(run, words.ID):
            continue
        is_alike = column.is_yes_no if is_hard else column.has_fractions or column.answers == _ZEROS
        if is_alike and (column.in_unit_range or column.is_yes_no or not is_unit):
            found[run] = column
    return found if any(affix) else _adjoining(found, family, columns)


def _adjoining(found: Family, family: Family, columns: list[Column]) -> Family:
    """With only its values to go by, a column must also stand in the family's block."""
    if found and _sums_to_one(family):
        found = {label: each for label, each in found.items() if not (each.numbers() > 0.01).any()}
    members, candidates = set(family.values()), set(found.values())
    joined: set[Column] = set()
    for ordered in (columns, columns[::-1]):
        touching = False
        for column in ordered:
            touching = column in members or (touching and column in candidates)
            if touching:
                joined.add(column)
    return {label: column for label, column in found.items() if column in joined}


def _sums_to_one(family: Family) -> bool:
    if not all(column.has_fractions for column in family.values()):
        return False
    total = np.sum([column.numbers()[:100] for column in family.values()], axis=0)
    return not (np.abs(total - 1) > 0.011).any()


def _merged(families: dict[Affix, Family]) -> dict[Affix, Family]:
    """`Urgent_score` and `prob_Spam` are one model, as nothing names two."""
    merged: dict[Affix, Family] = {}
    for affix, family in families.items():
        own = set(_words(affix)) - words.SCORE
        home = next(
            (
                other
                for known, other in merged.items()
                if set(_words(known)) - words.SCORE == own and other.keys().isdisjoint(family)
            ),
            None,
        )
        if home is None:
            merged[affix] = dict(family)
        else:
            home.update(family)
    return merged
