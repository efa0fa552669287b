import pandas as pd
import pytest

from metricscope.readers.files import InputFile
from metricscope.readers.reading import Reading
from metricscope.readers.tables import read_live, read_meta
from tests.support.tables import as_files, noted, read


def typed(name, *cells, **choices):
    reading = Reading(choices)
    rows = [f"{number};{cell}" for number, cell in enumerate(cells)]
    return read_meta(as_files("\n".join([f"id;{name}", *rows])), reading)[name], reading


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("3", "40"), [3, 40]),
        (("1.234,5", "0,5"), [1234.5, 0.5]),
        (("1,234.5", "12%"), [1234.5, 0.12]),
        (("1 234,5", "−2"), [1234.5, -2]),
        (("01234", "90210"), ["01234", "90210"]),
        (("12345678901234567", "1"), ["12345678901234567", "1"]),
        (("NA", "EU"), ["NA", "EU"]),
        (("yes", "no"), ["yes", "no"]),
    ],
)
def test_numbers_and_text(cells, expected):
    assert typed("value", *cells)[0].tolist() == expected


def test_gaps_and_slips_in_numbers():
    assert typed("age", "3", "n/a", "", "inf")[0].isna().tolist() == [False, True, True, True]
    column, reading = typed("age", "3", "about 4", "5")
    assert column.tolist() == ["3", "about 4", "5"]
    assert noted(reading, "row 3, column age", "kept as text")


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-25 18:00",
        "2024-01-25T18:00:00Z",
        "2024-01-25T18:00:00.000-08:00",
        "2024/1/25 18:00",
        "25/01/2024 18:00",
        "1/25/24 6:00 PM",
        "25.01.2024 18:00:00",
        "Thu, 25 Jan 2024 18:00:00 +0100",
        "January 25, 2024 18:00",
        "1706205600",
        "45316.75",
    ],
)
def test_timestamps_keep_the_local_time(cell):
    column = typed("received", cell, "", cell)[0]
    assert column[0] == column[2] == pd.Timestamp("2024-01-25 18:00")
    assert column.isna().tolist() == [False, True, False]


def test_a_zone_in_parquet_keeps_the_local_time():
    frame = pd.DataFrame({"sent": [pd.Timestamp("2024-01-25 23:00", tz="America/New_York")]})
    meta = read_meta((InputFile("meta.parquet", frame.to_parquet()),), Reading())
    assert meta["sent"][0] == pd.Timestamp("2024-01-25 23:00")


def test_the_order_of_day_and_month_is_one_decision_for_a_column():
    assert typed("day", "01/02/2024", "01/13/2024")[0].dt.month.tolist() == [1, 1]
    column, reading = typed("day", "01/02/2024")
    assert column[0].month == 2
    assert noted(reading, "01/02/2024", "day first")
    assert typed("day", "01/02/2024", **{"date-order": "month first"})[0][0].month == 1


def test_impossible_dates_stay_text():
    column, reading = typed("day", "13/01/2024", "01/13/2024")
    assert column.tolist() == ["13/01/2024", "01/13/2024"]
    assert noted(reading, "kept as text")


def test_the_text_column():
    table = "id,city,remark,label,score / 1,York,call me back soon,1,0.9 / 2,Bath,all is well,0,0.1"
    assert read(table).text_column == "remark"
    assert read(table, text_column="city").text_column == "city"
    assert read("city,label,score / York,1,0.9 / Bath,0,0.1").text_column is None


TWO = read("load,A,B,A_score,B_score / 0.5,1,0,0.9,0.2 / 0.7,0,1,0.3,0.8")
ONE = read("load,label,score / 0.5,1,0.9 / 0.7,0,0.3")


@pytest.mark.parametrize(
    ("study", "table", "expected"),
    [
        (TWO, "id,Load,b,a / 1,0.1,0.2,0.3", {"A": [0.3], "B": [0.2]}),
        (TWO, "load,prob_B / 0.1,0.2", {"B": [0.2]}),
        (TWO, "load,n_A,n_B,m_A,m_B / 0.1,0.2,0.3,0.4,0.5", {"A": [0.4], "B": [0.5]}),
        (TWO, "id,load,label,score / 1,0.1,A,0.2 / 1,0.1,B,0.3", {"A": [0.2], "B": [0.3]}),
        (TWO, "load / 0.1", {}),
        (ONE, "load,decision,probability / 0.1,1,0.2", {"positive": [0.2]}),
        (ONE, "id,load / 1,0.1", {}),
    ],
)
def test_live_tables(study, table, expected):
    live = read_live(as_files(table), study, "m", {"score-column": "of the labelled file"})
    assert {label: scores.tolist() for label, scores in live.scores.items()} == expected
    assert live.meta.to_dict("list") == {"load": [0.1]}
    assert noted(live, "no scores") == (len(expected) < len(study.labels))
