import re
from types import SimpleNamespace

import pytest

from metricscope.server import visitor


def visit(monkeypatch, cookie):
    session = SimpleNamespace(
        context=SimpleNamespace(cookies={visitor.COOKIE: cookie}), session_state={}
    )
    monkeypatch.setattr(visitor, "st", session)
    return visitor.visitor_id()


def test_the_id_is_the_cookie(monkeypatch):
    assert visit(monkeypatch, "ab" * 16) == "ab" * 16


@pytest.mark.parametrize("cookie", [None, "", "../folder", "ab" * 16 + "\n"])
def test_without_a_valid_cookie_each_connection_keeps_an_id_of_its_own(monkeypatch, cookie):
    first = visit(monkeypatch, cookie)
    assert re.fullmatch("[0-9a-f]{32}", first)
    assert visitor.visitor_id() == first
    assert visit(monkeypatch, cookie) != first
