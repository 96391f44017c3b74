"""Finding a case in report.html, and its address, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.pages import address_of, html_of
from tests.told import INVENTION, REFUSAL, item, judged

pytestmark = pytest.mark.xdist_group("page")
SIZES = [10, 9, -1, 2.5, 2.25, -20]
ITEMS = [
    *(item(f"refusal {n}", REFUSAL, ["idle"], size=SIZES[n % 6]) for n in range(12)),
    *(item(n, size=SIZES[n % 6]) for n in range(60)),
    item("vague", {"clarity": 0.125}, size=9),
    item("refund/1 #é", INVENTION, size=10),
]
WORST = "refund/1 #é"


@pytest.fixture(scope="module")
def run():
    return judged(ITEMS)


@pytest.fixture(scope="module")
def report(run, tmp_path_factory):
    return address_of(html_of(run), tmp_path_factory.mktemp("page"))


def shows(page, id):
    expect(page.locator("#case h3")).to_have_text(f"Question {id}?")
    expect(page.locator("#list [aria-current]")).to_contain_text(f"Question {id}?")
    assert page.evaluate("new URLSearchParams(location.hash.slice(1)).get('case')") == id


def test_it_opens_with_the_outcome_and_the_most_harmful_failures(page, report):
    page.goto(report)
    expect(page.locator(".headline")).to_contain_text("72 of 74 answers pass")
    failures = page.locator(".failures a")
    expect(failures).to_have_text([f"Question {WORST}?", "Question vague?"])
    expect(failures.first).to_be_in_viewport()
    for number, id in ((1, "vague"), (0, WORST)):
        failures.nth(number).click()
        shows(page, id)
        expect(page.locator("#case h3")).to_be_in_viewport()


def test_the_address_names_the_case_that_is_shown(page, report):
    page.goto(report)
    page.locator("#list a").nth(1).click()
    shows(page, "vague")
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowUp")
    shows(page, WORST)
    page.locator("#list a", has_text="Question refusal 3?").click()
    page.get_by_label("Search").fill("Question 41")
    shows(page, "41")
    page.get_by_role("link", name="Provenance").click()
    shows(page, "41")
    page.go_back()
    shows(page, WORST)
    page.go_back()
    expect(page).to_have_url(report)
    page.go_forward()
    page.go_forward()
    shows(page, "41")
    page.get_by_label("Search").fill("nothing has this")
    expect(page).to_have_url(f"{report}#cases")


def test_a_linked_case_past_the_fiftieth_is_listed_and_escape_returns_to_it(page, report):
    page.goto(f"{report}#case=58")
    shows(page, "58")
    assert page.locator("#list li").count() > 50
    page.keyboard.press("Escape")
    expect(page.locator("#list [aria-current]")).to_be_focused()
    expect(page.locator("#list [aria-current]")).to_be_in_viewport()
    page.goto(f"{report}#case=gone")
    expect(page.locator("#case")).to_have_text("This page has no case gone.")


def test_a_causes_bar_clears_the_other_filters_and_numbers_sort_as_numbers(page, report):
    page.goto(report)
    size = page.locator("#filters").get_by_label("size")
    assert list(map(float, size.locator("option").all_inner_texts()[1:])) == sorted(SIZES)
    size.select_option(index=1)
    page.get_by_label("Search").fill("refusal")
    page.locator("[data-cause=unclear]").click()
    shows(page, "vague")
    expect(page.locator("#count")).to_have_text("1 of 74 cases")


def test_a_number_is_rounded_alike_everywhere(page, report):
    page.goto(f"{report}#case=vague")
    said = re.search(r"larity is (0\.\d\d)", page.locator("#case p.verdict").inner_text())
    expect(page.locator(".scores tr", has_text="Clarity").first.locator("b")).to_have_text(said[1])
    values = [n / 1000 for n in range(1001)]
    assert page.evaluate("all => all.map(one => number(one))", values) == [
        f"{value:.2f}" for value in values
    ]


def test_in_a_frame_it_opens_on_a_case_and_tells_its_parent_of_each(page, run, tmp_path):
    host = """<iframe width=1300 height=800></iframe>
    <script>heard = []; onmessage = (event) => heard.push(event.data)</script>"""
    page.goto(address := address_of(host, tmp_path))
    page.locator("iframe").evaluate("(frame, html) => frame.srcdoc = html", html_of(run, WORST))
    frame = page.frame_locator("iframe")
    expect(frame.locator("#case h3")).to_be_in_viewport()
    frame.locator(".failures a").last.click()
    frame.locator("#case").get_by_role("link", name="vague").click()
    expect(frame.locator("#case h3")).to_have_text("Question vague?")
    frame.get_by_label("Search").fill("Question 41")
    page.keyboard.press("Enter")
    frame.get_by_role("button", name="Right R").click()
    frame.get_by_role("button", name="Save labels").click()
    page.wait_for_function("heard.at(-1).ragtriageLabels")
    *cases, labels = page.evaluate("heard")
    assert list(dict.fromkeys(one["ragtriageCase"] for one in cases)) == [WORST, "vague", "41"]
    assert [one["id"] for one in labels["ragtriageLabels"]] == ["41"]
    assert [one.url for one in page.frames] == [address, "about:srcdoc"]
