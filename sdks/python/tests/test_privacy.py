import contextlib
import json
import re

import pytest
import tellwhy
from hypothesis import given
from hypothesis import strategies as st
from opentelemetry import trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from tellwhy._privacy import Privacy
from tellwhy._values import to_text

SECRET = "ZEBRA-12345"


def hide(text):
    return re.sub(r"\bZEBRA-\d+", "[ID]", text)


def request_with_the_secret_everywhere():
    template = tellwhy.Template("faq", [{"role": "user", "content": "{context}\n{q}"}])
    with tellwhy.request(input={SECRET: json.dumps({"inner": f"\n{SECRET}"})}) as request:
        with tellwhy.retrieve(SECRET, filters={"owner": SECRET}) as search:
            search.found(chunks := [tellwhy.Chunk("doc", SECRET, 0.5)])
        prompt = tellwhy.assemble(template, chunks, variables={"q": SECRET})
        with tellwhy.inference("gpt-4o-mini", prompt.messages) as call:
            call.output(SECRET)
            call.usage(input=8, output=4)
        link = trace.Link(request.span.get_span_context(), {"why": SECRET})
        foreign = trace.get_tracer("library").start_as_current_span("foreign", attributes={"a": [SECRET]}, links=[link])
        with contextlib.suppress(ValueError), foreign:
            raise ValueError(SECRET)
        tellwhy.score("tone", 1, reason=SECRET)
    tellwhy.feedback(request.trace_id, True, reason=SECRET)
    assert tellwhy.flush(60)
    return request.trace_id, prompt


def test_what_leaves_the_process(collector):
    for settings, leaks in [({}, True), ({"redact": hide}, False), ({"capture": "hashes"}, False)]:
        collector.bytes = b""
        tellwhy.init(url=collector.url, **settings)
        request_with_the_secret_everywhere()
        assert tellwhy.stats() == tellwhy.Stats(sent=6)
        assert (SECRET.encode() in collector.bytes) == leaks


def test_redaction_leaves_structure_and_names(server):
    tellwhy.init(url=server.url, redact=lambda text: re.sub(r"\d+", '"', text))
    trace_id, prompt = request_with_the_secret_everywhere()
    spans = server.named(trace_id)
    assert (spans["llm.inference"]["model"], spans["llm.inference"]["output"][0]["text"]) == ("gpt-4o-mini", 'ZEBRA-"')
    assert spans["context.assemble"]["assembled_prompt_hash"] == prompt.hash


def test_hashes_alone_still_bill_and_diff(server):
    tellwhy.init(url=server.url, capture="hashes")
    trace_id, prompt = request_with_the_secret_everywhere()
    spans = server.named(trace_id)
    call = spans["llm.inference"]
    assert (call["assembled_prompt_hash"], call["input_tokens"], call["cost_basis"]) == (prompt.hash, 8, "price_list")
    assert [(hit["doc_id"], hit["score"]) for hit in spans["retrieval.query"]["hits"]] == [("doc", 0.5)]
    assert spans["foreign"]["error"]


def test_a_span_that_cannot_be_redacted_is_dropped(collector, caplog):
    def failing(text):
        if SECRET in text:
            raise ValueError(text)
        return text

    tellwhy.init(url=collector.url, redact=failing)
    for text in (SECRET, "harmless"):
        tellwhy.span("step", input=text).end()
    assert not tellwhy.flush(60)
    assert tellwhy.stats() == tellwhy.Stats(sent=1, dropped=1)
    assert SECRET.encode() not in collector.bytes and SECRET not in caplog.text


def test_a_cap_cuts_the_long_message_and_keeps_the_question(server):
    tellwhy.init(url=server.url, max_chars=2000)
    with tellwhy.inference(
        "m", [{"role": "system", "content": "long " * 9000}, {"role": "user", "content": "Why?"}]
    ) as call:
        pass
    system, user = server.spans(call.trace_id)[0]["input"]
    assert system["text"].endswith("…[cut]") and len(system["text"]) < 2000 and user["text"] == "Why?"


@given(st.text() | st.lists(st.text(max_size=300)).map(json.dumps), st.integers(0, 400))
def test_no_text_passes_the_cap(text, cap):
    sent = Privacy(hashes_only=False, redact=None, max_chars=cap).text(text)
    assert sent == text if len(text) <= cap else len(sent) <= cap


@pytest.mark.parametrize("value", [{SECRET: 1}, {"a": [{"b": SECRET}]}, [SECRET, "x" * 500], ["x" * 60] * 9])
@pytest.mark.parametrize("privacy", [Privacy(True, None, 200), Privacy(False, hide, 200), Privacy(False, None, 200)])
def test_a_structured_value_is_treated_as_its_json_is(privacy, value):
    as_structure = privacy.attributes({"key": value})
    assert {key: to_text(sent) for key, sent in as_structure.items()} == privacy.attributes({"key": to_text(value)})


@pytest.mark.parametrize("settings", [{"redact": hide}, {"capture": "hashes"}])
def test_maps_bytes_and_the_resource_do_not_leak(collector, settings):
    resource = Resource({"service.name": "shop", "process.command_args": ["app", "--password", SECRET]})
    tellwhy.init(url=collector.url, tracer_provider=TracerProvider(resource=resource), **settings)
    with tellwhy.span("step") as step:
        step.span.set_attributes({"map": {SECRET: 1}, "bytes": SECRET.encode(), "nested": {"a": [SECRET.encode()]}})
    tellwhy.feedback(step.trace_id, True)
    assert tellwhy.flush(60) and tellwhy.stats().sent == 2
    assert SECRET.encode() not in collector.bytes and b"shop" in collector.bytes
