"""Accuracy hides a rare label, and the right threshold follows from the costs."""

from collections.abc import Iterator

from metricscope.examples.loaded import LoadedExample
from metricscope.formatting import money, percent
from metricscope.stories.exhibits import priced
from metricscope.stories.step import Step, still
from metricscope.views.counts import tile, tiles
from metricscope.views.panels import Panel, sentence
from metricscope.views.subject import Subject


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
