"""The release build, and a server of it on a folder."""

import contextlib
import functools
import json
import os
import re
import subprocess
import threading
import time
import urllib.parse
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@functools.cache
def _folder() -> Path:
    """TELLWHY_BUILT names a folder that has both programs already."""
    if given := os.environ.get("TELLWHY_BUILT"):
        return Path(given)
    root = Path(__file__).parents[2]
    subprocess.run(["cargo", "build", "--release", "-p", "tellwhy", "-p", "tellwhy-bench-load"], cwd=root, check=True)
    metadata = subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version=1"], cwd=root)
    return Path(json.loads(metadata)["target_directory"]) / "release"


def built(name: str) -> str:
    return str(_folder() / name)


def fetch(url: str, body: Any = None) -> bytes:
    data = None if body is None else json.dumps(body).encode()
    with _DIRECT.open(urllib.request.Request(url, data, {"Content-Type": "application/json"}), timeout=300) as reply:
        return bytes(reply.read())


def anonymous_mb(process: int) -> float:
    found = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0


def bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


class Server:
    def __init__(self, data: Path, *flags: str) -> None:
        self.command = [built("tellwhy"), "--json", "--data", str(data)]
        began = time.monotonic()
        with data.with_suffix(".log").open("a") as log:
            serve = [*self.command, "serve", "--listen=127.0.0.1:0", "--grpc-listen=127.0.0.1:0", *flags]
            self.process = subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=log)
        assert self.process.stdout
        greeting = self.process.stdout.readline()
        assert greeting, data.with_suffix(".log").read_text()[-2000:]
        self.url: str = json.loads(greeting)["url"]
        self.port = int(self.url.rsplit(":", 1)[1])
        fetch(f"{self.url}/healthz")
        self.start_seconds = time.monotonic() - began

    def get(self, path: str, **query: Any) -> Any:
        return json.loads(fetch(f"{self.url}/api/v1/{path}?{urllib.parse.urlencode(query, doseq=True)}"))

    def sql(self, query: str) -> Any:
        return json.loads(fetch(f"{self.url}/api/v1/sql", {"sql": query, "limit": 1_000_000}))["rows"]

    def run(self, *arguments: str) -> Any:
        return json.loads(subprocess.check_output([*self.command, *arguments]))

    def metric(self, name: str) -> float:
        found = re.search(rf"^tellwhy_{name} (.+)$", fetch(f"{self.url}/metrics").decode(), re.MULTILINE)
        assert found, name
        return float(found[1])

    def totals(self) -> tuple[int, int]:
        """Spans and input tokens. Either is off if a span is lost or doubled."""
        [row] = self.sql("SELECT count(*) AS spans, coalesce(sum(input_tokens), 0) AS tokens FROM spans")
        return row["spans"], row["tokens"]

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()


@contextlib.contextmanager
def peak_of(server: Server) -> Iterator[list[float]]:
    peak, done = [0.0], threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            peak[0] = max(peak[0], anonymous_mb(server.process.pid))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()
