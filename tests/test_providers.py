"""The LLM judge against a mock of each provider, as its docs and its users describe it."""

import json

import pytest

import ragtriage
from ragtriage.base.errors import UserError
from ragtriage.config.composing import load_settings, parse_overrides, presets
from tests.helpers import CHUNKS, one, sample, score
from tests.scripted import Raw, by_overlap, completion, error

pytestmark = pytest.mark.usefixtures("quick_retries")
ITEMS = [
    {
        "question": f"Who designed the Tessel Dam in {1950 + n}?",
        "contexts": list(CHUNKS),
        "answer": f"Marta Oyelaran designed the Tessel Dam. Wolves built number {n}.",
    }
    for n in range(6)
]
REQUESTS = 5 * len(ITEMS)


def form(request):
    return request.body.get("response_format", {}).get("type")


def has_bounds(request):
    return "maxItems" in json.dumps(request.body.get("response_format"))


def verdict(request):
    return json.dumps(by_overlap(request))


def openai(request):
    if "max_tokens" in request.body:
        return error(400, "Use 'max_completion_tokens' instead.", param="max_tokens")
    if "temperature" in request.body and request.body.get("reasoning_effort") != "none":
        return error(400, "'temperature' needs a reasoning_effort of none.", param="temperature")
    return None


def older_openai(request):
    said = "Unrecognized request argument supplied: reasoning_effort"
    return error(400, said) if "reasoning_effort" in request.body else None


def azure(request):
    said = "Invalid schema for response_format 'verdict': 'minItems' is not permitted."
    return error(400, said, param="response_format") if has_bounds(request) else None


def gemini(request):
    if request.kind == "claims" and has_bounds(request):
        return Raw(
            400, [{"error": {"code": 400, "message": "Request contains an invalid argument."}}]
        )
    reply = completion(verdict(request))
    reply.body["usage"]["total_tokens"] += 40
    return reply


def anthropic(request):
    """It never sees the schema, so the prompt alone must give the reply's shape."""
    if form(request) == "json_object":
        return error(400, "response_format.type: Input should be 'json_schema'")
    return error(400, "'maxItems' is not supported") if has_bounds(request) else in_words(request)


def deepseek(request):
    if form(request) == "json_schema":
        return error(400, "This response_format type is unavailable now")
    assert "JSON" in request.body["messages"][0]["content"]
    return in_words(request)


def in_words(request):
    shape = request.body["messages"][0]["content"].splitlines()[-1]
    is_shown = all(f'"{key}":' in shape for key in by_overlap(request))
    return f"Here it is:\n```json\n{verdict(request)}\n```" if is_shown else "In what form?"


def openrouter(request):
    wrapped = {"code": 400, "message": "Provider returned error", "metadata": {"raw": "No bounds."}}
    return Raw(200, {"error": wrapped}) if has_bounds(request) else None


def ollama(request):
    if request.body.get("reasoning_effort") != "none":
        return completion("", "length", reasoning="Let me think.")
    return None


def lmstudio(request):
    return completion("", reasoning_content=verdict(request))


def bedrock(request):
    return f'<reasoning>Perhaps {{"aspects": ["no"]}}</reasoning>{verdict(request)}'


def takes_no_extras(request):
    return (
        error(400, "Bad request.")
        if request.body.keys() & {"response_format", "reasoning_effort"}
        else None
    )


def evaluated(server, preset="openai", items=ITEMS, **settings):
    return ragtriage.evaluate(items, overrides=server.overrides(**settings) | {"judge": preset})


def stored(run, folder):
    return json.loads((run.save(folder / "run") / "run.json").read_text())


