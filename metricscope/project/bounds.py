"""The bounds of settings that nobody typed here: those of an imported project."""

from metrics_core.decide.advice import check_goal
from metricscope.project.naming import name_of
from metricscope.project.project import Project
from metricscope.project.settings import MAX_AMOUNT, LabelSettings, Settings


def check_bounds(project: Project) -> None:
    """Raises ValueError, in words for the user."""
    for model, number in project.versions:
        if not (number.isascii() and number.isdecimal() and len(number) < 10):
            raise ValueError(f"a version of {model} has no number")
    earlier = [version.settings for version in project.versions.values()]
    earlier += [decision.settings for decision in project.decisions.values()]
    for settings in (project.settings, *earlier):
        _check_settings(settings)


def _check_settings(settings: Settings) -> None:
    review = settings.review
    _within(settings.volume, ("volume",), MAX_AMOUNT, above=True)
    _within(settings.floor, ("floor",), 1)
    _within(settings.tolerance, ("tolerance",), MAX_AMOUNT)
    for name in ("cost", "wage", "pace", "capacity"):
        _within(getattr(review, name), ("review", name), MAX_AMOUNT, above=name == "pace")
    _within(review.accuracy, ("review", "accuracy"), 1, least=0.5, above=True)
    _check_label(settings.default, ("default",))
    for label, own in settings.labels.items():
        _check_label(own, ("labels", label))


def _check_label(own: LabelSettings, at: tuple[str, ...]) -> None:
    _within(own.cost_fp, (*at, "cost_fp"), MAX_AMOUNT)
    _within(own.cost_fn, (*at, "cost_fn"), MAX_AMOUNT)
    _within(own.prevalence, (*at, "prevalence"), 1, above=True, below=True)
    _within(own.goal.target, (*at, "goal"), MAX_AMOUNT)
    _within(own.goal.recall, (*at, "goal"), 1, above=True, below=True)
    check_goal(own.goal.kind, own.goal.target)


def _within(
    value: float | None,
    key: tuple[str, ...],
    most: float,
    least: float = 0,
    above: bool = False,
    below: bool = False,
) -> None:
    if value is None:
        return
    if not least <= value <= most or (above and value == least) or (below and value == most):
        ends = f"{'above' if above else 'at least'} {least:g} and {'below' if below else 'at most'}"
        raise ValueError(f"{name_of(('settings', *key))} is {value:g}, not {ends} {most:g}")
