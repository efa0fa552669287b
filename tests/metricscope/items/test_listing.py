import io
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics_core.policy import Policy, Zone
from metricscope.decide.single_choice import outcome
from metricscope.decide.workload import workload
from metricscope.errors import InputError
from metricscope.exports import csv_bytes
from metricscope.items.listing import select
from metricscope.items.query import from_link, from_query, to_link
from metricscope.items.selection import Selection, Side, Span, Where
from metricscope.items.table import item_table
from metricscope.items.wording import filters, headline
from metricscope.project.settings import TOP_CLASS, LabelSettings, Review, Settings
from metricscope.views.item_pages import gallery_view, on_page, page_count, rows_html
from tests.support.audit_populations import label_study
from tests.support.item_studies import KINDS, LABELS, boxes, classes, masks, rows

STUDY = rows(1)
PRICED = Settings(LabelSettings(cost_fp=2, cost_fn=5))


def listed(study=STUDY, chosen=PRICED, label="a", **parts):
    return select(study, chosen, Selection("m", label, **parts))


def same(listing, mask):
    assert 0 < mask.sum() < len(mask)
    assert listing.items.tolist() == np.flatnonzero(mask).tolist()


def test_metadata_filters_agree_with_pandas():
    meta, day = STUDY.meta, (pd.Timestamp("2025-01-20") - pd.Timestamp(0)).days
    for where, mask in {
        Where("site", ("a&b=c", "blank")): (meta["site"] == "a&b=c") | meta["site"].isna(),
        Where("age", low=30, high=40): meta["age"].between(30, 40),
        Where("age", ("blank",), high=25): (meta["age"] <= 25) | meta["age"].isna(),
        Where("sent", high=day): meta["sent"] < "2025-01-21",
        Where("sent (weekday)", ("Monday",)): meta["sent"].dt.day_of_week == 0,
        Where("text length", low=10): meta["text"].str.len() >= 10,
        Where("site", contains="TH"): meta["site"].isin(["north", "south"]),
    }.items():
        same(listed(where=(where,)), mask)
    both = (Where("site", ("north",)), Where("age", low=30))
    same(listed(where=both), (meta["site"] == "north") & (meta["age"] >= 30))


@pytest.mark.parametrize(
    ("typed", "word"), [("RAIN", "ain"), (".*", ".*"), ("%", "%"), ("οδος", "ΟΔΟΣ")]
)
def test_a_search_is_for_plain_text_in_either_case(typed, word):
    same(listed(search=typed), STUDY.meta["text"].str.contains(word, regex=False))


def test_a_search_finds_ids_and_ids_are_matched_whole():
    assert len(listed(search="r23").items) == 11
    assert listed(ids=("r23", "nobody")).items.tolist() == [23]


def test_scores_are_compared_in_their_own_precision():
    hundredths = np.round(100 * STUDY.scores["m"]["a"].astype(float))
    same(listed(scores=Span(0.21, 0.7)), (hundredths >= 21) & (hundredths < 70))


def test_over_all_labels_a_row_is_right_only_if_every_label_is():
    def judged(model):
        truth, scores = (
            np.array([each[n] for n in LABELS]) for each in (STUDY.truth, STUDY.scores[model])
        )
        known = (truth >= 0) & ~np.isnan(scores)
        return known.all(axis=0), (known & ((scores >= 0.5) != truth)).sum(axis=0)

    (known, wrong), (also_known, also_wrong) = judged("m"), judged("other")
    same(listed(label=None, outcome="right"), known & (wrong == 0))
    mistakes = listed(label=None, outcome="wrong")
    assert headline(mistakes) == f"{wrong.sum()} mistakes, in {np.count_nonzero(wrong)} rows"
    fixed = listed(label=None, change="fixed", against=Side("other"))
    same(fixed, known & also_known & (wrong == 0) & (also_wrong > 0))


