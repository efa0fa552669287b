import numpy as np
import pandas as pd
import pytest

from metricscope.items.conditions import Slice, conditions_of


def only(values):
    (condition,) = conditions_of("column", pd.Series(values))
    return condition


def test_a_timestamp_gives_weekday_hour_and_date_in_local_time():
    times = pd.Series(pd.to_datetime(["2025-03-03 23:30-05:00", "2025-03-07 01:00-05:00", None]))
    weekday, hour, date = conditions_of("sent", times)
    assert [weekday.levels[code] for code in weekday.codes] == ["Monday", "Friday", "blank"]
    assert [hour.levels[code] for code in hour.codes[:2]] == ["20:00 to 23:59", "00:00 to 03:59"]
    assert date.levels == ("2025-03-03", "2025-03-07", "blank")
    assert Slice(weekday, (0, 4)).where == "on Mondays and Fridays"


def test_dates_alone_give_no_hour():
    found = conditions_of("day", pd.Series(pd.date_range("2025-01-01", periods=30)))
    assert [condition.form for condition in found] == ["weekday", "date"]


def test_a_bins_name_is_the_range_of_its_values():
    values = np.random.default_rng(0).integers(18, 90, 500)
    condition = only(values)
    for level, (low, high) in enumerate(condition.spans):
        inside = values[condition.codes == level]
        assert (int(low), int(high)) == (inside.min(), inside.max())


def test_close_values_keep_distinct_names():
    assert len(set(only([1.00001, 1.00002, 1.00003] * 9).levels)) == 3


def test_grades_are_ordered_and_other_words_are_not():
    assert only(["High", "Low", "Medium"] * 2).levels == ("Low", "Medium", "High")
    assert only(["rain", "fog", "sun"] * 2).ordered == 0


@pytest.mark.parametrize("values", [[f"id{n}" for n in range(20)], [None] * 5, [np.nan] * 5])
def test_identifiers_and_empty_columns_give_nothing(values):
    assert conditions_of("column", pd.Series(values)) == []


def test_row_numbers_are_for_slices_only():
    assert only(np.arange(0, 300, 3)).slices_only
    assert not only(np.linspace(0, 1, 100)).slices_only


@pytest.mark.parametrize(("known", "new"), [(["a", "b"], "c"), ([1, 2], 3)])
def test_live_values_that_were_never_labelled_get_a_level_of_their_own(known, new):
    condition = only(known * 10)
    assert condition.encode(pd.Series([known[1], new, None])).tolist() == [1, 2, 2]
