"""Runs the binary that TELLWHY_BIN names, and small HTTP servers for it to talk to."""

import json
import os
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("TELLWHY_")}


class Tellwhy:
    """The command line, on one data folder or one server."""

    def __init__(self, place: Path | str) -> None:
        self.place = place
        self.command = [os.environ["TELLWHY_BIN"], "--data" if isinstance(place, Path) else "--url", str(place)]

    def attempt(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=120, check=False)

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        return subprocess.Popen([*self.command, *arguments], env=ENVIRONMENT, stdout=subprocess.PIPE, text=True)

    def __call__(self, *arguments: str | Path) -> Any:
        """Runs a command that must succeed, and returns its JSON."""
        done = self.attempt("--json", *arguments)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def sql(self, query: str) -> list[dict[str, Any]]:
        return list(self("sql", query)["rows"])

    def count(self, rows: str) -> int:
        return int(self.sql(f"SELECT count(*) AS n FROM {rows}")[0]["n"])

    def contents(self) -> dict[str, Any]:
        """All that an import could double or change."""
        return {
            "traces": self.sql("SELECT * FROM traces ORDER BY trace_id"),
            "spans": self.sql("SELECT trace_id, span_id, parent_span_id, name, cost_usd FROM spans ORDER BY 1, 2"),
            "scores": self.sql(
                "SELECT trace_id, scored_session, span_id, name, time, value, label, status FROM scores "
                "ORDER BY 1, 2, 3, 4, 5, 6, 7, 8"
            ),
        }

    def library(self) -> list[Any]:
        """The prompts and datasets, with their versions."""
        return [self("prompts"), self("datasets")]

    @contextmanager
    def serving(self) -> Iterator["Tellwhy"]:
        with self.start("--json", "serve", "--listen", "127.0.0.1:0", "--grpc-listen", "127.0.0.1:0") as server:
            try:
                assert server.stdout is not None
                yield Tellwhy(json.loads(server.stdout.readline())["url"])
            finally:
                server.kill()


@dataclass
class Request:
    method: str
    path: str
    query: list[tuple[str, str]]
    headers: dict[str, str]
    body: bytes


@dataclass
class Reply:
    """A body that is not bytes is sent as JSON."""

    body: Any
    status: int = 200
    headers: dict[str, str] = field(default_factory=lambda: {"content-type": "application/json"})


@contextmanager
def http_server(answer: Callable[[Request], Reply | None]) -> Iterator[str]:
    """Serves on loopback, and yields the URL. Where `answer` gives None, the connection is dropped."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            url = urlsplit(self.path)
            headers = {name.lower(): value for name, value in self.headers.items()}
            sent = self.rfile.read(int(headers.get("content-length", 0)))
            reply = answer(Request(self.command, url.path, parse_qsl(url.query), headers, sent))
            if reply is None:
                return
            body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            self.send_response(reply.status)
            for name, value in (reply.headers | {"content-length": str(len(body))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
