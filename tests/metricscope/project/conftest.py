import pytest

from metricscope.project.store import Store


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("METRICSCOPE_HOME", str(tmp_path / "home"))
    return Store()
