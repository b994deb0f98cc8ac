"""The headless Chromium found on PATH, and a JupyterLab and a marimo on loopback."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from hosts import Lab
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
LAB = [
    "--ip=127.0.0.1",
    "--port=0",
    "--no-browser",
    "--allow-root",
    # Each of these would ask the internet.
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.news_url=None",
]
MARIMO = ["edit", "--host=127.0.0.1", "--headless", "--skip-update-check", "--no-sandbox"]


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@contextmanager
def running(module, arguments, folder, home, **options):
    """Run a server that reads none of the user's settings."""
    places = ["HOME", "IPYTHONDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"]
    places += [f"JUPYTER_{name}_DIR" for name in ("CONFIG", "DATA", "RUNTIME")]
    variables = os.environ | dict.fromkeys(places, str(home))
    command = [sys.executable, "-u", "-m", module, *arguments]
    with subprocess.Popen(command, cwd=folder, env=variables, **options) as server:
        try:
            yield server
        finally:
            server.terminate()
            server.communicate()


@pytest.fixture(scope="session")
def open_lab(browser, tmp_path_factory):
    """Yield a function that opens a new notebook with the given cells, and a kernel of its own."""
    folder, home = tmp_path_factory.mktemp("notebooks"), tmp_path_factory.mktemp("home")
    settings = home / "lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    # Or else a question about news covers a corner of the page.
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    with running("jupyterlab", LAB, folder, home) as server:
        while not list(home.glob("jpserver-*-open.html")):
            assert server.poll() is None
            time.sleep(0.1)
        details = json.loads(next(home.glob("jpserver-*.json")).read_text())
        yield lambda name, *cells: Lab(browser, details, folder / f"{name}.ipynb", cells)


@pytest.fixture(scope="session")
def shared_lab(open_lab):
    with open_lab("shared", "import tilefall", "", "", "") as lab:
        lab.run(0)
        yield lab


@pytest.fixture
def lab(shared_lab):
    """The notebook that tests share, in a window that is tall enough for all of its cells."""
    shared_lab.page.set_viewport_size({"width": 1100, "height": 1400})
    return shared_lab


@pytest.fixture(scope="session")
def marimo(tmp_path_factory):
    """Yield the folder that marimo's editor serves, and its address."""
    folder, home = tmp_path_factory.mktemp("marimo"), tmp_path_factory.mktemp("home")
    (home / ".marimo.toml").write_text("[runtime]\nauto_instantiate = true\n")
    with running("marimo", MARIMO, folder, home, stdout=subprocess.PIPE, text=True) as server:
        addresses = (re.search(r"http://\S+access_token=[\w-]+", line) for line in server.stdout)
        yield folder, next(filter(None, addresses))[0]
