"""Gemini's generateContent API. The model and the method come from the URL."""

from collections.abc import Iterator

from mocks.model import THOUGHT, TOOL_ARGUMENTS, Call, Json, Model, Reply, pieces

ERROR = {"error": {"code": 500, "message": "An internal error has occurred.", "status": "INTERNAL"}}


def reply(model: Model, request: Json) -> Reply:
    contents = [request.get("systemInstruction", {"parts": []}), *request["contents"]]
    parts = [part for content in contents for part in content["parts"]]
    config = request.get("generationConfig", {})
    call = Call(
        "gemini",
        streamed=request["method"] == "streamGenerateContent",
        request_model=request["model"],
        temperature=config.get("temperature"),
        max_tokens=config.get("maxOutputTokens"),
        prompt_texts=[text for part in parts for text in texts_in(part)],
        tool_schemas=[each["name"] for tool in request.get("tools", []) for each in tool["functionDeclarations"]],
        images=sum("inlineData" in part for part in parts),
    )
    tool_results = sum("functionResponse" in part for part in parts)
    model.chat(call, tool_results=tool_results, reasons="thinkingConfig" in config)
    if call.status != 200:
        return Reply(ERROR, call.status)
    return Reply(stream(call) if call.streamed else response(call, output(call, [call.answer or ""]), last=True))


def texts_in(part: Json) -> list[str]:
    if "functionResponse" in part:
        return list(part["functionResponse"]["response"].values())
    return [part["text"]] if "text" in part else []


def output(call: Call, texts: list[str]) -> list[Json]:
    parts: list[Json] = [{"text": THOUGHT, "thought": True}] if call.reasoning_tokens else []
    parts += [{"text": text} for text in texts if text]
    return parts + [{"functionCall": {"name": name, "args": TOOL_ARGUMENTS}} for name in call.tool_calls]


def stream(call: Call) -> Iterator[Json]:
    parts = output(call, pieces(call.answer))
    for number, part in enumerate(parts, start=1):
        yield response(call, [part], last=number == len(parts))


def response(call: Call, parts: list[Json], last: bool) -> Json:
    candidate: Json = {"index": 0, "content": {"role": "model", "parts": parts}}
    usage = {"promptTokenCount": call.input_tokens, "totalTokenCount": call.input_tokens}
    if last:
        candidate["finishReason"] = "STOP"
        usage |= {
            "cachedContentTokenCount": call.cache_read_tokens,
            "candidatesTokenCount": call.output_tokens - call.reasoning_tokens,
            "thoughtsTokenCount": call.reasoning_tokens,
            "totalTokenCount": call.input_tokens + call.output_tokens,
        }
    return {
        "responseId": call.response_id,
        "modelVersion": call.model,
        "candidates": [candidate],
        "usageMetadata": {key: count for key, count in usage.items() if count},
    }
