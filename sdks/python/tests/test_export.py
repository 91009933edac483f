import gzip
import signal

import pytest
import tellwhy
from support import Server, run

ONE_SPAN = """
    import tellwhy
    tellwhy.init()
    with tellwhy.span("step") as step:
        print(step.trace_id)
"""


def make_spans(count, size=0):
    for _ in range(count):
        tellwhy.span("step", input="x" * size).end()


def test_a_hanging_server_blocks_nothing_and_the_buffer_is_bounded(collector, monkeypatch):
    monkeypatch.setenv("OTEL_BSP_MAX_QUEUE_SIZE", "10")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "100")
    collector.open.clear()
    tellwhy.init(url=collector.url)
    make_spans(1)
    assert not tellwhy.flush(0) and collector.asked.wait(60)
    make_spans(100)
    assert tellwhy.stats() == tellwhy.Stats(sent=0, dropped=90, waiting=11)
    collector.open.set()
    assert tellwhy.flush(60)
    assert tellwhy.stats() == tellwhy.Stats(sent=11, dropped=90, waiting=0)


def test_the_buffer_is_bounded_in_size_too(collector):
    collector.open.clear()
    tellwhy.init(url=collector.url)
    make_spans(100, size=1_000_000)
    assert tellwhy.stats().waiting <= 33
    tellwhy.shutdown(0)
    assert tellwhy.stats() == tellwhy.Stats(dropped=100)


@pytest.mark.parametrize("status", [401, 413, 503, None])
def test_a_server_that_refuses_or_is_down_costs_only_the_spans(collector, dead_url, monkeypatch, status):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "0.5")
    collector.status = status
    tellwhy.init(url=collector.url if status else dead_url)
    make_spans(3)
    assert not tellwhy.flush(60)
    assert tellwhy.stats() == tellwhy.Stats(dropped=3)


def test_exit_sends_the_rest_and_an_open_stream(running_server):
    program = (
        ONE_SPAN
        + """
        stream = tellwhy.inference("m").stream(["a", "b"])
        next(stream)
    """
    )
    done = run(program, TELLWHY_URL=running_server.url, OTEL_BSP_SCHEDULE_DELAY="600000")
    assert (list(running_server.named(done.stdout)), done.stderr) == (["step", "llm.inference"], "")


def test_exit_does_not_wait_for_a_hanging_server(collector):
    collector.open.clear()
    assert (
        "1 spans could not be sent" in run(ONE_SPAN, TELLWHY_URL=collector.url, OTEL_EXPORTER_OTLP_TIMEOUT="600").stderr
    )


def test_a_forked_child_sends_its_own_spans_and_not_its_parents(running_server):
    program = """
        import multiprocessing, os, sys, tellwhy
        tellwhy.init()
        with tellwhy.span("parent") as parent:
            tellwhy.span("before").end()
            child = multiprocessing.get_context("fork").Process(target=lambda: tellwhy.span("process").end())
            child.start()
            child.join()
            if os.fork() == 0:
                tellwhy.span("fork").end()
                os._exit(not (tellwhy.flush() and tellwhy.stats().sent == 1))
            assert os.wait()[1] == 0
        print(parent.trace_id)
    """
    done = run(program, TELLWHY_URL=running_server.url, OTEL_BSP_SCHEDULE_DELAY="600000")
    assert running_server.tree(done.stdout) == {(None, "parent"): 1} | {
        ("parent", it): 1 for it in ("before", "process", "fork")
    }


def test_an_existing_provider_keeps_its_exporter_and_resource(running_server):
    program = """
        import tellwhy
        from opentelemetry import trace
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider, export
        from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
        provider, theirs = TracerProvider(resource=Resource({"service.name": "theirs"})), InMemorySpanExporter()
        provider.add_span_processor(export.SimpleSpanProcessor(theirs))
        trace.set_tracer_provider(provider)
        tellwhy.init()
        tellwhy.init(release="v2")
        with trace.get_tracer("web").start_as_current_span("GET"), tellwhy.request() as request:
            print(request.trace_id)
        assert provider.force_flush() and tellwhy.stats().sent == len(theirs.get_finished_spans()) == 2
    """
    spans = running_server.spans(run(program, TELLWHY_URL=running_server.url).stdout)
    assert [(span["service"], span["release"], span["depth"]) for span in spans] == [
        ("theirs", "v2", 0),
        ("theirs", "v2", 1),
    ]


@pytest.mark.parametrize("protocol", ["http/protobuf", "grpc"])
def test_the_standard_variables(running_server, protocol):
    variables = {
        "OTEL_EXPORTER_OTLP_PROTOCOL": protocol,
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://{running_server.grpc}" if protocol == "grpc" else running_server.url,
        "OTEL_SERVICE_NAME": "shop",
        "OTEL_RESOURCE_ATTRIBUTES": "service.version=v9",
    }
    [span] = running_server.spans(run(ONE_SPAN, **variables).stdout)
    assert (span["service"], span["release"]) == ("shop", "v9")


