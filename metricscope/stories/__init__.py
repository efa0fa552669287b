"""Guided stories: the examples, told in a few steps on the real views.

Each module is named after its example, and its `steps` computes every figure that it quotes.
"""

import importlib
from functools import cache

from metricscope.examples.loaded import loaded_example
from metricscope.stories.step import Step


@cache
def story(name: str) -> tuple[Step, ...]:
    return tuple(importlib.import_module(f"{__name__}.{name}").steps(loaded_example(name)))
