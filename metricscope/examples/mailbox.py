"""Bank mailbox: rare labels and lopsided costs, where accuracy and a threshold of 0.5 mislead."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from metrics_core.arrays import BoolArray, FloatArray
from metricscope.examples import Example
from metricscope.examples.mailbox_subjects import subjects
from metricscope.examples.saving import mail_table
from metricscope.project.settings import LabelSettings, Settings
from metricscope.readers.inputs import Inputs

_SEED = 25
_EMAILS, _URGENT, _COMPLAINTS = 5000, 200, 450
_TOPIC_SHARES = {"Auto Generated": 0.26, "Payments": 0.28, "Cards": 0.22, "Account Changes": 0.17}
# How many standard deviations the model's evidence for a label is from that for other mail.
_SEPARATION = {
    "Urgent": 3.9,
    "Auto Generated": 4.4,
    "Payments": 3.6,
    "Cards": 3.8,
    "Account Changes": 3.5,
    "Complaint": 3.4,
}
# Someone paid £20 an hour puts 100 emails right in that hour.
_FIX = 20 / 100


def build() -> Example:
    rng = np.random.default_rng(_SEED)
    truth = _truth(rng)
    scores = pd.DataFrame(
        {label: _scores(rng, truth[label].to_numpy(), d) for label, d in _SEPARATION.items()}
    )
    minutes = np.sort(rng.integers(0, 28 * 24 * 60, _EMAILS))
    details = pd.DataFrame(
        {
            "subject": subjects(rng, truth, scores),
            "received": pd.Timestamp("2025-03-03") + pd.to_timedelta(minutes, unit="min"),
            "channel": rng.choice(["email", "web form", "mobile app"], _EMAILS, p=[0.5, 0.2, 0.3]),
        }
    )
    inputs = Inputs(
        predictions={
            "Trained model": mail_table("trained_model.csv", scores),
            "Never urgent": mail_table("never_urgent.csv", scores.assign(Urgent=0.0)),
        },
        truth=mail_table("mailbox.csv", details.join(truth.astype(int))),
    )
    settings = Settings(
        default=LabelSettings(cost_fp=_FIX, cost_fn=_FIX),
        labels={
            "Urgent": LabelSettings(cost_fp=_FIX, cost_fn=5.0),
            "Auto Generated": LabelSettings(cost_fp=10.0, cost_fn=_FIX),
        },
        volume=1000.0,
        currency="£",
    )
    return Example(inputs, settings)


def _truth(rng: Generator) -> pd.DataFrame:
    """An email has at most one topic. Only those that people wrote are urgent or complaints."""
    shares = list(_TOPIC_SHARES.values())
    topic = rng.choice([*_TOPIC_SHARES, ""], _EMAILS, p=[*shares, 1 - sum(shares)])
    truth = pd.DataFrame({label: topic == label for label in _SEPARATION})
    written = np.flatnonzero(topic != "Auto Generated")
    for label, count in (("Urgent", _URGENT), ("Complaint", _COMPLAINTS)):
        truth.loc[rng.choice(written, count, replace=False), label] = True
    return truth


def _scores(rng: Generator, truth: BoolArray, separation: float) -> FloatArray:
    """Calibrated: the chance of the label, given one noisy piece of evidence."""
    evidence = rng.normal(separation * truth, 1)
    prior = np.log(truth.mean() / (1 - truth.mean()))
    return np.asarray(1 / (1 + np.exp(-prior - separation * (evidence - separation / 2))))
