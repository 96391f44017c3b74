"""An OpenAI-compatible server on loopback whose replies a test can script.

Left alone it judges by word overlap, which is exact and needs no model.
"""

import json
import re
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A whole HTTP reply. With `cut`, the connection closes half way through it."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)
    cut: bool = False


@dataclass
class Request:
    path: str
    body: dict
    headers: dict
    at: float

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def kind(self):
        """Read from the instructions, since a server that takes no schema sees nothing else."""
        if "messages" not in self.body:
            return "embedding"
        marks = {
            "aspects": '{"aspects"',
            "chunks": '"support":',
            "answer": '"stance":',
            "clarity": '"clarity":',
            "claims": '"sentences":',
            "citations": '"checks":',
            "rules": '"rules":',
            "useful": '"useful":',
            "questions": '"questions":',
            "writing": '"Start from"',
            "stands_alone": '"stands_alone":',
            "supported": '{"reason":"...","supported":',
            "unanswered": '"answered":',
        }
        system = self.body["messages"][0]["content"]
        if '"properties"' in system:
            return "ragas"
        return next((kind for kind, mark in marks.items() if mark in system), "other")

    def lines(self, mark):
        return re.findall(rf"^{mark} (.*)$", self.user, re.M)


def error(status, message, headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


def completion(content, finish="stop", prompt_tokens=100, **message):
    choice = {"index": 0, "finish_reason": finish}
    choice["message"] = {"role": "assistant", "content": content, **message}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 10}
    usage["total_tokens"] = prompt_tokens + 10
    head = {"id": "scripted", "object": "chat.completion", "created": 0, "model": "scripted"}
    return Raw(200, {**head, "choices": [choice], "usage": usage})


def stalling(server, count, released):
    """A script that holds every request from the count-th on, until an event is set."""

    def script(request):
        if len(server.requests) >= count:
            released.wait(90)

    return script


def words(text):
    return set(re.findall(r"\w{4,}|\d+", text.lower()))


def overlap(wanted, text):
    return len(words(wanted) & words(text)) / max(len(words(wanted)), 1)


def best(wanted, sentences, least=0.3):
    shares = [overlap(wanted, sentence) for sentence in sentences]
    return shares.index(max(shares)) + 1 if shares and max(shares) >= least else 0


def by_overlap(request):
    if request.kind == "embedding":
        return Raw(200, _embeddings(request.body["input"]))
    shown = request.user.partition("\n\nYour last reply")[0]
    numbered, aspects = request.lines(r"\[\d+\]"), request.lines(r"\d+\.")
    question = "".join(request.lines("Question:"))
    topic = " ".join(request.lines("User:")[-1:])
    chunks = re.split(r"^Chunk \d+$", shown, flags=re.M)[1:]
    match request.kind:
        case "aspects":
            return {
                "aspects": (question if words(question) else f"{question} {topic}").split(", and ")[
                    :5
                ]
            }
        case "chunks":
            relevance = [
                9 if overlap(question if words(question) else topic, chunk) >= 0.3 else 1
                for chunk in chunks
            ]
            return {"relevance": relevance, "support": [best(a, numbered) for a in aspects]}
        case "answer":
            addressed = [best(aspect, numbered) for aspect in aspects]
            stance = "answers" if any(addressed) else "off_topic"
            asks_back = all(line.endswith("?") for line in numbered)
            stance = "asks_back" if asks_back else stance
            return {
                "reason": "By overlap.",
                "stance": "declines" if "cannot" in numbered[0] else stance,
                "relevance": 9 if any(addressed) or asks_back else 1,
                "addressed": addressed,
                "off_topic": [],
            }
        case "clarity":
            return {"reason": "By length.", "clarity": 7 + len(shown) % 4, "suggestions": []}
        case "claims":
            return by_sentence([[_claim(text, numbered)] for text in request.lines(r"S\d+:")])
        case "citations":
            checks = enumerate(request.lines(r"C\d+:"), 1)
            return {"checks": [{"number": n, **_check(line, chunks)} for n, line in checks]}
        case "rules":
            rules = enumerate(request.lines(r"R\d+:"), 1)
            return {"rules": [{"number": n, **_ruling(rule, numbered)} for n, rule in rules]}
        case "useful":
            reference = "".join(request.lines("Reference:"))
            return {"useful": [overlap(reference, chunk) >= 0.5 for chunk in chunks]}
        case "questions":
            return {"questions": [request.user.removeprefix("Answer:\n")] * 3}
        case "writing":
            return _written(request, numbered)
        case "stands_alone":
            return {"reason": "By its words.", "stands_alone": bool(words(question))}
        case "supported":
            share = overlap("".join(request.lines("Reference:")), " ".join(numbered))
            return {"reason": "By overlap.", "supported": share >= 0.9}
        case "unanswered":
            return {"reason": "By overlap.", "answered": bool(best(question, numbered, 0.8))}
    return _for_ragas(request) if "response_format" in request.body else request.user


