"""Fills in a prompt's messages, and writes its request for OpenAI's Chat Completions, both as the server does."""

import copy
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ._jinja import fill, plain_variables
from ._values import items, to_text

Json = dict[str, Any]

_ROLES = ("system", "developer", "user", "assistant", "tool")
# OpenAI's client has no argument for these. vLLM, llama.cpp, LiteLLM or OpenRouter take them.
_EXTRA = ("top_k", "min_p", "repetition_penalty", "repeat_penalty")
_THINKING = {"thinking": "type", "thinking_budget": "budget_tokens"}
_OF_OTHER_APIS = ("reasoning_summary", "include_thoughts")
# These models refuse `max_tokens`.
_REASONING_MODEL = re.compile(r"(^|/)(o[134]|gpt-[56])[^/]*$", re.IGNORECASE)


def rendered(templates: Sequence[Mapping[str, Any]], variables: Mapping[str, Any], images: Sequence[str]) -> list[Json]:
    values = plain_variables(variables)
    messages = []
    for template in templates:
        if (name := template.get("placeholder")) is None:
            messages.append(_message(template, lambda text: fill(text, values)))
            continue
        given = values.get(name)
        if not isinstance(given, list | None) or not all(isinstance(turn, dict) for turn in items(given)):
            raise ValueError(f"`{name}` must be a list of messages, each with a `role` and its `content`")
        messages += [_message(turn, str) for turn in items(given)]
    # A condition may leave a message with nothing to say, which providers refuse.
    messages = [it for it in messages if it["content"] or "tool_calls" in it or it["role"] == "tool"]
    if asking := [message for message in messages if message["role"] == "user"]:
        asking[-1]["content"] += [{"type": "image_url", "image_url": {"url": url}} for url in items(images)]
    return [_compact(message) for message in messages]


def _message(given: Mapping[str, Any], filled: Callable[[str], str]) -> Json:
    """With its content as a list of parts."""
    role, content, calls = str(given.get("role")).strip().lower(), given.get("content"), given.get("tool_calls")
    if role not in _ROLES:
        raise ValueError("a message's `role` is system, developer, user, assistant or tool")
    if not isinstance(content, str | list) and (content is not None or calls is None):
        raise ValueError("a message needs `content`: text, or a list of parts")
    written = [{"type": "text", "text": content}] if isinstance(content, str) else items(content)
    parts = [_part(part, filled) for part in written]
    message: Json = {"role": role, "content": [part for part in parts if part.get("text") != ""]}
    if role == "tool":
        if given.get("tool_call_id") is None:
            raise ValueError("a tool's message needs its `tool_call_id`")
        message["tool_call_id"] = given["tool_call_id"]
    if calls:
        message["tool_calls"] = [_tool_call(call) for call in calls]
    return message


def _part(part: Any, filled: Callable[[str], str]) -> Json:
    match part:
        case {"type": "text", "text": str(text)}:
            return {"type": "text", "text": filled(text)}
        case {"type": "image_url", "image_url": {"url": str(url)}}:
            return {"type": "image_url", "image_url": {"url": filled(url)}}
        case {"type": "input_audio", "input_audio": {"data": data, "format": str(kind)}}:
            return {"type": "input_audio", "input_audio": {"data": data, "format": "mp3" if "mp" in kind else "wav"}}
        case {"type": "file", "file": {"file_data": data}}:
            return {"type": "file", "file": {"filename": "file", "file_data": data}}
    raise ValueError("a part's `type` is text, image_url, input_audio or file, and it has a field of that name")


def _tool_call(call: Mapping[str, Any]) -> Json:
    function = call.get("function") or {}
    called = {"name": function.get("name", ""), "arguments": to_text(function.get("arguments", ""))}
    return {"id": call.get("id", ""), "type": "function", "function": called}


def _compact(message: Json) -> Json:
    """Some servers take only a string."""
    parts = message["content"]
    if message["role"] == "tool" or [part["type"] for part in parts] == ["text"]:
        message["content"] = "".join(part.get("text", "") for part in parts)
    elif not parts:
        del message["content"]
    return message


def settings(model: str, parameters: Mapping[str, Any], tools: Sequence[Json], response_format: Json | None) -> Json:
    """All of the request but its messages."""
    request: Json = {"model": model.strip()}
    for name, value in parameters.items():
        if name in _EXTRA:
            request.setdefault("extra_body", {})[name] = value
        elif name in _THINKING:
            request.setdefault("extra_body", {}).setdefault("thinking", {})[_THINKING[name]] = value
        elif name == "max_tokens" and _REASONING_MODEL.search(request["model"]):
            request["max_completion_tokens"] = value
        elif name == "tool_choice" and isinstance(value, dict) and "name" in value:
            request[name] = {"type": "function", "function": {"name": value["name"]}}
        elif name not in _OF_OTHER_APIS:
            request[name] = value
    if tools:
        request["tools"] = [_tool(tool.get("function", tool)) for tool in tools]
    if response_format and response_format["type"] == "json_schema":
        request["response_format"] = {
            **response_format,
            "json_schema": {"name": "answer", **response_format["json_schema"]},
        }
    elif response_format and response_format["type"] != "text":
        request["response_format"] = response_format
    # The caller may change it, and the cached version must stay as it is.
    return copy.deepcopy(request)


def _tool(function: Json) -> Json:
    known = {name: function[name] for name in ("name", "description", "strict") if function.get(name) is not None}
    parameters = function.get("parameters", {"type": "object", "properties": {}})
    return {"type": "function", "function": {**known, "parameters": parameters}}