@pytest.mark.parametrize(
    ("preset", "provider", "last_form"),
    [
        ("openai", openai, "json_schema"),
        ("openai", older_openai, "json_schema"),
        ("azure", azure, "json_schema"),
        ("gemini", gemini, "json_schema"),
        ("anthropic", anthropic, "json_schema"),
        ("openai", deepseek, "json_object"),
        ("openrouter", openrouter, "json_schema"),
        ("ollama", ollama, "json_schema"),
        ("lmstudio", lmstudio, "json_schema"),
        ("openai", bedrock, "json_schema"),
        ("vllm", takes_no_extras, None),
    ],
)
def test_a_provider_gives_the_scores_that_a_plain_server_does(server, preset, provider, last_form):
    plain = evaluated(server, preset, replicate=1).scores
    server.script, server.requests = provider, []
    run = evaluated(server, preset, concurrency=4)
    assert run.scores["score"].equals(plain["score"]) and not plain["score"].null_count()
    assert form(server.requests[-1]) == last_form
    assert REQUESTS <= len(server.requests) <= REQUESTS + 10


def test_run_json_records_what_was_sent_even_from_the_cache(server, tmp_path):
    server.script = openai
    for _ in range(2):
        run = evaluated(server, reasoning_effort="low", **{"extra_body.seed": 7})
        judge = stored(run, tmp_path)["judge"]
        assert (judge["temperature"], judge["reasoning_effort"]) == (None, "low")
        sent = {"model": "scripted", "reasoning_effort": "low", "response_format": "json_schema"}
        assert judge["sent"] == [sent | {"seed": 7, "calls": REQUESTS}]
    assert stored(evaluated(server), tmp_path)["judge"]["temperature"] == 0


def test_thinking_that_is_only_in_the_total_is_paid_for(server, tmp_path):
    server.script = gemini
    run = evaluated(server, "gemini", **{"price.input": 0, "price.output": 1e6})
    spent = stored(run, tmp_path)["totals"]["spent"]
    assert (spent["requests"], spent["reasoning_tokens"]) == (REQUESTS, 40 * REQUESTS)
    assert spent["cost"] == 50 * REQUESTS


def test_effort_and_extra_body_are_in_the_caches_key(server):
    changes = [{}, {"reasoning_effort": "high"}, {"reasoning_effort": None}, {"extra_body.a.b": 1}]
    for change in [*changes, *changes]:
        one("clarity", server.overrides(**change))
    assert len(server.requests) == len(changes)
    assert server.requests[-1].body["a"] == {"b": 1}


def test_extra_body_is_typed_in_either_way_and_holds_no_key():
    for typed in ("judge.extra_body={a:{b:false}}", "+judge.extra_body.a.b=false"):
        settings = load_settings(parse_overrides(["judge=vllm", typed]))
        assert settings.judge.extra_body == {"a": {"b": False}}
    with pytest.raises(UserError, match="cannot hold a key") as refused:
        load_settings({"judge": "openai", "judge.extra_body": {"auth": {"api_key": "sk-123456"}}})
    assert "sk-123456" not in str(refused.value)


@pytest.mark.parametrize("name", ["openai", "anthropic", "gemini", "openrouter", "lmstudio"])
def test_a_generator_reaches_each_provider_as_its_judge_does(name):
    assert name in presets("generator")
    settings = load_settings({"judge": name, "generator": name})
    same = {"model", "base_url", "api_key_env", "temperature", "reasoning_effort"}
    assert settings.generator.model_dump(include=same) == settings.judge.model_dump(include=same)


def test_a_cap_that_is_cut_draws_a_warning(server, caplog):
    evaluated(server, "ollama", ITEMS[:1], max_tokens=8000)
    assert "cut from 8,000 to 1,365" in caplog.text