def _written(request, numbered):
    """A question quotes how its line starts, and its reference is that line."""
    kind = re.search(r"^Kind: (\w+)$", request.body["messages"][0]["content"], re.M)[1]
    lines = dict(enumerate(map(_own_words, numbered), 1))
    focus = int(request.lines("Start from:")[0].strip("[]"))
    other = len(lines) if kind == "two_documents" else focus % len(lines) + 1
    topic, second = (
        " ".join(re.findall(r"[^\W\d]+", lines[number].lower())[:6]) for number in (focus, other)
    )
    reply = {"question": f"What about {topic}?"}
    one = {"reference": lines[focus], "evidence": [focus]}
    both = {
        "question": f"What about {topic}, and what about {second}?",
        "reference": f"{lines[focus]} {lines[other]}",
    }
    earlier = {"earlier_question": f"What about {second}?", "earlier_answer": lines[other]}
    return (
        reply
        | {
            "lookup": one,
            "keywords": one | {"question": " ".join(re.findall(r"\w{4,}", topic)) or topic},
            "two_parts": both | {"evidence": [focus, other]},
            "two_documents": both | {"evidence": [focus], "second_evidence": [other]},
            "follow_up": one | earlier | {"question": f"And {topic}?"},
            "unanswerable": {"question": f"Which mayor decided that {topic}?", "search": "mayor"},
        }[kind]
    )


def _for_ragas(request):
    """RAGAS puts the schema in its system message, and its input as JSON at the end of the prompt."""
    system, prompt = (message["content"] for message in request.body["messages"][:2])
    schema = json.JSONDecoder().raw_decode(system, system.index("{"))[0]
    given = json.JSONDecoder().raw_decode(
        prompt, prompt.index("{", prompt.lower().rindex("input: {"))
    )[0]
    text = given.get("response") or given.get("answer") or ""
    parts = [part for part in re.split(r"(?<=[.!?])\s+", text) if part]

    def found(claim):
        return int(overlap(claim, given["context"]) > 0.9)

    match schema["title"]:
        case "StatementGeneratorOutput":
            return {"statements": parts}
        case "ClaimDecompositionOutput":
            return {"claims": parts}
        case "NLIStatementOutput":
            return {
                "statements": [
                    {"statement": s, "reason": "", "verdict": found(s)} for s in given["statements"]
                ]
            }
        case "ContextRecallOutput":
            return {
                "classifications": [
                    {"statement": s, "reason": "", "attributed": found(s)} for s in parts
                ]
            }
        case "ContextPrecisionOutput":
            return {"reason": "", "verdict": found(text)}
        case "AnswerRelevanceOutput":
            return {"question": text[:100], "noncommittal": 0}
    return {"rating": round(2 * overlap(text or given["user_input"], given["context"]))}


def by_sentence(claims):
    return {"sentences": [{"number": n, "claims": own} for n, own in enumerate(claims, 1)]}


