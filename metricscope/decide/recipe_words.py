"""A recipe in plain words."""

from metrics_core.recipes import Recipe
from metricscope.formatting import plural, threshold_text


def recipe_text(recipe: Recipe | None, dot: str = "pixel") -> str:
    """It can follow "objects are", and holds the user's own text. A volume's `dot` is a voxel."""
    if recipe is None or recipe == Recipe():
        return "not split"
    if recipe.seed_threshold is not None:
        source = "" if recipe.seeds is None else f" from “{recipe.seeds}”"
        way = f"split by seeds{source} at {threshold_text(recipe.seed_threshold)}"
    elif recipe.split_distance is not None:
        way = f"split by shape, with centres {plural(recipe.split_distance, dot)} or more apart"
    else:
        way = "not split"
    return way + f", and dropped if under {recipe.min_area:,} {dot}s" * (recipe.min_area > 1)
