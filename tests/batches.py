"""A stand-in for whatever runs a batch: a function for a folder, and a provider's service on loopback."""

import json
import re

from tests.scripted import Raw, Request, Server, _Handler, by_overlap, completion


def answered(content, script=lambda request: None):
    """The lines of replies, in another order than that of the requests."""
    replies = []
    for line in map(json.loads, content.splitlines()):
        request = Request(line["url"], line["body"], {}, 0)
        reply = script(request) or by_overlap(request)
        if not isinstance(reply, Raw):
            reply = completion(reply if isinstance(reply, str) else json.dumps(reply))
        response = {"status_code": reply.status, "body": reply.body}
        replies.append(
            json.dumps({"custom_id": line["custom_id"], "response": response, "error": None})
        )
    return "".join(f"{reply}\n" for reply in reversed(replies))


def answer(folder, script=lambda request: None):
    """It saves over the last round's replies, and returns how many requests there were."""
    content = b"".join(file.read_bytes() for file in folder.glob("requests*.jsonl"))
    (folder / "replies.jsonl").write_text(answered(content, script))
    return len(content.splitlines())


class Service(Server):
    """`fault(method, path)` may return a reply to send instead, after the call has taken effect."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _ServiceHandler
        self.files, self.batches = {}, []
        self.fault = lambda method, path: None
        self.ending = {"status": "completed"}

    def call(self, method, path, content):
        match method, *path.partition("?")[0].split("/")[2:]:
            case "POST", "files":
                lines = re.findall(rb'^\{"custom_id".*\n', content, re.M)
                return {"id": self._kept(b"".join(lines).decode()), "created_at": 1}
            case "GET", "files", id, "content":
                return self.files[id]
            case "POST", "batches":
                batch = {"id": str(len(self.batches)), "status": "validating", "created_at": 2}
                self.batches.append(batch | json.loads(content))
                return self.batches[-1]
            case "GET", "batches":
                return {"data": self.batches[::-1], "has_more": False}
            case "GET", "batches", id:
                return self._advanced(self.batches[int(id)])

    def _advanced(self, batch):
        if batch["status"] == "in_progress":
            replies = answered(self.files[batch["input_file_id"]].encode(), self.script)
            batch |= {"output_file_id": self._kept(replies)} | self.ending
        elif batch["status"] == "validating":
            batch["status"] = "in_progress"
        return batch

    def _kept(self, text):
        self.files[id := f"file-{len(self.files)}"] = text
        return id


class _ServiceHandler(_Handler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = self.server.call(self.command, self.path, content)
        self.reply(self.server.fault(self.command, self.path) or Raw(200, body))

    do_GET = do_POST
