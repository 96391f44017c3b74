"""How the pages look: users' text, verdicts, print, the dark theme and accessibility."""

import io

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image, ImageStat
from playwright.sync_api import expect
from pypdf import PdfReader

import ragtriage
from ragtriage.api.comparing import document_of
from ragtriage.cli.main import dispatch
from ragtriage.report import drawing
from ragtriage.report.saving import page_of
from tests.pages import BUILT, CASES, LAST_WORDS, OPENED, PLANS, address_of, case, html_of, marked

pytestmark = pytest.mark.xdist_group("page")
NAMES = "alpha bravo charlie delta echo foxtrot golf hotel india juliett kilo lima".split()


def constant(name, value):
    def function(sample, scoring):
        return ragtriage.Score(value)

    function.__name__ = f"{name}_measurement"
    return ragtriage.metric(fails_below=0)(function)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """The report has enough metrics, and with intervals, to make its tables too wide for a page."""
    filler = [
        case(f"q{n}", "Invoices go out monthly.", [PLANS], f"{n}?", team="x") for n in range(10)
    ]
    metrics = [constant(name, 0.51 + n / 100) for n, name in enumerate(NAMES)]
    wide = marked([*CASES, *filler], *metrics, overrides={"report.slice_by": ["team"]})
    before = marked([case("plans", "Invoices go out monthly.", [PLANS], team="客户服务"), *filler])
    after = marked([*reversed(filler), CASES[0]])
    runs = tmp_path_factory.mktemp("runs")
    before.save(runs / "before")
    after.save(runs / "after")
    dispatch(["history", str(runs)])
    comparison = page_of(document_of(ragtriage.compare(before, after)))
    return {
        "report": address_of(html_of(wide), tmp_path_factory.mktemp("report")),
        "comparison": address_of(comparison, tmp_path_factory.mktemp("comparison")),
        "history": (runs / "history.html").as_uri(),
    }


def style(locator, name, pseudo=None):
    return locator.evaluate("(e, [name, p]) => getComputedStyle(e, p)[name]", [name, pseudo])


def test_tables_lists_and_code_are_drawn_with_the_claims_in_their_places(page, pages):
    page.goto(pages["report"] + "#case=plans")
    answer = page.locator(".answer")
    expect(answer.locator("th")).to_have_text(["Plan", "Price"])
    expect(answer.locator("td .claim.supported")).to_have_text(["Team", "$40"])
    expect(answer.locator("td .claim.contradicted")).to_have_text(["Scale", "$900"])
    expect(answer.locator("ol > li[value='3'] > p .claim")).to_have_text("Call price(plan) first.")
    expect(answer.locator("ol ul .claim")).to_have_text("We refund everything.")
    expect(answer.locator("pre")).to_have_text('total = price("Team") * 2 * 3')
    for code in ("pre", "code"):
        assert "monospace" in style(answer.locator(code), "fontFamily")
    answer.locator(".claim.supported").first.click()
    expect(page.locator(".chunks td mark")).to_have_text(["Team", "$40"])
    answer.locator(".claim.partial").click()
    expect(page.locator(".chunks pre mark")).to_have_text("return PRICES[plan]")


def test_markup_stays_text(page, pages):
    page.goto(pages["report"] + "#case=markup")
    for place in (".answer", ".chunks"):
        expect(page.locator(f"{place} li")).to_have_text(
            [
                '<b onclick="alert(1)">bold</b> <script>alert(1)</script>',
                "[a link](javascript:alert(1)) and ![a picture](http://127.0.0.1:9/x.png)",
            ]
        )
        expect(page.locator(f"{place} th").first).to_contain_text("<img src=")
    expect(page.locator("#case")).to_contain_text("␛[31m")
    expect(page.locator("#case .text :is(a, b, img, script, style)")).to_have_count(0)
    assert not [url for url in page.requests if not url.startswith(("file:", "data:"))]


def test_kinds_of_evidence_and_of_verdict_differ_in_more_than_colour(page, pages):
    page.goto(pages["report"] + "#case=plans")
    seen = []
    for claim in page.locator(".claims button").all()[:4]:
        claim.click()
        mark = page.locator(".chunks mark").first
        words = page.locator(".chunks .role").inner_text()
        seen.append((words, style(mark, "textDecorationStyle"), style(mark, "content", "::before")))
    assert [len(set(looks)) for looks in zip(*seen, strict=True)] == [4, 4, 4]
    assert "Contradicts" in seen[1][0] and "not evidence" in seen[3][0]
    expect(page.locator(".claims .sureness").nth(3)).to_have_text("95% sure")
    expect(page.locator(".claims .sureness").nth(4)).to_have_text("doubtful: 55% sure")
    signs = [style(one, "content", "::before") for one in page.locator(".claim.unsupported").all()]
    assert [("✗" in sign, "?" in sign) for sign in signs] == [(True, False), (True, True)]


