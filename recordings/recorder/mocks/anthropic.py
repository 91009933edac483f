"""Anthropic's Messages API."""

import json
from collections.abc import Iterator

from mocks.model import THOUGHT, TOOL_ARGUMENTS, Call, Json, Model, Reply, parts_of, pieces, texts_of, tool_ids

ERROR = {"type": "error", "error": {"type": "rate_limit_error", "message": "Too many requests."}}


def reply(model: Model, request: Json) -> Reply:
    blocks = parts_of(request.get("system")) + [b for turn in request["messages"] for b in parts_of(turn["content"])]
    parts = [part for block in blocks for part in [block, *parts_of(block.get("content"))]]
    call = Call(
        "anthropic",
        streamed=bool(request.get("stream")),
        request_model=request["model"],
        temperature=request.get("temperature"),
        max_tokens=request["max_tokens"],
        prompt_texts=texts_of(parts),
        tool_schemas=[tool["name"] for tool in request.get("tools") or []],
        images=sum(part["type"] == "image" for part in parts),
    )
    tool_results = sum(part["type"] == "tool_result" for part in parts)
    model.chat(call, tool_results=tool_results, reasons=request.get("thinking", {}).get("type") == "enabled")
    if call.status != 200:
        return Reply(ERROR, call.status)
    return Reply(stream(message(call)) if call.streamed else message(call))


def message(call: Call) -> Json:
    content: list[Json] = []
    if call.reasoning_tokens:
        content.append({"type": "thinking", "thinking": THOUGHT, "signature": "c2lnbmVk"})
    if call.answer:
        content.append({"type": "text", "text": call.answer})
    for call_id, name in tool_ids(call, "toolu_"):
        content.append({"type": "tool_use", "id": call_id, "name": name, "input": TOOL_ARGUMENTS})
    return {
        "id": call.response_id,
        "type": "message",
        "role": "assistant",
        "model": call.model,
        "content": content,
        "stop_reason": "tool_use" if call.tool_calls else "end_turn",
        "stop_sequence": None,
        "usage": {
            "input_tokens": call.input_tokens - call.cache_read_tokens - call.cache_write_tokens,
            "cache_read_input_tokens": call.cache_read_tokens,
            "cache_creation_input_tokens": call.cache_write_tokens,
            "cache_creation": {
                "ephemeral_5m_input_tokens": call.cache_write_tokens - call.cache_write_1h_tokens,
                "ephemeral_1h_input_tokens": call.cache_write_1h_tokens,
            },
            "output_tokens": call.output_tokens,
            "output_tokens_details": {"thinking_tokens": call.reasoning_tokens},
            "service_tier": "standard",
        },
    }


def stream(body: Json) -> Iterator[Json]:
    # The first event counts one output token; the last gives running totals, not increments.
    first_usage = body["usage"] | {"output_tokens": 1, "output_tokens_details": None}
    last_usage = {key: value for key, value in body["usage"].items() if "tokens" in key}
    yield {"type": "message_start", "message": body | {"content": [], "stop_reason": None, "usage": first_usage}}
    for index, block in enumerate(body["content"]):
        empty, deltas = split(block)
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": body["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": stop, "usage": last_usage}
    yield {"type": "message_stop"}


def split(block: Json) -> tuple[Json, list[Json]]:
    """A block's fields as they start out, and the deltas that fill them."""
    kind = block["type"]
    if kind == "tool_use":
        arguments = pieces(json.dumps(block["input"]))
        return {"input": {}}, [{"type": "input_json_delta", "partial_json": piece} for piece in arguments]
    return {kind: ""}, [{"type": f"{kind}_delta", kind: piece} for piece in pieces(block[kind])]
