"""OpenAI's Chat Completions API."""

import json
from collections.abc import Iterator

from mocks.model import CREATED, TOOL_ARGUMENTS, Call, Json, Model, Reply, parts_of, pieces, texts_of, tool_ids

ERROR = {"error": {"message": "The server had an error.", "type": "server_error", "param": None, "code": None}}


def reply(model: Model, request: Json) -> Reply:
    parts = [part for message in request["messages"] for part in parts_of(message.get("content"))]
    streamed = bool(request.get("stream"))
    # Some libraries always ask for usage, and some compatible servers never send it.
    sends_usage = bool((request.get("stream_options") or {}).get("include_usage")) and "without" not in model.words
    call = Call(
        "openai",
        streamed=streamed,
        usage_sent=not streamed or sends_usage,
        request_model=request["model"],
        temperature=request.get("temperature"),
        max_tokens=request.get("max_completion_tokens") or request.get("max_tokens"),
        prompt_texts=texts_of(parts),
        tool_schemas=[tool["function"]["name"] for tool in request.get("tools") or []],
        images=sum(part["type"] == "image_url" for part in parts),
    )
    tool_results = sum(message["role"] == "tool" for message in request["messages"])
    model.chat(call, tool_results=tool_results, reasons=call.request_model.startswith("o4"))
    if call.status != 200:
        return Reply(ERROR, call.status)
    return Reply(stream(call) if streamed else completion(call))


def completion(call: Call) -> Json:
    message: Json = {"role": "assistant", "content": call.answer, "refusal": None}
    if call.tool_calls:
        message["tool_calls"] = [tool_call(*each, json.dumps(TOOL_ARGUMENTS)) for each in tool_ids(call, "call_")]
    choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": finish_reason(call)}
    return envelope(call, "chat.completion") | {"choices": [choice], "usage": usage(call)}


def stream(call: Call) -> Iterator[Json | str]:
    head = envelope(call, "chat.completion.chunk")

    def chunk(delta: Json, finish: str | None = None) -> Json:
        return head | {"choices": [{"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish}]}

    yield chunk({"role": "assistant", "content": "" if call.answer else None})
    for piece in pieces(call.answer):
        yield chunk({"content": piece})
    for index, (call_id, name) in enumerate(tool_ids(call, "call_")):
        yield chunk({"tool_calls": [{"index": index} | tool_call(call_id, name, "")]})
        for piece in pieces(json.dumps(TOOL_ARGUMENTS)):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield chunk({}, finish_reason(call))
    if call.usage_sent:
        yield head | {"choices": [], "usage": usage(call)}
    yield "[DONE]"


def envelope(call: Call, kind: str) -> Json:
    return {
        "id": call.response_id,
        "object": kind,
        "created": CREATED,
        "model": call.model,
        "service_tier": "default",
        "system_fingerprint": "fp_mock",
    }


def tool_call(call_id: str, name: str, arguments: str) -> Json:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def finish_reason(call: Call) -> str:
    return "tool_calls" if call.tool_calls else "stop"


def usage(call: Call) -> Json:
    return {
        "prompt_tokens": call.input_tokens,
        "completion_tokens": call.output_tokens,
        "total_tokens": call.input_tokens + call.output_tokens,
        "prompt_tokens_details": {"cached_tokens": call.cache_read_tokens, "audio_tokens": 0},
        "completion_tokens_details": {"reasoning_tokens": call.reasoning_tokens, "audio_tokens": 0},
    }
