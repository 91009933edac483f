"""Messages of OpenAI's, Anthropic's or OpenTelemetry's shape, put into OpenTelemetry's. And their hash."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any

from ._canonical import canonical
from ._values import field, items, to_text, well_formed

Json = dict[str, Any]

_ROLES = {role: role for role in ("system", "developer", "user", "assistant", "tool")}
_ROLES |= {"human": "user", "ai": "assistant", "model": "assistant", "function": "tool"}
_ROLES |= {"function_call": "assistant", "reasoning": "assistant", "function_call_output": "tool"}

_CALL_ID = ("tool_call_id", "tool_use_id", "call_id", "id")
_MEDIA_TYPE = re.compile("image|audio|file|document|video|blob|uri")
_MEDIA_HOLDERS = ("image_url", "input_audio", "file", "source", "file_data", "url", "data", "uri", "file_id")
_DATA_URL = re.compile(r"data:([^;,]*)[^,]*;base64,(?=.)")
# A tool's result is content if it is a list of these, and otherwise data.
_CONTENT_TYPES = ("text", "input_text", "output_text", "image", "image_url", "input_image", "file", "document")


def standard(messages: Iterable[Any], default_role: str = "user") -> list[Json]:
    each = (_message(message, default_role) for message in ([messages] if isinstance(messages, str) else messages))
    return [message for message in each if message["parts"]]


def prompt_hash(messages: Iterable[Any]) -> str:
    """The SHA-256 of a prompt in its canonical form, in hex."""
    prompt = hashlib.sha256()
    for message in standard(messages):
        text = canonical(well_formed(" ".join(map(_words, message["parts"]))))
        prompt.update(message["role"].encode() + b"\0" + hashlib.sha256(text.encode()).digest())
    return prompt.hexdigest()


def _message(message: Any, default_role: str) -> Json:
    role = _ROLES.get(str(field(message, "role", "type")).lower(), default_role)
    content = field(message, "parts", "content", "refusal")
    if field(message, "role") is None and (content is None or field(message, "type") == "reasoning"):
        parts = _parts(message)  # the Responses API lists calls and results beside messages
    elif role == "tool" and field(message, "parts") is None and content is not None:
        parts = [{"type": "tool_call_response", "id": field(message, *_CALL_ID), "response": content}]
    else:
        parts = _parts(content)
    if thought := field(message, "reasoning_content"):
        parts.insert(0, {"type": "reasoning", "content": to_text(thought)})
    parts += map(_tool_call, items(field(message, "tool_calls", "function_call")))
    return {"role": role, "parts": [part for part in parts if not _is_blank(part)]}


def _is_blank(part: Json) -> bool:
    return part["type"] in ("text", "reasoning") and not part["content"].strip()


def _parts(content: Any) -> list[Json]:
    return [_part(part) for part in items(content)]


def _part(part: Any) -> Json:
    kind = str(field(part, "type"))
    if kind in ("tool_call", "tool_use", "function_call", "server_tool_use"):
        return _tool_call(part)
    if kind in ("tool_call_response", "tool_result", "function_call_output"):
        response = field(part, "response", "content", "output")
        return {"type": "tool_call_response", "id": field(part, *_CALL_ID), "response": response}
    if _MEDIA_TYPE.search(kind):
        return _media(part, kind)
    prose = field(part, "text", "content", "thinking", "refusal")
    if kind in ("reasoning", "thinking"):
        summary = " ".join(map(_words, _parts(field(part, "summary"))))
        return {"type": "reasoning", "content": summary or to_text(prose or "")}
    return {"type": "text", "content": to_text(part if prose is None else prose)}


def _tool_call(call: Any) -> Json:
    function = field(call, "function") or call
    arguments = field(function, "arguments", "args", "input")
    return {"type": "tool_call", "id": field(call, *_CALL_ID), "name": field(function, "name"), "arguments": arguments}


def _media(part: Any, kind: str) -> Json:
    holder, mime_type = part, None
    while (inner := field(holder, *_MEDIA_HOLDERS, "file_url", "content")) is not None:
        mime_type = mime_type or field(holder, "mime_type", "media_type")
        holder = inner
    data = to_text(holder)
    if data_url := _DATA_URL.match(data):
        mime_type, data = mime_type or data_url[1], data[data_url.end() :]
    hints = f"{field(part, 'modality')} {mime_type} {kind}"
    media = {"modality": next((word for word in ("image", "audio") if word in hints), "file"), "mime_type": mime_type}
    return media | ({"type": "uri", "uri": data} if "://" in data[:16] else {"type": "blob", "content": data})


def _words(part: Json) -> str:
    match part["type"]:
        case "tool_call":
            return f"<call {part['name'] or ''}> {_text_if_any(part['arguments'])}"
        case "tool_call_response":
            response = part["response"]
            if isinstance(response, list) and response and all(field(it, "type") in _CONTENT_TYPES for it in response):
                return " ".join(map(_words, _parts(response)))
            return _text_if_any(response)
        case "uri" | "blob":
            digest = hashlib.sha256(well_formed(field(part, "uri", "content")).encode()).hexdigest()
            return f"<{part['modality']} {digest}>"
        case _:
            return str(part["content"])


def _text_if_any(value: Any) -> str:
    return "" if value is None else to_text(value)
