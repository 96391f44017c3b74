"""`ragtriage ui`, driven in a real browser. The tests share one app, so each names its own runs."""

import io
import json
import os
import re
import shutil
import signal
import subprocess
import threading
import time
import uuid
from contextlib import contextmanager
from types import SimpleNamespace

import openpyxl
import pytest
from playwright.sync_api import expect

import ragtriage
from tests.helpers import STORED, answers_at, free_port, running, wait_until
from tests.scripted import Server, by_sentence, error, stalling
from tests.slow.app_driver import Tab, as_csv

pytestmark = pytest.mark.xdist_group("app")
MACHINES_KEY = f"sk-{uuid.uuid4().hex}"
HEADER = ("id", "question", "answer", "context")
ORCHARD = (
    ("walnuts", "Which walnuts ripen?", "Walnuts ripen.", "Walnuts ripen."),
    ("guard", "Who guards the orchard?", "Wolves guard the orchard.", "Geese guard the orchard."),
)
LOG = as_csv([HEADER, *ORCHARD])
CROPS = "apples pears plums figs quinces cherries walnuts olives lemons grapes dates limes".split()
LONG_LOG = as_csv(
    [
        HEADER,
        *((c, f"When are {c} picked?", f"Our {c} are picked late.", f"So are {c}.") for c in CROPS),
    ]
)


@contextmanager
def serving(folder):
    url = f"http://127.0.0.1:{(port := free_port())}"
    environment = os.environ | {
        "STREAMLIT_SERVER_HEADLESS": "true",
        "XDG_CACHE_HOME": str(folder / "cache"),
        "TMPDIR": str(folder),
        **dict.fromkeys(("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY"), MACHINES_KEY),
    }
    environment.pop("ANTHROPIC_API_KEY", None)
    with (folder / "log").open("w") as log:
        options = {"cwd": folder, "stdout": log, "stderr": subprocess.STDOUT, "env": environment}
        with running(["ragtriage", "ui", "--port", str(port)], **options) as process:
            wait_until(lambda: answers_at(f"{url}/_stcore/health"))
            yield SimpleNamespace(url=url, folder=folder, runs=folder / "reports", process=process)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("app")) as served:
        yield served


@pytest.fixture
def new_tab(app, browser):
    """Each is another browser session. A script's error, or a request to elsewhere, fails the test."""
    pages, faults = [], []

    def opened(route=""):
        pages.append(page := browser.new_page(viewport={"width": 1400, "height": 900}))
        page.on("pageerror", faults.append)
        here = ("data:", "blob:", app.url)
        page.on("request", lambda sent: sent.url.startswith(here) or faults.append(sent.url))
        return Tab(page, app.url).open(route)

    yield opened
    for page in pages:
        page.close()
    assert not faults
    assert "Traceback" not in (app.folder / "log").read_text()


@pytest.fixture
def form(new_tab):
    return new_tab("evaluate")


@pytest.fixture
def released():
    yield (event := threading.Event())
    event.set()


@pytest.fixture(scope="module")
def saved(app):
    """Three runs of one judge, which get better, and the first of them with another judge."""
    with Server() as server:
        for name, mended, model in (
            ("v1", 0, "a"),
            ("v2", 6, "a"),
            ("v3", 12, "a"),
            ("other", 0, "b"),
        ):
            items = [
                {"id": crop, "question": f"When are {crop} picked?"}
                | {"contexts": [f"Our {crop} are picked in autumn."]}
                | {"answer": f"Our {crop} are picked {'in autumn' if n < mended else 'by robots'}."}
                for n, crop in enumerate(CROPS)
            ]
            own = server.overrides(model=model) | {
                "run.name": name,
                "cache.dir": app.folder / "cache",
            }
            ragtriage.evaluate(items, ["strict_faithfulness"], overrides=own).save(app.runs / name)