@pytest.mark.parametrize("make", KINDS)
def test_the_items_costs_add_up_to_the_models_and_order_them(make):
    study = make(2)
    listing = listed(study, label=None)
    counts = [study.counts("m", label, Policy()) for label in study.labels]
    costs = listing.judging.cost[listing.items[listing.order()]]
    assert costs.sum() == sum(2 * each.fp + 5 * each.fn for each in counts)
    assert (np.diff(costs) <= 0).all()


def test_the_zones_and_costs_of_a_band_are_those_of_its_workload():
    chosen = replace(PRICED, policies={}, review=Review(cost=0.3, accuracy=0.9))
    chosen.policies |= {("m", "a"): Policy(0.7, 0.3), ("m", "b"): Policy(0.6, 0.4)}
    load = workload(STUDY, "m", chosen)
    assert listed(chosen=chosen, label=None, zone=Zone.REVIEW).total == load.rows
    assert listed(chosen=chosen, label=None).judging.cost.sum() == pytest.approx(load.cost)
    for zone in Zone:
        assert listed(chosen=chosen, zone=zone).total == getattr(
            load.labels["a"], zone.name.lower()
        )


def test_the_costs_of_a_single_choice_add_up():
    study, chosen = classes(3), replace(PRICED, review=Review(cost=0.5, accuracy=0.8))
    total = listed(study, chosen, TOP_CLASS).judging.cost.sum()
    assert total == pytest.approx(outcome(study, "m", chosen).cost)


def test_rows_without_a_score_come_last_in_either_order():
    scores = pd.Series(STUDY.scores["m"]["a"])
    for sort, ascending in (("lowest", True), ("highest", False)):
        wanted = scores.sort_values(ascending=ascending, kind="stable").index.tolist()
        assert listed(sort=sort).order().tolist() == wanted


def test_a_list_follows_a_change_of_settings():
    chosen = Settings()
    before = listed(chosen=chosen, outcome="fn")
    chosen.set_threshold("m", "a", 0.9)
    assert listed(chosen=chosen, outcome="fn").total == STUDY.counts("m", "a", Policy(0.9)).fn
    assert before.judging.cost[before.items].sum() == STUDY.counts("m", "a", Policy()).fn


@pytest.mark.parametrize(
    "parts",
    [
        {"label": "gone"},
        {"label": TOP_CLASS},
        {"true_class": "a"},
        {"where": (Where("gone", ("x",)),)},
        {"where": (Where("site", low=1),)},
        {"where": (Where("sent", high=1e30),)},
        {"change": "fixed", "against": Side("gone")},
    ],
)
def test_a_filter_for_other_data_is_refused(parts):
    with pytest.raises(InputError):
        listed(**parts)


TEXTS, ENDS = st.text(min_size=1, max_size=8), st.floats(allow_nan=False)
FINITE = st.none() | st.floats(allow_nan=False, allow_infinity=False)
POLICIES = st.dictionaries(TEXTS, st.builds(Policy, ENDS, st.none() | ENDS), max_size=2).map(
    lambda each: tuple(each.items())
)
WHERES = st.builds(Where, TEXTS, st.lists(TEXTS, max_size=2).map(tuple), FINITE, FINITE, st.text())


@settings(max_examples=40)
@given(
    st.builds(
        Selection,
        TEXTS,
        st.none() | TEXTS | st.sampled_from([TOP_CLASS, "all", "top"]),
        st.sampled_from([None, "fp", "left_out"]),
        st.none() | st.booleans(),
        st.none() | st.builds(Span, ENDS, ENDS),
        st.none() | st.sampled_from(Zone),
        st.lists(WHERES, max_size=2).map(tuple),
        st.text(),
        true_class=st.none() | TEXTS,
        suspects=st.booleans(),
        ids=st.lists(TEXTS, max_size=2).map(tuple),
        against=st.none() | st.builds(Side, TEXTS, POLICIES),
        policies=POLICIES,
    )
)
def test_a_selection_comes_back_whole_from_its_link(selection):
    assert from_link(to_link(selection)) == selection


