"""What every mock provider answers, whatever its wire format. Words in the scenario's name steer it."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

CREATED = 1_767_225_600
THOUGHT = "The traveller wants one short answer."
TOOL_ARGUMENTS = {"city": "Lisbon"}
ANSWERS = [
    "Lisbon is mild in May, so pack a light jacket.",
    "Take tram 28 early, before the queues form.",
    "It is sunny in Lisbon and a room is free tonight.",
]
SNAPSHOTS = {
    "gpt-4o-mini": "gpt-4o-mini-2024-07-18",
    "o4-mini": "o4-mini-2025-04-16",
    "claude-sonnet-4-5": "claude-sonnet-4-5-20250929",
}
ID_PREFIXES = {"openai": "chatcmpl-", "anthropic": "msg_", "gemini": ""}


@dataclass
class Call:
    """One entry of `served.json`."""

    provider: str
    operation: str = "chat"
    status: int = 200
    streamed: bool = False
    usage_sent: bool = True
    request_model: str = ""
    model: str | None = None
    response_id: str | None = None
    input_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cache_write_1h_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0
    temperature: float | None = None
    max_tokens: int | None = None
    prompt_texts: list[str] = field(default_factory=list)
    answer: str | None = None
    tool_calls: list[str] = field(default_factory=list)
    tool_schemas: list[str] = field(default_factory=list)
    images: int = 0


@dataclass
class Reply:
    """A JSON body, or the events of a stream."""

    body: Json | Iterator[Json | str]
    status: int = 200


class Model:
    def __init__(self, setup: str, scenario: str) -> None:
        self.seed = f"{setup}/{scenario}"
        self.words = scenario.split("-")
        self.calls: list[Call] = []

    def embed(self, call: Call) -> None:
        call.model = call.request_model
        call.input_tokens = 11 + 7 * len(self.calls) + len(self.seed) % 7
        self.calls.append(call)

    def chat(self, call: Call, *, tool_results: int, reasons: bool, id_prefix: str | None = None) -> None:
        """Fill in the response's half of `call`."""
        turn = len(self.calls)
        self.calls.append(call)
        if "retry" in self.words and turn == 0:
            call.status = 429 if call.provider == "anthropic" else 500
            call.usage_sent = False
            return

        # The same in every run, and different for every call.
        digest = hashlib.sha256(f"{self.seed}/{turn}".encode())
        call.response_id = (id_prefix or ID_PREFIXES[call.provider]) + digest.hexdigest()[:24]
        call.model = SNAPSHOTS.get(call.request_model, call.request_model)
        call.input_tokens = 100 + 100 * turn + digest.digest()[0] % 100
        call.output_tokens = 20 + 20 * turn + digest.digest()[1] % 20
        if reasons:
            call.reasoning_tokens = 192
            call.output_tokens += call.reasoning_tokens
        if "cached" in self.words:
            use_cache(call, warm=turn > 0)

        unused_tools = call.tool_schemas[tool_results:]
        call.tool_calls = unused_tools[:1] if "agent" in self.words else unused_tools
        if not call.tool_calls:
            call.answer = ANSWERS[2 if tool_results else turn % 2]


def use_cache(call: Call, warm: bool) -> None:
    if call.provider == "anthropic":
        call.cache_write_1h_tokens = 0 if warm else 2048
        call.cache_write_tokens = call.cache_write_1h_tokens + (310 if warm else 1200)
        call.cache_read_tokens = 2048 if warm else 0
        call.input_tokens += call.cache_read_tokens + call.cache_write_tokens
    else:
        call.cache_read_tokens = 2048 if warm else 0
        call.input_tokens += 2048


def parts_of(content: str | list[Json] | None) -> list[Json]:
    """Every provider takes a bare string for a single text part."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def texts_of(parts: list[Json]) -> list[str]:
    return [part["text"] for part in parts if part.get("text")]


def pieces(text: str | None) -> list[str]:
    """A text as a stream delivers it."""
    return re.findall(r".{1,12}", text or "")


def tool_ids(call: Call, prefix: str) -> list[tuple[str, str]]:
    """The id and name of each tool call."""
    return [(f"{prefix}{str(call.response_id)[-12:]}{index}", name) for index, name in enumerate(call.tool_calls)]