def test_from_an_upload_to_a_reviewed_report_with_a_key_that_stays_in_memory(
    app, new_tab, server, tmp_path
):
    key, tab = f"sk-{uuid.uuid4().hex}", new_tab()
    tab.press("Use my own file")
    tab.upload("log.csv", LOG.replace(b"Geese", b"Dogs"))  # its label must not reach other tests
    tab.use(server, key=key)
    tab.type("Prompt price", "0.075")
    tab.says("2 items: 10 requests to send")
    tab.says("Set “Prompt price” and “Reply price”")
    expect(tab.field("Prompt price")).to_have_value("0.075")
    assert not server.requests
    tab.run("My first")
    tab.reports("ragtriage report: My first")
    assert {request.headers["authorization"] for request in server.requests} == {f"Bearer {key}"}

    for title in ("Download HTML", "JSON", "Markdown", "CSV"):
        with tab.page.expect_download() as download:
            tab.press(title)
        download.value.save_as(path := tmp_path / download.value.suggested_filename)
        assert "Wolves guard the orchard." in path.read_text(encoding="utf-8")
    assert (
        json.loads((tmp_path / "report.json").read_bytes())["items"][0]["diagnosis"]["cause"]
        == "ok"
    )

    tab.reports("1 of 2 answers pass")
    tab.report.locator("#list a", has_text="guards").click()
    tab.page.keyboard.press("r")
    tab.report.get_by_role("button", name="Save labels").click()
    tab.reports("2 of 2 answers pass")
    assert ragtriage.load_run(app.runs / "My first").outcomes.passed == 2

    files = [
        path for folder in (app.folder, tmp_path) for path in folder.rglob("*") if path.is_file()
    ]
    assert not [path for path in files if key.encode() in path.read_bytes()]
    assert key not in tab.page.url
    other = new_tab("evaluate")
    other.choose("Judge", "openai")
    expect(other.field("API key")).to_have_value("")

    tab.go_to("Evaluate")
    tab.says("Read 2 items from log.csv")
    expect(tab.field("API key")).to_have_value(key)
    expect(tab.field("Endpoint")).to_have_value(server.url)
    tab.upload("next.csv", LONG_LOG)
    tab.says("Read 12 items from next.csv")
    expect(tab.page.locator("iframe")).to_have_count(0)
    tab.press("Run")
    tab.says("Another run is called “My first”. Type another “Name”.")
    assert ragtriage.load_run(app.runs / "My first").samples.height == 2


def test_a_run_outlives_other_controls_other_pages_and_a_reload(app, form, server, released):
    server.script = stalling(server, 40, released)
    form.upload("log.csv", LONG_LOG)
    form.use(server)
    form.run("patient")
    form.says(re.compile(r"patient: Scoring, [1-9]\d* of 72"))
    form.page.reload()
    form.says("The report opens here")
    form.go_to("Runs")
    form.says("patient: Scoring")
    form.go_to("Evaluate")
    form.choose("Judge", "ollama")
    form.says("patient: Scoring")
    released.set()
    form.says("patient is saved.")
    form.go_to("Open the run")
    form.reports("of 12 answers pass")
    assert ragtriage.load_run(app.runs / "patient").scores["status"].eq("error").sum() == 0
    assert len(server.requests) == len({json.dumps(request.body) for request in server.requests})


def test_stop_ends_a_run_whose_endpoint_hangs_and_keeps_what_it_paid_for(
    app, form, server, released
):
    server.script = stalling(server, 11, released)
    form.upload("log.csv", LONG_LOG)
    form.use(server)
    form.run("hung")
    wait_until(lambda: server.active == 8 and len(server.requests) > 10)
    form.press("Stop")
    form.says(re.compile(r"hung was stopped\. It spent \d+ requests"))
    sent = len(server.requests)
    released.set()
    wait_until(lambda: not server.active)
    form.go_to("Back to the form")
    form.says(f"and {sent} already cached")
    assert len(server.requests) == sent
    assert not (app.runs / "hung").exists()
    form.press("Run")
    form.reports("of 12 answers pass")
    assert len(server.requests) == len({json.dumps(request.body) for request in server.requests})


