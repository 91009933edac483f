"""One loopback server: the OTLP receiver, the mock providers, and `/begin` and `/end` around each scenario."""

import gzip
import json
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from mocks import anthropic, gemini, openai_chat, openai_embeddings, openai_responses, pinecone
from mocks.model import Call, Json, Model, Reply

FIRST_CHUNK_DELAY = 0.05
CHUNK_DELAY = 0.01

OTLP_ROUTES = {"/v1/traces": "traces", "/v1/logs": "logs", "/api/public/otel/v1/traces": "traces"}
PROVIDER_ROUTES: dict[str, Callable[[Model, Json], Reply]] = {
    r"/v1/chat/completions": openai_chat.reply,
    r"/v1/responses": openai_responses.reply,
    r"/v1/embeddings": openai_embeddings.reply,
    r"/v1/messages": anthropic.reply,
    r"/v1beta/models/(?P<model>.+):(?P<method>generateContent|streamGenerateContent)": gemini.reply,
    r"/query": pinecone.reply,
}


@dataclass
class Recording:
    scenario: str
    model: Model
    exports: list[tuple[str, bytes]] = field(default_factory=list)
    requests: list[Json] = field(default_factory=list)
    application: Json = field(default_factory=dict)

    @property
    def calls(self) -> list[Call]:
        return self.model.calls

    def served(self) -> Json:
        return {"calls": [asdict(call) for call in self.calls], **self.application}


class Server(ThreadingHTTPServer):
    def __init__(self, setup: str) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.setup = setup
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.recordings: list[Recording] = []
        self.refused: set[str] = set()
        # Keeps requests in the order of their calls when several arrive at once.
        self.answering = threading.Lock()


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_POST(self) -> None:
        path, body = self.path.partition("?")[0], self.read_body()
        recordings = self.server.recordings
        if path == "/begin":
            scenario = json.loads(body)["scenario"]
            recordings.append(Recording(scenario, Model(self.server.setup, scenario)))
            return self.send_reply(Reply({}))
        if path == "/end":
            recordings[-1].application = json.loads(body)
            return self.send_reply(Reply({}))
        if signal := OTLP_ROUTES.get(path):
            content_type = self.headers["Content-Type"]
            is_json = "json" in content_type
            recordings[-1].exports.append((f"{signal}.{'json' if is_json else 'pb'}", body))
            return self.send_bytes(200, content_type, b"{}" if is_json else b"")
        for pattern, reply in PROVIDER_ROUTES.items():
            if match := re.fullmatch(pattern, path):
                recording = recordings[-1]
                with self.server.answering:
                    answer = reply(recording.model, json.loads(body) | match.groupdict())
                    # A vector store's query is no model call.
                    if len(recording.calls) > len(recording.requests):
                        recording.requests.append({"path": path, "body": json.loads(body)})
                return self.send_reply(answer)
        self.refuse()

    def refuse(self) -> None:
        self.server.refused.add(f"{self.command} {self.path}")
        self.send_bytes(404, "application/json", b'{"error": "not found"}')

    do_CONNECT = do_GET = refuse

    def read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") == "chunked":
            body = b""
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size)
                self.rfile.readline()
            self.rfile.readline()
        else:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body

    def send_reply(self, reply: Reply) -> None:
        if isinstance(reply.body, dict):
            time.sleep(CHUNK_DELAY)
            return self.send_bytes(reply.status, "application/json", json.dumps(reply.body).encode())
        self.send_response(reply.status)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        time.sleep(FIRST_CHUNK_DELAY)
        for event in reply.body:
            name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
            data = event if isinstance(event, str) else json.dumps(event)
            self.wfile.write(f"{name}data: {data}\n\n".encode())
            time.sleep(CHUNK_DELAY)

    def send_bytes(self, status: int, content_type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serve(setup: str) -> Iterator[Server]:
    with Server(setup) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