@pytest.mark.parametrize(
    "query",
    [
        {"outcome": "odd"},
        {"scores": "0.5"},
        {"scores": "nan~1"},
        {"where": '[{"column":"site","lev'},
        {"where": '[{"column":"site","levels":"north"}]'},
        {"where": "[1]"},
        {"labels": "some"},
    ],
)
def test_a_damaged_link_is_refused_and_not_half_read(query):
    with pytest.raises(InputError, match=next(iter(query))):
        from_query(query, "m", "a")


def test_each_filter_can_be_taken_off_alone():
    where = (Where("sent", low=20100), Where("site", ("north",)))
    listing = listed(truth=True, scores=Span(0.2, math.inf), where=where, suspects=True)
    assert [text for text, _ in filters(listing)] == [
        "Truth: has the label",
        "Score from 0.2",
        "sent: from 2025-01-12",
        "site: north",
        "May be labelled wrongly",
    ]
    assert [*filters(listing)][2][1] == replace(listing.selection, where=where[1:])


def test_the_table_says_what_the_truth_and_the_model_say():
    truth, scores = {"a": [1, 0, -1], "b": [0, 0, 1]}, {"a": [0.2, 0.1, 0.6], "b": [0.7, 0.3, 0.9]}
    study = label_study(truth, scores, pd.DataFrame({"cost": ["=1", "x", "y"]}))
    judging = select(study, PRICED, Selection("model")).judging
    table = pd.read_csv(io.BytesIO(csv_bytes(item_table(judging, np.arange(3)))))
    assert table.to_dict("list") == {
        "id": [0, 1, 2],
        "truth": ["a", "none", "b"],
        "scores": ["a 0.2, b 0.7", "b 0.3", "a 0.6, b 0.9"],
        "outcome": ["Missed a; wrongly flagged b", "Right", "Right where it is judged"],
        "cost": [7, 0, 0],
        "score for a": scores["a"],
        "score for b": scores["b"],
        "cost (metadata)": ["'=1", "x", "y"],
    }


def test_the_pages_hold_every_row_once_and_read_only_their_own_photos():
    read = []
    study = replace(STUDY, row_photos=lambda row: read.append(row) or np.zeros((2, 2, 3), np.uint8))
    listing = listed(study)
    pages = [on_page(listing, page + 1) for page in range(page_count(listing))]
    assert sorted(np.concatenate(pages)) == list(range(len(study.ids)))
    assert read == []
    assert rows_html(listing, 2).count("<img ") == len(pages[1])
    assert read == pages[1].tolist()


def test_users_text_stays_text():
    meta = pd.DataFrame({"<i>": ["<b>x</b>"], "text": ["<script>"]})
    study = label_study({"<u>": [1]}, {"<u>": [0.2]}, meta, text_column="text")
    html = rows_html(select(study, PRICED, Selection("model", "<u>")), 1)
    assert "&lt;b&gt;x" in html
    assert not any(tag in html for tag in ("<i>", "<b>", "<u>", "<script>"))


@pytest.mark.parametrize("make", [masks, boxes])
def test_a_list_of_images_states_the_objects_and_draws_each(make):
    study = make(4)
    listing = listed(study, label=None, outcome="fp")
    spurious = sum(study.item_counts("m", label, Policy()).fp for label in study.labels)
    images = np.count_nonzero(spurious)
    assert headline(listing) == f"{spurious.sum()} spurious objects, in {images} images"
    assert gallery_view(study, listing, 1).json.count('"type":"scene"') == images


def test_a_score_is_not_rounded_onto_its_threshold():
    scores = np.array([0.49999, 0.5, 0.123456, 0.9999999], dtype=np.float32)
    study = label_study({"a": [1] * 4}, {"a": scores}, pd.DataFrame(index=range(4)))
    html = rows_html(select(study, PRICED, Selection("model", "a")), 1)
    assert all(f">{text}<" in html for text in ("0.49999", "0.5", "0.1235", "0.9999999"))
