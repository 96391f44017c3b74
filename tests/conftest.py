import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.scripted import Server

os.environ.update(DVC_NO_ANALYTICS="1", HF_HUB_DISABLE_TELEMETRY="1", OMP_NUM_THREADS="1")
os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
os.environ.setdefault("MPLCONFIGDIR", str(Path.home() / ".cache" / "matplotlib"))
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"No skip is allowed. {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def _own_cache_and_no_keys(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    for name in ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "DVC_ROOT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("ragtriage.llm.connection._FIRST_BACKOFF", 0.001)
    monkeypatch.setattr("ragtriage.llm.batch_service._FIRST_WAIT", 0.001)


@pytest.fixture
def chinese_font():
    from matplotlib import font_manager

    from ragtriage.report.drawing import FAMILIES

    if not set(FAMILIES[1:]) & set(font_manager.get_font_names()):
        pytest.skip(
            "It needs a Chinese font: apt-get install fonts-wqy-microhei, and then delete "
            f"{os.environ['MPLCONFIGDIR']}/fontlist-*.json"
        )


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    if not path:
        pytest.skip("It needs Chromium on the PATH: apt-get install chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def page(browser):
    """A page on which a console error, or a request that leaves this machine, fails the test."""
    page, faults = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.requests = []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: page.requests.append(request.url))
    yield page
    page.close()
    assert not faults
    assert all(
        url.startswith(("file:", "data:", "blob:", "http://127.0.0.1:")) for url in page.requests
    )
