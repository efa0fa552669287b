"""A good average hides the one mile that matters."""

from collections.abc import Iterator

from metrics_core.measures import IOU
from metrics_core.policy import Policy
from metricscope.audit.run import audit
from metricscope.audit.slices import degradation
from metricscope.examples.loaded import LoadedExample
from metricscope.formatting import percent
from metricscope.items.properties import conditions
from metricscope.stories.exhibits import side_by_side
from metricscope.stories.step import Step, still
from metricscope.views.counts import tile, tiles
from metricscope.views.figures.trust import degradation_figure
from metricscope.views.panels import Chart

TRUCK = "truck"


def steps(loaded: LoadedExample) -> Iterator[Step]:
    study, settings = loaded.study, loaded.example.settings
    metres = study.meta["visibility"].to_numpy()
    clear, foggy = int(metres.argmax()), int(metres.argmin())
    sharp, steady = (percent(study.miou(model), 0) for model in study.models)
    yield Step(
        "A car must see the road ahead",
        "Two models marked the road, the cars and the trucks over 100 miles. Blue is where each "
        "saw the truck. On the usual score, the average overlap with the truth, “Sharp” gets "
        f"{sharp} and “Steady” {steady}.",
        side_by_side(study, TRUCK, clear, ()),
        "Which model would you ride with?",
        {"Sharp": "It has the better average.", "Steady": "You were right to be wary."},
    )
    seen = [
        percent(study.item_counts(model, TRUCK, Policy(0.5), "pixels").recall[foggy], 0)
        for model in study.models
    ]
    yield Step(
        "The last mile is in fog",
        f"Orange is truck that a model did not see. Here “Sharp” sees {seen[0]} of the truck, and "
        f"“Steady” sees {seen[1]}. One mile in a hundred barely moves an average. Untick "
        "“Overlay” to see what the camera saw.",
        side_by_side(study, TRUCK, foggy, ()),
    )
    visibility = next(each for each in conditions(study) if each.name == "visibility")
    curves = [degradation(study, m, settings, visibility, IOU, TRUCK) for m in study.models]
    figure = degradation_figure(visibility, curves, IOU, "Overlap with the truck")
    ratings = {model: audit(study, model, settings).rating for model in study.models}
    rated = [
        tile(f"rating of “{model}”", f"{rating.band}, {rating.score}", "plain")
        for model, rating in ratings.items()
    ]
    yield Step(
        "Ask how it fails, not only how often",
        "Read the chart from right to left, as the view gets shorter. “Steady” gets a little worse "
        "at each step. “Sharp” stays ahead, and then collapses. Metricscope looks for such weak "
        "spots without being told where they are, and its rating counts them.",
        still([tiles(rated)], [Chart("Seeing the truck, by visibility in metres", figure)]),
    )
