"""Each count that can be clicked, as it is drawn, against the list that it opens."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics_core.policy import Policy
from metricscope.audit.run import audit
from metricscope.audit.slices import by_slice
from metricscope.audit.tail import long_tail
from metricscope.documents.audit import audits
from metricscope.items.figures import at_level
from metricscope.items.listing import select
from metricscope.items.properties import conditions
from metricscope.items.query import from_link, to_link
from metricscope.items.selection import Selection
from metricscope.items.wording import headline
from metricscope.project.settings import TOP_CLASS, LabelSettings, Review, Settings
from metricscope.views.figures.trust import slices_figure
from metricscope.views.single_choice import Choosing, choice_view
from metricscope.views.subject import Subject
from metricscope.views.threshold_view import threshold_view
from tests.support.item_studies import KINDS, classes, rows

every_kind = pytest.mark.parametrize("make", KINDS)
few = settings(max_examples=4)
SEEDS, THRESHOLDS = st.integers(0, 1000), st.integers(5, 95).map(lambda share: share / 100)


def stated(study, chosen, selection):
    """The number that the Items page starts with, after a trip through a URL."""
    listing = select(study, chosen, from_link(to_link(selection)))
    return number(headline(listing).split()[0])


def number(text):
    return int(text.replace(",", "") or 0)


def at(threshold, **more):
    return Settings(LabelSettings(Policy(threshold)), **more)


def panels_of(view):
    content = json.loads(view.json)
    stops = [float(stop) for stop in content["sliders"][0]["stops"]]
    return [panel for row in content["rows"] for panel in row], stops


def opening_tiles(panels):
    return [tile for panel in panels for tile in panel.get("tiles", []) if tile.get("opens")]


@every_kind
@few
@given(seed=SEEDS, threshold=THRESHOLDS, unit=st.sampled_from(["objects", "pixels"]))
def test_the_confusion_counts_and_the_histograms_bars(make, seed, threshold, unit):
    study = make(seed)
    chosen, label = at(threshold, unit=unit), study.labels[seed % len(study.labels)]
    panels, stops = panels_of(threshold_view(Subject(study, "m", label, chosen)))
    tiles = opening_tiles(panels)
    assert len(tiles) >= 3
    for stop in {stops.index(threshold), seed % len(stops)}:
        for tile in tiles:
            selection = replace(from_link(tile["opens"]), policies=((label, Policy(stops[stop])),))
            assert stated(study, chosen, selection) == number(tile["value"]["values"][stop])
    bars = [each for panel in panels if panel.get("opens") for each in panel["figure"]["data"]]
    assert len(bars) == (0 if study.is_hard("m") else 2)
    for trace in bars:
        assert [stated(study, chosen, from_link(link)) for link in trace["customdata"]] == trace[
            "y"
        ]


@few
@given(seed=SEEDS, threshold=THRESHOLDS)
def test_the_zones_of_a_band(seed, threshold):
    study, policy = rows(seed), Policy(threshold, round(threshold / 2, 2))
    chosen = Settings(LabelSettings(policy), review=Review(cost=0.2))
    view = threshold_view(Subject(study, "m", "a", chosen))
    (panels, stops), sums = panels_of(view), json.loads(view.json)["sums"]
    tiles = [tile for tile in opening_tiles(panels) if "sum" in tile["value"]]
    assert len(tiles) == 3
    for tile in tiles:
        parts = sums[tile["value"]["sum"]]
        shown = parts["low"][stops.index(policy.low)] + parts["high"][stops.index(threshold)]
        assert stated(study, chosen, from_link(tile["opens"])) == round(shown)


@few
@given(seed=SEEDS, threshold=THRESHOLDS)
def test_a_single_choices_counts_and_cells(seed, threshold):
    study, chosen = classes(seed), at(threshold, single_choice=True)
    panels, stops = panels_of(choice_view(Choosing(study, "m", chosen)))
    stop, tiles = stops.index(threshold), opening_tiles(panels)
    assert len(tiles) == 3
    for tile in tiles:
        assert stated(study, chosen, from_link(tile["opens"])) == number(
            tile["value"]["values"][stop]
        )
    for cell in filter(None, (cell for row in panels[-1]["cells"] for cell in row)):
        shown = cell["text"][np.searchsorted(cell["from"], stop, "right") - 1]
        assert from_link(cell["opens"]).label == TOP_CLASS
        assert stated(study, chosen, from_link(cell["opens"])) == number(shown)


@pytest.mark.parametrize("make", [KINDS[1], KINDS[3]])
@few
@given(seed=SEEDS)
def test_the_cells_of_the_class_confusion(make, seed):
    study = make(seed)
    confusion = study.class_confusion("other")
    for (i, j), count in np.ndenumerate(confusion.counts):
        cell = Selection("other", true_class=confusion.classes[i], top_class=confusion.classes[j])
        assert stated(study, Settings(), cell) == count


@every_kind
@few
@given(seed=SEEDS, threshold=THRESHOLDS, blank=st.booleans())
def test_the_slices_the_curves_points_and_the_long_tails_bars(make, seed, threshold, blank):
    study, chosen = make(seed), at(threshold)
    if blank:  # Then it is sliced by what it derives.
        study = replace(study, meta=study.meta[[study.text_column] if study.text_column else []])
    label, measure = (None, *study.labels)[seed % 2], study.floor_measure
    for condition in conditions(study):
        found = by_slice(study, "m", chosen, condition, measure, label)
        figure = slices_figure(condition, found, measure)
        ticks = figure["layout"]["yaxis"]["ticktext"]
        for level, tick in zip(figure["data"][0]["customdata"], ticks, strict=True):
            size = number(re.search(r"\(([\d,]+)\)$", tick)[1])
            assert stated(study, chosen, at_level("m", label, condition, level)) == size
    tail = long_tail(study, "m", chosen, label)
    assert [stated(study, chosen, bar) for bar in tail.bars] == tail.histogram.tolist()


@every_kind
@few
@given(seed=SEEDS, threshold=THRESHOLDS)
def test_the_findings_and_their_ids_in_the_json(make, seed, threshold):
    study, chosen = make(seed), at(threshold, floor=0.99)
    entries, counted = audits(study, chosen, {})["models"]["m"]["findings"], 0
    for finding, entry in zip(audit(study, "m", chosen).findings, entries, strict=True):
        said = re.search(
            r"(?:^|\(|all )([\d,]+) (?:row|image|example)s?(?:\)| may)", finding.headline
        )
        if said:
            counted += 1
            assert stated(study, chosen, finding.selection) == number(said[1])
            assert len(set(entry["items"]) & set(study.ids)) == number(said[1])
    assert counted or make not in (rows, classes)
