"""A real JupyterLab on loopback, with folders of its own and nothing that asks the internet."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect

from tests.support.process import running
from tests.support.server import free_port

TOKEN = "for-this-test-only"
_NEWS = "@jupyterlab/apputils-extension:announcements"
_OFFLINE = (
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LanguageServerManager.autodetect=False",
    "--ServerApp.terminals_enabled=False",
)


def own_folders(folder):
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    return {name: str(folder / f".{name.lower()}") for name in names}


def notebook(*cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [nbformat.v4.new_code_cell(each) for each in cells]
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


@contextmanager
def jupyterlab(folder):
    port, env = free_port(), own_folders(folder)
    config = Path(env["JUPYTER_CONFIG_DIR"]) / "labconfig" / "page_config.json"
    config.parent.mkdir(parents=True)
    config.write_text(json.dumps({"disabledExtensions": {_NEWS: True}}))
    flags = [
        *("--ip=127.0.0.1", f"--port={port}", "--port-retries=0", "--no-browser", "--allow-root"),
        *(f"--IdentityProvider.token={TOKEN}", "--expose-app-in-browser", *_OFFLINE),
    ]
    with running([sys.executable, "-m", "jupyterlab", *flags], port, env, folder):
        yield f"http://127.0.0.1:{port}"


def open_notebook(page, name):
    page.goto(f"/doc/tree/{name}?token={TOKEN}")
    page.wait_for_function(
        """() => window.jupyterapp?.shell.currentWidget
          ?.sessionContext?.session?.kernel?.status === 'idle'"""
    )


def command(page, name, **args):
    page.evaluate("async ([n, a]) => { await jupyterapp.commands.execute(n, a); }", [name, args])


def cell(page, index):
    return page.locator(".jp-Notebook .jp-CodeCell").nth(index)


def run_cell(page, index):
    """Gives the cell's outputs."""
    page.evaluate("n => jupyterapp.shell.currentWidget.content.activeCellIndex = n", index)
    command(page, "notebook:run-cell")
    expect(cell(page, index).locator(".jp-InputPrompt")).not_to_contain_text("*")
    outputs = cell(page, index).locator(".jp-OutputArea")
    assert not outputs.locator("[data-mime-type$=stderr]").all_inner_texts()
    return outputs
