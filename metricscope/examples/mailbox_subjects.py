"""Synthetic subject lines, worded so that the simulated model's mistakes are understandable."""

from pathlib import Path

import pandas as pd
import yaml
from numpy.random import Generator

_UNSURE = 0.3


def subjects(rng: Generator, truth: pd.DataFrame, scores: pd.DataFrame) -> list[str]:
    phrases = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    topics, vague, other = phrases["topics"], phrases["vague"], phrases["other"]
    picks = rng.integers(0, 1_000_000, (len(truth), 3)).tolist()
    rows = zip(truth.to_dict("records"), (scores >= _UNSURE).to_dict("records"), picks, strict=True)
    lines = []
    for has, seems, (first, second, number) in rows:
        topic = next((topic for topic in topics if has[topic]), None)
        openings = other if topic is None else topics[topic] if seems[topic] else vague
        if has["Urgent"]:
            tone = "urgent" if seems["Urgent"] else "quietly urgent"
        elif seems["Urgent"]:
            tone = "only loud"
        elif seems["Auto Generated"]:
            tone = "robot"
        else:
            tone = "complaint" if seems["Complaint"] else "calm"
        endings = phrases["endings"][tone]
        line = f"{openings[first % len(openings)]} - {endings[second % len(endings)]}"
        lines.append(
            line.format(ref=f"{number:06}", card=f"{number % 10_000:04}", amount=20 + number % 980)
        )
    return lines
