"""Using the app as a person does, by the names of its controls."""

import csv
import io
import re

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

expect.set_options(timeout=60_000)


class Tab:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.report = page.frame_locator("iframe")

    def open(self, route=""):
        self.page.goto(f"{self.url}/{route}")
        expect(self.page.get_by_role("link", name="Evaluate", exact=True)).to_be_visible()
        return self

    def settle(self):
        self.page.wait_for_timeout(250)
        expect(self.page.locator("[data-test-script-state=notRunning]")).to_be_attached()

    def go_to(self, link):
        self.settle()
        self.page.get_by_role("link", name=link, exact=True).click()

    def press(self, button):
        self.settle()
        self.page.get_by_role("button", name=button, exact=True).click()

    def choose(self, label, option):
        """An option of a run has its facts after its name.

        The list closes if the page is still being drawn, and a person then opens it again.
        """
        box = self.page.get_by_role("combobox", name=re.compile(f"(^|\\. ){label}$"))
        wanted = self.page.get_by_role("option", name=re.compile(f"^{re.escape(option)}($| ·)"))
        for tries_left in reversed(range(4)):
            self.settle()
            box.click()
            box.fill(option)
            try:
                wanted.click(timeout=10_000)
                break
            except PlaywrightTimeout:
                if not tries_left:
                    raise
                box.blur()
        if self.page.get_by_role("listbox").count():
            box.blur()

    def field(self, label):
        return self.page.locator(f'input[aria-label="{label}"]')

    def type(self, label, text):
        self.settle()
        self.field(label).fill(text)
        self.field(label).press("Enter")

    def tick(self, label):
        self.settle()
        self.page.locator("label").get_by_text(label, exact=True).click()

    def upload(self, name, content):
        self.settle()
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.locator("input[type=file]").set_input_files(file)
        expect(self.page.locator("strong", has_text=name)).to_be_visible()

    def use(self, server, judge="openai", key=None):
        self.choose("Judge", judge)
        self.type("Endpoint", server.url)
        if key:
            self.type("API key", key)

    def run(self, name):
        self.type("Name", name)
        self.press("Run")

    def says(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def never_says(self, text):
        self.settle()
        expect(self.page.get_by_text(text)).to_have_count(0)

    def reports(self, text):
        expect(self.report.locator("body > header")).to_contain_text(text)


def as_csv(rows, encoding="utf-8"):
    csv.writer(stream := io.StringIO()).writerows(rows)
    return stream.getvalue().encode(encoding)
