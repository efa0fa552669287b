"""How the load in each zone has moved. It needs no labels."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import ratio
from metrics_core.policy import Zone
from metrics_core.stats.intervals import TAIL, Share
from metricscope.check.terms import Terms
from metricscope.decide.spot import Routing
from metricscope.formatting import joined, percent, plural, whole
from metricscope.project.settings import TOP_CLASS

ZONE_NAMES = {Zone.ACT: "acted on", Zone.REVIEW: "reviewed", Zone.IGNORE: "ignored"}
_OF_A_CHOICE = {Zone.ACT: "accepted", Zone.REVIEW: "deferred"}


@dataclass(frozen=True)
class Shift:
    """A zone's `rows` and their share, beside the `decided` share (NaN if it was not recorded).

    It has `moved` if the two differ by more than luck.
    """

    rows: int
    share: float
    decided: float
    moved: bool


@dataclass(frozen=True)
class Team:
    """The rows that any label sends to a person. `load` and `capacity` are for the `period`."""

    share: float
    decided: float
    load: float
    capacity: float | None
    period: str

    @property
    def over_capacity(self) -> bool:
        return self.capacity is not None and self.load > self.capacity


@dataclass(frozen=True)
class Load:
    """`labels` has those that moved most first, each with the zones that its policy has."""

    rows: int
    labels: Mapping[str, Mapping[Zone, Shift]]
    team: Team | None

    @property
    def zone_names(self) -> dict[Zone, str]:
        """Of the zones that are in use."""
        names = _OF_A_CHOICE if TOP_CLASS in self.labels else ZONE_NAMES
        return {z: name for z, name in names.items() if any(z in e for e in self.labels.values())}

    @property
    def moved(self) -> list[str]:
        return [name for name, zones in self.labels.items() if any(z.moved for z in zones.values())]

    @property
    def sentences(self) -> list[str]:
        return [self._movement(), *([_team_sentence(self.team)] if self.team else [])]

    def _movement(self) -> str:
        rows = plural(self.rows, "live row")
        if all(math.isnan(s.decided) for zones in self.labels.values() for s in zones.values()):
            return f"The decision records no load to compare these {rows} with."
        if not (moved := self.moved):
            return f"On {rows}, the load has not clearly moved from what was decided."
        zone, shift = next(pair for pair in self.labels[moved[0]].items() if pair[1].moved)
        change = f"{percent(shift.share)} of rows are {self.zone_names[zone]}"
        change += f", against {percent(shift.decided)} when it was decided."
        if moved == [TOP_CLASS]:
            return f"On {rows}, the load has moved: {change}"
        lead_in = ":" if len(moved) == 1 else f". For {moved[0]},"
        return f"On {rows}, the load has moved for {joined(moved)}{lead_in} {change}"


def _team_sentence(team: Team) -> str:
    sent = f"People would review {percent(team.share)} of the rows"
    if not math.isnan(team.decided):
        sent += f" ({percent(team.decided)} when it was decided)"
    sent += f": {whole(round(team.load))} {team.period}"
    if team.capacity is None:
        return f"{sent}."
    side = "over" if team.over_capacity else "within"
    return f"{sent}, which is {side} their capacity of {team.capacity:,g}."


def live_load(terms: Terms, routing: Routing) -> Load:
    shifts = {label: _shifts(terms, routing, label) for label in terms.judged}
    scored = np.zeros(len(routing.senders), dtype=bool)
    for label in terms.judged:
        scored |= ~np.isnan(routing.scores(label))
    team = None
    if routing.banded:
        share = float(ratio(np.count_nonzero(routing.senders), np.count_nonzero(scored)))
        capacity = terms.settings.review.capacity
        team = Team(share, terms.reviewed_share, share * terms.scale(), capacity, terms.period())
    order = sorted(shifts, key=lambda label: -_distance(shifts[label]))
    return Load(len(scored), {label: shifts[label] for label in order}, team)


def _distance(shifts: Mapping[Zone, Shift]) -> float:
    return max((abs(s.share - s.decided) for s in shifts.values() if s.moved), default=0.0)


def _shifts(terms: Terms, routing: Routing, label: str) -> dict[Zone, Shift]:
    lane, stored = routing.lane(label), terms.cells(label)
    sizes = lane.sizes
    before = np.full(len(Zone), np.nan) if stored is None else stored[0] @ stored[1]
    now, then = Share.of(sizes, sizes.sum()), Share.of(before, before.sum())
    tail = TAIL / len(terms.judged)
    (now_low, now_high), (then_low, then_high) = now.limits(tail), then.limits(tail)
    moved = (now_low > then_high) | (now_high < then_low)
    shares, decided = ratio(sizes, sizes.sum()), ratio(before, before.sum())
    return {
        zone: Shift(int(sizes[zone]), float(shares[zone]), float(decided[zone]), bool(moved[zone]))
        for zone in ZONE_NAMES
        if lane.possible[zone]
    }
