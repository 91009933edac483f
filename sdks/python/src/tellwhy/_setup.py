"""Starts and stops tracing for the process."""

import atexit
import multiprocessing.util
import os
import signal
import threading
import time
import weakref
from collections.abc import Callable
from typing import Any, Literal

from opentelemetry import context, trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, Span, SpanProcessor, TracerProvider

from . import _step, _streams
from ._client import Client
from ._console import Console
from ._context import experiment_of, follow_threads
from ._export import Export, LateEvent
from ._faults import quietly, warn_once
from ._limits import lift_limits
from ._outbox import Stats
from ._privacy import Privacy
from ._stamps import stamped

_EXIT_SECONDS = 3.0

_export: Export | None = None
_console: Console | None = None
_last_stats = Stats()
_server: tuple[str | None, str | None] | None = None  # the URL and the key of the last `init`
_joined: "weakref.WeakKeyDictionary[TracerProvider, bool]" = weakref.WeakKeyDictionary()  # whether we made it


def init(
    *,
    service: str | None = None,
    release: str | None = None,
    environment: str | None = None,
    url: str | None = None,
    key: str | None = None,
    capture: Literal["full", "hashes"] = "full",
    redact: Callable[[str], str] | None = None,
    max_chars: int = 8_000_000,
    console: bool = False,
    export: bool | None = None,
    threads: bool = True,
    sigterm: bool = True,
    tracer_provider: TracerProvider | None = None,
) -> None:
    """Starts tracing, on the provider that is there or on a new one. A second call replaces the first's settings."""
    global _export, _console, _server
    if capture not in ("full", "hashes"):
        raise ValueError(f'capture is "full" or "hashes", not {capture!r}')
    shutdown()
    _server = (url, key)
    if os.environ.get("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        return
    names = {"service.name": service, "service.version": release, "deployment.environment.name": environment}
    named = Resource(_step.as_attributes({**names, "capture": capture if capture == "hashes" else None}))
    provider = _join(tracer_provider, named, is_private=capture == "hashes" or redact is not None)
    if threads:
        follow_threads()
    if provider is None:
        return

    privacy = Privacy(capture == "hashes", redact, max_chars)
    exporters = {name.strip() for name in (os.environ.get("OTEL_TRACES_EXPORTER") or "otlp").lower().split(",")}
    if console or "console" in exporters:
        _console = Console(privacy)
    if export is None:
        export = bool(url) or (not console and "otlp" in exporters)
    if export:
        try:
            _export = Export(url, key, privacy, provider.resource, named)
        except (ImportError, ValueError) as error:
            hint = ". gRPC needs tellwhy[grpc]" if isinstance(error, ImportError) else ""
            warn_once(f"nothing will be sent: {error}{hint}")
    if _export and sigterm:
        _flush_on_sigterm()
    _flush_when_child_ends()


def flush(timeout: float = 10.0) -> bool:
    """Waits for what has ended to be sent. False if time ran out, or if any of it was dropped."""
    if _console:
        _console.flush()
    return _export.outbox.flush(timeout) if _export else True


@atexit.register
def shutdown(timeout: float = _EXIT_SECONDS) -> None:
    """Sends what it can in that time, and stops. It runs by itself at exit."""
    global _export, _console, _last_stats
    if _export or _console:
        _streams.abandon_all()
    export, console, _export, _console = _export, _console, None, None
    if console:
        console.flush()
    if export:
        export.close(timeout)
        _last_stats = export.outbox.stats()


def stats() -> Stats:
    return _export.outbox.stats() if _export else _last_stats


def default_client() -> Client:
    return Client(*_server) if _server else Client()


def ensure_started(client: Client) -> None:
    """An experiment's runs are traces, also in a test that never calls `init`."""
    if _server is None:
        init(url=client._url, key=client._key)


def send_event(name: str, trace_id: int, span_id: int, attributes: dict[str, Any]) -> None:
    if export := _export:
        export.put(LateEvent(name, time.time_ns(), trace_id, span_id, attributes))


def _join(given: TracerProvider | None, named: Resource, is_private: bool) -> TracerProvider | None:
    provider = given or trace.get_tracer_provider()
    if is_new := isinstance(provider, trace.ProxyTracerProvider):
        provider = TracerProvider(resource=Resource.create(named.attributes))
        trace.set_tracer_provider(provider)
    _step.use_provider(provider)
    if not isinstance(provider, TracerProvider):
        if is_private:
            raise ValueError(f"capture and redact cannot be applied to a {type(provider).__name__}")
        warn_once(f"a {type(provider).__name__} takes no processor, so spans go only where it sends them")
        return None
    if provider not in _joined:
        _joined[provider] = is_new
        lift_limits(provider)
        provider.add_span_processor(_Processor())
    if is_private and not _joined[provider]:
        warn_once("capture and redact apply to tellwhy's export, and not to the provider's other exporters")
    return provider


class _Processor(SpanProcessor):
    """A provider cannot drop a processor, so this one serves whichever settings are in force."""

    def on_start(self, span: Span, parent_context: context.Context | None = None) -> None:
        # On every span, since a part of a trace may be stored before its root arrives.
        if experiment_id := experiment_of(parent_context):
            span.set_attribute("tellwhy.experiment.id", experiment_id)
        if console := _console:
            console.started(span)

    @quietly
    def on_end(self, span: ReadableSpan) -> None:
        if console := _console:
            console.ended(span)
        if (export := _export) and span.context.trace_flags.sampled:
            export.put(stamped(span))

    def force_flush(self, timeout_millis: int = 30_000) -> bool:
        return flush(timeout_millis / 1000)

    def shutdown(self) -> None:
        shutdown()


def _flush_on_sigterm() -> None:
    """SIGTERM skips `atexit`. It is how a container is stopped, and uvicorn raises it again after its own clean-up."""
    # A pool waits for the workers that it terminates, and a Python handler cannot interrupt every wait of theirs.
    if threading.current_thread() is not threading.main_thread() or multiprocessing.current_process().daemon:
        return
    if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, _on_sigterm)


def _on_sigterm(number: int, _: object) -> None:
    # A later handler that calls this one decides for itself how the process ends.
    is_only_handler = signal.getsignal(number) is _on_sigterm
    if is_only_handler:
        signal.signal(number, signal.SIG_DFL)
    try:
        # The interrupted code may hold a lock that sending needs, so the wait is for another thread, and is bounded.
        last_flush = threading.Thread(target=_flush_before_death if is_only_handler else flush, daemon=True)
        last_flush.start()
        last_flush.join(_EXIT_SECONDS)
    finally:
        if is_only_handler:
            signal.raise_signal(number)


def _flush_before_death() -> None:
    # Not `shutdown`: the first process of a container survives the signal.
    _streams.abandon_all()
    flush()


def _after_fork() -> None:
    if signal.getsignal(signal.SIGTERM) is _on_sigterm:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # the child may be a pool's worker
    _streams.forget_all()
    if _export:
        _export.after_fork()
    if _console:
        _console.reset()


def _flush_when_child_ends(_: object = None) -> None:
    """A child that `multiprocessing` forked leaves without running `atexit`."""
    if multiprocessing.parent_process():
        multiprocessing.util.Finalize(None, shutdown, exitpriority=0)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
multiprocessing.util.register_after_fork(_after_fork, _flush_when_child_ends)
