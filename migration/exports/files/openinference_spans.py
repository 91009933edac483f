"""The story as OpenInference spans."""

import json
from datetime import datetime
from typing import Any

import story
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import Event, ReadableSpan
from opentelemetry.trace import SpanContext, Status, StatusCode

RESOURCE = Resource({"service.name": "shop", "openinference.project.name": "shop"})

# Two of these ids look like numbers, to catch a reader of CSV that guesses types.
RAG_ROOT = "a100000000000001"
RETRIEVER = "0000000000000012"
RAG_CALL = "1234567890123e45"
AGENT_ROOT = "b200000000000001"
FAILED_ROOT = "c300000000000001"


def flatten(value: Any, key: str = "") -> dict[str, Any]:
    """Turns nested objects, and lists of objects, into dotted keys."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        return {key: value}
    flat: dict[str, Any] = {}
    for name, child in value.items():
        flat |= flatten(child, f"{key}.{name}" if key else name)
    return flat


def nanoseconds(time: datetime) -> int:
    return round(time.timestamp() * 1e6) * 1000


def span(
    name: str,
    kind: str,
    ids: tuple[str, str, str | None],
    seconds: tuple[float, float],
    attributes: dict[str, Any],
    *,
    error: str | None = None,
    resource: Resource = RESOURCE,
) -> ReadableSpan:
    """`ids` are those of the trace, the span and its parent. `seconds` count from the story's start."""
    trace_id, span_id, parent_id = ids
    start, end = (nanoseconds(story.at(second)) for second in seconds)
    exception = {"exception.type": "TimeoutError", "exception.message": error or ""}
    return ReadableSpan(
        name,
        context=SpanContext(int(trace_id, 16), int(span_id, 16), is_remote=False),
        parent=SpanContext(int(trace_id, 16), int(parent_id, 16), is_remote=False) if parent_id else None,
        resource=resource,
        attributes=flatten({"openinference.span.kind": kind} | attributes),
        events=[Event("exception", exception, end)] if error else [],
        status=Status(StatusCode.ERROR, error) if error else Status(StatusCode.OK),
        start_time=start,
        end_time=end,
    )


def message(role: str, content: str) -> dict[str, Any]:
    return {"message": {"role": role, "content": content}}


def call(sent: list[dict[str, Any]], reply: dict[str, Any], prompt: int, completion: int) -> dict[str, Any]:
    return {
        "llm.provider": "openai",
        "llm.model_name": story.MODEL,
        "llm.invocation_parameters": '{"temperature": 0.2}',
        "llm.input_messages": sent,
        "llm.output_messages": [reply],
        "llm.token_count": {"prompt": prompt, "completion": completion, "total": prompt + completion},
    }


def request(question: str, answer: str) -> dict[str, Any]:
    return {
        "input.value": question,
        "output.value": answer,
        "session.id": story.SESSION,
        "user.id": story.USER,
        "tag.tags": story.TAGS,
        "metadata": json.dumps(story.METADATA),
    }


def rag_trace() -> list[ReadableSpan]:
    trace = story.RAG_TRACE
    root = request(story.RAG_QUESTION, story.RAG_ANSWER)
    documents = [{"document": {"id": name, "content": text, "score": score}} for name, text, score in story.DOCUMENTS]
    search = {"input.value": story.RAG_QUESTION, "retrieval.documents": documents}
    sent = [message("system", story.SYSTEM), message("user", story.RAG_QUESTION)]
    chat = call(sent, message("assistant", story.RAG_ANSWER), 1200, 80)
    chat["llm.token_count.prompt_details.cache_read"] = 200
    return [
        span("answer", "CHAIN", (trace, RAG_ROOT, None), (0, 2), root),
        span("search", "RETRIEVER", (trace, RETRIEVER, RAG_ROOT), (0.1, 0.3), search),
        span("chat", "LLM", (trace, RAG_CALL, RAG_ROOT), (0.4, 1.9), chat),
    ]


def agent_trace() -> list[ReadableSpan]:
    trace = story.AGENT_TRACE
    root = request(story.AGENT_QUESTION, story.AGENT_ANSWER)
    root["trace.evaluations.0.evaluation"] = {"name": "resolved", "score": 1, "annotator_kind": "CODE"}
    root["session.annotations.0.annotation"] = {"name": "coherent", "score": 0.5, "annotator_kind": "HUMAN"}
    tools = {"llm.tools": [{"tool.json_schema": json.dumps({"type": "function", "function": story.TOOL_FUNCTION})}]}
    asked = [message("system", story.SYSTEM), message("user", story.AGENT_QUESTION)]
    tool_call = {"id": "call_1", "function": story.TOOL_CALL["function"]}
    uses_tool = {"message": {"role": "assistant", "tool_calls": [{"tool_call": tool_call}]}}
    result = {"message": {"role": "tool", "tool_call_id": "call_1", "content": story.TOOL_RESULT}}
    plan = call(asked, uses_tool, 300, 20) | tools
    tool = {"tool.name": "find_order", "input.value": story.TOOL_ARGUMENTS, "output.value": story.TOOL_RESULT}
    reply = call([*asked, uses_tool, result], message("assistant", story.AGENT_ANSWER), 400, 30) | tools
    reply["evaluations.0.evaluation"] = {"name": "concise", "score": 0.75, "explanation": "One sentence."}
    reply["annotations.0.annotation"] = {"name": "style", "label": "plain", "annotator_kind": "HUMAN"}
    return [
        span("agent", "AGENT", (trace, AGENT_ROOT, None), (60, 63), root),
        span("plan", "LLM", (trace, "b200000000000002", AGENT_ROOT), (60.1, 61), plan),
        span("find_order", "TOOL", (trace, "b200000000000003", AGENT_ROOT), (61.1, 61.5), tool),
        span("reply", "LLM", (trace, "b200000000000004", AGENT_ROOT), (61.6, 62.9), reply),
    ]


def failed_trace() -> list[ReadableSpan]:
    trace = story.FAILED_TRACE
    root = {"input.value": story.FAILED_QUESTION}
    chat = {"llm.model_name": story.MODEL, "llm.input_messages": [message("user", story.FAILED_QUESTION)]}
    return [
        span("answer", "CHAIN", (trace, FAILED_ROOT, None), (120, 150), root, error=story.FAILURE),
        span("chat", "LLM", (trace, "c300000000000002", FAILED_ROOT), (120.1, 149.9), chat, error=story.FAILURE),
    ]


def all_spans() -> list[ReadableSpan]:
    return rag_trace() + agent_trace() + failed_trace()
