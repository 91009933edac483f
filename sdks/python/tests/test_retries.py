"""What the server refuses for a while is sent again, and what it rejects is counted."""

import contextlib
import email.utils
import socket
import subprocess
import sys
import time
import urllib.request
import venv
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
import tellwhy
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from support import PACKAGE, Server, run, wait_until

MIB = 1 << 20
SPANS = 20
WITH_THE_SDK = f"""
    import tellwhy
    tellwhy.init()
    for _ in range({SPANS}):
        tellwhy.span("step", input="x" * 10_000).end()
    assert tellwhy.flush(60)
"""
WITH_OPENTELEMETRY_ALONE = f"""
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.exporter.otlp.proto.http.version import __version__
    from opentelemetry.sdk.trace import TracerProvider, export
    assert __version__ == "1.44.0"
    provider = TracerProvider()
    provider.add_span_processor(export.BatchSpanProcessor(OTLPSpanExporter()))
    for _ in range({SPANS}):
        provider.get_tracer("app").start_span("step", attributes={{"text": "x" * 10_000}}).end()
    provider.shutdown()
"""


def send_one(collector):
    tellwhy.init(url=collector.url)
    tellwhy.span("step").end()
    return tellwhy.flush(60)


@pytest.mark.parametrize("status", [429, 502, 503, 504])
def test_a_passing_refusal_is_retried_no_sooner_than_the_server_asks(collector, status):
    collector.refusals = [(status, {"retry-after": "1"})]
    assert send_one(collector) and tellwhy.stats() == tellwhy.Stats(sent=1)
    first, second = collector.times
    assert second - first >= 1


def test_retry_after_may_be_a_date(collector):
    due = int(time.time()) + 3
    collector.refusals = [(503, {"retry-after": email.utils.formatdate(due, usegmt=True)})]
    assert send_one(collector) and time.time() >= due


@pytest.mark.parametrize("status", [400, 500])
def test_another_refusal_is_not_retried(collector, status):
    collector.refusals = [(status, {"retry-after": "1"})]
    assert not send_one(collector)
    assert (tellwhy.stats(), len(collector.times)) == (tellwhy.Stats(dropped=1), 1)


def test_a_batch_outlasts_an_outage_longer_than_one_attempt(collector):
    collector.refusals = [(503, {"retry-after": "11"})]
    assert send_one(collector)


@pytest.mark.parametrize("record", ["spans", "scores"])
def test_what_the_server_rejects_is_counted_and_not_retried(collector, caplog, record):
    partial = {"rejected_spans": 2, "error_message": f"these {record} are too old"}
    collector.reply = ExportTraceServiceResponse(partial_success=partial).SerializeToString()
    tellwhy.init(url=collector.url)
    for _ in range(5):
        tellwhy.span("step").end() if record == "spans" else tellwhy.feedback("1" * 32, True)
    assert not tellwhy.flush(60)
    assert (tellwhy.stats(), len(collector.times)) == (tellwhy.Stats(sent=3, dropped=2), 1)
    assert partial["error_message"] in caplog.text


@pytest.mark.parametrize("protocol", ["http/protobuf", "grpc"])
def test_the_real_server_rejects_one_span(running_server, protocol):
    program = """
        import tellwhy
        from opentelemetry.sdk.trace import TracerProvider
        provider = TracerProvider()
        tellwhy.init(tracer_provider=provider)
        provider.get_tracer("x" * 300_000).start_span("its scope is too large").end()
        tellwhy.span("step").end()
        assert not tellwhy.flush(60) and tellwhy.stats() == tellwhy.Stats(sent=1, dropped=1)
    """
    endpoint = f"http://{running_server.grpc}" if protocol == "grpc" else running_server.url
    done = run(program, OTEL_EXPORTER_OTLP_PROTOCOL=protocol, OTEL_EXPORTER_OTLP_ENDPOINT=endpoint)
    assert "rejected some spans" in done.stderr and "resource" in done.stderr


@pytest.fixture(scope="module")
def old_python(tmp_path_factory):
    """An environment with the last version of OpenTelemetry whose exporter does not retry 429."""
    venv.create(folder := tmp_path_factory.mktemp("opentelemetry"), symlinks=True)
    python = folder / "bin/python"
    install = ["install", "--quiet", "--no-compile", "--requirement", PACKAGE / "tests/requirements-old-exporter.txt"]
    subprocess.check_call([sys.executable, "-m", "pip", "--python", python, *install])
    return python


def metric(server, name):
    with urllib.request.urlopen(f"{server.url}/metrics") as reply:
        lines = reply.read().decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(f"tellwhy_{name}"))


@contextlib.contextmanager
def overloaded(server):
    """Four uploads, each one byte short of its end, take all the memory that the server gives to requests."""
    address = urlsplit(server.url)
    head = f"POST /v1/traces HTTP/1.1\r\nhost: {address.netloc}\r\ncontent-type: application/x-protobuf\r\n"
    with contextlib.ExitStack() as uploads:
        for _ in range(4):
            upload = uploads.enter_context(socket.create_connection((address.hostname, address.port)))
            upload.sendall(f"{head}content-length: {MIB}\r\n\r\n".encode() + bytes(MIB - 1))
        wait_until(lambda: metric(server, "intake_bytes") == 4 * MIB)
        yield


def spans_that_survive_overload(data, program, protocol="http/protobuf", **variables):
    with Server(data, options=["--max-request-mib", "1"]) as server, ThreadPoolExecutor(1) as pool:
        endpoint = f"http://{server.grpc}" if protocol == "grpc" else server.url
        variables |= {"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint, "OTEL_EXPORTER_OTLP_PROTOCOL": protocol}
        with overloaded(server):
            sender = pool.submit(run, program, **variables)
            wait_until(lambda: sender.done() or metric(server, "requests_refused_total") > 0)
        sender.result()
        assert metric(server, "requests_refused_total") > 0
        return server.client.sql("SELECT count(*) AS spans FROM spans")[0]["spans"]


def test_opentelemetrys_old_exporter_loses_nothing_to_overload(tmp_path, old_python):
    assert spans_that_survive_overload(tmp_path, WITH_OPENTELEMETRY_ALONE, python=old_python) == SPANS


def test_the_sdk_on_the_old_opentelemetry_loses_nothing_to_overload(tmp_path, old_python):
    program = WITH_THE_SDK + '    tellwhy.feedback("1" * 32, True)\n    assert tellwhy.flush(60)'
    assert spans_that_survive_overload(tmp_path, program, python=old_python) == SPANS


@pytest.mark.parametrize("protocol", ["http/protobuf", "grpc"])
def test_the_sdk_loses_nothing_to_overload(tmp_path, protocol):
    assert spans_that_survive_overload(tmp_path, WITH_THE_SDK, protocol) == SPANS
