"""The headless Chromium found on PATH, and a JupyterLab on loopback."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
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


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """Yield the server's folder, address and token. It reads none of the user's settings."""
    folder, home = tmp_path_factory.mktemp("notebooks"), tmp_path_factory.mktemp("home")
    places = {f"JUPYTER_{name}_DIR": str(home) for name in ("CONFIG", "DATA", "RUNTIME")}
    variables = os.environ | places | {"IPYTHONDIR": str(home)}
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *LAB], cwd=folder, env=variables
    ) as server:
        try:
            while not list(home.glob("jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.1)
            details = json.loads(next(home.glob("jpserver-*.json")).read_text())
            yield folder, details["url"], details["token"]
        finally:
            server.terminate()
