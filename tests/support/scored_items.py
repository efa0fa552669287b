"""Truth and scores for property tests."""

import numpy as np
from hypothesis import strategies as st


@st.composite
def scored_items(draw, min_size=1):
    """Any balance of classes, with or without ties, as probabilities or logits in any precision."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    size = draw(st.one_of(st.integers(min_size, 30), st.just(5000)))
    truth = rng.random(size) < draw(st.sampled_from([0.5, 0.1, 0.9, 0, 1]))
    scores = rng.normal(size=size) + truth
    if draw(st.booleans()):
        scores = 1 / (1 + np.exp(-scores))
    scores = scores.round(draw(st.sampled_from([1, 0, 2, 12])))
    return truth, scores.astype(draw(st.sampled_from([np.float64, np.float32, np.float16])))