def test_a_files_errors_name_the_controls_and_keep_the_form(form, server):
    form.use(server, key="sk-pasted-first")
    rows = [
        ("id", "question", "answer", "response"),
        ("a", "Où?", "Là.", "Ici."),
        ("a", "Qui?", "", "Lui."),
    ]
    form.upload("log.csv", as_csv([*rows, ("b", "", "", "Elle.")], "windows-1252"))
    form.says("name its encoding under “Encoding”, such as “windows-1252”.")
    form.choose("Encoding", "windows-1252")
    form.says("either could be the answer. Choose one under “Answer”")
    form.choose("Answer", "response")
    form.says("leave their column out under “Columns to leave out” (in “More columns and rows”).")
    form.page.get_by_text("More columns and rows", exact=True).click()
    form.choose("Columns to leave out", "id")
    form.says("To leave such rows out, tick “Skip bad rows”.")
    form.tick("Skip bad rows")
    form.says("Skipped 1 bad row.")
    form.says("No item has a value for contexts, so there is no score for retrieval_relevance")
    form.never_says("dataset.")
    form.upload("broken.xlsx", b"no workbook")
    form.says(re.compile(r"^broken\.xlsx is not a readable xlsx workbook"))
    expect(form.field("API key")).to_have_value("sk-pasted-first")


def test_what_the_file_allows_and_the_metrics_leave_out_is_said_above_run(form):
    form.upload("log.csv", as_csv([(*HEADER, "reference"), (*ORCHARD[0], "Walnuts.")]))
    form.says("also allows factual_correctness, which will not be checked.")
    form.tick("Agentic")
    form.never_says("will not be checked")


def test_a_judges_errors_name_the_controls(app, form, server):
    form.upload("log.csv", LOG)
    form.choose("Judge", "ollama")
    form.says("This endpoint has no default model: set “Model”.")
    form.choose("Judge", "anthropic")
    form.run("keyless")
    form.says("keyless failed. There is no key. Paste one under “API key”.")
    form.go_to("Back to the form")
    form.choose("Judge", "openai")
    form.type("Endpoint", "localhost:8000")
    form.says("“Endpoint”: give a URL that starts with http")
    form.type("Endpoint", server.url)
    form.type("API key", key := f"sk-{uuid.uuid4().hex}")
    form.type("Name", "a/b")
    form.says("“Name”: use letters, digits")
    server.script = lambda request: error(401, f"Incorrect API key provided: {key}")
    form.run("refused")
    form.says(re.compile(r"refused failed\..*provided: \[key\]\. Check the key under “API key”\."))
    form.never_says("OPENAI_API_KEY")
    form.go_to("Back to the form")
    server.script = lambda request: error(404, "The model does not exist", code="model_not_found")
    form.press("Run")
    form.says("Check “Model”, which is")
    assert key not in (app.folder / "log").read_text()
    assert not (app.runs / "refused").exists()


@pytest.mark.parametrize("judge", ["openai", "azure"])
def test_the_machines_key_never_goes_to_a_typed_endpoint(form, server, judge):
    form.upload("log.csv", LOG)
    form.use(server, judge)
    form.type("Model", "scripted")
    form.run(f"typed {judge}")
    form.reports("1 of 2 answers pass")
    assert server.requests
    assert MACHINES_KEY not in str([request.headers for request in server.requests])


def test_a_workbook_with_a_title_row_and_a_second_sheet_is_mapped(app, form, server):
    book = openpyxl.Workbook()
    book.active.append(["Read the next sheet."])
    sheet = book.create_sheet("Mai")
    for row in (
        ["Export"],
        ["Nr", "Frage", "Text", "Eins", "Zwei"],
        *([*r, "Bees."] for r in ORCHARD),
    ):
        sheet.append(row)
    book.save(stream := io.BytesIO())
    form.upload("log.xlsx", stream.getvalue())
    form.says("The file begins as below.")
    form.choose("Sheet", "Mai")
    form.says("If the first row is a title, name the header row under “Header row”, such as “2”.")
    form.type("Header row", "2")
    form.says("The columns are: Nr, Frage, Text, Eins, Zwei. Name it under “Question”")
    form.choose("Question", "Frage")
    form.says("Nothing can be judged")
    expect(form.page.get_by_role("button", name="Run", exact=True)).to_be_disabled()
    for label, column in (("Answer", "Text"), ("Chunks", "Eins"), ("Chunks", "Zwei")):
        form.choose(label, column)
    form.says("contexts from Eins, Zwei")
    form.go_to("Overview")
    form.go_to("Evaluate")
    form.says("contexts from Eins, Zwei")
    form.use(server)
    form.run("mapped")
    form.reports("1 of 2 answers pass")
    samples = ragtriage.load_run(app.runs / "mapped").samples
    assert samples["answer", "contexts"].row(0) == ("Walnuts ripen.", ["Walnuts ripen.", "Bees."])


