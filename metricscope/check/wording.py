"""A check in words, for the page, the command and the story alike."""

import math

from metrics_core.policy import NOTHING
from metrics_core.stats.intervals import Estimate
from metricscope.check.results import WORST_FIRST, Check, LabelCheck, Ruling
from metricscope.check.terms import UNKNOWN, Term, Terms
from metricscope.decide.wording import rough
from metricscope.formatting import UNDEFINED, capitalised, joined, percent, plural
from metricscope.project.checks import Verdict
from metricscope.project.settings import TOP_CLASS

VERDICT_NAMES: dict[Verdict, str] = {
    "broken": "Broken",
    "cannot_tell": "Cannot tell",
    "holds": "Holds",
}
_NAMES = {"f1": "F1", "iou": "IoU", "flagged": "the number flagged"}
# A range of recall that is wider than this says little.
_WIDE = 0.3


def label_name(label: str) -> str:
    return "The top class" if label == TOP_CLASS else label


def measure_name(measure: str, label: str) -> str:
    is_accuracy = (measure, label) == ("precision", TOP_CLASS)
    return "accuracy" if is_accuracy else _NAMES.get(measure, measure)


def _number(terms: Terms, measure: str, value: float, width: float) -> str:
    if math.isnan(value):
        return UNDEFINED
    if measure not in ("cost", "flagged"):
        return percent(value)
    return rough(value, terms.settings.currency if measure == "cost" else "", width)


def figure_text(terms: Terms, measure: str, figure: Estimate[float]) -> str:
    """A value with its range, or whichever of them is known."""
    value, low, high = (_number(terms, measure, each, figure.high - figure.low) for each in figure)
    if low == high:
        return value
    return f"{low} to {high}" if value == UNDEFINED else f"{value} ({low} to {high})"


def limit_text(terms: Terms, check: LabelCheck, term: Term) -> str:
    if term.measure == "flagged":
        return f"{term.limit:,g}"
    if term.measure != "cost":
        return percent(term.limit).replace(".0%", "%")
    recorded = check.recorded.get("cost", UNKNOWN)
    return _number(terms, "cost", term.limit, recorded.high - recorded.low)


def _period(terms: Terms, label: str, measure: str) -> str:
    return f" {terms.period(label)}" if measure in ("cost", "flagged") else ""


def goal_text(terms: Terms, check: LabelCheck, ruling: Ruling) -> str:
    term = ruling.term
    name, limit = measure_name(term.measure, check.label), limit_text(terms, check, term)
    if math.isnan(term.limit):
        return f"{'Best' if term.at_least else 'Lowest'} {name}"
    name = "Flag" if term.measure == "flagged" else capitalised(name)
    period = _period(terms, check.label, term.measure)
    return f"{name} at {'least' if term.at_least else 'most'} {limit}{period}"


def message(terms: Terms, check: LabelCheck) -> str:
    """Why the label has its verdict. It holds no label's name."""
    return " ".join(dict.fromkeys(_reason(terms, check, each) for each in check.rulings))


def _reason(terms: Terms, check: LabelCheck, ruling: Ruling) -> str:
    term, label = ruling.term, check.label
    name, figure = measure_name(term.measure, label), check.figures.get(term.measure)
    if term.measure == "precision" and terms.policy(label).threshold == NOTHING:
        return "Nothing is acted on, so nothing is acted on wrongly."
    if math.isnan(term.limit):
        return (
            f"The decision records no {name} to hold it to. Export the decision again, or give "
            "the label a goal with a target."
        )
    if figure is None:
        if check.labelled:
            return f"These files cannot show its {name}."
        return f"No {terms.noun} has been labelled for it."
    shown, limit = figure_text(terms, term.measure, figure), limit_text(terms, check, term)
    end = "bottom" if term.at_least else "top"
    goal = f"{limit}, the {end} of the recorded range" if term.recorded else f"the goal of {limit}"
    start = f"{capitalised(name)} is {shown}{_period(terms, label, term.measure)}"
    wrong, right = ("under", "over") if term.at_least else ("over", "under")
    if ruling.verdict == "holds":
        return f"{start}: not {wrong} {goal}."
    if ruling.verdict == "broken":
        before = check.recorded.get(term.measure, UNKNOWN).value
        never = before < term.limit if term.at_least else before > term.limit
        return f"{start}: {wrong} {goal}." + " It fell short when it was decided, too." * never
    if math.isnan(figure.value):
        lacking = f"The labelled {terms.noun}s lack the cases that would show its {name}"
        return f"{lacking}. Label more {terms.noun}s, or check a longer period."
    if ruling.suspect:
        doubt = f"{start}: {wrong} {goal}. Among so many labels, luck could do that to one."
    else:
        doubt = f"{start}: it may be {wrong} or {right} {goal}."
    if term.measure == "recall" and figure.high - figure.low > _WIDE and terms.of_rows:
        doubt += " Recall is hard to pin down, since misses hide among many ignored rows."
    return f"{doubt} {_remedy(terms, ruling)}"


def _remedy(terms: Terms, ruling: Ruling) -> str:
    if ruling.more is None:
        if ruling.longer:
            return "Scores from a longer period would settle it."
        return "It is so near the limit that no likely number of labels would settle it."
    source = ", from a longer period" if ruling.longer else ""
    return f"About {plural(ruling.more, f'more labelled {terms.noun}')} would settle it{source}."


def headline(check: Check) -> str:
    broken, unsure, holding = map(check.with_verdict, WORST_FIRST)
    basis = f"On {plural(check.labelled, f'labelled {check.terms.noun}')}"
    if not check.labelled and not check.terms.needs_truth:
        basis = f"On {plural(check.items, 'live row')}"
    if len(check.labels) == 1:
        outcomes = {
            "broken": "the decision is broken",
            "cannot_tell": "it cannot yet be told whether the decision holds",
            "holds": "the decision holds",
        }
        return f"{basis}, {outcomes[check.labels[0].verdict]}."
    parts = [
        f"is broken for {joined(broken)}" * bool(broken),
        f"holds for {plural(len(holding), 'label')}" * bool(holding),
    ]
    settled = "; it ".join(filter(None, parts))
    if not settled:
        return f"{basis}, no label can yet be called sound or broken."
    rest = f" {plural(len(unsure), 'label')} cannot yet be told." * bool(unsure)
    return f"{basis}, the decision {settled}.{rest}"
