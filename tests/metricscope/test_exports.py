import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metricscope.exports import as_text, csv_bytes, download_name, from_text


def cells(frame):
    return list(csv.reader(io.StringIO(csv_bytes(frame).decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =A1", "\tx", "\rx", "007", "1-2", "1e5", "TRUE"]
)
def test_text_that_a_spreadsheet_would_change_is_marked_as_text(text):
    assert cells(pd.DataFrame({text: [text]})) == [[f"'{text}"], [f"'{text}"]]


def test_numbers_and_ordinary_text_are_written_as_they_are():
    frame = pd.DataFrame({"label": ['Café, "1"', "1dAVb"], "x": [-0.1 - 0.2, float("nan")]})
    assert cells(frame)[1:] == [['Café, "1"', "-0.30000000000000004"], ["1dAVb", ""]]


def test_categories_are_guarded_and_the_frame_is_left_alone():
    frame = pd.DataFrame({"a": pd.Categorical(["=A1"])})
    assert cells(frame)[1] == ["'=A1"]
    assert frame["a"][0] == "=A1"


@given(st.text(alphabet="'=a1 -"))
def test_the_mark_can_be_taken_off_again(text):
    assert from_text(as_text(text)) == text


def test_different_content_gets_a_different_name():
    assert download_name("a", ".csv", b"1") != download_name("a", ".csv", b"2")


def test_row_numbers_and_the_heading_true_are_left_alone():
    frame = pd.DataFrame({"true": ["0", "12", "012", "123456789012", "true"]})
    written = ["true", "0", "12", "'012", "'123456789012", "'true"]
    assert [cell for (cell,) in cells(frame)] == written
    assert from_text("'12") == "12"
