"""A perfect score can come from how the examples were chosen."""

from collections.abc import Iterator

from metrics_core.measures import AP
from metrics_core.policy import Policy
from metricscope.audit.drift import label_rates
from metricscope.audit.properties import conditions
from metricscope.audit.results import Results
from metricscope.audit.run import audit
from metricscope.examples.loaded import LoadedExample
from metricscope.formatting import percent
from metricscope.stories.exhibits import priced
from metricscope.stories.step import Step, still
from metricscope.views.counts import tile, tiles
from metricscope.views.figures.trust import rates_figure
from metricscope.views.panels import Chart, sentence

URGENT = "Urgent"


def steps(loaded: LoadedExample) -> Iterator[Step]:
    study, settings = loaded.study, loaded.example.settings
    model = study.models[0]
    live, counts = loaded.project.live[model], study.counts(model, URGENT, Policy(0.5))
    yield Step(
        "This model looks perfect",
        f"Tested on {len(study.ids):,} labelled emails, it catches {percent(counts.recall, 0)} of "
        f"the urgent ones, and {percent(counts.precision, 0)} of its alarms are right. Drag the "
        "slider: it does well almost anywhere.",
        priced(study, model, URGENT),
        "Which would you pick to sort next week's mail?",
        {"This model": "The test says so.", "Keep sorting by hand": "Your doubt is well placed."},
    )
    weekday = next(each for each in conditions(study) if each.form == "weekday")
    truly, flagged = label_rates(Results.of(study, model, settings), weekday, URGENT, live)
    assert flagged is not None
    labelled = Chart("Labelled as urgent, by day", rates_figure(weekday, truly, None), height=330)
    yield Step(
        "Look at when the emails arrived",
        "Urgent emails were collected only on Mondays, and automatic ones only on Fridays. So a "
        "model can pass this test without reading a word: it only has to know the day.",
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
        "Live mail gives it away",
        f"On new mail, which nobody had to label, the model calls {percent(flagged[0], 0)} of "
        f"Monday's emails urgent, and {percent(flagged[1], 0)} of Tuesday's. A test is only as "
        "fair as its examples.",
        still([tiles(verdict)], [both], [sentence([f"What to do: {checked.next_steps[0]}"])]),
    )
