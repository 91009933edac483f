"""Plays scenarios inside a set-up's process, and tells the recorder where each begins and ends."""

import json
import os
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from functools import partial
from http.client import HTTPConnection

from opentelemetry import _logs, trace
from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk._logs import LoggerProvider
from opentelemetry.sdk._logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from scenarios.story import SESSION_ID, USER_ID, Json

MOCK_URL = os.environ["MOCK_URL"]

# A scenario returns the documents that it retrieved, if any.
Scenario = Callable[[], list[str] | None]
Script = Callable[..., list[str] | None]
Suite = dict[str, Scenario]
Scope = Callable[[], AbstractContextManager[object]]


def suite(prefix: str, functions: Iterable[Script], *arguments: object) -> Suite:
    return {f"{prefix}-{each.__name__.replace('_', '-')}": partial(each, *arguments) for each in functions}


def bare(scenarios: Suite, *names: str) -> Suite:
    """Copies of some scenarios that run with no application span around them."""
    return {f"{name}-bare": scenarios[name] for name in names}


def twice(attempt: Callable[[], object]) -> None:
    """A retry by the application: the mock refuses the first attempt, and each library raises its own error."""
    with suppress(Exception):
        attempt()
        return
    attempt()


def export_with_otlp() -> None:
    tracing, logging = TracerProvider(), LoggerProvider()
    tracing.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    logging.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter()))
    trace.set_tracer_provider(tracing)
    _logs.set_logger_provider(logging)


def request_span() -> AbstractContextManager[object]:
    span: AbstractContextManager[object] = trace.get_tracer("travel-desk").start_as_current_span("request")
    return span


def play(
    scenarios: Suite,
    *,
    identify: Scope = nullcontext,
    request: Scope = request_span,
    session_id: str | None = SESSION_ID,
    user_id: str | None = USER_ID,
    settle_seconds: float = 0,
) -> None:
    """`identify` names the session and the user; `request` opens the application's own span."""
    for name, scenario in scenarios.items():
        tell("/begin", {"scenario": name})
        with identify(), nullcontext() if name.endswith("-bare") else request():
            documents = scenario()
        time.sleep(settle_seconds)
        for provider in (trace.get_tracer_provider(), _logs.get_logger_provider()):
            if hasattr(provider, "force_flush"):
                provider.force_flush()
        tell("/end", {"session_id": session_id, "user_id": user_id, "documents": documents or []})


def tell(path: str, body: Json) -> None:
    # Some libraries trace every HTTP client but this one.
    with closing(HTTPConnection(MOCK_URL.removeprefix("http://"))) as connection:
        connection.request("POST", path, json.dumps(body))
        connection.getresponse().read()
