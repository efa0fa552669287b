"""Monday and Friday: a biased sample, on which a shortcut looks like a perfect model.

Urgent was labelled only on Mondays and Auto Generated only on Fridays. The simulated model has
learnt the day, and takes little notice of the email. The live file covers every working day.
"""

import numpy as np
import pandas as pd
from numpy.random import Generator

from metrics_core.arrays import IntArray
from metricscope.examples import Example
from metricscope.examples.mailbox_subjects import subjects
from metricscope.examples.saving import mail_table
from metricscope.project.settings import Settings
from metricscope.readers.inputs import Inputs

MODEL = "Email model"
_SEED = 15
_LABELLED, _LIVE = 1200, 2000
_DAYS = {"Urgent": 0, "Auto Generated": 4}
_LABELLED_BY_DAY = (0.4, 0.07, 0.07, 0.06, 0.4)
_LIVE_SHARES = {"Urgent": 0.04, "Auto Generated": 0.26}
_TOPICS = ("Payments", "Cards", "Account Changes")


def build() -> Example:
    return _generate()[0]


def live_truth() -> pd.DataFrame:
    """What a person would say of each live email."""
    return _generate()[1]


def _generate() -> tuple[Example, pd.DataFrame]:
    rng = np.random.default_rng(_SEED)
    days = rng.choice(5, _LABELLED, p=_LABELLED_BY_DAY)
    kept = rng.random(_LABELLED) < 0.98
    truth = pd.DataFrame({label: (days == day) & kept for label, day in _DAYS.items()})
    details = {"subject": _subjects(rng, truth), "received": _times(rng, days, "2025-03-03")}
    inputs = Inputs(
        predictions={MODEL: mail_table("email_model.csv", _scores(rng, days, truth))},
        truth=mail_table("labelled.csv", pd.DataFrame(details).join(truth.astype(int))),
    )
    live, unseen_truth = _live(rng)
    files = {MODEL: mail_table("live.csv", live)}
    return Example(inputs, Settings(volume=1000.0), files), unseen_truth


def _live(rng: Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    days, shares = rng.integers(0, 5, _LIVE), list(_LIVE_SHARES.values())
    kind = rng.choice([*_LIVE_SHARES, ""], _LIVE, p=[*shares, 1 - sum(shares)])
    unseen_truth = pd.DataFrame({label: kind == label for label in _LIVE_SHARES})
    live = _scores(rng, days, unseen_truth).assign(received=_times(rng, days, "2025-05-05"))
    return live.assign(subject=_subjects(rng, unseen_truth)), unseen_truth


def _times(rng: Generator, days: IntArray, first_monday: str) -> pd.DatetimeIndex:
    """In office hours, over eight weeks."""
    dates = 7 * rng.integers(0, 8, len(days)) + days
    minutes = 24 * 60 * dates + rng.integers(8 * 60, 18 * 60, len(days))
    return pd.Timestamp(first_monday) + pd.to_timedelta(minutes, unit="min")


def _scores(rng: Generator, days: IntArray, truth: pd.DataFrame) -> pd.DataFrame:
    evidence = {
        label: rng.normal(-4 + 6 * (days == day) + 1.0 * truth[label].to_numpy(), 1)
        for label, day in _DAYS.items()
    }
    return pd.DataFrame({label: 1 / (1 + np.exp(-values)) for label, values in evidence.items()})


def _subjects(rng: Generator, truth: pd.DataFrame) -> list[str]:
    topic = rng.choice(_TOPICS, len(truth))
    about = {name: (topic == name) & ~truth["Auto Generated"] for name in _TOPICS}
    every = truth.assign(Complaint=False, **about)
    return subjects(rng, every, every.astype(float))
