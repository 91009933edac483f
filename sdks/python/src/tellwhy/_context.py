"""Carries the current span to other threads and services."""

import functools
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from opentelemetry import context, propagate, trace


def trace_id() -> str | None:
    """The current trace's id, to keep for feedback."""
    current = trace.get_current_span().get_span_context()
    return trace.format_trace_id(current.trace_id) if current.is_valid else None


def headers() -> dict[str, str]:
    """The W3C headers with which another service continues this trace."""
    carrier: dict[str, str] = {}
    propagate.inject(carrier)
    return carrier


def continued(incoming: Mapping[str, str] | None) -> context.Context | None:
    """The caller's context, unless a web framework's instrumentor has continued it already."""
    if not incoming:
        return None
    caller = propagate.extract({name.lower(): value for name, value in incoming.items()}, context.get_current())
    return (
        None
        if trace.format_trace_id(trace.get_current_span(caller).get_span_context().trace_id) == trace_id()
        else caller
    )


def _carrying(function: Callable[..., Any]) -> Callable[..., Any]:
    carried = context.get_current()

    def run(*args: Any, **kwargs: Any) -> Any:
        token = context.attach(carried)
        try:
            return function(*args, **kwargs)
        finally:
            context.detach(token)

    return run


@functools.cache
def follow_threads() -> None:
    """A thread starts with no context. OpenTelemetry's instrumentor for this would pin the version of its SDK."""
    start, submit = threading.Thread.start, ThreadPoolExecutor.submit

    def start_inside(thread: threading.Thread) -> None:
        if context.get_current():
            vars(thread)["run"] = _carrying(thread.run)
        start(thread)

    def submit_inside(pool: ThreadPoolExecutor, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        task = _carrying(function)
        # A worker that starts now outlives this request, and belongs to none.
        token = context.attach(context.Context())
        try:
            return submit(pool, task, *args, **kwargs)
        finally:
            context.detach(token)

    threading.Thread.start = start_inside  # type: ignore[method-assign, assignment]
    ThreadPoolExecutor.submit = submit_inside  # type: ignore[method-assign, assignment]
