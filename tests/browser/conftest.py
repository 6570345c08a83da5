"""One server and one Chromium for each file of tests. Every page is watched for errors and other hosts."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serving import serve

PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("browser")) as running:
        yield running


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(chromium, server):
    """A test that expects a console error removes it from `page.faults`."""
    page = chromium.new_page(base_url=server.url)
    page.set_default_timeout(PATIENCE_MS)
    page.faults = faults = []
    own = (f"{server.url}/", f"blob:{server.url}/", "data:")
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    page.on(
        "dialog",
        lambda box: box.accept() if box.type == "confirm" else (faults.append(box.message), box.dismiss()),
    )
    page.goto(server.launch_url)
    yield page
    page.close()
    assert faults == []
