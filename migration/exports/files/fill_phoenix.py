"""Puts the story into a running Phoenix, with annotations, prompts and a dataset."""

import time
from typing import Any

import httpx
import openinference_spans as spans
import story
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import ReadableSpan


def post(phoenix: httpx.Client, path: str, body: Any) -> Any:
    reply = phoenix.post(path, json=body)
    if not reply.is_success:
        raise RuntimeError(f"{path}: {reply.status_code} {reply.text}")
    return reply.json() if reply.content else None


def send_spans(phoenix: httpx.Client, project: str, batch: list[ReadableSpan]) -> None:
    """Returns when Phoenix has stored the batch, which it does in order, some time after it answers."""
    body = encode_spans(batch).SerializeToString()
    phoenix.post("/v1/traces", content=body, headers={"content-type": "application/x-protobuf"}).raise_for_status()
    last = batch[-1].get_span_context()
    assert last is not None
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        reply = phoenix.get(f"/v1/projects/{project}/spans", params={"span_id": f"{last.span_id:016x}"})
        if reply.is_success and reply.json()["data"]:
            return
        time.sleep(0.2)
    raise TimeoutError("Phoenix did not store the spans")


def annotation(target: dict[str, Any], name: str, annotator: str, **result: Any) -> dict[str, Any]:
    return target | {"name": name, "annotator_kind": annotator, "result": result}


def annotate(phoenix: httpx.Client, kind: str, annotations: list[dict[str, Any]]) -> None:
    post(phoenix, f"/v1/{kind}_annotations?sync=true", {"data": annotations})


def add_annotations(phoenix: httpx.Client) -> None:
    chat = {"span_id": spans.RAG_CALL}
    correctness = annotation(chat, "correctness", "LLM", score=0.9, label="correct", explanation="It cites the policy.")
    correctness["metadata"] = {"judge": "v2"}
    annotate(phoenix, "span", [correctness, annotation(chat, "tone", "HUMAN", label="friendly")])
    annotate(phoenix, "trace", [annotation({"trace_id": story.RAG_TRACE}, "helpful", "HUMAN", score=1)])
    annotate(phoenix, "session", [annotation({"session_id": story.SESSION}, "satisfaction", "HUMAN", score=0.8)])
    document = {"span_id": spans.RETRIEVER, "document_position": 1}
    annotate(phoenix, "document", [annotation(document, "relevance", "LLM", score=0.25, label="unrelated")])


def add_prompt(phoenix: httpx.Client, name: str, system: str, user: str, tag: str | None, **more: Any) -> None:
    messages = [{"role": "system", "content": system}, {"role": "user", "content": [{"type": "text", "text": user}]}]
    version = {
        "model_provider": "OPENAI",
        "model_name": story.MODEL,
        "template": {"type": "chat", "messages": messages},
        "template_type": "CHAT",
        "template_format": "MUSTACHE",
        "invocation_parameters": {"type": "openai", "openai": {"temperature": 0.2}},
    }
    made = post(phoenix, "/v1/prompts", {"prompt": {"name": name}, "version": version | more})
    if tag:
        post(phoenix, f"/v1/prompt_versions/{made['data']['id']}/tags", {"name": tag})


def add_prompts(phoenix: httpx.Client) -> None:
    add_prompt(phoenix, "support", story.SYSTEM, "{{question}}", "production", description="First wording")
    tools = {
        "type": "tools",
        "tools": [{"type": "function", "function": story.TOOL_FUNCTION}],
        "tool_choice": {"type": "zero_or_more"},
    }
    add_prompt(phoenix, "support", "Be brief.", "{{ question }}", "staging", description="Shorter", tools=tools)
    schema = {"name": "topic", "schema": {"type": "object", "properties": {"topic": {"type": "string"}}}}
    add_prompt(
        phoenix,
        "classify",
        'Reply as {{"topic": "..."}}.',
        "Classify: {question}",
        None,
        template_format="F_STRING",
        response_format={"type": "json_schema", "json_schema": schema},
    )


def add_dataset(phoenix: httpx.Client) -> None:
    dataset = {
        "action": "create",
        "name": "golden",
        "description": "Questions with known answers",
        "inputs": [{"question": story.RAG_QUESTION}, {"question": story.AGENT_QUESTION}],
        "outputs": [{"answer": story.RAG_ANSWER}, {"answer": story.AGENT_ANSWER}],
        "metadata": [{"topic": "returns"}, {"topic": "orders"}],
    }
    post(phoenix, "/v1/datasets/upload?sync=true", dataset)


def fill(phoenix: httpx.Client) -> None:
    send_spans(phoenix, "shop", spans.all_spans())
    add_annotations(phoenix)
    add_prompts(phoenix)
    add_dataset(phoenix)
