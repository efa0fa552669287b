import socket
from pathlib import Path

import pytest

from metricscope.project.store import Store
from metricscope.server import launch
from tests.support.command import run_command

FILES = ("--truth", "truth.csv", "--pred", "a=model.csv")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The flags that Streamlit would have been started with."""
    monkeypatch.chdir(tmp_path)
    Path("truth.csv").write_text("id,Urgent\n1,1\n2,0\n")
    for name in ("model.csv", "live.csv"):
        Path(name).write_text("id,Urgent\n1,0.9\n2,0.3\n")
    flags = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda words, **_: flags.extend(words))
    monkeypatch.setattr(launch, "_options", launch.Options())
    return flags


def test_the_dashboard_stays_on_loopback_with_nothing_opened(served):
    assert run_command().code == 0
    assert {"--server.address=127.0.0.1", "--browser.gatherUsageStats=false"} < set(served)
    assert launch.options().opened is None
    assert launch.options().browser


def test_open_loads_first_and_each_visitor_gets_their_own_settings(served):
    assert run_command("open", *FILES, "--threshold", "0.25", "--live", "live.csv").code == 0
    first, second = (launch.options().opened.copy() for _ in range(2))
    first.settings.set_threshold("a", "Urgent", 0.75)
    assert second.settings.policy("a", "Urgent").threshold == 0.25
    assert first.dataset.read() is second.dataset.read()
    assert first.live_sample(first.dataset.read(), "a").scores["Urgent"].tolist() == [0.9, 0.3]


def test_a_project_is_opened_itself_unless_flags_overrule_it(served, tmp_path, monkeypatch):
    monkeypatch.setenv("METRICSCOPE_HOME", str(tmp_path / "home"))
    assert run_command("open", "--project", "Mail").code == 2
    assert run_command("project", "create", "Mail", *FILES).code == 0
    assert run_command("open", "--project", "mail", "--no-browser").code == 0
    assert (launch.options().project, launch.options().opened) == (Store().find("Mail"), None)
    assert run_command("open", "--project", "Mail", "--threshold", "0.25").code == 0
    assert launch.options().project is None
    assert launch.options().opened.settings.policy("a", "Urgent").threshold == 0.25


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--meta", "absent.csv"], "absent.csv"),
        (["--pred", "b=model.csv", "--live", "live.csv"], "a, b"),
        (["--live", "live.csv", "--live", "a=live.csv"], "twice"),
        (["--port", "70000"], "--port"),
    ],
)
def test_bad_input_exits_2_before_the_server_starts(served, words, message):
    finished = run_command("open", *FILES, *words)
    assert (finished.code, served) == (2, [])
    assert message in finished.err


@pytest.mark.parametrize("token", ["", "too-short", "long enough, but with spaces", "é" * 20])
def test_a_fixed_token_that_is_weak_or_unfit_for_a_link_exits_2(served, monkeypatch, token):
    monkeypatch.setenv("METRICSCOPE_TOKEN", token)
    finished = run_command()
    assert (finished.code, served) == (2, [])
    assert "METRICSCOPE_TOKEN" in finished.err


def test_a_busy_port_exits_2(served):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        finished = run_command("--port", port)
    assert (finished.code, served) == (2, [])
    assert str(port) in finished.err
