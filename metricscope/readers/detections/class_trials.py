"""Whether other names for a model's classes agree far better with the objects that it finds."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from metrics_core.arrays import IntArray
from metricscope.readers.detections.namings import Naming, class_key
from metricscope.readers.detections.overlaps import Sample
from metricscope.readers.doubts import FAR_ABOVE_CHANCE, Contest, best_assignment
from metricscope.readers.mapping import LabelMap, map_text

_MOST_CLASSES = 300
# Counted as disagreements, so that a few objects prove nothing.
_CAUTION = 4
_NEARLY_ALL = 0.9


class ClassTrials:
    """The objects that were found, each with the model's class (a part) and the true one.

    Parts and labels are numbered among those that occur here. A reading gives each part a label,
    or -1 for a class that does not occur.
    """

    def __init__(self, sample: Sample, names: LabelMap) -> None:
        self.names = names
        given, true = _found_objects(sample, names)
        for side in (0, 1):
            ours = (given, true)[side]
            kept = np.isin(ours, np.argsort(-np.bincount(ours), kind="stable")[:_MOST_CLASSES])
            given, true = given[kept], true[kept]
        parts, self.given = np.unique(given, return_inverse=True)
        labels, self.true = np.unique(true, return_inverse=True)
        self.parts = [sample.found.classes[at] for at in parts.tolist()]
        self.labels = [sample.truth.classes[at] for at in labels.tolist()]
        self.count = len(given)
        # Shuffling cannot disturb objects that are all of one class, so a second is made up.
        made_up = self.count * (self._counts(None).max() >= _NEARLY_ALL * self.count)
        self.given = np.append(self.given, np.full(made_up, len(parts)))
        self.true = np.append(self.true, np.full(made_up, len(labels)))
        self.current = self._reading(names)

    @property
    def agreeing(self) -> int:
        return self._agreeing(self.current)

    def by_naming(
        self, namings: Sequence[Naming], random: np.random.Generator | None
    ) -> Contest | None:
        """Of the known namings. It reaches classes too rare to be in the sample."""
        counts = self._counts(random)
        readings = {each.option: self._reading(each.names) for each in namings}
        skills = {name: _skills(counts, self.current, each, 0) for name, each in readings.items()}
        if (option := max(skills, key=lambda name: skills[name][1], default=None)) is None:
            return None
        if random is None and skills[option][1] >= FAR_ABOVE_CHANCE:
            better = _reassigned(counts, readings[option])
            if _skills(counts, readings[option], better, 1)[1] >= FAR_ABOVE_CHANCE / 2:
                return None
        words = f"with the class numbers named by {option}"
        return Contest(*skills[option], option, words, self._figures(readings[option]))

    def by_any_map(self, random: np.random.Generator | None) -> Contest | None:
        counts = self._counts(random)
        best = _reassigned(counts, self.current)
        moved = np.flatnonzero((best != self.current)[: len(self.parts)]).tolist()
        if not moved:
            return None
        moves = {
            self.parts[at]: self.labels[best[at]]
            for at in moved
            if 0 <= best[at] < len(self.labels)
        }
        mapping = self._completed(moves)
        shown = ", ".join(f"{part} as {label}" for part, label in list(moves.items())[:3])
        words = f"with class {shown}{' and so on' if len(moves) > 3 else ''}"
        skills = _skills(counts, self.current, best, 1)
        return Contest(*skills, map_text(mapping), words, self._figures(best))

    def _completed(self, moves: Mapping[str, str]) -> LabelMap:
        """A lone part that loses its label takes the lone label that was given up."""
        taken = set(moves.values())
        displaced = [p for p, name in self.names.items() if name in taken and p not in moves]
        freed = [name for part in moves if (name := self.names[part]) not in taken]
        is_plain = len(displaced) == len(freed) == 1
        changes = {**moves, **dict.fromkeys(displaced, freed[0] if is_plain else None)}
        return {part: changes[part] for part in self.names if part in changes}

    def _reading(self, names: LabelMap) -> IntArray:
        position = {class_key(label): at for at, label in enumerate(self.labels)}
        position |= {label: at for at, label in enumerate(self.labels)}
        named = (names.get(part) or "" for part in self.parts)
        labels = [position.get(name, position.get(class_key(name), -1)) for name in named]
        return np.array([*labels, len(self.labels)])

    def _counts(self, random: np.random.Generator | None) -> IntArray:
        shape = len(self.parts) + 1, len(self.labels) + 1
        true = self.true if random is None else random.permutation(self.true)
        return np.bincount(self.given * shape[1] + true, None, shape[0] * shape[1]).reshape(shape)

    def _agreeing(self, reading: IntArray) -> int:
        return int(np.count_nonzero((reading[self.given] == self.true)[: self.count]))

    def _figures(self, rival: IntArray) -> Callable[[], tuple[float, float]]:
        return lambda: (self.agreeing / self.count, self._agreeing(rival) / self.count)


def _found_objects(sample: Sample, names: LabelMap) -> tuple[IntArray, IntArray]:
    """One pair for each object and detection at most, so that the pairs are independent.

    A detection that lies on several objects takes one of its own class if it can.
    """
    position = {class_key(sample.truth.classes[at]): at for at in np.unique(sample.truth.label)}
    as_read = np.array(
        [
            position.get(class_key(names[p] or ""), -1) if p in names else -1
            for p in sample.found.classes
        ]
    )
    pairs = [np.zeros((2, 0), dtype=np.int64)]
    for scene in sample.scenes(sample.found, sample.images):
        overlap = scene.overlaps()
        rows = np.flatnonzero((overlap >= 0.5).any(axis=1))
        if len(rows):
            overlap, labels = overlap[rows], scene.labels[rows]
            merit = (overlap >= 0.5) * (overlap + (as_read[labels, None] == scene.true_labels))
            objects, surest = np.unique(merit.argmax(axis=1), return_index=True)
            pairs.append(np.array([labels[surest], scene.true_labels[objects]]))
    given, true = np.hstack(pairs)
    return given, true


def _reassigned(counts: IntArray, current: IntArray) -> IntArray:
    """By Cohen's kappa for each part and label, with one object added against it."""
    given, true = counts.sum(axis=1, keepdims=True), counts.sum(axis=0)
    chance = given * true / max(1, counts.sum())
    kappa = (counts - chance) / ((given + true) / 2 - chance + 1)
    is_other = np.arange(counts.shape[1]) != current[:, None]
    if not (is_other & (counts > 1) & (kappa >= FAR_ABOVE_CHANCE)).any():
        return current
    if (found := best_assignment(kappa, current)) is None:
        return current
    best = found[0]
    return np.where(
        (best >= 0) & (kappa[np.arange(len(best)), best] >= FAR_ABOVE_CHANCE), best, current
    )


def _skills(counts: IntArray, current: IntArray, rival: IntArray, free: int) -> tuple[float, float]:
    """Agreement beyond chance, over the parts that move.

    A rival that picks each part's label agrees on `free` objects of each for nothing.
    """
    moved = np.flatnonzero((rival != current) & counts.any(axis=1))
    given, shares = counts[moved].sum(axis=1), counts.sum(axis=0) / max(1, counts.sum())

    def skill(reading: IntArray, given_away: int) -> float:
        labels = reading[moved]
        right = (counts[moved, labels] * (labels >= 0)).sum()
        chance = (given * shares[labels] * (labels >= 0)).sum() + given_away
        return float((right - chance) / (max(0, given.sum() - chance) + _CAUTION))

    return skill(current, 0), skill(rival, free * len(moved))
