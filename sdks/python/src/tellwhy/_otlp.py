"""OpenTelemetry's exporters, pointed by our settings or else by its own variables."""

import functools
import importlib
import os
from types import ModuleType
from typing import Any, Literal

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.util.re import parse_env_headers


@functools.cache
def _module(stable: str, experimental: str) -> ModuleType:
    """The modules for logs lost their underscore in OpenTelemetry 1.46."""
    try:
        return importlib.import_module(stable)
    except ModuleNotFoundError:
        return importlib.import_module(experimental)


def _variable(signal: str, name: str) -> str:
    return os.environ.get(f"OTEL_EXPORTER_OTLP_{signal.upper()}_{name}") or os.environ.get(
        f"OTEL_EXPORTER_OTLP_{name}", ""
    )


def exporter(signal: Literal["traces", "logs"], url: str | None, key: str | None) -> Any:
    url = url or os.environ.get("TELLWHY_URL")
    headers = dict(parse_env_headers(_variable(signal, "HEADERS"), liberal=True))
    # Headers of its own mean that the endpoint may be another vendor's, who must not get a key meant for the commands.
    if key := key or (os.environ.get("TELLWHY_KEY") if url or not headers else None):
        headers["authorization"] = f"Bearer {key}"
    is_grpc = not url and _variable(signal, "PROTOCOL").strip() == "grpc"
    package = f"opentelemetry.exporter.otlp.proto.{'grpc' if is_grpc else 'http'}"
    if signal == "traces":
        make = importlib.import_module(f"{package}.trace_exporter").OTLPSpanExporter
    else:
        make = _module(f"{package}.log_exporter", f"{package}._log_exporter").OTLPLogExporter
    return make(endpoint=f"{url.rstrip('/')}/v1/{signal}" if url else None, headers=headers)


def log_record(
    name: str, time: int, trace_id: int, span_id: int, attributes: dict[str, Any], resource: Resource
) -> Any:
    record = _module("opentelemetry.logs", "opentelemetry._logs").LogRecord(
        timestamp=time, event_name=name, attributes=attributes
    )
    record.trace_id, record.span_id = trace_id, span_id
    sdk = _module("opentelemetry.sdk.logs", "opentelemetry.sdk._logs")
    return sdk.ReadableLogRecord(record, resource, InstrumentationScope("tellwhy"))
