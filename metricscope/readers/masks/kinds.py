"""What a set of masks' values mean, guessed from the set alone and then against the other sets."""

from collections.abc import Sequence
from typing import NamedTuple

from metrics_core.grid import full_scale
from metricscope.formatting import listed
from metricscope.readers.masks.survey import FEW_VALUES, Survey
from metricscope.readers.masks.transparency import VOID

TRUTH_KINDS = ("binary", "instances", "classes", "soft")
CUT_AT_HALF = "cut it at half"
VOC_VOID_COLOUR = 0xE0E0C0
_WHITES = frozenset({1, 255, 65535})


class Verdict(NamedTuple):
    """With no `kind` the user is asked, and `why` is the cause."""

    kind: str | None
    why: str
    chosen: bool = False


def alone(survey: Survey, *, is_truth: bool) -> Verdict:
    """The first rule that fits."""
    if survey.lossy:
        return _lossy(survey, is_truth)
    if survey.fractions and is_truth:
        return Verdict(
            None,
            "holds fractions, but truth is never scores. Check that truth and prediction are not "
            f"swapped, or choose soft to {CUT_AT_HALF}",
        )
    if survey.fractions:
        return Verdict("scores", "they are floats with fractions")
    if len(survey.values) <= 2:
        return Verdict("binary", f"they hold only {_shown(survey)}")
    if mixes_whites(survey):
        return Verdict("binary", f"each mask has two values, though the set has {_shown(survey)}")
    if is_truth and survey.anti_aliased:
        return Verdict(None, f"has smoothed (anti-aliased) edges. Choose soft to {CUT_AT_HALF}")
    if survey.few and void_of(survey) in survey.values:
        return Verdict("classes", f"they hold a few values ({_shown(survey)})")
    if survey.few and survey.shared:
        return Verdict("classes", f"a few values ({_shown(survey)}) recur across the images")
    if survey.one_region_each:
        return Verdict("instances", "each value forms about one region")
    if not (is_truth or survey.few or survey.coloured):
        return Verdict(
            "scores", f"they hold over {FEW_VALUES} values, which are not one region each"
        )
    return Verdict("classes", f"the values ({_shown(survey)}) each cover several regions")


def mixes_whites(survey: Survey) -> bool:
    """Whether some masks mark the foreground with 1 and others with 255."""
    each_binary = all(len(set(values) - {0}) <= 1 for values in survey.value_sets)
    return len(survey.values) > 2 and survey.values - {0} <= _WHITES and each_binary


def void_of(survey: Survey) -> int:
    return VOC_VOID_COLOUR if survey.colours else VOID


def ignored_by_default(survey: Survey, kind: str) -> int | None:
    """255 in class maps and VOC palettes, unless it is the last of evenly spaced greys."""
    values, void = sorted(survey.values), void_of(survey)
    if kind == "classes" and (negative := [v for v in values if v < 0]) and len(negative) == 1:
        return negative[0]
    spaced = all(abs(v * (len(values) - 1) - k * VOID) < len(values) for k, v in enumerate(values))
    if (len(values) > 1 and spaced) or survey.step > 1 or kind == "soft":
        return None
    if kind == "classes":
        return void
    with_void = void in values and len(values) > 2 and not mixes_whites(survey)
    return void if with_void and (survey.voc or (kind == "binary" and len(values) == 3)) else None


def truth_among(
    truth: Survey, predictions: Sequence[tuple[Survey, Verdict]], named: bool
) -> Verdict:
    """The predictions, with their kinds, settle what the truth alone leaves open.

    `named` says that a legend lists more than two classes.
    """
    own = alone(truth, is_truth=True)
    if own.kind == "classes":
        single = [survey for survey, its in predictions if not _fits_classes(survey, its, truth)]
        if not single:
            return own
        why = f"{single[0].name} gives one map for all objects"
        if len(truth.values - {ignored_by_default(truth, "classes")}) <= 2:
            return Verdict("binary", f"they hold {_shown(truth)}, and {why}")
        if truth.one_region_each and not (truth.few and void_of(truth) in truth.values):
            return Verdict("instances", f"each value forms about one region, and {why}")
        return Verdict(
            None,
            f"the true masks look like classes ({_shown(truth)}), but {why}. "
            "Binary merges the classes",
        )
    if own.kind in ("binary", "instances") and truth.few:
        if named and all(_fits_classes(survey, its, truth) for survey, its in predictions):
            return Verdict("classes", "a legend names them")
        for survey, its in predictions:
            if _needs_classes(survey, its, truth, own.kind):
                return Verdict("classes", f"{survey.name} gives classes")
    return own


