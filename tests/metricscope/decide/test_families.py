import pytest

from metricscope.cli.values import by_label
from metricscope.decide.families import matching
from metricscope.errors import InputError

LABELS = ("Cards/lost", "Cards/new", "Loans", "a[1]?", "5*")


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("Cards/*", ["Cards/lost", "Cards/new"]),
        ("*s", ["Loans"]),
        ("a[1]*", ["a[1]?"]),
        ("Loan?", []),
        ("cards/*", []),
        ("5*", ["5*"]),
    ],
)
def test_only_a_star_is_special(pattern, found):
    assert matching(pattern, LABELS) == found


def test_the_narrowest_value_wins_in_any_order():
    given = [("Cards/new", 3), ("Cards/*", 2), (None, 1)]
    wanted = dict(zip(LABELS, (2, 3, 1, 1, 1), strict=True))
    assert (
        by_label("--cost-fn", given, LABELS) == by_label("--cost-fn", given[::-1], LABELS) == wanted
    )


def test_a_pattern_that_matches_nothing_is_an_error():
    with pytest.raises(InputError, match="Card/"):
        by_label("--cost-fn", [("Card/*", 2)], LABELS)
