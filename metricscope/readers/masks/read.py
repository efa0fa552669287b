"""Read masks in one pass where possible.

A few images suggest what the values mean. The pass that counts every image under that plan also
profiles it, so the plan is then decided on the whole set, and only a changed one costs a second.
"""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from metricscope.errors import InputError
from metricscope.readers.images.arrays import volume_error
from metricscope.readers.inputs import Inputs
from metricscope.readers.masks.assemble import assemble
from metricscope.readers.masks.batches import unbatched
from metricscope.readers.masks.layers import MaskFile
from metricscope.readers.masks.legend import Legend
from metricscope.readers.masks.origins import origin_of
from metricscope.readers.masks.photos import placed_photo
from metricscope.readers.masks.placing import placed
from metricscope.readers.masks.plan import Plan, Planner
from metricscope.readers.masks.rivals import check_model
from metricscope.readers.masks.sources import (
    TRUTH,
    Source,
    find_legend,
    gather_cases,
    read_source,
    settle_runs,
)
from metricscope.readers.masks.survey import Survey, spread
from metricscope.readers.masks.volumes import Space, choose_space, choose_spacing
from metricscope.readers.reading import Reading
from metricscope.study.masks.measure import Rubrics
from metricscope.study.masks.pair import RESIZE
from metricscope.study.masks.passes import Pass, Runner
from metricscope.study.masks.source import Mask, Profile
from metricscope.study.masks.study import MaskStudy
from metricscope.study.masks.workers import workers_at

_FIRST_LOOK = 12


def read_mask_study(inputs: Inputs, reading: Reading) -> MaskStudy:
    truth = read_source(TRUTH, inputs.truth, inputs, reading)
    models = [
        read_source(name, files, inputs, reading, truth)
        for name, files in inputs.predictions.items()
    ]
    legend = find_legend(inputs, [truth, *models], reading)
    cases, files = gather_cases(truth, models, inputs, reading)
    space = choose_space([case.truth for case in cases], reading)
    unpaired = len(truth.masks) - len(cases)
    if space.batches:
        cases, files = unbatched(cases, files, reading)
    images = len(cases) + unpaired
    cases = placed(cases, space, reading)
    photos = [placed_photo(case, file, reading) for case, file in zip(cases, files, strict=True)]
    space = choose_spacing([case.truth for case in cases], space, reading)
    for source in (truth, *models):
        settle_runs(source, cases, reading)
    runner = Runner(cases)
    with space.doubted():
        plan, found = _measure(runner, truth, models, legend, space, reading)
        study = assemble(runner, plan, found, photos, images, reading)
    pixel = study.nouns.scored
    reading.origins["truth"] = origin_of(truth, next(iter(plan.rubrics.values())).truth, pixel)
    for model in models:
        check_model(study, model.name, plan, reading)
        reading.origins[f"pred:{model.name}"] = origin_of(
            model, plan.rubrics[model.name].prediction, pixel
        )
    return study


def _measure(
    runner: Runner,
    truth: Source,
    models: Sequence[Source],
    legend: Legend | None,
    space: Space,
    reading: Reading,
) -> tuple[Plan, Pass]:
    def decide(found: Pass, record: Reading) -> Plan:
        surveyed = [_surveyed_model(model, runner, found) for model in models]
        true = _surveyed_truth(truth, runner, found, space)
        return Planner(true, surveyed, legend, record, space).plan()

    every = range(len(runner.cases))
    rubrics: Rubrics = dict.fromkeys(model.name for model in models)
    ask = reading.chosen(RESIZE.key) is None
    with workers_at(reading.scheduler) as workers:
        glimpse = runner.run(workers, rubrics, spread(every, _FIRST_LOOK))
        with contextlib.suppress(InputError):  # The whole set may settle what a few images cannot.
            rubrics = dict(decide(glimpse, Reading(reading.choices)).rubrics)
        found = runner.run(workers, rubrics, every, "Sweeping the masks", ask)
        plan = decide(found, reading)
        changed: Rubrics = {
            model: rubric
            for model, rubric in plan.rubrics.items()
            if rubric.key != getattr(rubrics[model], "key", None)
        }
        if changed:
            for model in changed:
                del found.models[model]
            task = "Sweeping again with what the whole set shows"
            again = runner.run(workers, changed, every, task, ask)
            found.models |= again.models
            found.shapes |= again.shapes
    return plan, found


def _surveyed_truth(truth: Source, runner: Runner, found: Pass, space: Space) -> Source:
    if truth.shapes:
        return truth
    profiles = found.truth_profiles
    flat = {image: profile for image, profile in profiles.items() if profile.form != "stack"}
    if not flat:
        for image, profile in profiles.items():
            error = volume_error(runner.cases[image].truth.name, profile.shape, space.volume)
            fix = error.fix if space.volume else "If that axis is depth, set --volumes yes."
            raise InputError(error.file, error.cause, fix)
        raise _first_error(found, *found.models)
    return _surveyed(truth, [runner.cases[image].truth for image in flat], flat)


def _surveyed_model(model: Source, runner: Runner, found: Pass) -> Source:
    """Where stacks and flat masks are mixed, the fewer are later reported as unreadable."""
    if model.shapes:
        return model
    profiles = found.models[model.name].profiles
    if not profiles:
        raise _first_error(found, model.name)
    stacked = 2 * sum(profile.form == "stack" for profile in profiles.values()) > len(profiles)
    alike = {i: profile for i, profile in profiles.items() if (profile.form == "stack") == stacked}
    masks = [runner.cases[image].predictions[model.name] for image in alike]
    return _surveyed(model, masks, alike)


def _surveyed(source: Source, masks: Sequence[Mask], profiles: Mapping[int, Profile]) -> Source:
    files = [mask for mask in masks if isinstance(mask, MaskFile)]
    survey = Survey(source.name, files, list(profiles.values()))
    if survey.fractions and survey.needs_colours:
        fix = "Keep one kind in each set. Colours are never read as scores."
        raise InputError(source.name, "mixes pictures in colour with maps of scores", fix)
    return replace(source, survey=survey)


def _first_error(found: Pass, *models: str) -> InputError:
    errors = (error for model in models for error in found.models[model].errors.values())
    return next(errors, InputError(models[0], "has no mask to read", "Check its files."))
