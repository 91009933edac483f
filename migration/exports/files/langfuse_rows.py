"""The story as Langfuse stores it, and the shapes in which it hands those rows out.

The first trace came over OTLP: its ids are hex, and it has a root observation. The other two came from an older client:
their ids are UUIDs or free text, and only the trace holds the question and the answer.
"""

import json
from datetime import datetime
from typing import Any

import story

Row = dict[str, Any]

PROJECT = "project-shop"
AGENT_TRACE = "b2b2b2b2-b2b2-b2b2-b2b2-b2b2b2b2b2b2"
FAILED_TRACE = "request-77"
RAG_ROOT = "a100000000000001"
RAG_CALL = "1234567890123e45"
PLAN_CALL = "5f0c1c52-7a11-4a6e-9d3b-000000000002"
DOLLARS_PER_MILLION = {"input": 0.15, "input_cached_tokens": 0.075, "output": 0.6}


def text(value: Any) -> str | None:
    """Text is stored as it is, and anything else as JSON."""
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def iso(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def camel_case(row: Row) -> Row:
    renamed = {}
    for name, value in row.items():
        first, *rest = name.split("_")
        renamed[first + "".join(word.title() for word in rest)] = iso(value) if isinstance(value, datetime) else value
    return renamed


def trace(trace_id: str, name: str, second: float, question: str, answer: str | None) -> Row:
    known_user = answer is not None
    return {
        "id": trace_id,
        "timestamp": story.at(second),
        "name": name,
        "environment": "production",
        "project_id": PROJECT,
        "metadata": story.METADATA if known_user else {},
        "user_id": story.USER if known_user else None,
        "session_id": story.SESSION if known_user else None,
        "release": "v12",
        "version": None,
        "public": False,
        "bookmarked": False,
        "tags": story.TAGS if known_user else [],
        "input": question,
        "output": answer,
        "created_at": story.at(second + 40),
        "updated_at": story.at(second + 40),
    }


def observation(ids: tuple[str, str, str | None], name: str, kind: str, start: float, end: float, **more: Any) -> Row:
    """`ids` are those of the trace, the observation and its parent."""
    return {
        "id": ids[1],
        "trace_id": ids[0],
        "project_id": PROJECT,
        "environment": "production",
        "type": kind,
        "parent_observation_id": ids[2],
        "start_time": story.at(start),
        "end_time": story.at(end),
        "name": name,
        "metadata": {},
        "level": "DEFAULT",
        "status_message": None,
        "version": None,
        "input": None,
        "output": None,
        "provided_model_name": None,
        "model_parameters": None,
        "usage_details": {},
        "cost_details": {},
        "completion_start_time": None,
        "prompt_name": None,
        "prompt_version": None,
        "total_cost": None,
        "latency": round(end - start, 3),
        "time_to_first_token": None,
        "model_id": None,
        "created_at": story.at(end + 5),
        "updated_at": story.at(end + 5),
        "prompt_id": None,
        "tool_calls": [],
        "tool_call_names": [],
        "tool_definitions": {},
        "usage_pricing_tier_name": None,
    } | more


def call(sent: Any, reply: Row, **usage: int) -> Row:
    """Langfuse's `input` leaves out the cached tokens."""
    cost = {kind: round(tokens * DOLLARS_PER_MILLION[kind] / 1e6, 12) for kind, tokens in usage.items()}
    total = round(sum(cost.values()), 12)
    return {
        "input": sent,
        "output": reply,
        "provided_model_name": story.MODEL,
        "model_parameters": {"temperature": 0.2},
        "usage_details": usage | {"total": sum(usage.values())},
        "cost_details": cost | {"total": total},
        "total_cost": total,
    }


def message(role: str, content: str | None) -> Row:
    return {"role": role, "content": content}


def rag_observations() -> list[Row]:
    owner = story.RAG_TRACE
    root = {"input": story.RAG_QUESTION, "output": story.RAG_ANSWER, "metadata": story.METADATA}
    documents = [{"id": name, "content": content, "score": score} for name, content, score in story.DOCUMENTS]
    search = {"input": story.RAG_QUESTION, "output": documents}
    sent = [message("system", story.SYSTEM), message("user", story.RAG_QUESTION)]
    chat = call(sent, message("assistant", story.RAG_ANSWER), input=1000, input_cached_tokens=200, output=80)
    chat |= {"prompt_name": "support", "prompt_version": 1, "prompt_id": "prompt-support-1"}
    chat |= {"completion_start_time": story.at(0.9), "time_to_first_token": 0.5}
    return [
        observation((owner, RAG_ROOT, None), "answer", "SPAN", 0, 2, **root),
        observation((owner, "0000000000000012", RAG_ROOT), "search", "RETRIEVER", 0.1, 0.3, **search),
        observation((owner, RAG_CALL, RAG_ROOT), "chat", "GENERATION", 0.4, 1.9, **chat),
    ]


def agent_observations() -> list[Row]:
    asked = [message("system", story.SYSTEM), message("user", story.AGENT_QUESTION)]
    tools = [{"type": "function", "function": story.TOOL_FUNCTION}]
    uses_tool = message("assistant", None) | {"tool_calls": [story.TOOL_CALL]}
    result = message("tool", story.TOOL_RESULT) | {"tool_call_id": "call_1"}
    plan = call({"messages": asked, "tools": tools}, uses_tool, input=300, output=20)
    tool = {"input": json.loads(story.TOOL_ARGUMENTS), "output": json.loads(story.TOOL_RESULT)}
    reply = call([*asked, uses_tool, result], message("assistant", story.AGENT_ANSWER), input=400, output=30)
    return [
        observation((AGENT_TRACE, PLAN_CALL, None), "plan", "GENERATION", 60.1, 61, **plan),
        observation((AGENT_TRACE, PLAN_CALL[:-1] + "3", None), "find_order", "TOOL", 61.1, 61.5, **tool),
        observation((AGENT_TRACE, PLAN_CALL[:-1] + "4", None), "reply", "GENERATION", 61.6, 63, **reply),
    ]


def failed_observation() -> Row:
    chat = {"input": [message("user", story.FAILED_QUESTION)], "provided_model_name": story.MODEL}
    chat |= {"level": "ERROR", "status_message": story.FAILURE}
    return observation((FAILED_TRACE, "request-77-chat", None), "chat", "GENERATION", 120.1, 150, **chat)


def score(name: str, data_type: str, value: float, string_value: str | None, **more: Any) -> Row:
    return {
        "id": f"score-{name}",
        "timestamp": story.at(600),
        "project_id": PROJECT,
        "environment": "production",
        "trace_id": story.RAG_TRACE,
        "observation_id": None,
        "session_id": None,
        "dataset_run_id": None,
        "name": name,
        "value": value,
        "source": "API",
        "comment": None,
        "data_type": data_type,
        "string_value": string_value,
        "created_at": story.at(601),
        "updated_at": story.at(601),
    } | more


TRACES = [
    trace(story.RAG_TRACE, "answer", 0, story.RAG_QUESTION, story.RAG_ANSWER),
    trace(AGENT_TRACE, "agent", 60, story.AGENT_QUESTION, story.AGENT_ANSWER),
    trace(FAILED_TRACE, "answer", 120, story.FAILED_QUESTION, None),
]
OBSERVATIONS = [*rag_observations(), *agent_observations(), failed_observation()]
SCORES = [
    score("correctness", "NUMERIC", 0.9, None, observation_id=RAG_CALL, source="EVAL", comment="It cites the policy."),
    score("tone", "CATEGORICAL", 0, "friendly", source="ANNOTATION"),
    score("helpful", "BOOLEAN", 1, "True"),
    score("concise", "NUMERIC", 0.75, None, trace_id=AGENT_TRACE, observation_id=PLAN_CALL),
    score("remark", "TEXT", 0, "Could name the carrier.", trace_id=AGENT_TRACE, source="ANNOTATION"),
    score("satisfaction", "NUMERIC", 0.8, None, trace_id=None, session_id=story.SESSION),
]


def trace_of(row: Row) -> Row:
    return next((owner for owner in TRACES if owner["id"] == row["trace_id"]), {})


def events() -> list[Row]:
    """Version 4 has no table of traces. Each row repeats its trace's fields, and an older trace becomes a root."""
    rows = [dict(row) for row in OBSERVATIONS]
    for owner, start in [(TRACES[1], 60), (TRACES[2], 120)]:
        root_id = f"t-{owner['id']}"
        for row in rows:
            if row["trace_id"] == owner["id"]:
                row["parent_observation_id"] = root_id
        content = {field: owner[field] for field in ("input", "output", "metadata")}
        root = observation((owner["id"], root_id, None), owner["name"], "SPAN", start, start, **content)
        rows.append(root | {"end_time": None, "latency": None})
    for row in rows:
        owner = trace_of(row)
        row |= {field: owner[field] for field in ("user_id", "session_id", "tags", "release", "bookmarked", "public")}
        row |= {"trace_name": owner["name"], "is_root_observation": row["parent_observation_id"] is None}
    return rows


def with_text(row: Row, *fields: str) -> Row:
    return row | {field: text(row[field]) for field in fields}


def app_observation(row: Row) -> Row:
    """An observation as the web app and the API begin with it."""
    shaped = camel_case(row)
    shaped["model"] = shaped.pop("providedModelName")
    shaped["internalModelId"] = shaped.pop("modelId")
    for side in ("input", "output", "total"):
        shaped[f"{side}Usage"] = sum(count for kind, count in row["usage_details"].items() if side in kind)
        shaped[f"{side}Cost"] = sum(cost for kind, cost in row["cost_details"].items() if side in kind) or None
    return shaped | {"providedUsageDetails": row["usage_details"], "providedCostDetails": {}}


def app_score(row: Row) -> Row:
    return camel_case(row) | {"metadata": {}, "configId": None, "queueId": None, "authorUserId": None}
