"""Runs the user's function on what is left of an experiment, and sends the runs as they end."""

import contextlib
import itertools
import json
import queue
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from ._client import Client, route
from ._datasets import Item, dataset
from ._errors import ApiError
from ._trial import Trials

_SEND_SECONDS = 0.5
_BATCH_RUNS = 500
_BATCH_BYTES = 1 << 20
_RETRY_SECONDS = (0.5, 1, 2, 4, 8)


class Runner:
    def __init__(self, client: Client, experiment: dict[str, Any], progress: Callable[[int, int], None]) -> None:
        self._client, self._experiment, self._progress = client, experiment, progress
        self._path = route("experiments", experiment["id"], "runs")
        self._ended: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        self._unsent: list[dict[str, Any]] = []
        self._is_cancelled = False

    def run(self, trials: Trials, concurrency: int, stop: threading.Event) -> bool:
        """False if it was cancelled on the server, or by `stop`. Then it does not wait for the runs under way."""
        answered = self._answered()
        due = self._due(answered)
        done, total = len(answered), self._experiment["items"] * self._experiment["repeat"]
        self._client._ask("POST", self._path, json={"runs": []})  # opens a cancelled one again
        under_way, last_sent = 0, time.monotonic()
        try:
            while not self._is_cancelled and not stop.is_set():
                for trial in itertools.islice(due, concurrency - under_way):
                    # A pool's threads would keep the process alive after Ctrl-C.
                    threading.Thread(target=self._work, args=[trials, *trial], daemon=True).start()
                    under_way += 1
                if not under_way:
                    break
                if self._collect(_SEND_SECONDS):
                    under_way -= 1
                    done += 1
                    self._progress(done, total)
                if time.monotonic() - last_sent >= _SEND_SECONDS:
                    self._send(_RETRY_SECONDS)
                    last_sent = time.monotonic()
            self._send(_RETRY_SECONDS)
        except BaseException:
            # What has been paid for is kept, whatever stopped the rest.
            with contextlib.suppress(ApiError):
                self._send(())
            raise
        finally:
            trials.cancel()
        return not self._is_cancelled and not stop.is_set()

    def _work(self, trials: Trials, item: Item, repetition: int) -> None:
        self._ended.put(trials.run(item, repetition))

    def _collect(self, timeout: float) -> bool:
        try:
            self._unsent.append(self._ended.get(timeout=timeout))
        except queue.Empty:
            return False
        return True

    def _answered(self) -> set[tuple[str | None, int]]:
        answered: set[tuple[str | None, int]] = set()
        offset, more = 0, self._experiment["totals"]["runs"] > 0
        while more:
            page = self._client._ask("GET", self._path, params={"offset": offset, "limit": 200})
            for row in page["rows"]:
                answered |= {(row["item"]["id"], run["repetition"]) for run in row["runs"] if run["failure"] is None}
            offset, more = offset + 200, page["more"]
        return answered

    def _due(self, answered: set[tuple[str | None, int]]) -> Iterator[tuple[Item, int]]:
        planned = self._experiment
        items = dataset(planned["dataset"], planned["dataset_version"], split=planned["split"], client=self._client)
        for item in itertools.islice(items, planned["items"]):
            for repetition in range(1, planned["repeat"] + 1):
                if (item.id, repetition) not in answered:
                    yield item, repetition

    def _send(self, pauses: tuple[float, ...]) -> None:
        while self._unsent:
            sizes = itertools.accumulate(len(json.dumps(run)) for run in self._unsent[:_BATCH_RUNS])
            count = max(1, sum(size <= _BATCH_BYTES for size in sizes))
            reply = self._post(self._unsent[:count], pauses)
            del self._unsent[:count]
            self._is_cancelled |= reply.get("state") == "cancelled"

    def _post(self, runs: list[dict[str, Any]], pauses: tuple[float, ...]) -> dict[str, Any]:
        """A run takes the place of an earlier one, so sending it twice does no harm."""
        try:
            return self._client._ask("POST", self._path, json={"runs": runs})
        except ApiError as error:
            if not pauses or error.status not in (None, 429, 502, 503, 504):
                raise
        time.sleep(pauses[0])
        return self._post(runs, pauses[1:])
