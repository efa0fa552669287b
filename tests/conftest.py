import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# As the command does: jsonschema would spend seconds on it in each worker.
sys.modules.setdefault("rfc3987_syntax", None)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets with known answers."""
    folder = Path(os.environ.get("METRICSCOPE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the reference data is absent; set METRICSCOPE_DATA to its folder")
    return folder.resolve()


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("METRICSCOPE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("METRICSCOPE_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI: {report.longrepr}"
    return report
