"""A check's results as rows of text, under their headings."""

from metricscope.check.load import Load, Shift
from metricscope.check.results import Check, LabelCheck
from metricscope.check.terms import UNKNOWN
from metricscope.check.wording import (
    VERDICT_NAMES,
    figure_text,
    goal_text,
    label_name,
    measure_name,
)
from metricscope.formatting import UNDEFINED, capitalised, percent

Row = dict[str, str]


def load_rows(load: Load) -> list[Row]:
    def cell(shift: Shift | None) -> str:
        if shift is None:
            return ""
        decided = percent(shift.decided)
        return percent(shift.share) + f" (was {decided})" * (decided != UNDEFINED)

    moved, names = set(load.moved), load.zone_names
    return [
        {"Label": label_name(label), "Load": "Moved" if label in moved else ""}
        | {capitalised(name): cell(shifts.get(zone)) for zone, name in names.items()}
        for label, shifts in load.labels.items()
    ]


def figure_rows(check: Check, label: LabelCheck) -> list[Row]:
    """The live figures beside the recorded ones, with those that it is held to first."""
    held = [each.term.measure for each in label.rulings]
    usual = ["precision", "recall", "cost", *["flagged"] * (check.load is None)]
    rows = []
    for measure in dict.fromkeys([*held, *usual]):
        if measure in (*held, *label.figures, *label.recorded):
            name = "flagged" if measure == "flagged" else measure_name(measure, label.label)
            period = f" {check.terms.period(label.label)}" * (measure in ("cost", "flagged"))
            now, then = (
                figure_text(check.terms, measure, each.get(measure, UNKNOWN))
                for each in (label.figures, label.recorded)
            )
            rows.append({"Measure": capitalised(name) + period, "Now": now, "Recorded": then})
    return rows


def verdict_rows(check: Check) -> list[Row]:
    """One for each term."""
    rows = []
    for label in check.labels:
        for ruling, figures in zip(label.rulings, figure_rows(check, label), strict=False):
            more = "" if ruling.more is None else f"{ruling.more:,}"
            rows.append(
                {
                    "Label": label_name(label.label),
                    "Verdict": VERDICT_NAMES[ruling.verdict],
                    "Goal": goal_text(check.terms, label, ruling),
                    "Now": figures["Now"],
                    "Recorded": figures["Recorded"],
                    "More labels": more,
                }
            )
    return rows
