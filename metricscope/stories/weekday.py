"""A perfect score can come from how the examples were chosen."""

from collections.abc import Iterator

from metrics_core.measures import AP
from metrics_core.policy import Policy
from metricscope.audit.drift import label_rates
from metricscope.audit.results import Results
from metricscope.audit.run import audit
from metricscope.check.live import Live, read_scored
from metricscope.check.run import check_answers
from metricscope.check.sample import draw_rows
from metricscope.check.terms import Terms
from metricscope.check.wording import VERDICT_NAMES, message
from metricscope.decide.record import Decision
from metricscope.examples.loaded import LoadedExample
from metricscope.examples.weekday import live_truth
from metricscope.formatting import percent
from metricscope.items.properties import conditions
from metricscope.project.settings import Goal
from metricscope.stories.exhibits import priced
from metricscope.stories.step import Step, still
from metricscope.views.counts import tile, tiles
from metricscope.views.figures.trust import rates_figure
from metricscope.views.panels import Chart, sentence

URGENT = "Urgent"
_PROMISE, _SAMPLE = 0.9, 200


def steps(loaded: LoadedExample) -> Iterator[Step]:
    study, settings = loaded.study, loaded.example.settings
    model = study.models[0]
    live, counts = loaded.project.live_sample(study, model), study.counts(model, URGENT, Policy())
    yield Step(
        "This model looks perfect",
        f"Tested on {len(study.ids):,} labelled emails, it catches {percent(counts.recall, 0)} of "
        f"the urgent ones, and {percent(counts.precision, 0)} of its alarms are right. Drag the "
        "slider: it does well almost anywhere.",
        priced(study, model, URGENT),
        "Which would you pick to sort next week's mail?",
        {"This model": "The test says so.", "Keep sorting by hand": "Your doubt is well placed."},
    )
    yield _check(loaded)
    weekday = next(each for each in conditions(study) if each.form == "weekday")
    truly, flagged = label_rates(Results.of(study, model, settings), weekday, URGENT, live)
    assert flagged is not None
    labelled = Chart("Labelled as urgent, by day", rates_figure(weekday, truly, None), height=330)
    yield Step(
        "Look at when the emails arrived",
        "What went wrong? Urgent emails were collected only on Mondays, and automatic ones only "
        "on Fridays. So a model can pass the test without reading a word: it only has to know "
        "the day.",
        still([labelled]),
    )
    checked = audit(study, model, settings, live)
    rating = checked.rating
    verdict = [
        tile("score on the test", percent(study.value(AP, model, URGENT), 0), "plain"),
        tile("Metricscope's rating", f"{rating.band}, {rating.score}", "miss"),
    ]
    both = Chart("Flagged as urgent in live mail, by day", rates_figure(weekday, truly, flagged))
    yield Step(
        "The model follows the calendar",
        f"On the new mail, with no labels at all, the model calls {percent(flagged[0], 0)} of "
        f"Monday's emails urgent, and {percent(flagged[1], 0)} of Tuesday's. A test is only as "
        "fair as its examples.",
        still([tiles(verdict)], [both], [sentence([f"What to do: {checked.next_steps[0]}"])]),
    )


def _check(loaded: LoadedExample) -> Step:
    """The sample is labelled from the truth that the live mail was generated with."""
    study, model, settings = loaded.study, loaded.study.models[0], loaded.project.copy().settings
    settings.update_label(URGENT, goal=Goal("precision", _PROMISE))
    terms = Terms(Decision.of(study, settings, {}), model)
    live = Live(terms, read_scored(terms, loaded.example.live[model], (), {}))
    drawn, urgent = draw_rows(live, _SAMPLE, [URGENT]), live_truth()[URGENT].to_numpy()
    check = check_answers(live, drawn, {row: (URGENT,) * int(urgent[row]) for row in drawn.rows})
    found = next(each for each in check.labels if each.label == URGENT)
    before, now = found.recorded["precision"].value, found.figures["precision"].value
    figures = [
        tile("of alarms right in the test", percent(before, 0), "plain"),
        tile("of alarms right in live mail", percent(now, 0), "miss"),
        tile("the check's verdict", VERDICT_NAMES[found.verdict], "miss", test_id="verdict"),
    ]
    return Step(
        "A check exposes it",
        f"The model goes live, with a promise that {percent(_PROMISE, 0)} of its alarms are right. "
        f"The Check page draws {check.labelled:,} of the {check.items:,} emails that followed, and "
        "someone reads them without seeing the scores.",
        still([tiles(figures)], [sentence([message(terms, found)])]),
    )
