"""Carries the current span, session and experiment to other threads, and the span to other services."""

import functools
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast

from opentelemetry import context, propagate, trace

_SESSION = context.create_key("tellwhy.session")
_EXPERIMENT = context.create_key("tellwhy.experiment")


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


def in_session(session: str | None, parent: context.Context | None) -> context.Context | None:
    return parent if session is None else context.set_value(_SESSION, str(session), parent)


def current_session() -> str | None:
    return cast(str | None, context.get_value(_SESSION))


def in_experiment(experiment_id: str) -> context.Context:
    """With no span in it, so that the next one begins a trace."""
    return context.set_value(_EXPERIMENT, experiment_id, context.Context())


def experiment_of(parent: context.Context | None) -> str | None:
    return cast(str | None, context.get_value(_EXPERIMENT, parent) or context.get_value(_EXPERIMENT))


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
