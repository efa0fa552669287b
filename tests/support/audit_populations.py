"""Synthetic studies for the audit: clean ones, and ones with a known fault planted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from metrics_core import Counts, ObjectRules
from metricscope.study.images import ImageSweeps
from metricscope.study.labels.study import LabelStudy
from metricscope.study.live import LiveSample
from metricscope.study.masks.study import MaskStudy

MODEL = "model"
RATES = {"common": 0.3, "usual": 0.12, "scarce": 0.05, "rare": 0.02}
SITES = tuple("ABCDEFGH")


def metadata(rng, groups, group_size=1):
    """Site and age belong to the group. Each row has a time of its own, over eight weeks."""
    shares = np.array([30, 20, 15, 12, 10, 8, 4, 1]) / 100
    minutes = rng.integers(0, 56 * 24 * 60, groups * group_size)
    return pd.DataFrame(
        {
            "site": rng.choice(SITES, groups, p=shares).repeat(group_size),
            "age": rng.integers(18, 90, groups).repeat(group_size),
            "time": pd.Timestamp("2025-01-06") + pd.to_timedelta(minutes, unit="min"),
        }
    )


def label_study(truth, scores, meta, **more):
    return LabelStudy(
        ids=pd.Index([str(row) for row in range(len(meta))]),
        labels=tuple(truth),
        models=(MODEL,),
        meta=meta,
        truth={label: np.asarray(values, dtype=np.int8) for label, values in truth.items()},
        scores={MODEL: {label: np.asarray(values) for label, values in scores.items()}},
        **more,
    )


@dataclass(frozen=True)
class Rows:
    """Rows of a group share how likely each label is, and half the noise in their scores.

    Faults: at `weak_site` the model's skill is `weak_skill`, not 1.6; `monday_share` of the usual
    label's examples are moved to Mondays, where its score gains `monday_lift`; live scores gain
    `live_shift`.
    """

    rows: int = 1000
    group_size: int = 1
    declare_groups: bool = True
    tied_to_age: bool = False
    weak_site: str | None = None
    weak_skill: float = 0.4
    monday_share: float = 0.0
    monday_lift: float = 0.0
    live_shift: float = 0.0

    def draw(self, seed):
        rng = np.random.default_rng(seed)
        truth, scores, meta = self._sample(rng, labelled=True)
        _, live_scores, live_meta = self._sample(rng, labelled=False)
        group = "thread" if self.group_size > 1 and self.declare_groups else None
        study = label_study(truth, scores, meta, group_column=group)
        return study, LiveSample("live", live_meta, live_scores)

    def _sample(self, rng, labelled):
        size, groups = self.group_size, self.rows // self.group_size
        meta = metadata(rng, groups, size)
        if size > 1 and self.declare_groups:
            meta["thread"] = np.arange(groups).repeat(size)
        odds = (meta["age"].to_numpy() - 18) / 36 if self.tied_to_age else 1
        skill = np.where(meta["site"] == self.weak_site, self.weak_skill, 1.6)
        truth, scores = {}, {}
        for label, rate in RATES.items():
            liking = rng.exponential(1, groups).repeat(size) if size > 1 else 1
            truth[label] = rng.random(len(meta)) < rate * odds * liking
        if labelled:
            moved = truth["usual"] & (rng.random(len(meta)) < self.monday_share)
            meta["time"] -= pd.to_timedelta(meta["time"].dt.day_of_week * moved, unit="D")
        monday = meta["time"].dt.day_of_week.to_numpy() == 0
        for label, has in truth.items():
            noise = (rng.normal(size=groups).repeat(size) + rng.normal(size=len(meta))) / 2**0.5
            lift = self.monday_lift * monday * (label == "usual") + self.live_shift * (not labelled)
            scores[label] = expit(2 * (skill * (2 * has - 1) + noise + lift) - 1)
        return truth, scores, meta


@dataclass(frozen=True, eq=False, kw_only=True)
class CountedImages(MaskStudy):
    """Hard masks known only by their pixel counts, which is all that an audit looks at."""

    results: None = None
    pixels: dict[str, Counts]

    def known(self, model, label):
        return np.ones(len(self.ids), dtype=bool)

    def is_hard(self, model):
        return True

    def image_sweeps_at(self, model, label, thresholds, recipe=None):
        index = (np.asarray(thresholds) > 1).astype(int)
        seen = self.pixels[label]
        tp, fp = (np.column_stack([part, 0 * part])[:, index] for part in (seen.tp, seen.fp))
        counts = Counts(tp, fp, seen.positives[:, None] - tp, (seen.fp + seen.tn)[:, None] - fp)
        return ImageSweeps(
            thresholds=np.asarray(thresholds),
            complete=False,
            known=self.known(model, label),
            objects=counts,
            outlined=counts.tp,
            pixels=counts,
        )

    def mean_object_area(self, label):
        return self.pixels[label].positives.astype(float)

    def photo(self, image):
        return None


@dataclass(frozen=True)
class Miles:
    """Frames of a mile are alike. In the `foggy` miles the truck's IoU is scaled by `kept`."""

    miles: int = 100
    frames: int = 5
    declare_groups: bool = True
    foggy: int = 0
    kept: float = 1.0

    def draw(self, seed):
        rng, frames = np.random.default_rng(seed), self.frames
        fog = np.arange(self.miles) >= self.miles - self.foggy
        by_mile = {
            "mile": np.arange(1, self.miles + 1),
            "visibility": np.where(fog, 30, 1000) * rng.uniform(1, 3, self.miles).round(2),
            "road": rng.choice(["town", "country", "motorway"], self.miles),
            "speed": rng.integers(30, 71, self.miles),
        }
        meta = pd.DataFrame({name: values.repeat(frames) for name, values in by_mile.items()})
        pixels = {}
        for label in ("road", "car", "truck"):
            logit = rng.normal(2, 0.35, self.miles).repeat(frames) + rng.normal(0, 0.3, len(meta))
            iou = expit(logit) * np.where(fog & (label == "truck"), self.kept, 1).repeat(frames)
            union = rng.integers(2000, 6000, len(meta))
            tp = (iou * union).astype(np.int64)
            fp = (union - tp) // 3
            pixels[label] = Counts(tp, fp, union - tp - fp, 50_000 - union)
        study = CountedImages(
            ids=pd.Index([f"frame_{number}" for number in range(len(meta))]),
            labels=tuple(pixels),
            models=(MODEL,),
            meta=meta if self.declare_groups else meta.drop(columns="mile"),
            group_column="mile" if self.declare_groups else None,
            rules=ObjectRules(),
            pixels=pixels,
        )
        return study, None
