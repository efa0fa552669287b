import ast
import io
from itertools import cycle

import numpy as np
import pytest

from metricscope.readers.decoding import npy_header, npy_values, python_literal
from tests.support.mask_files import encoded


@pytest.fixture(autouse=True)
def parser_that_fails_every_other_time(monkeypatch):
    parse, fails = ast.literal_eval, cycle([True, False])

    def unlucky(text):
        if next(fails):
            raise SystemError("AST constructor recursion depth mismatch")
        return parse(text)

    monkeypatch.setattr(ast, "literal_eval", unlucky)


def test_a_sound_file_is_read_though_pythons_parser_fails_by_chance():
    stream = io.BytesIO(encoded(np.eye(2, 3), ".npy"))
    assert npy_header(stream)[0] == (2, 3)
    assert npy_values(stream).tolist() == [[1, 0, 0], [0, 1, 0]]
    assert python_literal("['a']") == ["a"]
