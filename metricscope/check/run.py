"""From a decision, live scores and some truth to a check."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from metrics_core.arrays import FloatArray, IntArray, ratio
from metrics_core.policy import Zone
from metrics_core.stats.intervals import Share
from metrics_core.stats.sampling import chances
from metrics_core.stats.spot_check import share_finding
from metricscope.check.live import Live, Scored, read_scored
from metricscope.check.results import Check
from metricscope.check.sample import Answers, answered_marks, policies_for, shares
from metricscope.check.terms import Terms
from metricscope.check.verdicts import Evidence, judge
from metricscope.decide.recipe_advice import recipe_doubts
from metricscope.decide.seeding import check_seeds
from metricscope.decide.spot import Known, Routing, image_findings, row_findings
from metricscope.errors import InputError
from metricscope.formatting import joined, listed, percent, plural
from metricscope.progress import steps
from metricscope.project.checks import Draw
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.reading import Reading
from metricscope.readers.tables.sample_sheet import Sheet, open_sheet, read_sheet
from metricscope.study.base import Study

# A spreadsheet may round a chance, though not by this much.
_ROUNDING = 0.1
_NOT_BY_LUCK = 1e-4


@dataclass(frozen=True, eq=False)
class Labelled:
    """Rows that were given to a person. `marks` has 1, 0 or NaN for each label that was asked."""

    scores: Mapping[str, FloatArray]
    marks: Mapping[str, FloatArray]
    chances: FloatArray
    groups: IntArray | None
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, scored: Scored, sheet: Sheet) -> "Labelled":
        scores = {label: values[sheet.rows] for label, values in scored.scores.items()}
        groups = None if scored.groups is None else scored.groups[sheet.rows]
        return cls(scores, sheet.marks, sheet.chances, groups)


def check_files(terms: Terms, inputs: Inputs, scored: Scored | None = None) -> Check:
    """The truth is a labelled sample, or any truth that can be loaded with these predictions.

    `inputs` has the one model, and any that give it seeds. `scored` saves reading its rows again.
    """
    if not terms.of_rows:
        check_seeds(terms.decision, terms.model, inputs.predictions)
        return _check_images(terms, _study(terms, inputs))
    files = inputs.predictions[terms.model]
    live = Live(terms, scored or read_scored(terms, files, inputs.meta, inputs.choices))
    reading = Reading(inputs.choices)
    if not inputs.truth and not terms.needs_truth:
        nothing = Sheet("", np.empty(0, dtype=np.int64), np.empty(0), {})
        return check_rows(live, Labelled.of(live.scored, nothing))
    if not inputs.truth or (table := open_sheet(inputs.truth, reading)) is None:
        return check_rows(live, _random_rows(live, _study(terms, inputs)))
    ids, texts, one_each = live.scored.ids, live.scored.texts, terms.settings.single_choice
    sheet = read_sheet(table, ids, texts, terms.labels, one_each, reading)
    warnings = (*reading.warnings, *_against_the_draw(live, sheet))
    notes = tuple(note for note in reading.notes if note not in warnings)
    return check_rows(
        live, replace(Labelled.of(live.scored, sheet), warnings=warnings, notes=notes)
    )


def check_answers(live: Live, drawn: Draw, answers: Answers) -> Check:
    """Rows come in a random order, so stopping early is no bias, as skipping is."""
    reached = [place for place, row in enumerate(drawn.rows) if row in answers]
    marks = {label: each[reached] for label, each in answered_marks(drawn, answers).items()}
    rows, odds = np.array(drawn.rows)[reached], np.array(drawn.chances)[reached]
    labelled = Labelled.of(live.scored, Sheet("", rows, odds, marks))
    if left := len(drawn.rows) - len(reached):
        note = f"{left:,} of the {len(drawn.rows):,} drawn rows have not been reached yet."
        labelled = replace(labelled, notes=(note,))
    return check_rows(live, labelled)


def check_rows(live: Live, labelled: Labelled) -> Check:
    terms, evidence = live.terms, {}
    routing, weights = Routing(labelled.scores, terms.model, terms.settings), 1 / labelled.chances
    answered = np.zeros(len(weights), dtype=bool)
    for label in steps("Weighing the labelled rows", terms.judged):
        truth, sizes = routing.truth(label, labelled.marks), live.routing.lane(label).sizes
        scored, has_truth = ~np.isnan(routing.scores(label)), ~np.isnan(truth)
        answered |= has_truth
        flagged = Share.of(sizes[Zone.ACT], sizes.sum())
        found = {"flagged": share_finding(float(ratio(flagged.hits, flagged.trials)), flagged)}
        if count := int(np.count_nonzero(scored & has_truth)):
            known = Known(routing, truth, weights, labelled.groups)
            found |= row_findings(label, terms.settings, known, live.routing)
        is_asked = label in labelled.marks or terms.settings.single_choice
        blank = int(np.count_nonzero(scored & ~has_truth)) * is_asked
        evidence[label] = Evidence(found, int(sizes.sum()), count, blank)
    done, blank = int(np.count_nonzero(answered)), int(np.count_nonzero(~answered))
    return Check(
        terms,
        live.scored.name,
        len(live.scored.ids),
        done,
        blank,
        live.load,
        judge(terms, evidence),
        (*_about_blanks(evidence, done, blank), *labelled.warnings),
        tuple(dict.fromkeys([*live.scored.notes, *labelled.notes])),
    )


def _about_blanks(evidence: Mapping[str, Evidence], done: int, blank: int) -> list[str]:
    said = []
    if blank:
        said.append(f"{blank:,} of the {plural(done + blank, 'row')} had no answer.")
    if partly := [
        f"{name} ({e.blank - blank:,})" for name, e in evidence.items() if e.blank > blank
    ]:
        said.append(f"Some answered rows were left blank for {joined(partly)}.")
    bias = "If the hard ones were skipped, the model looks better here than it is."
    return [" ".join([*said, bias])] if said else []


def _against_the_draw(live: Live, sheet: Sheet) -> list[str]:
    """The chances tell how many rows were drawn, and whether from these scores."""
    every = shares(live, policies_for(live, [*sheet.marks]))
    own, unsure = every[sheet.rows], sheet.chances < 1
    factors = ratio(sheet.chances, own)[unsure] if unsure.any() else ratio(1, own)
    size = round(float(np.minimum(every * np.nan_to_num(np.median(factors)), 1).sum()))
    expected = chances(every, size if unsure.any() else len(every))[sheet.rows]
    if np.mean(np.abs(expected - sheet.chances) > _ROUNDING * sheet.chances) > 0.05:
        return [
            f"The chances in {sheet.name} are not those that this decision gives these scores. "
            "That is harmless if thresholds or columns were changed after the draw. If it was "
            "drawn from other scores, these verdicts mean nothing."
        ]
    exact = np.allclose(expected, sheet.chances, rtol=1e-4, atol=0)
    lost = (size if unsure.any() else np.count_nonzero(every)) - len(sheet.rows)
    if lost <= (0 if exact else _ROUNDING * size):
        return []
    return [
        f"{sheet.name} lacks {'' if exact else 'about '}{lost:,} of the rows that were drawn. "
        "If the hard ones were deleted, the model looks better here than it is."
    ]


def _study(terms: Terms, inputs: Inputs) -> Study:
    stored = terms.decision.choices_for(inputs.predictions)
    given = {
        key.replace(":live", f":{terms.model}"): value for key, value in inputs.choices.items()
    }
    kept = {key: value for key, value in stored.items() if key.partition(":")[0] not in given}
    study = load_study(replace(inputs, choices=kept | given))
    terms.decision.check_kind(study)
    if study.digests.get(f"pred:{terms.model}") in terms.decision.document["digests"].values():
        warning = "These are the predictions that the decision was made on, so they prove little."
        study = replace(study, warnings=(warning, *study.warnings))
    if terms.model not in study.models and len(study.models) > 1:
        cause = f"holds the models {listed(study.models)}, and not {terms.model}"
        raise InputError("--pred", cause, "Say which holds its scores with --score-column.")
    return study


def _own_names(terms: Terms, study: Study) -> tuple[str, dict[str, str]]:
    """The study's name for the model, and for each of the decision's labels that it has."""
    model = terms.model if terms.model in study.models else study.models[0]
    if len(terms.labels) == len(study.labels) == 1:
        return model, {terms.labels[0]: study.labels[0]}
    if not (same := {label: label for label in terms.labels if label in study.labels}):
        cause = f"has the labels {listed(terms.labels)}, but the truth has {listed(study.labels)}"
        raise InputError(terms.decision.name, cause, "Rename the labels to match.")
    return model, same


def _random_rows(live: Live, study: Study) -> Labelled:
    terms, rows = live.terms, len(study.ids)
    model, names = _own_names(terms, study)
    scores, unscored = study.item_scores(model), np.full(rows, np.nan)
    if terms.settings.single_choice and (lacking := [n for n in terms.labels if n not in names]):
        cause = f"has no column for {listed(lacking)}, and a single choice needs every class"
        raise InputError("--truth", cause, "Add it, or name each row's class in one column.")
    labelled = Labelled(
        {label: scores[names[label]] if label in names else unscored for label in terms.labels},
        {label: study.presence(model, name, "objects") for label, name in names.items()},
        np.ones(rows),
        study.groups(),
        study.warnings,
        tuple(note for note in study.notes if note not in study.warnings),
    )
    if rows >= len(live.scored.ids):
        return labelled
    said = (
        f"The {rows:,} labelled rows have no column chance, so they were taken as a random sample"
    )
    if unlike := _unlike(live, Routing(labelled.scores, terms.model, terms.settings)):
        warning = f"{said}. They do not look like one: {unlike} Keep the chances of a drawn sample."
        return replace(labelled, warnings=(warning, *labelled.warnings))
    return replace(labelled, notes=(f"{said}.", *labelled.notes))


def _unlike(live: Live, sample: Routing) -> str:
    for label in live.terms.judged:
        ours, all_rows = sample.lane(label).sizes, live.routing.lane(label).sizes
        acted, usual = Share.of(ours[Zone.ACT], ours.sum()), ratio(all_rows[-1], all_rows.sum())
        low, high = acted.limits(_NOT_BY_LUCK / len(live.terms.judged))
        if usual < low or usual > high:
            own = percent(ours[Zone.ACT] / ours.sum())
            return f"{label} is acted on in {own} of them, and in {percent(usual)} of all."
    return ""


def _check_images(terms: Terms, study: Study) -> Check:
    model, names = _own_names(terms, study)
    if lacking := [label for label in terms.labels if label not in names]:
        cause = f"has the label {listed(lacking, 20)}, which these images and predictions lack"
        fix = "Give the same class names (--names), or images in which it occurs."
        raise InputError(terms.decision.name, cause, fix)
    settings = replace(
        terms.settings,
        labels={name: terms.settings.label(label) for label, name in names.items()},
        policies={(model, name): terms.policy(label) for label, name in names.items()},
    )
    evidence = {}
    for label, name in steps("Counting the mistakes", names.items()):
        images = study.item_total(model, name)
        found = image_findings(study, model, name, settings) if images else {}
        evidence[label] = Evidence(found, images, images)
    return Check(
        terms,
        plural(len(study.ids), "image"),
        len(study.ids),
        max(each.labelled for each in evidence.values()),
        0,
        None,
        judge(terms, evidence),
        (*study.warnings, *recipe_doubts(study, settings)),
        tuple(note for note in study.notes if note not in study.warnings),
    )