def _own_words(line):
    """Without the bracket that tells its place, its list number and its citation marks."""
    place = (
        r"^\((?:heading|code|table \w+|field|list item|footnote \S+)(?: \w+ “.*?”)*\) (?:\d+\. )?"
    )
    marks = r" ?(?:\[\^?[\w., -]+\]|\(Sources? [\d, and]+\))"
    own = re.sub(place, "", line)
    return own if line.startswith("(code)") else re.sub(marks, "", own)


def _check(line, chunks):
    cites, _, line = line.partition(") ")
    cited = "\n".join(chunks[int(number) - 1] for number in re.findall(r"\d+", cites))
    lines = re.findall(r"^\[(\d+)\] (.*)$", cited, re.M)
    text = _own_words(line)
    if line.startswith("(heading)") or text.endswith((":", "?")) or "cannot" in text:
        return {"evidence": [], "verdict": "no_claim"}
    share = overlap(text, " ".join(said for _, said in lines))
    found = best(text, [said for _, said in lines])
    verdict = "supported" if share >= 0.99 else "partial" if share >= 0.3 else "unsupported"
    return {"evidence": [int(lines[found - 1][0])] if found else [], "verdict": verdict}


def _ruling(rule, lines):
    """A rule with "never" is broken by a line that has the rule's last word."""
    last = re.findall(r"\w+", rule.lower())[-1]
    broken = next(
        (n for n, line in enumerate(lines, 1) if "never" in rule and last in line.lower()), 0
    )
    return {"reason": "By overlap.", "sentence": broken, "verdict": "fail" if broken else "pass"}


def _claim(text, sources):
    only_leads = text.startswith("(heading)") or _own_words(text).endswith((":", "?"))
    text = _own_words(text)
    found = best(text, sources, least=0.99)
    verdict = "supported" if found else "no_claim" if only_leads else "unsupported"
    verdict = "declines" if "cannot" in text else verdict
    return {
        "claim": text[:80],
        "evidence": [found] if found else [],
        "reason": "",
        "verdict": verdict,
    }


def _embeddings(texts):
    data = []
    for index, text in enumerate([texts] if isinstance(texts, str) else texts):
        vector = [0.0] * 255 + [1e-6]
        for word in words(str(text)):
            vector[zlib.crc32(word.encode()) % 255] += 1.0
        data.append({"object": "embedding", "index": index, "embedding": vector})
    return {"object": "list", "data": data, "usage": {"prompt_tokens": 5, "total_tokens": 5}}


class Server(ThreadingHTTPServer):
    """`script(request)` returns a verdict, a message's text, a Raw, or None for the default."""

    request_queue_size = 256

    def __init__(self, delay=0.0, keep=True):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = lambda request: None
        self.delay, self.keep = delay, keep
        self.requests = []
        self.active = self.most_active = 0
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.socket.close()

    def handle_error(self, request, client_address):
        """Clients that time out or are killed hang up, and tests mean them to."""

    def overrides(self, **more):
        base = {"base_url": self.url, "model": "scripted", "api_key_env": None, **more}
        return {"judge": "openai", **{f"judge.{key}": value for key, value in base.items()}}

    def arguments(self, **more):
        pairs = self.overrides(**more).items()
        return [f"{key}={'null' if value is None else value}" for key, value in pairs]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, body, headers, time.monotonic())
        with server.lock:
            if server.keep:
                server.requests.append(request)
            server.active += 1
            server.most_active = max(server.most_active, server.active)
        try:
            time.sleep(server.delay)
            reply = server.script(request)
            reply = by_overlap(request) if reply is None else reply
        finally:
            with server.lock:
                server.active -= 1
        if not isinstance(reply, Raw):
            reply = completion(reply if isinstance(reply, str) else json.dumps(reply))
        self.reply(reply)

    def reply(self, reply):
        payload = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload[: len(payload) // 2] if reply.cut else payload)
        self.close_connection = reply.cut

    def log_message(self, *_):
        pass
