"""What each model is trained on. The judge's own code makes it, so it is what the model will read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from ragtriage.judges.local.answers import said_in
from ragtriage.judges.local.claims import read
from ragtriage.judges.local.odds import Inquiry, is_worth_rechecking
from ragtriage.judges.local.passages import SURE, Need, as_answer, as_passage, windows
from ragtriage.judges.local.profile import Profile
from ragtriage.judges.local.retrieval import by_chunk
from ragtriage.judges.local.statements import ASSERTING, VERDICTS, Statement, statements, visible
from ragtriage.judges.local.steps import Steps, together
from ragtriage.judges.local.verdicts import with_grounds
from ragtriage.text.citations import Names
from ragtriage.text.spans import Span
from ragtriage.text.units import units
from ragtriage.text.words import share_found, terms
from training import written, written_claims
from training.rows import MEETS, SUPPORTED, Labels, Places, Row, lines_of

_MOST_CLAIMS_OF_A_BAD_ROW = 2  # with more, and no spans, nobody knows which claim is the bad one
_HARDEST_CHUNKS = 4
_OPPOSITE = {"entailment": "contradiction", "neutral": "neutral", "contradiction": "entailment"}
_ASIDE = re.compile(
    r"\b(?:passages?|documents?|contexts?|articles?|texts?|information|questions?|answers?|"
    r"according|based on|details|consult|I|me|sorry|yes|sure)\b|^no\b|\?",
    re.I,
)


class Example(NamedTuple):
    """A classifier's has `labels`, and a tagger's has `stretches`."""

    set: str
    group: str
    texts: tuple[str, ...]
    labels: Labels = ()
    stretches: written.Stretches = ()


def support_examples(row: Row, profile: Profile) -> Steps[list[Example]]:
    reading = yield from read(row.as_claims(), profile)
    asserting = [part for part in reading.parts if part.role in ASSERTING]
    parts = [part for part in asserting if not overlaps(part, row.doubtful_spans)]
    if row.spans is None and not row.is_good and len(parts) > _MOST_CLAIMS_OF_A_BAD_ROW:
        return []
    claims = [part for part in parts if part.role not in VERDICTS]
    inquiries = yield from together(list(map(reading.inquiry, claims)))
    return [
        Example(row.set, row.group, (asked.premise, asked.hypothesis), _labels(part, row))
        for part, asked in zip(claims, inquiries, strict=True)
        if isinstance(asked, Inquiry)
    ]


def claim_in_doubt(example: Example, profile: Profile) -> Steps[list[Example]]:
    [(support, _)] = yield [("support", *example.texts)]
    return [example] * is_worth_rechecking(example.texts[0], support, profile)


def need_in_doubt(example: Example, profile: Profile) -> Steps[list[Example]]:
    asked, text = example.texts
    [(meets, _, _)] = yield [("meeting", asked, text)]
    return [example._replace(texts=(text, asked))] * (abs(meets) < SURE)


def verdict_examples(row: Row, profile: Profile) -> Steps[list[Example]]:
    """The labels are those of a yes, whichever the row says. Its grounds are its good claims."""
    reading = yield from read(row.as_claims(), profile)
    parts = [part for part in reading.parts if not overlaps(part, row.doubtful_spans)]
    claims = [part for part in parts if part.role == "claim"]
    if row.spans is None and not row.is_good and claims:
        return []
    supported = [part for part in claims if _labels(part, row) == SUPPORTED]
    found = []
    for part in (part for part in parts if part.role in VERDICTS):
        if isinstance(asked := (yield from reading.inquiry(part)), Inquiry):
            labels = _labels(part, row)
            of_a_yes = labels if part.role == "yes" else tuple(_OPPOSITE[one] for one in labels)
            found.append(
                Example(row.set, row.group, with_grounds(part, asked, supported), of_a_yes)
            )
    return found


def passage_examples(row: Row, profile: Profile) -> Steps[list[Example]]:
    """The chunks that the reranker likes best, since the others are easy to tell.

    If nobody says which chunk of a good row meets the need, its best one is taken for that.
    """
    need, chunks = row.need, by_chunk(row.contexts)
    best = yield from together([_best_window(need, chunk, len(chunks) == 1) for chunk in chunks])
    found = []
    for rank, (_, window) in enumerate(sorted(best, key=lambda one: -one[0])):
        if row.chunk_labels:
            labels = row.chunk_labels[window[0].chunk or 0]
        else:
            labels = () if row.is_good and rank else row.labels
        if labels == MEETS or (labels and rank < _HARDEST_CHUNKS):
            found.append(Example(row.set, row.group, as_passage(need, window), labels))
    return found


def answer_examples(row: Row, profile: Profile) -> Steps[list[Example]]:
    parts = yield from statements(row.text, asked=row.as_claims())
    roles = {part.role for part in parts}
    if roles & {"declines", "asks"} or roles.isdisjoint(ASSERTING):
        return []
    texts = as_answer(row.need, windows(said_in(parts))[0])
    return [Example(row.set, row.group, texts, row.labels)]


def role_examples(data: Path) -> Iterator[Example]:
    """The tagger is shown a heading with a colon. Real sentences keep it from setting claims aside."""
    rng, real = Random(0), _real_claims(data)
    for name, text, stretches in written.tagged_sentences():
        roles = {role for _, role in stretches}
        if roles == {"frame"} and text[-1].isalnum():
            text += ":"
        elif roles == {"claim"} and rng.random() < 0.2:
            text = text.rstrip(".") + rng.choice((":", ""))
        elif roles == {"claim"} and text[-1].isalnum() and len(text.split()) > 2:
            yield Example(name, text, (f"{text}:",), stretches=stretches)
        yield Example(name, text, (text,), stretches=stretches)
        if name != "roles-languages" and stretches[-1][1] == "claim" and stretches[1:]:
            # The same opening before a real sentence, so that length does not tell the role.
            opening, claim = text[: stretches[-1][0]].rstrip(), rng.choice(real)
            if opening.endswith(",") and rng.random() < 0.6:
                joined = f"{opening} {claim[0].lower()}{claim[1:]}"
                yield Example(name, text, (joined,), stretches=stretches)
    claims = [line["reference"] for line in lines_of(data / "evouna.jsonl")[::6]]
    claims += [line["answer"] for line in lines_of(data / "wice.jsonl")[::3]]
    of_claims = list(written_claims.claim_rows())
    rows = [row for row in of_claims if row.set == "written_claims"]
    claims += rng.sample(real, min(len(real), 2600))
    claims += [row.text.replace("`", "") for row in rng.sample(rows, 700)]
    foreign = [row.text for row in of_claims if row.set == "written_foreign"]
    for name, texts in (("claims", claims), ("written_foreign", foreign)):
        yield from (Example(name, text, (text,), stretches=((0, "claim"),)) for text in texts)


def _best_window(
    need: Need, sentences: Sequence[Span], is_alone: bool
) -> Steps[tuple[float, Sequence[Span]]]:
    """With the reranker's score. The only window of a row's only chunk needs none."""
    if len(parts := windows(sentences)) == 1 and is_alone:
        return 0.0, parts[0]
    outputs = yield [("meeting", *as_passage(need, window)) for window in parts]
    scores = [relevance for _, _, relevance in outputs]
    return max(scores), parts[scores.index(max(scores))]


def _real_claims(data: Path) -> list[str]:
    """Sentences of real answers that follow their sources, and speak of neither those nor themselves."""
    found = []
    for name in ("ragtruth_qa", "ragtruth_summary", "mtrag", "expertqa"):
        for line in lines_of(data / f"{name}.jsonl")[:: 2 if name == "ragtruth_summary" else 1]:
            sources = " ".join(line["contexts"])
            for unit in units(line["answer"]):
                text = visible(unit.text, Names(0))
                is_plain = unit.kind == "sentence" and not (unit.introduces or _ASIDE.search(text))
                if is_plain and len(terms(text)) > 2 and share_found(text, sources) >= 0.4:
                    found += [text] * (unit.ends_a_sentence or bool(unit.mark))
    return list(dict.fromkeys(found))


def _labels(part: Statement, row: Row) -> Labels:
    return row.labels if row.spans is None or overlaps(part, row.spans) else SUPPORTED


def overlaps(part: Statement, places: Places) -> bool:
    return any(start < part.span.end and end > part.span.start for start, end in places)