def against_classes(survey: Survey, own: Verdict, truth: Survey | None) -> Verdict:
    """A prediction's kind when the truth has classes."""
    if own.kind is None or own.kind == "classes":
        return own
    if _fits_classes(survey, own, truth):
        return Verdict("classes", "the truth has classes")
    return Verdict(None, f"looks like {own.kind} ({own.why}), but the truth has classes")


def against_one_label(survey: Survey, own: Verdict, truth_has_ids: bool) -> Verdict:
    """A prediction's kind when the truth has no classes."""
    if own.chosen or own.kind != "classes":
        return own
    if len(survey.values - {ignored_by_default(survey, "classes")}) <= 2:
        return Verdict("binary", f"they hold {_shown(survey)}")
    darkest_score = (full_scale(survey.profiles[0].dtype) or 255) // 255 * FEW_VALUES
    greys = not survey.coloured and max(survey.values) > max(darkest_score, FEW_VALUES)
    if survey.one_region_each and (truth_has_ids or not (greys and survey.few)):
        return Verdict("instances", "each value forms about one region")
    if greys:
        return Verdict(
            "scores", f"they hold greys ({_shown(survey)}), and the truth has no classes"
        )
    what = "colours, which are never scores" if survey.coloured else "classes"
    return Verdict(None, f"holds {what} ({_shown(survey)}), but the truth has no classes")


def stack_kind(survey: Survey) -> Verdict:
    if survey.fractions or any(p.low < 0 or p.high > 1 for p in survey.profiles):
        return Verdict("scores", "each file has a plane of scores for each class")
    return Verdict("binary", "each file has a plane of 0 and 1 for each class")


def _lossy(survey: Survey, is_truth: bool) -> Verdict:
    if survey.coloured:
        return Verdict(
            None,
            "is in colour and saved as JPEG or the like, which changes colours. "
            "Save it as PNG; soft reads every bright colour as foreground",
        )
    if _black_and_white(survey):
        return Verdict("soft", "they are black and white but for JPEG noise")
    if is_truth:
        return Verdict(
            None,
            "has greys and was saved as JPEG or the like, which changes values. "
            f"Save it as PNG, or choose soft to {CUT_AT_HALF}",
        )
    return Verdict("scores", "they are JPEG or the like, with many greys")


def _black_and_white(survey: Survey) -> bool:
    lossy = [profile for profile in survey.profiles if profile.lossy]
    exact = [profile for profile in survey.profiles if not profile.lossy]
    if any(p.fractions or not set(p.values) <= _WHITES | {0} for p in exact):
        return False
    lit = sum(profile.high > 0 for profile in lossy)
    bright = any(profile.high >= 128 for profile in lossy)
    return not lit or (bright and 2 * sum(profile.mid_greys for profile in lossy) < lit)


def _fits_classes(survey: Survey, own: Verdict, truth: Survey | None) -> bool:
    """Whether this prediction can be read as classes of that truth."""
    if survey.stacked or own.kind in ("classes", None):
        return True
    if own.chosen or survey.fractions or survey.lossy:
        return False
    if truth is None or truth.colours != survey.colours:
        return survey.few and (survey.colours or VOID not in survey.values)
    if own.kind == "binary":
        return survey.values <= truth.values - {ignored_by_default(truth, "classes")} | {0}
    known = len(survey.values & truth.values)
    return survey.few or (len(truth.values) > 3 and 2 * known > len(survey.values))


def _needs_classes(survey: Survey, own: Verdict, truth: Survey, truth_kind: str) -> bool:
    if survey.stacked:
        return truth_kind == "instances"
    if own.chosen:
        return own.kind == "classes"
    if own.kind != "classes" or len(survey.values & truth.values) < 2:
        return False
    if truth_kind == "binary" and max(truth.values) > FEW_VALUES and not truth.coloured:
        return False
    return void_of(survey) in survey.values or not survey.one_region_each


def _shown(survey: Survey) -> str:
    return listed(map(survey.text, sorted(survey.values)), 6)
