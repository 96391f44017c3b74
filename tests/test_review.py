"""Labelling in report.html, by keyboard, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

import ragtriage
from ragtriage.analysis.labels import sampling_order
from ragtriage.cli.main import dispatch
from tests.told import item, judged

pytestmark = pytest.mark.xdist_group("page")
NOTE = "Wrong year, surely </script><b>"
ITEMS = [
    *(item(n, {"claims": ["unsupported"], "confidence": 0.51 + n / 100}) for n in range(4)),
    item(4, {"claims": ["unsupported", "unsupported"], "confidence": 0.65}),
    *(item(n) for n in range(5, 12)),
]


@pytest.fixture
def folder(tmp_path):
    return judged(ITEMS).save(tmp_path / "run")


def download(page, path):
    with page.expect_download() as downloading:
        page.get_by_role("button", name="Download labels").press("Enter")
    downloading.value.save_as(path)
    return str(path)


def test_five_cases_are_labelled_by_keyboard_and_the_next_run_shows_them(page, folder, tmp_path):
    page.goto((folder / "report.html").as_uri())
    page.get_by_role("button", name="Review the most doubtful").press("Enter")
    expect(page.locator("#case h3")).to_have_text("Question 0?")
    for key in "rwn":
        page.keyboard.press(key)
    page.keyboard.type(NOTE)
    for key in ("Enter", "w", "w", "u", "r"):
        page.keyboard.press(key)
    expect(page.locator("#case h3")).to_have_text("Question 4?")
    for key in "crr":
        page.keyboard.press(key)
    expect(page.locator(".claims .person")).to_have_text(["Marked right"] * 2)

    page.reload()
    expect(page.locator("#given")).to_contain_text("6 new labels")
    dispatch(["audit", str(folder), "--labels", download(page, tmp_path / "labels.jsonl")])

    later = judged([*ITEMS, item("new")])
    found = later.diagnoses.head(5)
    assert found["outcome"].to_list() == ["pass", "fail", "fail", "pass", "pass"]
    assert found["cause"][1] == "unsupported"
    page.goto((later.save(tmp_path / "later") / "report.html").as_uri() + "#case=2")
    expect(page.locator("#case")).to_contain_text(f"Their note: “{NOTE}”")
    expect(page.locator("#case .scores")).to_contain_text("a person decided")
    expect(page.locator("#list .person")).to_have_count(4)
    expect(page.locator("header")).to_contain_text("overrule the judge on 5 items")
    expect(page.get_by_role("button", name="Download labels")).to_be_hidden()
    expect(page.get_by_role("button", name="Review the most doubtful")).to_be_disabled()


def test_the_random_queue_hides_the_judge_and_goes_on_where_it_stopped(page, folder, tmp_path):
    order = sampling_order(ragtriage.load_run(folder)._results)
    page.goto((folder / "report.html").as_uri())
    page.get_by_role("button", name="Review at random").click()
    for verdict in page.locator(".explorer").locator(".tag, .claims, .scores, .verdict").all():
        expect(verdict).to_be_hidden()
    for key in "rw":
        page.keyboard.press(key)
    download(page, tmp_path / "l.jsonl")
    rows = list(map(json.loads, (tmp_path / "l.jsonl").read_text().splitlines()))
    assert [(row["id"], row["label_outcome"], row["queue"]) for row in rows] == [
        (order[0], 1, "random"),
        (order[1], 0, "random"),
    ]
    dispatch(["audit", str(folder), "--labels", str(tmp_path / "l.jsonl")])
    page.evaluate("localStorage.clear()")
    page.reload()
    page.get_by_role("button", name="Review at random").click()
    expect(page.locator("#case h3")).to_have_text(f"Question {order[2]}?")


def test_typing_in_the_search_box_labels_nothing(page, folder):
    page.goto((folder / "report.html").as_uri())
    page.get_by_label("Search").press_sequentially("answer")
    expect(page.locator("#given")).to_be_empty()
