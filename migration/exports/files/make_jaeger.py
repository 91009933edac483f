"""Runs the `jaeger-all-in-one` at the given path, sends it the story, and writes its reply into otel/."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
from openinference_spans import all_spans
from opentelemetry.attributes import BoundedAttributes
from opentelemetry.exporter.jaeger.thrift import JaegerExporter
from opentelemetry.sdk.trace import Event, ReadableSpan
from opentelemetry.sdk.util import BoundedList

FOLDER = Path(__file__).parent / "otel"
JAEGER_LISTENERS = [
    "admin.http.host-port",
    "collector.grpc-server.host-port",
    "collector.http-server.host-port",
    "http-server.host-port",
    "processor.jaeger-binary.server-host-port",
    "processor.jaeger-compact.server-host-port",
    "processor.zipkin-compact.server-host-port",
    "query.grpc-server.host-port",
    "query.http-server.host-port",
]


def free_address() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


def with_lists_as_json(span: ReadableSpan) -> ReadableSpan:
    """Jaeger has no lists. Versions that take OTLP store one as JSON text, so this does the same."""
    attributes = dict(span.attributes or {})
    for key, value in attributes.items():
        if isinstance(value, list | tuple):
            attributes[key] = json.dumps(value, separators=(",", ":"))
    events = [Event(e.name, BoundedAttributes(attributes=e.attributes), e.timestamp) for e in span.events]
    return ReadableSpan(
        span.name,
        span.context,
        span.parent,
        span.resource,
        BoundedAttributes(attributes=attributes),
        BoundedList.from_seq(None, events),
        BoundedList(None),
        status=span.status,
        start_time=span.start_time,
        end_time=span.end_time,
    )


def write_jaeger(program: str) -> None:
    addresses = {flag: free_address() for flag in JAEGER_LISTENERS}
    flags = [f"--{flag}={address}" for flag, address in addresses.items()]
    jaeger = subprocess.Popen([program, "--log-level=error", *flags], env={"JAEGER_DISABLED": "true"})
    try:
        time.sleep(3)
        collector = f"http://{addresses['collector.http-server.host-port']}/api/traces?format=jaeger.thrift"
        JaegerExporter(collector_endpoint=collector).export([with_lists_as_json(span) for span in all_spans()])
        time.sleep(2)
        reply = httpx.get(f"http://{addresses['query.http-server.host-port']}/api/traces?service=shop&start=1")
        (FOLDER / "jaeger.json").write_bytes(reply.raise_for_status().content)
    finally:
        jaeger.terminate()
        jaeger.wait()


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    write_jaeger(sys.argv[1])
