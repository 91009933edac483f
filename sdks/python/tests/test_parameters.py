"""What a call asked for, and what it used."""

import json

import anthropic
import openai
import pytest
import tellwhy
from support import PACKAGE, QUESTION

CASES = json.loads((PACKAGE.parent / "request-parameters.json").read_text())["cases"]
# Gemini behind an OpenAI-compatible API: 900 thinking tokens show only in the total.
USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 915, "new": {"image_tokens": 3, "unit": "tile"}}
REPLY = {"id": "r1", "service_tier": "flex", "choices": [{"message": {"content": "Soon."}}], "usage": USAGE}


def parameters(call):
    sent = {key.removeprefix("gen_ai.request."): value for key, value in call.span.attributes.items()}
    return {
        name: json.loads(value) if str(value).startswith(("[", "{")) else value
        for name, value in sent.items()
        if f"gen_ai.request.{name}" in call.span.attributes and name != "model"
    }


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_every_parameter_is_recorded_and_nothing_private(server, case):
    with tellwhy.inference("m", **case["request"]) as call:
        assert parameters(call) == case["parameters"]


def test_a_clients_own_objects_are_not_parameters(server):
    given = {"seed": openai.omit, "top_k": anthropic.NOT_GIVEN, "session": openai.OpenAI(api_key="secret")}
    with tellwhy.inference("m", reasoning=openai.types.Reasoning(effort="low"), **given) as call:
        assert parameters(call) == {"reasoning.effort": "low"}


@pytest.mark.parametrize(
    "asked",
    [
        {"system": "Be brief.", "messages": QUESTION},
        {"instructions": "Be brief.", "input": "Where is my order?"},
        {"config": {"system_instruction": {"parts": [{"text": "Be brief."}]}}, "contents": ["Where is my order?"]},
    ],
)
def test_a_whole_request_gives_its_whole_prompt(server, asked):
    with tellwhy.inference("m", **asked) as call:
        pass
    prompt = [(message["role"], message["text"]) for message in server.spans(call.trace_id)[0]["input"]]
    assert prompt == [("system", "Be brief."), ("user", "Where is my order?")]


@pytest.mark.parametrize(
    ("url", "address"),
    [
        (openai.OpenAI(api_key="none", base_url="https://api.openai.com/v1").base_url, ("api.openai.com", 443)),
        ("http://name:password@[::1]:8000/v1?key=secret", ("::1", 8000)),
        ("localhost:11434", ("localhost", 11434)),
    ],
)
def test_the_base_url_gives_only_a_host_and_a_port(server, url, address):
    with tellwhy.inference("m", base_url=url) as call:
        assert (call.span.attributes["server.address"], call.span.attributes["server.port"]) == address
        assert parameters(call) == {}


@pytest.mark.parametrize("reply", [REPLY, openai.types.chat.ChatCompletion.construct(**REPLY)])
def test_the_whole_usage_is_recorded(server, reply):
    with tellwhy.inference("gemini-2.5-flash", QUESTION) as call:
        call.response(reply)
    assert json.loads(call.span.attributes["gen_ai.usage.raw"]) == USAGE
    assert call.span.attributes["gen_ai.usage.total_tokens"] == 915


def test_thinking_that_shows_only_in_the_total_is_billed(server):
    with tellwhy.inference("gemini-2.5-flash", QUESTION) as call:
        call.response(REPLY)
    assert server.spans(call.trace_id)[0]["output_tokens"] == 905


def test_a_streams_usage_is_merged(server):
    start = {"input_tokens": 7, "cache_creation": {"ephemeral_1h_input_tokens": 2}, "service_tier": "priority"}
    end = {"input_tokens": None, "output_tokens": 9, "server_tool_use": {"web_search_requests": 1}}
    events = [
        {"type": "message_start", "message": {"usage": {**start, "output_tokens": 1}}},
        {"type": "message_delta", "usage": end},
    ]
    with tellwhy.inference("m") as call:
        list(call.stream(events))
    assert json.loads(call.span.attributes["gen_ai.usage.raw"]) == end | start
    assert call.span.attributes["gen_ai.response.service_tier"] == "priority"


def test_the_usage_of_another_shape(server):
    with tellwhy.inference("m") as call:
        call.usage(input=1, output=2, total=9, raw={"thoughtsTokenCount": 6}, service_tier="batch")
    keys = ("gen_ai.usage.total_tokens", "gen_ai.usage.raw", "gen_ai.response.service_tier")
    assert [call.span.attributes[key] for key in keys] == [9, '{"thoughtsTokenCount":6}', "batch"]


def test_hashes_alone_keep_what_is_priced_and_the_choices(server):
    tellwhy.init(url=server.url, capture="hashes")
    asked = {"reasoning_effort": "high", "thinking": {"budget_tokens": 64}, "stop": "Smith"}
    with tellwhy.inference("m", QUESTION, base_url="http://gpu:8000", **asked) as call:
        call.response(REPLY)
    assert tellwhy.flush(60)
    [row] = server.sql(f"SELECT map_keys(attributes) AS keys FROM spans WHERE trace_id = '{call.trace_id}'")
    assert set(row["keys"]) >= {
        "gen_ai.usage.raw",
        "gen_ai.usage.total_tokens",
        "gen_ai.response.service_tier",
        "server.address",
        "server.port",
        "gen_ai.request.reasoning_effort",
        "gen_ai.request.thinking.budget_tokens",
        "sha256.gen_ai.request.stop",
    }
