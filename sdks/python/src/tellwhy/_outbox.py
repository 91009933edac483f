"""A bounded queue, and the thread that sends it.

OpenTelemetry's batch processor has no bound in bytes, no count of what it loses, and a flush that ignores its timeout.
"""

import os
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ._faults import warn_once

_MAX_WAITING_CHARS = 32_000_000
_MAX_BATCH_CHARS = 1_000_000  # gRPC receivers take 4 MiB


@dataclass(frozen=True)
class Stats:
    """Counts of spans and of scores that were sent apart from them. `dropped` includes what the server rejected."""

    sent: int = 0
    dropped: int = 0
    waiting: int = 0


def _setting(name: str, default: int) -> int:
    value = os.environ.get(name, "").strip()
    return int(value) if value.isdecimal() and int(value) > 0 else default


class Outbox:
    def __init__(self, send: Callable[[list[Any]], int]) -> None:
        """`send` returns how many of a batch were taken."""
        self._send = send
        self._max_waiting = _setting("OTEL_BSP_MAX_QUEUE_SIZE", 16_384)
        self._max_batch = min(_setting("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", 512), self._max_waiting)
        self._delay = _setting("OTEL_BSP_SCHEDULE_DELAY", 1000) / 1000
        self.start()

    def start(self) -> None:
        """Also after a fork, where the thread is gone and what waits is the parent's to send."""
        self._changed = threading.Condition()
        self._queue: deque[tuple[Any, int]] = deque()
        self._chars = self._sent = self._dropped = 0
        self._admitted = self._done = self._due = 0  # places in the order of arrival
        self._closed = False
        threading.Thread(target=self._work, name="tellwhy-export", daemon=True).start()

    def put(self, record: Any, chars: int) -> None:
        with self._changed:
            is_full = len(self._queue) >= self._max_waiting or self._chars >= _MAX_WAITING_CHARS
            if not is_full and not self._closed:
                self._queue.append((record, chars))
                self._chars += chars
                self._admitted += 1
                if self._has_batch():
                    self._changed.notify_all()
                return
            self._dropped += 1
        warn_once("the export buffer is full, so spans are dropped; tellwhy.stats() counts them")

    def flush(self, timeout: float) -> bool:
        with self._changed:
            due = self._due = self._admitted
            dropped = self._dropped
            self._changed.notify_all()
            return self._changed.wait_for(lambda: self._done >= due, timeout) and self._dropped == dropped

    def close(self, timeout: float) -> None:
        self.flush(timeout)
        with self._changed:
            self._closed = True
            unsent, self._done = self._admitted - self._done, self._admitted
            self._dropped += unsent
            self._queue.clear()
            self._changed.notify_all()
        if unsent:
            warn_once(f"{unsent} spans could not be sent before shutdown")

    def stats(self) -> Stats:
        with self._changed:
            return Stats(self._sent, self._dropped, self._admitted - self._done)

    def _has_batch(self) -> bool:
        return len(self._queue) >= self._max_batch or self._chars >= _MAX_BATCH_CHARS

    def _work(self) -> None:
        while not self._closed:
            if batch := self._next_batch():
                self._count(len(batch), self._send(batch))

    def _next_batch(self) -> list[Any]:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._due > self._done or self._has_batch(), self._delay)
            batch: list[Any] = []
            taken = 0
            while self._queue and len(batch) < self._max_batch:
                # A large record goes alone, so that no other is lost if it is refused.
                if batch and taken + self._queue[0][1] > _MAX_BATCH_CHARS:
                    break
                record, chars = self._queue.popleft()
                batch.append(record)
                taken += chars
            self._chars -= taken
            return batch

    def _count(self, tried: int, sent: int) -> None:
        with self._changed:
            if not self._closed:
                self._done += tried
                self._sent += sent
                self._dropped += tried - sent
                self._changed.notify_all()
