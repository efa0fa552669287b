import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest

import metricscope as ms
from metricscope.project.store import Store
from metricscope.server import launch
from tests.support.access import ask
from tests.support.command import run_command
from tests.support.process import is_listening

DATA = ([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])


def test_it_ends_with_a_session_that_is_killed_and_leaves_streamlit_out_of_that():
    script = (
        f"import sys, metricscope as ms; ms.dashboard(*{DATA}, port=0, require_token=True).url;"
        "print('streamlit' in sys.modules, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as session:
        try:
            link = urlsplit(session.stdout.readline().split()[-1])
            assert session.stdout.readline() == "False\n"
            assert ask(link.geturl(), "/").status == 403
            assert ask(link.geturl(), f"/?{link.query}").status == 303
        finally:
            session.kill()
    deadline = time.monotonic() + 60
    while is_listening(link.port):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_it_returns_before_the_server_is_up_and_can_be_stopped_then():
    with ms.dashboard(*DATA, port=0) as app:
        assert app.running
        assert "starting" in repr(app)
    assert not app.running
    app.stop()
    with pytest.raises(RuntimeError, match="stopped"):
        _ = app.url


def test_a_server_that_cannot_start_says_why(monkeypatch):
    monkeypatch.setenv("METRICSCOPE_TOKEN", "short")
    with ms.dashboard(*DATA, port=0) as app, pytest.raises(RuntimeError, match="METRICSCOPE_TOKEN"):
        _ = app.url


def test_a_kept_project_is_opened_itself_unless_a_keyword_overrules_it(tmp_path, monkeypatch):
    monkeypatch.setenv("METRICSCOPE_HOME", str(tmp_path))
    monkeypatch.setattr("metricscope.notebook.serving.Dashboard", launch.Options)
    (tmp_path / "model.csv").write_text("truth,score\n1,0.9\n0,0.1\n")
    assert run_command("project", "create", "Q3", "--pred", tmp_path / "model.csv").code == 0
    kept, copy = ms.dashboard(project="Q3"), ms.dashboard(project="Q3", cost_fn=7)
    assert (kept.project, kept.opened) == (Store().open(Store().find("Q3")).id, None)
    assert (copy.project, copy.opened.settings.default.cost_fn) == (None, 7)


def test_bad_data_and_a_busy_port_are_refused_at_once():
    with pytest.raises(ms.InputError):
        ms.dashboard([1, 0, 1], [0.9, 0.1])
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(ms.InputError, match="port"):
        ms.dashboard(*DATA, port=busy.getsockname()[1])
