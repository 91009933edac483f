"""A loopback mock of OpenAI's chat and embeddings endpoints, where one word is one token."""

import argparse
import base64
import contextlib
import hashlib
import json
import re
import struct
import threading
import time
import uuid
from collections.abc import Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

CHAT_MODEL = "gpt-4o-mini-2024-07-18"
DIMENSIONS = 8

cached_prompts: set[str] = set()
cache_lock = threading.Lock()


def count_tokens(text: str) -> int:
    return len(text.split())


def embed(text: str, encoding: str | None) -> str | list[float]:
    vector = [byte / 128 - 1 for byte in hashlib.sha256(text.encode()).digest()[:DIMENSIONS]]
    if encoding == "base64":
        return base64.b64encode(struct.pack(f"<{DIMENSIONS}f", *vector)).decode()
    return vector


def embeddings(request: Json) -> Json:
    texts = [request["input"]] if isinstance(request["input"], str) else request["input"]
    tokens = sum(map(count_tokens, texts))
    data = [
        {"object": "embedding", "index": index, "embedding": embed(text, request.get("encoding_format"))}
        for index, text in enumerate(texts)
    ]
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    return {"object": "list", "model": request["model"], "data": data, "usage": usage}


def chat_usage(messages: list[Json], answer: str) -> Json:
    """A system prompt counts as cached from the second time that it is seen."""
    prompt = sum(count_tokens(message["content"]) for message in messages)
    system = "\n".join(message["content"] for message in messages if message["role"] == "system")
    with cache_lock:
        cached = count_tokens(system) if system in cached_prompts else 0
        cached_prompts.add(system)
    return {
        "prompt_tokens": prompt,
        "completion_tokens": count_tokens(answer),
        "total_tokens": prompt + count_tokens(answer),
        "prompt_tokens_details": {"cached_tokens": cached},
    }


def completion(request: Json) -> Json:
    """Answers by quoting and citing the first `[id] text` line of the last message."""
    passage = re.search(r"^(\[.+?\]) (.+)$", request["messages"][-1]["content"], re.MULTILINE)
    answer = f"{passage[2]} {passage[1]}" if passage else "The handbook does not say."
    return {
        "id": f"chatcmpl-{uuid.uuid4().hex}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": CHAT_MODEL,
        "choices": [{"index": 0, "message": {"role": "assistant", "content": answer}, "finish_reason": "stop"}],
        "usage": chat_usage(request["messages"], answer),
    }


def chunks(reply: Json, include_usage: bool) -> Iterator[Json]:
    head = reply | {"object": "chat.completion.chunk", "usage": None}
    words = re.findall(r"\s*\S+", reply["choices"][0]["message"]["content"])
    for delta in [{"role": "assistant", "content": ""}, *({"content": word} for word in words)]:
        yield head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield head | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}
    if include_usage:
        yield head | {"choices": [], "usage": reply["usage"]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        try:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path == "/v1/embeddings":
                self.send_json(embeddings(request))
            elif self.path != "/v1/chat/completions":
                self.send_json({"error": {"message": f"no such endpoint: {self.path}"}}, HTTPStatus.NOT_FOUND)
            elif request.get("stream"):
                options = request.get("stream_options") or {}
                self.send_events(chunks(completion(request), options.get("include_usage", False)))
            else:
                self.send_json(completion(request))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            self.send_json({"error": {"message": f"unsupported request: {error!r}"}}, HTTPStatus.BAD_REQUEST)

    def send_json(self, body: Json, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.begin(status, "application/json")
        self.wfile.write(json.dumps(body).encode())

    def send_events(self, events: Iterator[Json]) -> None:
        self.begin(HTTPStatus.OK, "text/event-stream")
        for event in events:
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")

    def begin(self, status: HTTPStatus, content_type: str) -> None:
        # HTTP/1.0 ends a body by closing the connection, so no length is needed.
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8099, help="0 picks a free port (default: %(default)s)")
    with ThreadingHTTPServer(("127.0.0.1", parser.parse_args().port), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()


if __name__ == "__main__":
    main()
