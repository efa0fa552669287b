"""Accuracy hides a rare label, the right threshold follows from the costs, and review pays."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from metricscope.decide.recommendation import apply_recommendations, recommend
from metricscope.decide.workload import workload
from metricscope.examples.loaded import LoadedExample
from metricscope.formatting import money, percent
from metricscope.project.settings import Review, Settings
from metricscope.stories.exhibits import priced
from metricscope.stories.step import Step, still
from metricscope.views.counts import tile, tiles
from metricscope.views.panels import Panel, View, sentence
from metricscope.views.subject import Subject

# Looking at an email takes a quarter of the time of putting one right.
TEAM = Review(wage=20, pace=400)


def _record(name: str, subject: Subject, threshold: float, revealed: bool) -> list[Panel]:
    counts, scale = subject.sweep.at(threshold), subject.costs.scale(subject.items)
    figures = [
        tile("of its answers are right", percent(counts.accuracy), "plain"),
        tile("false alarms a day", f"{counts.fp * scale:.0f}", "false-alarm"),
    ]
    if revealed:
        cost = money(subject.costs.of(counts, subject.items), subject.settings.currency)
        figures += [
            tile("urgent emails caught a day", f"{counts.tp * scale:.0f}", "hit"),
            tile("cost of mistakes a day", cost, "miss"),
        ]
    return [sentence([name], "model"), tiles(figures)]


def steps(loaded: LoadedExample) -> Iterator[Step]:
    study, settings = loaded.study, loaded.example.settings
    trained, idle = (Subject(study, model, "Urgent", settings) for model in study.models)
    automatic = Subject(study, trained.model, "Auto Generated", settings)
    low = trained.advice.threshold
    assert low is not None

    def records(revealed: bool) -> list[list[Panel]]:
        both = [_record("Model A", idle, 0.5, revealed), _record("Model B", trained, low, revealed)]
        return [[panel] for panels in both for panel in panels]

    def price(cost: float) -> str:
        return money(cost, settings.currency)

    urgent = idle.sweep.at(0.5).positives * idle.costs.scale(idle.items)
    yield Step(
        "A bank wants urgent emails found",
        f"{settings.volume:,.0f} emails arrive a day. Two models offer to flag the urgent ones. "
        "Both are nearly always right, and one of them never raises a false alarm.",
        still(*records(revealed=False)),
        "Which model would you pick?",
        {"Model A": "It sounds safe. Now see what it catches.", "Model B": "Good instinct."},
    )
    yield Step(
        "Model A does nothing at all",
        f"It calls every email “not urgent”. Only {urgent:.0f} a day are urgent, so it is still "
        f"right {percent(idle.sweep.at(0.5).accuracy, 0)} of the time. When something is rare, "
        "the share of right answers says almost nothing.",
        still(*records(revealed=True)),
    )
    yield Step(
        "How sure should Model B have to be?",
        "Model B is now set to be more cautious. "
        f"A missed urgent email costs {price(trained.costs.miss)}. A false alarm takes a moment to "
        f"dismiss, and costs {price(trained.costs.false_alarm)}. Drag the slider left, to the "
        "green mark: fewer answers are right, and yet the day costs less.",
        priced(study, trained.model, trained.label),
    )
    yield Step(
        "Other costs, the opposite answer",
        "The same model files away automatic emails. Filing a real customer's email by mistake "
        f"costs {price(automatic.costs.false_alarm)}; leaving an automatic one in the inbox costs "
        f"{price(automatic.costs.miss)}. Now drag right, to the green mark. The "
        "right setting depends on what each mistake costs.",
        priced(study, automatic.model, automatic.label),
    )
    yield _review(automatic)


def _review(alone: Subject) -> Step:
    """Every label starts at its best threshold, so that only review is left to gain from."""
    study, model, label = alone.study, alone.model, alone.label
    tuned = replace(alone.settings, policies={})
    apply_recommendations(study, model, tuned)
    tuned.review = TEAM
    band = recommend(study, model, label, tuned).policy
    assert band is not None
    banded = replace(tuned, policies={**tuned.policies, (model, label): band})
    before, after = (workload(study, model, each) for each in (tuned, banded))

    def exhibit(settings: Settings) -> tuple[View, Sequence[float]]:
        if settings.review != TEAM:
            settings.review, settings.policies = TEAM, dict(tuned.policies)
        return priced(study, model, label)(settings)

    look, was, becomes = (
        money(cost, tuned.currency) for cost in (TEAM.price or 0, before.cost, after.cost)
    )
    return Step(
        "Ask a person where the model is unsure",
        f"With every label at its best setting, mistakes still cost {was} a day. A person can "
        f"check an email for {look}. Pull the two handles apart, to the green marks: about "
        f"{after.load:.0f} doubtful emails a day go to a person, and the day costs {becomes}, "
        "their time included. Pull them much further, and the cost rises again.",
        exhibit,
    )