def test_a_cap_fits_its_reply_and_grows_for_a_model_that_thinks(server):
    score([sample()], overrides=server.overrides())
    assert max(request.body["max_tokens"] for request in server.requests) < 400

    def thinks(request):
        return completion("<think>Well", "length") if request.body["max_tokens"] < 4096 else None

    server.script, server.requests = thinks, []
    assert not evaluated(server, concurrency=1).scores["score"].null_count()
    assert len(server.requests) == REQUESTS + 1


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (completion("", "length", reasoning="Hm."), "judge.reasoning_effort=none"),
        (completion("I would rather chat."), "No reply of the judge is usable"),
        (error(400, "Bad request."), "refuses every request"),
        (error(403, "Your input was flagged by moderation."), "refuses every request"),
        (error(403, "Forbidden."), "api_key_env"),
        (Raw(200, {"error": {"code": 402, "message": "Out of funds."}}), "Add credit"),
    ],
)
def test_a_run_in_which_nothing_works_stops_soon(server, reply, advice):
    server.script = lambda request: reply
    items = [sample(str(n), answer=f"Answer number {n}.") for n in range(100)]
    with pytest.raises(UserError, match=advice):
        score(items, ["clarity"], server.overrides(concurrency=1))
    assert len(server.requests) <= 32


@pytest.mark.parametrize(
    "refusal",
    [
        error(403, "This model requires moderation.", metadata={"flagged_input": "Wolves"}),
        error(403, "Not allowed."),
        error(400, "Cannot process: 'It says invalid API key. The temperature is low.'"),
        completion(None, "content_filter: PROHIBITED_CONTENT"),
        Raw(200, {"choices": [{"error": {"code": 403, "message": "Flagged."}, "message": {}}]}),
        error(500, "Oops."),
    ],
)
def test_one_items_refusal_costs_that_item_in_every_run(server, refusal):
    odd = ITEMS[0] | {"id": "odd", "answer": "It says invalid API key. The temperature is low."}
    server.script = lambda request: refusal if "invalid API key" in request.user else None
    for _ in range(2):
        scores = evaluated(server, items=[*ITEMS[1:], odd, ITEMS[0]], concurrency=2).scores
        assert set(scores.filter(status="error")["id"]) == {"odd"}
    others = [request for request in server.requests if "invalid API key" not in request.user]
    assert all(has_bounds(request) and "temperature" in request.body for request in others)


@pytest.mark.parametrize(
    "passing",
    [
        error(529, "Overloaded"),
        error(402, "Too many requests in flight for your credit.", {"Retry-After": "0"}),
        Raw(200, {"error": {"code": 502, "message": "Provider returned error"}}),
        Raw(200, completion("").body, cut=True),
        error(500, "Oops."),
    ],
)
def test_an_outage_costs_no_row(server, passing, caplog):
    server.script = lambda request: passing if 3 < len(server.requests) < 20 else None
    assert not evaluated(server, concurrency=1).scores["score"].null_count()
    assert ("slows down" if passing.status == 402 else "The run waits") in caplog.text


def test_a_stopped_run_says_what_it_spent_and_goes_on(server):
    broke = error(429, "No credit.", code="insufficient_quota")
    server.script = lambda request: broke if len(server.requests) > 3 else None
    spent = (
        "3 requests, with 300 prompt and 30 completion tokens, at a cost of 0.0009. Call it again"
    )
    with pytest.raises(UserError, match=spent):
        evaluated(server, concurrency=1, **{"price.input": 2, "price.output": 10})
    server.script, server.requests = lambda request: None, []
    evaluated(server)
    assert len(server.requests) == REQUESTS - 3


@pytest.mark.parametrize("metric", ["strict_faithfulness", "citation_recall"])
def test_requests_grow_as_the_sum_of_answer_and_sources(server, metric):
    counts = []
    for times in (1, 4):
        facts = [f"Grove {1000 + n} ripens during autumn." for n in range(200 * times)]
        said = [*facts[::-10], *(f"Wolves dug den {n}." for n in range(20 * times))]
        answer = " ".join(f"{sentence[:-1]} [1]." for sentence in said)
        server.requests = []
        row = one(
            metric, server.overrides(context_tokens=4096), answer=answer, contexts=[" ".join(facts)]
        )
        assert row["score"] == 0.5
        counts.append(len(server.requests))
    assert counts[1] <= 5 * counts[0]
