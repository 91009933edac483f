"""Sends the generator's requests as an OTLP exporter does: each until it is acknowledged."""

import collections
import http.client
import struct
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pydoc_data.topics import topics

from programs import built

PROSE = " ".join(topics.values()).encode()
LATE_SECONDS = 5


@dataclass(frozen=True)
class Request:
    body: bytes
    spans: int
    input_tokens: int
    is_late: bool


@dataclass
class Sent:
    spans: int = 0
    input_tokens: int = 0
    bytes: int = 0
    # By status. 0 is no answer.
    refusals: collections.Counter[int] = field(default_factory=collections.Counter)


def requests(spans: int, *flags: str) -> Iterator[Request]:
    command = [built("bench-load"), str(spans), *flags]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, pipesize=1 << 20
    ) as generator:
        assert generator.stdin and generator.stdout
        generator.stdin.write(PROSE)
        generator.stdin.close()
        while head := generator.stdout.read(16):
            length, count, tokens, is_late = struct.unpack("<4I", head)
            yield Request(generator.stdout.read(length), count, tokens, bool(is_late))


def floor(spans: int) -> float:
    return float(
        subprocess.run(
            [built("bench-load"), str(spans), "--floor"], input=PROSE, capture_output=True, check=True
        ).stdout
    )


def post(port: int, request: Request) -> int:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request("POST", "/v1/traces", request.body, {"Content-Type": "application/x-protobuf"})
        reply = connection.getresponse()
        reply.read()
        if reply.getheader("Server") is None and reply.status in (429, 503):
            assert reply.getheader("Retry-After"), "a refusal without Retry-After"
        return reply.status
    except (OSError, http.client.HTTPException):
        return 0
    finally:
        connection.close()


def _with_late_roots(source: Iterable[Request]) -> Iterator[Request]:
    held: collections.deque[tuple[float, Request]] = collections.deque()
    for request in source:
        while held and held[0][0] <= time.monotonic():
            yield held.popleft()[1]
        if request.is_late:
            held.append((time.monotonic() + LATE_SECONDS, request))
        else:
            yield request
    for due, request in held:
        time.sleep(max(0, due - time.monotonic()))
        yield request


def send(source: Iterable[Request], port: Callable[[], int], senders: int = 4, rate: float | None = None) -> Sent:
    """`rate` is in spans a second. With none, it sends as fast as the server takes them."""
    sent, lock, queue, began, taken = Sent(), threading.Lock(), _with_late_roots(source), time.monotonic(), 0

    def work(_: int) -> None:
        nonlocal taken
        while True:
            with lock:
                if (request := next(queue, None)) is None:
                    return
                due, taken = began + (taken / rate if rate else 0), taken + request.spans
            time.sleep(max(0, due - time.monotonic()))
            while (status := post(port(), request)) != 200:
                assert status in (0, 429, 503), f"the server answered {status}"
                sent.refusals[status] += 1
                time.sleep(1 if status else 0.05)
            with lock:
                sent.spans += request.spans
                sent.input_tokens += request.input_tokens
                sent.bytes += len(request.body)

    with ThreadPoolExecutor(senders) as threads:
        list(threads.map(work, range(senders)))
    return sent
