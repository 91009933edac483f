"""OpenAI's Responses API."""

import json
from collections.abc import Iterator

from mocks.model import CREATED, THOUGHT, TOOL_ARGUMENTS, Call, Json, Model, Reply, parts_of, pieces, texts_of, tool_ids
from mocks.openai_chat import ERROR

ECHOED = ("instructions", "temperature", "max_output_tokens", "reasoning")


def reply(model: Model, request: Json) -> Reply:
    items = [{"content": request["input"]}] if isinstance(request["input"], str) else request["input"]
    parts = parts_of(request.get("instructions"))
    parts += [part for item in items for part in parts_of(item.get("content") or item.get("output"))]
    call = Call(
        "openai",
        streamed=bool(request.get("stream")),
        request_model=request["model"],
        temperature=request.get("temperature"),
        max_tokens=request.get("max_output_tokens"),
        prompt_texts=texts_of(parts),
        tool_schemas=[tool["name"] for tool in request.get("tools") or []],
        images=sum(part["type"] == "input_image" for part in parts),
    )
    tool_results = sum(item.get("type") == "function_call_output" for item in items)
    model.chat(call, tool_results=tool_results, reasons=call.request_model.startswith("o4"), id_prefix="resp_")
    if call.status != 200:
        return Reply(ERROR, call.status)
    body = response(call, request)
    if call.streamed:
        return Reply(event | {"sequence_number": number} for number, event in enumerate(stream(body)))
    return Reply(body)


def response(call: Call, request: Json) -> Json:
    return {key: request.get(key) for key in ECHOED} | {
        "id": call.response_id,
        "object": "response",
        "created_at": CREATED,
        "status": "completed",
        "model": call.model,
        "output": list(output(call)),
        "parallel_tool_calls": True,
        "service_tier": "default",
        "tool_choice": "auto",
        "tools": request.get("tools") or [],
        "usage": {
            "input_tokens": call.input_tokens,
            "input_tokens_details": {"cached_tokens": call.cache_read_tokens, "cache_write_tokens": 0},
            "output_tokens": call.output_tokens,
            "output_tokens_details": {"reasoning_tokens": call.reasoning_tokens},
            "total_tokens": call.input_tokens + call.output_tokens,
        },
    }


def output(call: Call) -> Iterator[Json]:
    suffix = str(call.response_id)[-12:]
    if call.reasoning_tokens:
        yield {"type": "reasoning", "id": f"rs_{suffix}", "summary": [{"type": "summary_text", "text": THOUGHT}]}
    if call.answer:
        text = {"type": "output_text", "text": call.answer, "annotations": []}
        yield {"type": "message", "id": f"msg_{suffix}", "status": "completed", "role": "assistant", "content": [text]}
    for call_id, name in tool_ids(call, "call_"):
        function = {"call_id": call_id, "name": name, "arguments": json.dumps(TOOL_ARGUMENTS)}
        yield {"type": "function_call", "id": f"fc_{call_id}", "status": "completed"} | function


def stream(body: Json) -> Iterator[Json]:
    yield {"type": "response.created", "response": body | {"status": "in_progress", "output": [], "usage": None}}
    for index, item in enumerate(body["output"]):
        empty: Json = {"content": []} if item["type"] == "message" else {}
        yield {"type": "response.output_item.added", "output_index": index, "item": item | empty}
        for part in item.get("content", []):
            place = {"item_id": item["id"], "output_index": index, "content_index": 0}
            yield {"type": "response.content_part.added", "part": part | {"text": ""}} | place
            for piece in pieces(part["text"]):
                yield {"type": "response.output_text.delta", "delta": piece, "logprobs": []} | place
            yield {"type": "response.output_text.done", "text": part["text"], "logprobs": []} | place
            yield {"type": "response.content_part.done", "part": part} | place
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": "response.completed", "response": body}
