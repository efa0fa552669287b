"""The wheel, installed on its own and run from another folder."""

import json
import os
import subprocess
import sys
import tomllib
from contextlib import chdir
from pathlib import Path

import nbformat
import pytest

from metricscope.readers.limits import MAX_FILE_BYTES
from tests.support.access import ask
from tests.support.jupyter import own_folders
from tests.support.server import dashboard

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Where the wheel was installed. On PYTHONPATH it comes before the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    python = [sys.executable, "-m"]
    subprocess.run(
        [*python, "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    install = ["pip", "install", "--no-index", "--no-deps", "--no-compile", "--target"]
    subprocess.run([*python, *install, folder / "site", *folder.glob("*.whl")], check=True)
    return folder / "site"


def test_the_wheel_carries_the_whole_app(site, tmp_path):
    script = "from metricscope.assets import app_folder; print(app_folder())"
    env = {**os.environ, "PYTHONPATH": str(site)}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=env)
    app = Path(printed.decode().strip())
    assert app.is_relative_to(site)
    patterns = ("app.py", ".streamlit/config.toml", "pages/*.py", "assets/**/*.*")
    for pattern in patterns:
        ours = {path.relative_to(ROOT) for path in ROOT.glob(pattern)}
        assert ours
        assert {path.relative_to(app) for path in app.glob(pattern)} == ours


def test_the_wheel_carries_the_data_files(site):
    for pattern in ("metricscope/readers/template_files/*", "metricscope/examples/*.yaml"):
        ours = {path.relative_to(ROOT) for path in ROOT.glob(pattern)}
        assert ours
        assert {path.relative_to(site) for path in site.glob(pattern)} == ours


def test_the_commands_work_from_another_folder(site, tmp_path):
    (tmp_path / "model.csv").write_text("truth,score\n1,0.9\n0,0.1\n")
    env = {"PYTHONPATH": str(site)}
    command = [site / "bin" / "metricscope", "evaluate", "--pred", "model.csv", "--json"]
    printed = subprocess.check_output(command, cwd=tmp_path, env={**os.environ, **env})
    assert json.loads(printed)["models"]["model"]["map"] == 1
    with chdir(tmp_path), dashboard("open", "--pred", "model.csv", env=env) as server:
        assert b"plotly.js v" in ask(server.url, "/metricscope/plotly.min.js").body[:100]


def test_the_example_notebook_runs_from_the_wheel_in_another_folder(site, tmp_path):
    book = nbformat.read(ROOT / "docs" / "example.ipynb", 4)
    more = ("ms.show(y, p**2)", "print(ms.__file__, app.running)")
    book.cells += map(nbformat.v4.new_code_cell, more)
    nbformat.write(book, tmp_path / "example.ipynb")
    env = {**os.environ, **own_folders(tmp_path), "PYTHONPATH": str(site)}
    run = "from nbclient.cli import main; main()"
    command = [sys.executable, "-c", run, "--inplace", "example.ipynb"]
    subprocess.run(command, cwd=tmp_path, env=env, check=True)

    cells = nbformat.read(tmp_path / "example.ipynb", 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    assert outputs[-1].text == f"{site / 'metricscope' / '__init__.py'} False\n"
    bundles = [output.data for output in outputs if "data" in output]
    assert sum("application/vnd.jupyter.widget-view+json" in each for each in bundles) == 3
    assert any(each["text/plain"].startswith("'http://127.0.0.1:") for each in bundles)
    pages = [each.get("text/html", "") for each in bundles]
    assert sum("ms-saved" in page for page in pages) == 3
    # Only the first view and the latest keep Plotly.
    assert sum(len(page) > 1_000_000 for page in pages) == 2


def test_streamlit_run_has_safe_defaults():
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert config["server"]["maxUploadSize"] * 1024**2 == MAX_FILE_BYTES
    assert not config["server"]["showEmailPrompt"]
    assert not config["browser"]["gatherUsageStats"]