def test_arabic_runs_from_right_to_left_with_each_sign_at_the_start_of_its_claim(page, pages):
    page.goto(pages["report"] + "#case=%D8%B3%D8%AF")
    for place in ("#case h3", ".answer p", ".chunks p", "#list [aria-current] .asked"):
        assert style(page.locator(place), "direction") == "rtl"
    expect(page.locator(".claim")).to_have_text([OPENED, BUILT])
    first, second = page.locator(".claim").evaluate_all(
        """claims => claims.map(claim => {
          const words = new Range();
          words.selectNodeContents(claim);
          const [whole, text] = [claim, words].map(one => one.getBoundingClientRect());
          return {left: whole.left, right: whole.right, sign: whole.right - text.right};
        })"""
    )
    assert second["right"] <= first["left"]
    assert min(first["sign"], second["sign"]) > 5


def test_a_changed_item_opens_both_answers_side_by_side(page, pages):
    page.goto(pages["comparison"])
    assert ".csv" not in page.locator("body").inner_text()
    page.locator("td").get_by_role("link", name="plans").first.click()
    link = page.url
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#case h3")).to_have_text("What do the plans cost?")
    expect(page.locator("#case h3")).to_be_in_viewport()
    expect(page.locator("#list li")).to_have_count(1)
    a, b = (page.get_by_role("region", name=f"Run {side}") for side in "AB")
    expect(a.locator("p .tag")).to_have_text("Pass")
    expect(b.locator("p .tag")).to_have_text("Fail: unsupported")
    expect(a.locator(".chunks mark")).to_have_text("Invoices go out monthly.")
    expect(b.locator(".chunks mark")).to_have_text(["Scale", "$300"])
    expect(b.locator(".claims li")).to_have_count(5)
    left, right = (side.locator(".answer").bounding_box() for side in (a, b))
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]


def overflowing(page):
    return page.locator("html, .scrolls, .card").evaluate_all(
        "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText.slice(0, 80))"
    )


@pytest.mark.parametrize("name", ["report", "comparison", "history"])
def test_nothing_scrolls_sideways_on_a_laptop_or_is_wider_than_paper(page, pages, name):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(pages[name])
    assert overflowing(page) == []
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.set_viewport_size({"width": 688, "height": 800})  # A4 less its margins
    page.emulate_media(media="print")
    assert overflowing(page) == []


def test_a_printed_report_has_every_column_chunk_and_figure(page, pages):
    page.emulate_media(color_scheme="dark")
    page.goto(pages["report"] + "#case=plans")
    sheets = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    text = " ".join(" ".join(sheet.extract_text() for sheet in sheets).split())
    assert LAST_WORDS in text
    by_team = text[text.index("By team") : text.index("Means by team")]
    for n, name in enumerate(NAMES):
        assert name.title() in by_team and f"0.{51 + n}" in by_team
    assert "The nearest sentence, not evidence" in text and "Show more" not in text
    widths = page.locator("img").evaluate_all("all => all.map(image => image.naturalWidth)")
    drawn = [one.image.width for sheet in sheets for one in sheet.images]
    assert [width for width in drawn if width > 500] == widths


@pytest.mark.parametrize("name", ["report", "comparison", "history"])
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_each_theme_reaches_the_figures_and_axe_finds_nothing_serious(page, pages, name, theme):
    page.emulate_media(color_scheme=theme)
    page.goto(pages[name] + "#case=plans" * (name != "history"))
    found = Axe().run(page).response["violations"]
    serious = [one for one in found if one["impact"] in ("serious", "critical")]
    assert [(one["id"], [node["html"] for node in one["nodes"]]) for one in serious] == []
    for part in ("header", "img"):
        picture = Image.open(io.BytesIO(page.locator(part).first.screenshot())).convert("L")
        assert (ImageStat.Stat(picture).median[0] < 64) == (theme == "dark")


def labelled(text):
    def draw():
        figure, axes = drawing.canvas(1)
        axes.set_title(text)
        return figure

    return drawing.rendered(draw)


def test_chinese_labels_are_drawn_in_a_font_that_has_them(chinese_font):
    one, other = labelled("客户"), labelled("服务")
    assert one.files["png"] != other.files["png"] and not one.note
    assert "客户" in PdfReader(io.BytesIO(one.files["pdf"])).pages[0].extract_text()


def test_without_such_a_font_the_figure_says_what_to_install(monkeypatch):
    monkeypatch.setattr(drawing, "FAMILIES", drawing.FAMILIES[:1])
    assert "install" in labelled("客户").note
    assert not labelled("فريق الدعم").note
