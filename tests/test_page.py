"""report.html, opened from disk in a real browser."""

import pytest
from playwright.sync_api import expect

import ragtriage
from tests.scripted import Server

pytestmark = pytest.mark.xdist_group("page")
HOSTILE = "</script><img src=x onerror=alert(1)><!-- {{ 7 }} 😀"
ITEMS = [
    {
        "id": "a/b #1+é",
        "question": f"Who designed the Tessel Dam? {HOSTILE}",
        "contexts": [
            "Walnuts ripen.",
            f"😀😀 Preface. Marta Oyelaran designed the Tessel Dam. {HOSTILE}",
        ],
        "answer": f"😀 Wolves guard everything. Marta Oyelaran designed the Tessel Dam.\n{HOSTILE}",
        "team": HOSTILE,
    },
    {
        "id": "fine",
        "question": "Which walnuts ripen?",
        "contexts": ["Walnuts ripen."],
        "answer": "Walnuts ripen.",
        "team": "south",
    },
    {"id": "failed", "question": "Why?", "generation_error": "timed out", "team": "south"},
]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with Server() as server:
        return ragtriage.evaluate(
            ITEMS, overrides=server.overrides() | {"cache.dir": tmp_path_factory.mktemp("c")}
        )


@pytest.fixture(scope="module")
def report(run, tmp_path_factory):
    return (run.save(tmp_path_factory.mktemp("run")) / "report.html").as_uri()


def test_choosing_a_claim_lights_its_evidence_and_text_stays_text(page, report):
    page.goto(report)
    for heading in ("The most harmful failures", "What fails most?", "How good is it?"):
        expect(page.get_by_role("heading", name=heading)).to_be_in_viewport()
    page.locator("#list a", has_text="Tessel").click()
    expect(page.locator("#case h3")).to_have_text(ITEMS[0]["question"])
    expect(page.locator(".claim.unsupported")).to_have_text("😀 Wolves guard everything.")
    expect(page.locator(".chunks mark")).to_have_count(0)
    page.locator(".claim.supported", has_text="Marta").click()
    expect(page.locator(".chunks mark")).to_have_text("Marta Oyelaran designed the Tessel Dam.")
    expect(page.locator(".aspects")).to_contain_text("✓ chunk 2")
    assert not [url for url in page.requests if not url.startswith((report, "data:"))]

    link = page.url
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#case h3")).to_have_text(ITEMS[0]["question"])


def test_filters_and_sorting(page, report):
    def listed(*steps):
        page.goto(report)
        for control, value in steps:
            control = page.locator("#filters").get_by_label(control)
            control.fill(value) if control.evaluate(
                "e => e.tagName"
            ) == "INPUT" else control.select_option(label=value)
        return [text.split(" · ")[1] for text in page.locator("#list small").all_inner_texts()]

    assert listed(("Search", "PREFACE")) == [ITEMS[0]["id"]]
    assert listed(("Cause", "OK")) == ["fine"]
    assert listed(("Status", "Error")) == ["failed"]
    assert listed(("Metric", "Strict faithfulness"), ("From", "0.9")) == ["fine"]
    assert listed(("team", "south"), ("Sort", "Highest score")) == ["fine", "failed"]


def test_it_works_by_keyboard_at_a_phones_width(page, report):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(report)
    page.locator("#list a").first.focus()
    for key in ("ArrowDown", "ArrowUp", "Enter", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    chosen = page.locator(".claims li", has=page.locator("[aria-pressed=true]"))
    expect(chosen.locator("button")).to_contain_text("Marta")
    for part in ("button", "mark"):
        expect(chosen.locator(part)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_past_its_size_it_keeps_the_worst_cases_and_says_so(page, run, tmp_path, monkeypatch):
    monkeypatch.setattr("ragtriage.report.cases.MOST_CASES", 1)
    page.goto((run.save(tmp_path) / "report.html").as_uri())
    expect(page.locator("#cases")).to_contain_text("keeps the worst 1 of 3 cases")
    expect(page.locator("#list")).to_contain_text("Tessel")


def test_errors_are_counted_in_items_and_each_metric_and_cause_explains_itself(page, report):
    page.goto(report)
    expect(page.locator("header")).to_contain_text("6 checks ended in an error, on 1 of 3 items")
    for place in (".means", ".scores"):
        expect(
            page.locator(place).get_by_text("relevance to the question is at least 0.7")
        ).to_be_visible()
    expect(
        page.locator(".causes").get_by_text("invents what the chunks do not say")
    ).to_be_visible()


def test_a_case_shows_its_thread_and_thinking_and_each_mark_leads_to_its_chunk(
    page, server, tmp_path
):
    item = {
        "question": "Which walnuts ripen?",
        "history": [{"role": "user", "content": f"I planted three trees. {HOSTILE}"}],
        "contexts": ["Wolves howl.", "Walnuts ripen."],
        "answer": "<think>😀 Hm.</think>Walnuts ripen [1, 2]. You planted three trees [7].",
    }
    run = ragtriage.evaluate([item], overrides=server.overrides(), agentic=True)
    page.goto((run.save(tmp_path) / "report.html").as_uri())
    expect(page.locator(".thought")).to_have_text("<think>😀 Hm.</think>")
    expect(page.locator(".turn.user")).to_contain_text(HOSTILE)
    expect(page.locator(".cite")).to_have_text(["1", "2", "[7]"])
    expect(page.locator(".cite.wrong")).to_have_text(["1", "[7]"])
    for mark, chunk in (("1", "Wolves howl."), ("2", "Walnuts ripen.")):
        page.locator(".cite", has_text=mark).click()
        expect(page.locator(".chunk.lit .text")).to_have_text(chunk)
    page.locator(".claims button", has_text="three trees").click()
    expect(page.locator(".thread mark")).to_have_text("I planted three trees.")
    expect(page.get_by_role("heading", name="By turn")).to_be_attached()


def test_a_metric_of_the_users_own_is_explained_by_its_docstring(page, tmp_path):
    @ragtriage.metric(needs=["answer"])
    def brevity(sample, scoring):
        """Whether the answer has <b>ten</b> words at most."""
        return ragtriage.Score(float(len(sample.answer.split()) <= 10))

    ragtriage.evaluate(ITEMS[1:2], [brevity]).save(tmp_path / "first")
    page.goto(
        (ragtriage.load_run(tmp_path / "first").save(tmp_path / "again") / "report.html").as_uri()
    )
    expect(page.locator("body")).to_contain_text("Whether the answer has <b>ten</b> words at most.")
