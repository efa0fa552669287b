"""A band's three zones, with the mistakes left, the hours and the cost."""

from typing import Any

from metrics_core.policy import Zone
from metricscope.decide.handles import Split
from metricscope.decide.workload import hours_for
from metricscope.formatting import plural
from metricscope.items.query import to_link
from metricscope.items.selection import Selection
from metricscope.views import sums
from metricscope.views.counts import MANY_A_DAY, tile, tiles
from metricscope.views.panels import ByStop, Panel, sentence
from metricscope.views.subject import Subject


def columns(subject: Subject) -> dict[str, Any]:
    found = vars(subject.handles)
    splits = found | {
        "act": Split(0 * found["act"], found["act"]),
        "ignore": Split(found["ignore"], 0 * found["ignore"]),
    }
    return {name: sums.columns(split) for name, split in splits.items()}


def zone_panels(subject: Subject, daily: bool = False) -> list[Panel]:
    """The tiles count the loaded rows or, if `daily`, a day's."""
    return [_tiles(subject, daily and subject.settings.volume is not None), _team(subject)]


def _tiles(subject: Subject, daily: bool) -> Panel:
    settings, found = subject.settings, subject.handles
    rows, several = int(found.act[0] + found.ignore[0]), len(subject.study.labels) > 1
    by_row, by_item = (subject.costs.scale(n or 1) if daily else 1.0 for n in (rows, subject.items))
    few = subject.counts.positives[0] * by_item < MANY_A_DAY
    digits = int(few if daily else settings.review.accuracy < 1)
    among, each = ("", " a day") if daily else (f"of {plural(rows, 'row')} ", "")
    left = (
        "Once people have seen the rows that any label sends, and with their own mistakes. "
        f"{'It is' if daily else f'It is on the {rows:,} rows, and'} for this label."
    )

    def zone(name: str, which: Zone, kind: str) -> dict[str, Any]:
        key = which.name.lower()
        shown = tile(f"{among}{name}{each}", sums.amount(key, 0, by_row), kind, "", f"zone-{key}")
        link = to_link(Selection(subject.model, subject.label, zone=which))
        return shown if daily else shown | {"opens": link}

    def mistakes(name: str, key: str, kind: str) -> dict[str, Any]:
        test_id = f"left-{key.replace('_', '-')}"
        return tile(f"{name} left{each}", sums.amount(key, digits, by_item), kind, left, test_id)

    cost = f"cost {subject.period}{', all labels' * several}"
    return tiles(
        [
            zone("ignored", Zone.IGNORE, "plain"),
            zone("reviewed", Zone.REVIEW, "review"),
            zone("acted on", Zone.ACT, "hit"),
            mistakes("misses", "misses", "miss"),
            mistakes("false alarms", "false_alarms", "false-alarm"),
            tile(cost, sums.priced("cost", settings.currency), "plain", "", "band-cost"),
        ]
    )


def _team(subject: Subject) -> Panel:
    settings, team = subject.settings, subject.settings.review
    who = "For all labels, people" if len(subject.study.labels) > 1 else "People"
    text: list[str | ByStop] = [f"{who} review ", sums.amount("load"), f" rows {subject.period}"]
    if team.pace:
        text += [" in ", sums.amount("load", 1, hours_for(1, settings)), " hours"]
    text += [". The mistakes left cost ", sums.priced("mistakes_cost", settings.currency)]
    if team.price is None:
        text.append(", and reviews count as free. ")
    else:
        text += [" and the reviews ", sums.priced("load", settings.currency, team.price), ". "]
    if team.capacity is not None:
        over = f"▲ Over the capacity of {team.capacity:,.10g}."
        text.append(sums.beyond("load", team.capacity, over))
    return sentence(text, "band-team")
