"""The rivals of reading a prediction's numbers as the truth's: other classes, or objects."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray, IntArray
from metricscope.formatting import listed
from metricscope.readers.doubts import (
    FAR_ABOVE_CHANCE,
    NEAR_CHANCE,
    Contest,
    best_assignment,
    check_reading,
)
from metricscope.readers.mapping import LABEL_MAP, map_text, parse_map
from metricscope.readers.masks.plan import Plan
from metricscope.readers.masks.samples import (
    Codes,
    Sample,
    class_codes,
    kappas,
    sample_of,
    trial_on,
)
from metricscope.readers.reading import Reading
from metricscope.study.masks.pair import Pair
from metricscope.study.masks.study import MaskStudy
from metricscope.study.names import NO_CLASS

# An honest model may call the one cow a horse. Unless most classes are wrong, it takes this many.
_FEWEST_MISNAMED = 8
_FEWEST_OBJECTS_AN_IMAGE = 2


def check_classes(study: MaskStudy, model: str, plan: Plan, reading: Reading) -> None:
    confusion = study.class_confusion(model)
    assert confusion is not None
    assert plan.classes is not None
    names = [name for name in confusion.classes if name != NO_CLASS]
    counts = confusion.counts[: len(names), : len(names)]
    true_pixels = confusion.counts[: len(names)].sum(axis=1)
    check = _Check(study, model, plan, names, counts, true_pixels, reading)
    is_sound = np.diag(kappas(counts))[counts.any(axis=0)].min(initial=1) > NEAR_CHANCE
    if is_sound and not check.void_fits:
        return
    like_objects = check.could_be_objects(plan.classes.background)
    said_classes = bool(reading.chosen("truth-kind") or reading.chosen("pred-kind", model))
    if like_objects and not said_classes and reading.chosen(LABEL_MAP, model) is None:
        check.as_objects(plan.classes.background)
    # Whoever has answered that such numbers are classes is not stopped a second time.
    check.renumbered(named=plan.surveys[model].colours or (like_objects and said_classes))


@dataclass(frozen=True, eq=False)
class _Check:
    """`counts` are the whole set's pixels, by true and predicted class in the order of `names`.

    `true_pixels` also has those that the model gave no class.
    """

    study: MaskStudy
    model: str
    plan: Plan
    names: list[str]
    counts: IntArray
    true_pixels: IntArray
    reading: Reading

    @property
    def _counted(self) -> BoolArray:
        return np.isin(self.names, self.study.labels)

    @property
    def _with_void(self) -> IntArray:
        """`counts`, and a last column for the pixels that the model gave no class."""
        return np.column_stack([self.counts, self.true_pixels - self.counts.sum(axis=1)])

    @property
    def void_fits(self) -> bool:
        """Whether those pixels look like one of the true classes."""
        return bool(kappas(self._with_void)[:, -1].max(initial=0) >= FAR_ABOVE_CHANCE)

    def _miou(self, counts: IntArray) -> float:
        hits = np.diag(counts)
        unions = self.true_pixels + counts.sum(axis=0) - hits
        occur = self._counted & (unions > 0)
        return float(np.mean(hits[occur] / unions[occur]))

    def _sample(self, classes: NDArray[Any], with_void: bool = False) -> Sample:
        def codes(pair: Pair) -> tuple[Codes, Codes]:
            truth, predicted = (class_codes(s, self.names) for s in (pair.truth, pair.prediction))
            if with_void:
                return truth, np.where(predicted < 0, len(self.names), predicted)
            return np.where(predicted < 0, -1, truth), np.maximum(predicted, 0)

        labels = [self.names[k] for k in classes if self._counted[k]] or self.study.labels
        return sample_of(self.study, self.model, labels, codes)

    def renumbered(self, named: bool) -> None:
        names, with_void = self.names, self.void_fits
        counts = self._with_void if with_void else self.counts
        parts = np.flatnonzero(counts.any(axis=0))
        current = np.where(parts < len(names), parts, -1)
        if (found := best_assignment(kappas(counts).T[parts], current)) is None:
            return
        fits = (found[0] >= 0) & (kappas(counts)[found[0], parts] > NEAR_CHANCE)
        best = np.where(fits | (current >= 0), found[0], -1)
        moves = (best != current) & fits
        seen = sum(
            np.count_nonzero(self.study.presence(self.model, names[k], "pixels") == 1)
            for k in best[moves]
            if self._counted[k]
        )
        is_void_a_class = with_void and moves[-1]
        if 2 * moves.sum() <= len(parts) and seen < _FEWEST_MISNAMED and not is_void_a_class:
            return
        guess = self.reading.guesses[f"{LABEL_MAP}:{self.model}"]
        labels = [*names, None]
        renamed = {labels[old]: labels[new] for old, new in zip(current, best, strict=True)}
        now = parse_map(str(guess.value), guess.parts, guess.among)
        rival = {part: renamed.get(name, name) for part, name in now.items()}
        changes = (f"{part} as {to or 'no class'}" for part, to in rival.items() if to != now[part])
        words = f"with {listed(changes, 6)}"
        if rival == now:  # Only the class of uncovered pixels would change.
            return
        after = np.zeros_like(self.counts)
        after[:, best[best >= 0]] = counts[:, parts[best >= 0]]

        def contest(sample: Sample) -> Contest | None:
            skills = kappas(sample.tables(counts.shape).sum(axis=0)).T[parts]
            skill = np.where(current >= 0, skills[np.arange(len(parts)), current], 0)[moves].mean()
            # Luck is given the best class for each part, as the rival was.
            return Contest(skill, skills[moves].max(axis=1).mean(), map_text(rival), words, figures)

        def figures() -> tuple[float, float]:
            return self._miou(self.counts), self._miou(after)

        trial = trial_on(self._sample(best[moves], with_void), contest)
        check_reading(self.reading, guess, trial, file=self.model, measure="mIoU", named=named)

    def could_be_objects(self, background: str) -> bool:
        """Tracked objects keep their numbers from image to image, as classes do."""
        truth, survey = self.plan.true_survey, self.plan.surveys[self.model]
        unnamed = self.plan.classes is not None and not self.plan.classes.by_id
        if truth is None or survey.stacked or not unnamed or background not in self.names:
            return False
        empty, fits = self.names.index(background), np.diag(kappas(self.counts))
        several = np.mean([len(values) - 1 for values in truth.value_sets if len(values) > 1] or 0)
        return bool(
            several >= _FEWEST_OBJECTS_AN_IMAGE
            and np.delete(fits, empty).mean() <= NEAR_CHANCE <= fits[empty]
            and truth.one_region_each
            and survey.one_region_each
        )

    def as_objects(self, background: str) -> None:
        empty = self.names.index(background)
        things = np.delete(np.arange(len(self.names)), empty)

        def contest(sample: Sample) -> Contest:
            own, best = [], []
            for table in sample.tables(self.counts.shape):
                skills, present = kappas(table), things[table[things].any(axis=1)]
                own += skills[present, present].tolist()
                best += skills[present][:, things].max(axis=1).tolist()
            words = "with each number as one object"
            skill, rival_skill = (float(np.mean(each or 0)) for each in (own, best))
            return Contest(skill, rival_skill, "instances", words, figures)

        def figures() -> tuple[float, float]:
            union = self.counts.sum() - self.counts[empty, empty]
            merged = self.counts[np.ix_(things, things)].sum() / union
            return self._miou(self.counts), float(merged)

        trial = trial_on(self._sample(things), contest)
        guess = self.reading.guesses["truth-kind"]
        check_reading(self.reading, guess, trial, file=self.model, measure="mIoU")
