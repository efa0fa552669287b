"""Quick versions of benchmarks/bench_check_simulation.py."""

import pytest

from tests.support.check_populations import (
    Label,
    checked,
    coverage,
    many_labels,
    precision_errors,
    share_called_broken,
    terms_for,
)


@pytest.mark.parametrize("label", [Label(0.01), Label(0.04, hidden=0.3), Label(0.3)], ids=str)
def test_ranges_cover_the_truth(label):
    assert min(coverage(label, 500, 300, rows=10_000).values()) >= 0.94


def test_sound_decisions_over_48_labels_are_seldom_called_broken():
    assert share_called_broken(many_labels(), "precision", 500, 20, rows=2000) <= 0.05


def test_a_broken_label_is_found_among_48():
    labels = {f"label {number}": Label(0.3) for number in range(48)}
    terms = terms_for(labels, "recall", slack=0.2)
    labels["label 47"] = Label(0.3, hidden=0.6)
    labels |= {f"label {number}": Label(0.3, hidden=0.3) for number in range(8)}
    check = checked(labels, terms, 500, 0, rows=2000)
    assert check.with_verdict("broken")[-1] == "label 47"
    assert [each.verdict for each in check.labels] == sorted(e.verdict for e in check.labels)
    suspects = [each for each in check.labels if each.rulings[0].suspect]
    assert {each.verdict for each in suspects} == {"cannot_tell"}
    assert all(each.figures["recall"].high < each.rulings[0].term.limit for each in suspects)


def test_precision_is_as_tight_as_from_three_times_the_random_labels():
    drawn = precision_errors(Label(0.04), 500, 60)
    random = precision_errors(Label(0.04), 1500, 60, at_random=True)
    assert drawn[0] <= random[0]
    assert drawn[1] <= random[1]


def test_the_labels_that_are_asked_for_do_about_settle_it():
    labels = {"label": Label(0.3)}
    terms = terms_for(labels, slack=0.04)
    first = (checked(labels, terms, 150, seed).labels[0] for seed in range(20))
    asked = sorted(each.more for each in first if each.more)
    size = 150 + asked[len(asked) // 2]
    settled = [checked(labels, terms, size, seed).labels[0].verdict for seed in range(20)]
    assert len(asked) >= 10
    assert 5 <= settled.count("holds") <= 16
