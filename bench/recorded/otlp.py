"""Writes calls as a plain instrumented client sends them: one chat span each, with no attribute of tellwhy's own."""

import hashlib
import json
import random
from collections.abc import Sequence

from traffic import Call

SECOND = 10**9
# The recordings have neither token counts nor times. Counts are estimated, and every model is given the same latency.
CHARACTERS_A_TOKEN = 4


def trace_id(service: str, release: str, number: int) -> str:
    return hashlib.sha256(f"{service} {release} {number}".encode()).hexdigest()[:32]


def attributes(values: dict[str, str | float]) -> list[dict[str, object]]:
    types = {str: "stringValue", int: "intValue", float: "doubleValue"}
    return [{"key": key, "value": {types[type(value)]: value}} for key, value in values.items()]


def message(role: str, text: str) -> dict[str, object]:
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def span(trace: str, call: Call, start: int) -> dict[str, object]:
    latency = random.Random(trace).lognormvariate(0.5, 0.3)
    answer = message("assistant", call.answer.text) | {"finish_reason": "stop"}
    values: dict[str, str | float] = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": call.model,
        "gen_ai.request.temperature": call.settings["temperature"],
        "gen_ai.request.top_p": call.settings["top_p"],
        "gen_ai.request.max_tokens": int(call.settings["max_tokens"]),
        "gen_ai.input.messages": json.dumps([message("user", call.prompt)]),
        "gen_ai.output.messages": json.dumps([answer]),
        "gen_ai.usage.input_tokens": len(call.prompt) // CHARACTERS_A_TOKEN + 1,
        "gen_ai.usage.output_tokens": len(call.answer.text) // CHARACTERS_A_TOKEN + 1,
    }
    return {
        "traceId": trace,
        "spanId": trace[:16],
        "name": f"chat {call.model}",
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(start + int(latency * SECOND)),
        "attributes": attributes(values),
    }


def export(service: str, release: str, calls: Sequence[Call], start: int) -> str:
    """One line of OTLP JSON, with a call each second from `start`."""
    spans = [span(trace_id(service, release, at), call, start + at * SECOND) for at, call in enumerate(calls)]
    resource = {"attributes": attributes({"service.name": service, "service.version": release})}
    return json.dumps({"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]})