@pytest.mark.parametrize(
    "off", ["OTEL_SDK_DISABLED=true", "OTEL_TRACES_EXPORTER=none", "OTEL_TRACES_SAMPLER=always_off"]
)
def test_the_standard_ways_to_switch_off(collector, off):
    name, value = off.split("=")
    assert run(ONE_SPAN, TELLWHY_URL=collector.url, **{name: value}).stderr == ""
    assert not collector.asked.is_set()


def test_another_vendor_gets_its_headers_and_not_our_key(collector):
    variables = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url, "OTEL_EXPORTER_OTLP_HEADERS": "x-team=theirs"}
    run(ONE_SPAN, TELLWHY_KEY="ours", **variables)
    assert (collector.headers["x-team"], collector.headers["authorization"]) == ("theirs", None)


def test_a_server_that_needs_a_key(tmp_path):
    with Server(tmp_path) as server:
        key = server.command("keys", "create", "--role", "admin")["key"]
        run(ONE_SPAN, TELLWHY_URL=server.url)
        sent = run(ONE_SPAN, TELLWHY_URL=server.url, TELLWHY_KEY=key).stdout.strip()
        assert tellwhy.Client(server.url, key).sql("SELECT trace_id FROM traces") == [{"trace_id": sent}]


def test_the_console_prints_a_tree_and_sends_nothing(collector, monkeypatch, capsys):
    monkeypatch.setenv("TELLWHY_URL", collector.url)
    tellwhy.init(console=True, redact=lambda text: text.replace("secret", "***"))
    with tellwhy.request(input="a secret\x1b[2J") as request:
        with tellwhy.span("plan"), tellwhy.inference("m") as call:
            call.usage(input=3)
        tellwhy.span("act").end(KeyError("gone"))
    lines = [
        [word for word in line.split("  ") if not word.endswith(" ms")] for line in capsys.readouterr().err.splitlines()
    ]
    assert ["  ".join(line) for line in lines] == [
        f"trace {request.trace_id}",
        "└─ request.lifecycle  input=a *** [2J",
        "   ├─ plan",
        "   │  └─ llm.inference  model=m  retry=0  tokens_in=3",
        "   └─ act  error=KeyError: 'gone'",
    ]
    assert tellwhy.flush() and not collector.asked.is_set()


def test_sigterm_sends_the_rest_and_still_ends_the_process(running_server):
    program = ONE_SPAN + "    import signal, sys\n    sys.stdout.flush()\n    signal.raise_signal(signal.SIGTERM)"
    done = run(program, -signal.SIGTERM, TELLWHY_URL=running_server.url, OTEL_BSP_SCHEDULE_DELAY="600000")
    assert list(running_server.named(done.stdout)) == ["step"]


def test_sigterm_is_left_to_the_application_that_asks(collector):
    program = """
        import os, signal, tellwhy
        tellwhy.init(sigterm=False)
        assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
        tellwhy.init()
        if os.fork() == 0:
            os._exit(signal.getsignal(signal.SIGTERM) != signal.SIG_DFL)
        assert os.wait()[1] == 0
        ours = signal.signal(signal.SIGTERM, theirs := lambda *arguments: ours(*arguments))
        tellwhy.init()
        signal.raise_signal(signal.SIGTERM)
        assert signal.getsignal(signal.SIGTERM) is theirs
    """
    run(program, TELLWHY_URL=collector.url)


def test_the_variables_of_one_signal_and_compression(collector, dead_url):
    variables = {"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": collector.url, "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip"}
    run(ONE_SPAN, OTEL_EXPORTER_OTLP_ENDPOINT=dead_url, **variables)
    assert collector.headers["content-encoding"] == "gzip" and b"step" in gzip.decompress(collector.bytes)


def test_a_prompt_of_a_million_tokens_and_a_long_stream_are_not_cut(collector):
    tellwhy.init(url=collector.url)
    tellwhy.inference("m", "word " * 1_000_000 + "last word").end()
    list(tellwhy.span("stream").stream(["word "] * 20_000 + ["last item"]))
    assert tellwhy.flush(60) and b"last word" in collector.bytes and b"last item" in collector.bytes


def test_every_batch_goes_through_the_proxy_with_the_servers_cookie(collector, dead_url, monkeypatch):
    monkeypatch.setenv("http_proxy", collector.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    tellwhy.init(url=dead_url, key="secret")
    for cookie in ("node=1", "node=2"):
        collector.refusals.append((200, {"set-cookie": cookie}))
        for size in (1000, 10):
            make_spans(1, size)
            assert tellwhy.flush(60)
        assert collector.headers["cookie"] == cookie
    assert collector.headers["authorization"] == "Bearer secret"
    assert tellwhy.stats() == tellwhy.Stats(sent=4)
