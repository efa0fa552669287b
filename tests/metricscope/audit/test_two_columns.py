"""Two columns at once, and two decisions, on synthetic rows."""

from dataclasses import replace

import numpy as np
import pytest

from metrics_core.policy import Policy
from metricscope.audit.changes import changes
from metricscope.audit.crossing import cross, partners
from metricscope.audit.slices import sliceable
from metricscope.items.listing import select
from metricscope.items.properties import conditions
from metricscope.items.query import from_link, to_link
from metricscope.items.selection import Side
from metricscope.project.settings import Settings
from tests.support.item_studies import KINDS
from tests.support.pair_population import PAIR, in_pair, weak_columns, weak_columns_of_copies


def test_a_fault_in_one_pair_of_levels_is_found():
    assert PAIR in weak_columns(0, in_pair)


def test_it_is_found_among_copies_of_the_same_sources_and_not_made_up():
    assert all(PAIR in weak_columns_of_copies(seed, in_pair) for seed in range(3))
    assert weak_columns_of_copies(0, lambda site, _: site == "b") == [["site", "b"]]


def test_false_alarms_are_within_sampling_error_of_five_percent():
    assert sum(bool(weak_columns(seed, lambda *_: False)) for seed in range(30)) <= 4


def test_a_fault_of_one_column_makes_no_pair():
    assert weak_columns(0, lambda site, _: site == "b") == [["site", "b"]]


@pytest.mark.parametrize("make", KINDS)
def test_each_cell_opens_the_items_that_it_counts(make):
    study, settings = make(1), Settings()
    along = conditions(study)[0]
    pair = along, partners(study, along)[0]
    found = cross(study, "m", settings, pair, sliceable(study, None)[0], None)
    for cell, size in np.ndenumerate(found.sizes):
        assert select(study, settings, found.selection("m", None, *cell)).total == size


@pytest.mark.parametrize("make", KINDS)
def test_fixed_and_broken_counts_open_their_items(make):
    study, settings = make(1), Settings()
    found = changes(study, settings, "m", Side("m", tuple((n, Policy(0.8)) for n in study.labels)))
    for row in (found.overall, *found.labels, *found.slices):
        for change, count in (("fixed", row.fixed), ("broken", row.broken)):
            link = to_link(replace(row.selection, change=change))
            assert select(study, settings, from_link(link)).total == count
