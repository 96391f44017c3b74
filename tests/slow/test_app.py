"""`ragtriage ui`, driven in a real browser."""

import json
import os
import subprocess
import uuid

import pytest
from playwright.sync_api import expect

import ragtriage
from tests.helpers import answers_at, free_port, running, wait_until

expect.set_options(timeout=40_000)
CSV = (
    "question,answer,response,context\n"
    "Which walnuts ripen?,old,Walnuts ripen.,Walnuts ripen.\n"
    "Who guards the orchard?,old,Wolves guard the orchard.,Geese guard the orchard.\n"
)


@pytest.fixture
def app(tmp_path):
    """Name it before `page`, so that the page closes before its server does."""
    url = f"http://127.0.0.1:{(port := free_port())}"
    with (tmp_path / "log").open("w") as log:
        command = ["ragtriage", "ui", "--port", str(port)]
        environment = {
            **os.environ,
            "STREAMLIT_SERVER_HEADLESS": "true",
            "XDG_CACHE_HOME": str(tmp_path),
        }
        with running(command, cwd=tmp_path, stdout=log, stderr=subprocess.STDOUT, env=environment):
            wait_until(lambda: answers_at(f"{url}/_stcore/health"))
            yield url


def settled(page):
    page.wait_for_timeout(400)
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()


def choose(page, label, option):
    settled(page)
    page.get_by_role("combobox", name=label).first.click()
    page.get_by_role("option", name=option, exact=True).click()


def type_in(page, label, text):
    settled(page)
    page.get_by_role("textbox", name=label).fill(text)
    page.keyboard.press("Enter")


def test_from_an_upload_to_a_downloaded_report(app, page, server, tmp_path):
    key = f"sk-{uuid.uuid4().hex}"
    page.goto(app)
    page.get_by_role("button", name="Use my own file").click()
    page.locator("input[type=file]").set_input_files(
        {"name": "log.csv", "mimeType": "text/csv", "buffer": CSV.encode()}
    )
    expect(page.get_by_role("alert")).to_contain_text(
        "log.csv, row 2, answer and response: either could be"
    )
    choose(page, "answer", "response")
    choose(page, "Judge", "openai")
    type_in(page, "Endpoint", server.url)
    type_in(page, "API key", key)
    settled(page)
    expect(page.get_by_text("2 items: 10 requests to send")).to_be_visible()
    assert not server.requests
    page.get_by_role("button", name="Run", exact=True).click()

    report = page.frame_locator("iframe")
    report.locator("#cause").select_option(label="OK")
    expect(report.locator("#count")).to_have_text("1 of 2 cases")
    report.locator("#list a").click()
    expect(report.locator("#case mark")).to_have_text("Walnuts ripen.")
    assert {request.headers["authorization"] for request in server.requests} == {f"Bearer {key}"}

    for title in ("Download HTML", "JSON", "Markdown", "CSV"):
        with page.expect_download() as download:
            page.get_by_role("button", name=title, exact=True).click()
        download.value.save_as(path := tmp_path / download.value.suggested_filename)
        assert "Wolves guard the orchard." in path.read_text(encoding="utf-8")
    assert (
        json.loads((tmp_path / "report.json").read_bytes())["items"][0]["diagnosis"]["cause"]
        == "ok"
    )

    type_in(page, "Save as", "first")
    settled(page)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved in reports/first")).to_be_visible()
    assert not [p for p in tmp_path.rglob("*") if p.is_file() and key.encode() in p.read_bytes()]

    def label(id, key, headline):
        report.locator("#list a", has_text=id).click()
        page.keyboard.press(key)
        report.get_by_role("button", name="Save labels").click()
        expect(report.locator(".headline")).to_contain_text(headline)

    label("orchard", "r", "2 of 2 answers pass")
    page.get_by_role("link", name="Earlier runs").click()
    choose(page, "Run", "first")
    expect(report.locator(".headline")).to_contain_text("2 of 2 answers pass")
    label("walnuts", "w", "1 of 2 answers pass")
    assert "marked_wrong" in ragtriage.load_run(tmp_path / "reports/first").diagnoses["cause"]
    page.get_by_role("link", name="Compare").click()
    choose(page, "Run A", "first")
    choose(page, "Run B", "first")
    expect(report.get_by_role("heading", name="Paired differences")).to_be_attached()


def test_the_example_is_one_click(app, page):
    page.goto(app)
    page.get_by_role("button", name="Try the example").click()
    count = page.frame_locator("iframe").locator("#count")
    expect(count).to_have_text("12 of 12 cases", timeout=300_000)  # it may download the models
