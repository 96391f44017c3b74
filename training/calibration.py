"""The logistic models that turn the networks' outputs into calibrated chances."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ragtriage.base.files import write_text
from ragtriage.judges.local import logistic
from ragtriage.judges.local.answers import in_answer
from ragtriage.judges.local.claims import check_statements
from ragtriage.judges.local.profile import Profile, Profiles
from ragtriage.judges.local.retrieval import coverage
from ragtriage.judges.local.statements import VERDICTS, statements
from ragtriage.judges.local.steps import Steps
from training.courses import calibrates
from training.inputs import overlaps
from training.rows import SPLITS, UNRELATED, Row, Split, language_of
from training.workshop import Step, Workshop
from training.written import FOREIGN_CHAT, FOREIGN_LOGS, LOGS

_OUTPUTS = ("support", "meets", "unrelated")
_FEWEST = 10
_ROWS_IN_ALL = 500  # what the rows count for together, against a prior of 0 for each weight
_WEIGHT_OF_WRITTEN = 0.5  # of all the written sets together, where a public one has 1
# These read most like real answers. The public claims are all English.
_WEIGHT_OF_A_SET = {LOGS: 1.0, FOREIGN_LOGS: 1.0, FOREIGN_CHAT: 2.0}
# Few real answers miss their question, so at even odds most doubts would be about good ones.
_PRIOR_ODDS = {"answer": 2.0, "unrelated": 0.5}


class Case(NamedTuple):
    """A row as one decision saw it, through networks that were not trained on it.

    Its `parts` are its claims, or its chunks.
    """

    decision: str
    set: str
    group: str
    is_good: bool
    parts: list[dict[str, float]]


def calibrated(workshop: Workshop, language: str, split: Split) -> Profile:
    """The split's heads, with weights fitted on the rows that it does not keep apart."""
    profile = workshop.profile(language, split, workshop.part.tasks)
    if language not in workshop.languages:
        return profile
    known = [c for c in cases_of(workshop, language) if not split.keeps_apart(c.set, c.group)]
    return _fitted(known, profile, workshop.part.decisions)


def cases_of(workshop: Workshop, language: str) -> list[Case]:
    if not (file := workshop.work / f"{language}-cases.json").exists():
        kinds: list[tuple[str, Step[Row, Case], list[Row]]] = [
            ("support", claim_cases, workshop.claim_rows()),
            ("meeting", passage_cases, workshop.passage_rows()),
            ("meeting", answer_cases, workshop.answer_rows()),
        ]
        kinds = [kind for kind in kinds if kind[0] in workshop.part.tasks]
        found = [case for kind in kinds for case in _out_of_fold(workshop, language, *kind)]
        write_text(file, json.dumps(found))
    return [Case(*case) for case in json.loads(file.read_bytes())]


def _out_of_fold(
    workshop: Workshop, language: str, task: str, step: Step[Row, Case], rows: list[Row]
) -> Iterator[Case]:
    """Each row is read by the head of the fold that kept it apart. No adapter has seen it.

    A row is cut up by the models of its own language, as it was to train the head.
    """
    rows = [row for row in rows if calibrates(language, task, row.set, row.group)]
    for split, spoken in product(SPLITS, Profiles._fields):
        own = [row for row in rows if split.has_in_its_fold(row.set, row.group)]
        profile = workshop.profile(language, split, workshop.part.tasks)
        cutting = workshop.profile(spoken, split, ())
        models = profile.models | {one: cutting.models[one] for one in ("roles", "embedding")}
        profile = profile.model_copy(update={"models": models, "in_english": cutting.in_english})
        yield from workshop.run(step, [r for r in own if language_of(r.set) == spoken], profile)


def claim_cases(row: Row, profile: Profile) -> Steps[list[Case]]:
    """A row that failed an exact check says nothing about the networks."""
    checked = yield from check_statements(row.as_claims(), profile)
    if any(check.verdict == "unsupported" and not check.features for _, check in checked):
        return []
    verdicts = [
        check.features for part, check in checked if check.features and part.role in VERDICTS
    ]
    claims = [
        check.features for part, check in checked if check.features and part.role not in VERDICTS
    ]
    decision = "reference" if row.is_a_reference else "claim"
    of_claims, of_verdicts = _cases(decision, row, claims), _cases("verdict", row, verdicts)
    if row.is_good:
        return [*of_claims, *of_verdicts]
    faulty = {part.role for part, _ in checked if overlaps(part, row.spans or ())}
    return of_verdicts if faulty and faulty <= set(VERDICTS) else of_claims or of_verdicts


def passage_cases(row: Row, profile: Profile) -> Steps[list[Case]]:
    covered = yield from coverage(row.need, row.contexts, profile)
    return _cases("passage", row, [finding.features for finding in covered.findings])


def answer_cases(row: Row, profile: Profile) -> Steps[list[Case]]:
    parts = yield from statements(row.text, asked=row.as_claims())
    found = yield from in_answer(row.need, parts, profile)
    if not found.window or any(part.role in ("declines", "asks") for part in parts):
        return []
    unrelated = Case("unrelated", row.set, row.group, row.labels == UNRELATED, [found.features])
    return [*_cases("answer", row, [found.features]), unrelated]


def _fitted(cases: Sequence[Case], profile: Profile, decisions: Sequence[str]) -> Profile:
    """A set counts only if it has both good and bad cases. A decision that has none takes the
    weights of its network as they are."""
    weights = dict(profile.weights)
    for decision in decisions:
        own = [case for case in cases if case.decision == decision]
        sizes = Counter((case.set, case.is_good) for case in own)
        weights[decision] = {name: float(name in _OUTPUTS) for name in weights[decision]}
        if own := [
            case for case in own if min(sizes[case.set, True], sizes[case.set, False]) >= _FEWEST
        ]:
            weights[decision] = _fit(own, list(weights[decision]), decision)
    return profile.model_copy(update={"weights": weights})


def _cases(decision: str, row: Row, parts: list[dict[str, float]]) -> list[Case]:
    return [Case(decision, row.set, row.group, row.is_good, parts)] if parts else []


def _fit(cases: Sequence[Case], names: list[str], decision: str) -> dict[str, float]:
    """A row passes by all of its claims, or by one of its chunks. A set's good and bad rows weigh
    the same, but for `_PRIOR_ODDS`. The written examples mislead far more often than real text."""
    sizes = Counter((case.set, case.is_good) for case in cases)
    written = {name for name, _ in sizes if name.startswith("written")} - set(_WEIGHT_OF_A_SET)
    of_set = {name: _WEIGHT_OF_WRITTEN / len(written) for name in written} | _WEIGHT_OF_A_SET
    of_label = {True: _PRIOR_ODDS.get(decision, 1.0), False: 1.0}
    shares = np.array(
        [of_set.get(c.set, 1.0) * of_label[c.is_good] / sizes[c.set, c.is_good] for c in cases]
    )
    parts = [[c.parts] if decision == "passage" else [[one] for one in c.parts] for c in cases]
    rows = logistic.Cases([logistic.Case(own, len(own)) for own in parts], names)
    is_good, counts = [case.is_good for case in cases], _ROWS_IN_ALL * shares / shares.sum()
    best = rows.fitted(is_good, counts, prior=np.zeros(len(names)), spread=1.0)
    return dict(zip(names, best.tolist(), strict=True))
