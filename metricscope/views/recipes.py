"""What the recipes of a lineup do over all its images."""

import numpy as np

from metricscope.decide.recipe_words import recipe_text
from metricscope.formatting import decimal, plural
from metricscope.views.lineup import Lineup


def recipe_effects(lineup: Lineup) -> str:
    """Each beside the same threshold with no recipe. This counts every image again."""
    return " ".join(_effect(lineup, model) for model in lineup.recipes)


def _effect(lineup: Lineup, model: str) -> str:
    outlines, policy = lineup.outlines_of(model), lineup.policy_of(model)
    if not (shared := int(outlines.shared.sum())):
        return f"“{model}” has nothing in common with the others, so it has no totals here."
    now, before = (
        each.pooled(np.array([policy.threshold])).to_dict("records")[0]
        for each in (outlines, outlines.plain)
    )
    wrong, were = (each["missed"] + each["spurious"] for each in (now, before))
    nouns = lineup.study.nouns
    return (
        f"The objects of “{model}” are {recipe_text(policy.recipe, nouns.scored)}. Over "
        f"{plural(shared, nouns.item)} that leaves {wrong:,} missed or spurious, with "
        f"an IoU of {decimal(now['iou'])}; the threshold alone leaves {were:,}, with "
        f"{decimal(before['iou'])}."
    )