def test_rules_are_checked_by_an_llm_and_the_local_judge_is_warned_of(app, form, server):
    form.upload("log.csv", LOG)
    form.type("Rule 1", "The answer never names wolves")
    form.type("Name of rule 1", "no wolves")
    form.type("Rule 2", "The answer is polite, and short.")
    form.says("The local judge cannot judge rule_no_wolves, rule_number_2.")
    form.says("Choose an LLM or the cascade under “Judge”.")
    form.use(server)
    form.run("ruled")
    form.reports("1 of 2 answers pass")
    scores = ragtriage.load_run(app.runs / "ruled").scores
    assert scores.filter(metric="rule_no_wolves")["score"].to_list() == [1, 0]
    assert scores.filter(metric="rule_number_2")["score"].to_list() == [1, 1]


def test_runs_are_listed_and_their_links_open_a_case_in_a_new_tab(app, saved, new_tab):
    shutil.copytree(STORED / "run", app.runs / "older" / "format 1")
    shutil.copytree(app.runs / "v1", app.runs / "damaged")
    (app.runs / "damaged/run.json").write_text("{")
    tab = new_tab("earlier")
    tab.says(re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d UTC · a \(openai\) · 12 items · 50% pass"))
    tab.says("scripted (openai) · 16 items · 81% pass")
    tab.says("cannot be read")
    link = tab.page.get_by_role("link", name="older/format 1").get_attribute("href")
    new_tab(link.lstrip("/")).reports("13 of 16 answers pass")
    tab.go_to("damaged")
    tab.says("run.json is not valid JSON")
    shutil.rmtree(app.runs / "damaged")

    tab.go_to("Runs")
    tab.go_to("v2")
    tab.reports("6 of 12 answers pass")
    tab.report.locator("body").evaluate("() => { window.isTheSameFrame = true }")
    tab.report.locator("#list a", has_text="quinces").click()
    expect(tab.page).to_have_url(re.compile(r"/report\?run=v2&case=quinces$"))
    tab.settle()
    assert tab.report.locator("body").evaluate("() => window.isTheSameFrame")
    inside = tab.report.locator("#list a", has_text="lemons").evaluate("link => link.href")
    tab.page.reload()
    expect(tab.report.locator("#case h3").first).to_have_text("When are quinces picked?")
    opened = new_tab(inside.removeprefix(f"{app.url}/"))
    expect(opened.report.locator("#case h3").first).to_have_text("When are lemons picked?")


def test_a_link_opens_nothing_outside_the_runs_folder_though_a_typed_path_does(app, saved, new_tab):
    shutil.copytree(app.runs / "v3", outside := app.folder / "outside")
    tab = new_tab()
    for route in (
        "report?run=../outside",
        f"report?run={outside}",
        "compare?run=v1&run=../outside",
    ):
        tab.open(route).says("There is no run “")
        tab.settle()
        expect(tab.page.locator("iframe")).to_have_count(0)
    tab.open("fit?profile=../../outside/run").says("There is no profile")
    tab.go_to("Runs")
    tab.type("Or open a run folder from elsewhere", str(outside))
    tab.reports("12 of 12 answers pass")
    assert "outside" not in tab.page.url


def test_runs_and_judges_are_compared_and_a_new_run_clears_no_choice(app, saved, new_tab):
    tab = new_tab("compare")
    tab.choose("Runs", "v1")
    tab.choose("Runs", "v2")
    expect(tab.report.get_by_role("heading", name="Paired differences")).to_be_attached()
    shutil.copytree(app.runs / "v3", app.runs / "v4")
    tab.choose("Runs", "v3")
    tab.choose("Rank by", "strict_faithfulness")
    expect(tab.page).to_have_url(re.compile(r"run=v1&run=v2&run=v3"))
    for shown in (tab, new_tab(tab.page.url.removeprefix(f"{app.url}/"))):
        shown.reports(re.compile(r"\(v3\) is best on strict.faithfulness", re.I))
    tab.open("compare?run=v1&run=other")
    tab.says(re.compile("The runs are not comparable.*by choosing “Judges”"))
    tab.tick("Judges")
    tab.reports("comparison of judges")


def test_history_shows_the_chosen_runs(saved, new_tab):
    tab = new_tab("history?run=v1&run=v2")
    tab.reports("2 runs")
    tab.choose("Runs", "v3")
    tab.reports("3 runs")


def test_a_fit_is_shown_and_its_profile_is_used_by_the_form(app, saved, new_tab, server):
    def lenient_until_shown(request):
        if all(json.loads(line)["passes"] for line in request.lines("Example:")):
            verdict = {"claim": "It", "evidence": [1], "reason": "", "verdict": "supported"}
            return by_sentence([[verdict]]) if request.kind == "claims" else None
        return None

    server.script = lenient_until_shown
    items = [
        {"question": f"When are {crop} sold?", "contexts": [f"Our {crop} are sold in winter."]}
        | {"answer": f"Our {crop} are sold {when}.", "label_strict_faithfulness": label}
        for crop in CROPS
        for label, when in enumerate(("never", "in winter"))
    ]
    overrides = server.overrides() | {"cache.dir": app.folder / "cache"}
    ragtriage.evaluate(items, ["strict_faithfulness"], overrides=overrides).save(
        app.runs / "labelled"
    )
    tab = new_tab("fit")
    tab.choose("Runs", "labelled")
    tab.tick("The LLM")
    tab.type("API key", "sk-for-the-fit")
    tab.type("Name", "strict")
    tab.press("Fit")
    expect(tab.page.get_by_role("table")).to_contain_text(re.compile(r"0\.50\s*1\.00\s*used"))
    assert server.requests[-1].headers["authorization"] == "Bearer sk-for-the-fit"
    tab.page.reload()
    tab.press("Use this profile")
    tab.upload("log.csv", LOG)
    tab.use(server)
    tab.run("fitted")
    tab.reports("with the profile strict.yaml")
    tab.reports("1 of 2 answers pass")


def test_the_cascade_shares_the_work_and_keeps_the_machines_key(app, form, server):
    form.upload("log.csv", LOG)
    form.use(server, "cascade")
    form.type("Random sample", "0")
    form.type("Rule 1", "The answer never names wolves")
    form.says("The LLM decides up to")
    form.run("tiers")
    expect(form.report.locator("#count")).to_have_text("2 of 2 cases", timeout=300_000)
    scores = ragtriage.load_run(app.runs / "tiers").scores
    assert {"local", "llm"} <= set(scores["decided_by"])
    assert MACHINES_KEY not in str([request.headers for request in server.requests])


def test_the_example_is_one_click(new_tab):
    tab = new_tab()
    tab.press("Try the example")
    count = tab.report.locator("#count")
    expect(count).to_have_text("12 of 12 cases", timeout=300_000)  # it may download the models


def test_it_follows_a_dark_system_and_fits_a_phone(saved, new_tab):
    tab = new_tab()
    tab.page.emulate_media(color_scheme="dark")
    tab.page.set_viewport_size({"width": 390, "height": 800})
    tab.page.goto(f"{tab.url}/report?run=v2")
    tab.reports("6 of 12 answers pass")
    for part in (tab.page.locator(".stApp"), tab.report.locator("body")):
        colour = part.evaluate("element => getComputedStyle(element).backgroundColor")
        assert max(map(int, re.findall(r"\d+", colour)[:3])) < 60
    main = tab.page.get_by_test_id("stMain")
    assert main.evaluate("element => element.scrollWidth <= element.clientWidth")


def test_ctrl_c_ends_the_app_and_its_run(browser, server, released, tmp_path):
    server.script = stalling(server, 1, released)
    with serving(tmp_path) as own, browser.new_page() as page:
        tab = Tab(page, own.url).open("evaluate")
        tab.upload("log.csv", LONG_LOG)
        tab.use(server)
        tab.run("cut")
        wait_until(lambda: server.active == 8)
        own.process.send_signal(signal.SIGINT)
        assert own.process.wait(30) == 0
    released.set()
    time.sleep(0.2)
    assert len(server.requests) == 8
