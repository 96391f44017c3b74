"""A judge that is told its verdicts, so that a test chooses every score of an item."""

import json

import ragtriage
from ragtriage import Claim, Span

SPAN = Span(0, 1, "x")
GOOD = {"stance": "answers", "claims": ["supported"], "addressed": True, "clarity": 1.0}
REFUSAL = {"stance": "declines", "claims": ["declines"], "addressed": False}
INVENTION = {"claims": ["unsupported"]}


def item(id, answer=None, chunks=("useful",), **fields):
    """`answer` says how its verdicts differ from a good answer's. A chunk is "useful" or "idle",
    or "doubtful" if the judge is not sure that it is idle.

    It may also name the kinds of question that are `failing`, or the judge's `confidence`.
    """
    return {
        "id": str(id),
        "question": f"Question {id}?",
        "contexts": None if chunks is None else list(chunks),
        "answer": json.dumps(GOOD | (answer or {})),
        **fields,
    }


def judged(items, metrics=None, overrides=None):
    return ragtriage.evaluate(items, metrics, Told(), overrides, agentic=metrics is None)


class Told:
    def judge(self, questions):
        return list(map(_verdict, questions))


def _verdict(question):
    match question:
        case ragtriage.AspectsQuestion():
            return ragtriage.AspectsVerdict(("it",))
        case ragtriage.ChunksQuestion(chunks=chunks) if "failing" in chunks:
            return ragtriage.Failed("No verdict.")
        case ragtriage.ChunksQuestion(chunks=chunks):
            relevance = tuple(float(chunk == "useful") for chunk in chunks)
            support = (SPAN if any(relevance) else None,)
            confidence = 0.55 if "doubtful" in chunks else None
            return ragtriage.ChunksVerdict(relevance, support, confidence=confidence)
        case ragtriage.UsefulQuestion(chunks=chunks):
            return ragtriage.UsefulVerdict(tuple(chunk == "useful" for chunk in chunks))
        case ragtriage.ClaimsQuestion(text=text, sources=sources) if not text.startswith("{"):
            [source, *_] = sources or [""]
            bears_out = "useful" in sources or (
                '"addressed": true' in source and "wrong" not in source
            )
            return _claims(["supported" if bears_out else "unsupported"])
    return _about_the_answer(question)


def _about_the_answer(question):
    told = json.loads(getattr(question, "text", None) or question.answer)
    if type(question).__name__ in told.get("failing", ()):
        return ragtriage.Failed("No verdict.")
    if type(question).__name__ in told.get("beyond", ()):
        return ragtriage.CannotJudge("It is beyond this judge.")
    match question:
        case ragtriage.AnswerQuestion():
            addressed = (SPAN if told["addressed"] else None,)
            relevance = float(told["stance"] == "answers")
            return ragtriage.AnswerVerdict(relevance, addressed, told["stance"])
        case ragtriage.ClarityQuestion():
            return ragtriage.ClarityVerdict(told["clarity"])
    return _claims(told["claims"], told.get("confidence"))


def _claims(verdicts, confidence=None):
    claims = tuple(Claim(f"Claim {n}.", verdict) for n, verdict in enumerate(verdicts, 1))
    return ragtriage.ClaimsVerdict(claims, confidence=confidence)
