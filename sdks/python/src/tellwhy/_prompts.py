"""Fetches prompts, and keeps them so that a request waits for the server only the first time."""

import asyncio
import hashlib
import math
import os
import threading
import time
import uuid
from collections.abc import Mapping
from typing import Any, NamedTuple

from ._client import Client, route
from ._context import current_session, trace_id
from ._errors import ApiError
from ._faults import warn_once
from ._setup import default_client
from ._version import PromptVersion

_FETCH_SECONDS = 10.0  # a slow answer still serves the requests that come later
_RETRY_SECONDS = 5.0


class _Label(NamedTuple):
    main: PromptVersion
    canary: PromptVersion | None
    share: float

    def version_for(self, session: str) -> PromptVersion:
        if self.canary is None:
            return self.main
        digest = hashlib.sha256(f"{self.main.name}:{self.canary.version}:{session}".encode(errors="replace")).digest()
        return self.canary if int.from_bytes(digest[:4]) < self.share * 2**32 else self.main


class _Entry:
    def __init__(self, client: Client, name: str, query: dict[str, Any]) -> None:
        self._client, self._name, self._query = client, name, query
        self.label: _Label | None = None
        self._error: ApiError | None = None
        self._tried = -math.inf
        self.after_fork()

    def after_fork(self) -> None:
        self._lock = threading.Lock()
        self._idle = threading.Event()
        self._idle.set()

    def must_wait(self, has_fallback: bool) -> bool:
        return self.label is None and (self._error is None or not has_fallback)

    def get(self, cache_seconds: float, timeout: float, has_fallback: bool) -> _Label | None:
        if self.must_wait(has_fallback):
            if not self._refresh(0).wait(timeout):
                self._fail(ApiError(f"no answer from {self._client._url} in {timeout} s"))
        elif self.label is None or "label" in self._query:  # a version never changes
            self._refresh(min(cache_seconds, _RETRY_SECONDS) if self._error else cache_seconds)
        if self.label is None and not has_fallback and (error := self._error):
            raise ApiError(f"the prompt {self._name} was not fetched, and has no fallback: {error}", error.status)
        return self.label

    def _refresh(self, max_age: float) -> threading.Event:
        """Gives an event that is set when no fetch is under way."""
        with self._lock:
            if self._idle.is_set() and time.monotonic() - self._tried >= max_age:
                self._idle = threading.Event()
                try:
                    threading.Thread(target=self._fetch, args=[self._idle], name="tellwhy-prompt", daemon=True).start()
                except RuntimeError as error:  # the interpreter is ending, or has no threads left
                    self._fail(ApiError(str(error)))
                    self._idle.set()
            return self._idle

    def _fetch(self, idle: threading.Event) -> None:
        try:
            reply = self._client._ask("GET", route("prompts", self._name), params=self._query, timeout=_FETCH_SECONDS)
            if reply["is_withheld"]:
                raise ApiError("this key may not read its text; use one with the role `app`", 403)
            canary = reply["canary"]
            asked_for = str(self._query.get("label") or self._query["version"]).lower()
            split = (PromptVersion._of_reply(canary, asked_for), canary["share"]) if canary else (None, 0)
            self.label = _Label(PromptVersion._of_reply(reply, asked_for), *split)
            self._error = None
        except Exception as error:
            self._fail(error if isinstance(error, ApiError) else ApiError(f"the answer is no prompt: {error!r}"))
        finally:
            self._tried = time.monotonic()
            idle.set()

    def _fail(self, error: ApiError) -> None:
        self._error = error
        # The words of a failed connection differ each time.
        warn_once(f"the prompt {self._name} was not fetched: {error if error.status else 'the server gave no answer'}")


_entries: dict[tuple[Any, ...], _Entry] = {}


def _entry(client: Client | None, name: str, label: str | None, version: int | None) -> _Entry:
    if label is not None and version is not None:
        raise ValueError("give a version or a label, and not both")
    client = client or default_client()
    query: dict[str, Any] = {"label": label or "production"} if version is None else {"version": version}
    key = (client._url, client._key, name, *query.items())
    return _entries.get(key) or _entries.setdefault(key, _Entry(client, name, query))


def prompt(
    name: str,
    label: str | None = None,
    *,
    version: int | None = None,
    fallback: Mapping[str, Any] | None = None,
    session: str | None = None,
    cache_seconds: float = 60.0,
    timeout: float = 2.0,
    client: Client | None = None,
) -> PromptVersion:
    """The version that a label, by default `production`, gives this session. Call it in each request.

    Until one has been fetched, it gives the `fallback`, or with none raises ApiError.
    """
    # A fallback's fault must show at once, and not in the first outage.
    spare = None if fallback is None else PromptVersion._of_fallback(name, fallback)
    fetched = _entry(client, name, label, version).get(cache_seconds, timeout, spare is not None)
    if fetched is None:
        assert spare
        return spare
    # Giving all traffic that has no session to one side would bias the canary's comparison.
    return fetched.version_for(session or current_session() or trace_id() or uuid.uuid4().hex)


async def prompt_async(name: str, label: str | None = None, **options: Any) -> PromptVersion:
    """`prompt`, with the wait for the first fetch off the event loop."""
    entry = _entry(options.get("client"), name, label, options.get("version"))
    if entry.must_wait(options.get("fallback") is not None):
        return await asyncio.to_thread(prompt, name, label, **options)
    return prompt(name, label, **options)


def _after_fork() -> None:
    for entry in _entries.values():
        entry.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
