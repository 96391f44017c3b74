"""Runs for the tests of pages, with a judge that is told each claim and its evidence."""

import ragtriage
from ragtriage import Claim, Span
from ragtriage.report.run_report import run_report
from ragtriage.report.saving import page_of

PLANS = """😀 Plans:

| Plan | Price |
|---|---|
| Team | **$40** |
| Scale | $300 |

```python
def price(plan):
    return PRICES[plan]
```

Invoices go out monthly."""
MARKDOWN = """## Prices 😀

| Plan | Price |
|---|---|
| Team | $40 |
| Scale | $900 |

3. Call `price(plan)` **first**.
   - We refund everything.
4. Invoices are weekly.

```python
total = price("Team") * 2 * 3
```"""
MARKUP = """- <b onclick="alert(1)">bold</b> <script>alert(1)</script>
- [a link](javascript:alert(1)) and ![a picture](http://127.0.0.1:9/x.png)

| <img src="http://127.0.0.1:9/y.png"> | <style>*{display:none}</style> |
|---|---|"""
OPENED, BUILT = "API السد افتتح في عام 1962.", "بناه مهندس من المريخ."
LAST_WORDS = "The ledger ends here."
LONG = "\n\n".join([*(f"Entry {n} of the ledger is about nothing." for n in range(60)), LAST_WORDS])

# Each claim is its words, its verdict, the words of its evidence, and the judge's confidence.
_CLAIMS = {
    MARKDOWN: [
        ("| Team | $40 |", "supported", "| Team | **$40** |", 0.99),
        ("| Scale | $900 |", "contradicted", "| Scale | $300 |", 0.99),
        ("Call `price(plan)` **first**.", "partial", "return PRICES[plan]", 0.9),
        ("We refund everything.", "unsupported", "Invoices go out monthly.", 0.95),
        ("Invoices are weekly.", "unsupported", "Invoices go out monthly.", 0.55),
    ],
    f"{OPENED} {BUILT}": [(OPENED, "supported", OPENED, 0.99), (BUILT, "unsupported", None, 0.99)],
}


def case(id, answer, chunks, question="What do the plans cost?", **fields):
    return {"id": id, "question": question, "answer": answer, "contexts": chunks, **fields}


CASES = [
    case("plans", MARKDOWN, [PLANS, LONG], team="客户服务"),
    case("markup", MARKUP, [MARKUP], MARKUP, team="فريق الدعم", reference="\x1b[31m"),
    case("سد", f"{OPENED} {BUILT}", [OPENED], "متى افتتح السد؟", team="客户服务"),
]


class Marking:
    """An answer that it was not told of is one claim, which a chunk must have word for word."""

    def judge(self, questions):
        for question in questions:
            text, chunk = question.text, question.sources[0]
            whole = ("supported", text) if text in chunk else ("unsupported", None)
            told = _CLAIMS.get(text, [(text, *whole, None)])
            yield ragtriage.ClaimsVerdict(tuple(_claim(text, chunk, *one) for one in told))


def _claim(text, chunk, words, verdict, evidence, confidence):
    found = () if evidence is None else (_span(chunk, evidence, 0),)
    is_contradicted = verdict == "contradicted"
    verdict = "unsupported" if is_contradicted else verdict
    return Claim(
        words, verdict, _span(text, words), found, "", is_contradicted, confidence=confidence
    )


def _span(text, words, chunk=None):
    return Span(text.index(words), text.index(words) + len(words), words, chunk)


def marked(cases, *metrics, overrides=None):
    return ragtriage.evaluate(cases, ["strict_faithfulness", *metrics], Marking(), overrides)


def html_of(run, case=None):
    return page_of(run_report(run._results, run._tables), (run._results, run._tables), case=case)


def address_of(html, folder):
    """The page alone in its folder, as when it is mailed or downloaded."""
    (folder / "page.html").write_text(html, encoding="utf-8")
    return (folder / "page.html").as_uri()
