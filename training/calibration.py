"""The logistic models that turn the networks' outputs into calibrated chances."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ragtriage.base.files import write_text
from ragtriage.judges.local.answers import in_answer
from ragtriage.judges.local.claims import check_statements
from ragtriage.judges.local.profile import Profile, Profiles
from ragtriage.judges.local.retrieval import chance_that_one_meets, coverage
from ragtriage.judges.local.statements import VERDICTS, statements
from ragtriage.judges.local.steps import Steps
from training.rows import SPLITS, UNRELATED, Row, Split, language_of
from training.workshop import Step, Workshop, teaches

_OUTPUTS = ("support", "meets", "unrelated")
_WHOLE_OF: dict[str, Callable[[list[float]], float]] = {"passage": chance_that_one_meets}
_FEWEST = 10
_SHRINKAGE = 1e-3
_WEIGHT_OF_WRITTEN = 0.5  # of all the written sets together, where a public one has 1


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
        kinds: list[tuple[str, Step[Case], list[Row]]] = [
            ("support", claim_cases, workshop.claim_rows()),
            ("meeting", passage_cases, workshop.passage_rows()),
            ("meeting", answer_cases, workshop.answer_rows()),
        ]
        kinds = [kind for kind in kinds if kind[0] in workshop.part.tasks]
        found = [case for kind in kinds for case in _out_of_fold(workshop, language, *kind)]
        write_text(file, json.dumps(found))
    return [Case(*case) for case in json.loads(file.read_bytes())]


def _out_of_fold(
    workshop: Workshop, language: str, task: str, step: Step[Case], rows: list[Row]
) -> Iterator[Case]:
    """Each row is read by the head of the fold that kept it apart. A third of the written rows do.

    A row is cut up by the models of its own language, as it was to train the head.
    """
    rows = [row for row in rows if teaches(language, task, row.set, row.group)]
    rows = [row for n, row in enumerate(rows) if n % 3 == 0 or not row.set.startswith("written")]
    for split, spoken in product(SPLITS, Profiles._fields):
        own = [row for row in rows if split.has_in_its_fold(row.set, row.group)]
        profile = workshop.profile(language, split, workshop.part.tasks)
        if step is claim_cases:
            cutting = workshop.profile(spoken, split, ())
            profile = cutting.model_copy(
                update={"models": cutting.models | {task: profile.models[task]}}
            )
        elif step is answer_cases:
            tagger = workshop.profile(spoken, split, ()).models["roles"]
            profile = profile.model_copy(update={"models": profile.models | {"roles": tagger}})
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
    return _cases(decision, row, claims) or _cases("verdict", row, verdicts)


def passage_cases(row: Row, profile: Profile) -> Steps[list[Case]]:
    covered = yield from coverage(row.need, row.contexts, profile)
    return _cases("passage", row, [finding.features for finding in covered.findings])


def answer_cases(row: Row, profile: Profile) -> Steps[list[Case]]:
    parts = yield from statements(row.text)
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
            weights[decision] = _fit(own, list(weights[decision]), _WHOLE_OF.get(decision, min))
    return profile.model_copy(update={"weights": weights})


def _cases(decision: str, row: Row, parts: list[dict[str, float]]) -> list[Case]:
    return [Case(decision, row.set, row.group, row.is_good, parts)] if parts else []


def _fit(
    cases: Sequence[Case], names: list[str], whole_of: Callable[[list[float]], float]
) -> dict[str, float]:
    """`whole_of` gives a row's chance from those of its parts. A set's good and bad rows weigh the
    same. The written examples are made to mislead, far more often than real text does."""
    parts = [{"bias": 1.0, **part} for case in cases for part in case.parts]
    features = np.array([[part[name] for name in names] for part in parts])
    bounds = list(pairwise(np.cumsum([0, *(len(case.parts) for case in cases)]).tolist()))
    sizes = Counter((case.set, case.is_good) for case in cases)
    written = {name for name, _ in sizes if name.startswith("written")}
    shares = np.array([1 / sizes[case.set, case.is_good] for case in cases])
    shares[[case.set in written for case in cases]] *= _WEIGHT_OF_WRITTEN / max(len(written), 1)
    is_good = np.array([case.is_good for case in cases])

    def loss(weights: Any) -> float:
        of_parts = expit(features @ weights).tolist()
        chances = np.array([whole_of(of_parts[start:end]) for start, end in bounds])
        surprises = -np.log(np.where(is_good, chances, 1 - chances).clip(1e-12))
        return float(np.average(surprises, weights=shares) + _SHRINKAGE * weights @ weights)

    best = minimize(loss, np.full(len(names), 0.1), method="Powell").x
    return {name: round(float(weight), 3) for name, weight in zip(names, best, strict=True)}
