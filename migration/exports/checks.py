"""What tellwhy must show once the story is imported, whatever form it came in."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

import story
from harness import Tellwhy

Json = dict[str, Any]

# At $0.15 for a million input tokens, $0.075 for cached ones and $0.60 for output.
RAG_COST = Decimal("0.000213")
AGENT_COST = Decimal("0.000135")


def is_at(time: str, seconds: float) -> bool:
    # Phoenix's OTLP download passes its times through a float.
    return abs(datetime.fromisoformat(time) - story.at(seconds)) <= timedelta(microseconds=1)


def story_traces(tellwhy: Tellwhy) -> list[Json]:
    """The traces of the story's day, oldest first. Each has its spans by name."""
    listed = tellwhy("traces", "--where", "day=2025-11-04")["traces"]
    traces = [row | tellwhy("trace", row["trace_id"]) for row in reversed(listed)]
    return [trace | {"by_name": {span["name"]: span for span in trace["spans"]}} for trace in traces]


def texts(messages: list[Json]) -> list[tuple[str, str]]:
    return [(message["role"], message["text"]) for message in messages]


def check_tree(trace: Json, root: str, children: list[str]) -> None:
    expected = [(root, 0)] + [(child, 1) for child in children]
    assert [(span["name"], span["depth"]) for span in trace["spans"]] == expected
    assert trace["name"] == root
    assert trace["complete"]
    assert [problem for span in trace["spans"] for problem in span["problems"]] == []


def check_rag_figures(trace: Json) -> None:
    assert trace["trace_id"] == story.RAG_TRACE
    check_tree(trace, "answer", ["search", "chat"])
    assert is_at(trace["start_time"], 0)
    assert round(trace["duration_ms"]) == 2000
    assert (trace["input_tokens"], trace["cache_read_tokens"], trace["output_tokens"]) == (1200, 200, 80)
    assert Decimal(trace["cost_usd"]) == RAG_COST
    assert (trace["session_id"], trace["user_id"]) == (story.SESSION, story.USER)
    assert (trace["question"], trace["answer"]) == (story.RAG_QUESTION, story.RAG_ANSWER)
    assert not trace["error"]

    search = trace["by_name"]["search"]
    assert (search["span_id"], search["kind"]) == ("0000000000000012", "retriever")
    chat = trace["by_name"]["chat"]
    assert (chat["span_id"], chat["kind"], chat["model"]) == ("1234567890123e45", "llm", story.MODEL)
    assert is_at(chat["start_time"], 0.4)
    assert is_at(chat["end_time"], 1.9)
    assert chat["settings"]["temperature"] == "0.2"


def check_rag(trace: Json) -> None:
    check_rag_figures(trace)
    chat = trace["by_name"]["chat"]
    assert texts(chat["input"]) == [("system", story.SYSTEM), ("user", story.RAG_QUESTION)]
    assert texts(chat["output"]) == [("assistant", story.RAG_ANSWER)]
    hits = trace["by_name"]["search"]["hits"]
    assert [(hit["doc_id"], hit["text"], hit["score"]) for hit in hits] == story.DOCUMENTS


def check_agent(trace: Json) -> None:
    check_tree(trace, "agent", ["plan", "find_order", "reply"])
    assert is_at(trace["start_time"], 60)
    assert round(trace["duration_ms"]) == 3000
    assert (trace["model_calls"], trace["input_tokens"], trace["output_tokens"]) == (2, 700, 50)
    assert Decimal(trace["cost_usd"]) == AGENT_COST
    assert (trace["session_id"], trace["user_id"]) == (story.SESSION, story.USER)
    assert (trace["question"], trace["answer"]) == (story.AGENT_QUESTION, story.AGENT_ANSWER)

    plan = trace["by_name"]["plan"]
    assert [tool["name"] for tool in plan["tools"]] == ["find_order"]
    [call] = plan["output"][0]["blocks"]
    assert (call["kind"], call["name"], call["text"]) == ("tool_call", "find_order", story.TOOL_ARGUMENTS)
    assert trace["by_name"]["find_order"]["kind"] == "tool"
    assert [message["role"] for message in trace["by_name"]["reply"]["input"]] == [
        "system",
        "user",
        "assistant",
        "tool",
    ]


def check_failed(trace: Json) -> None:
    check_tree(trace, "answer", ["chat"])
    assert is_at(trace["start_time"], 120)
    assert trace["error"]
    assert story.FAILURE in trace["by_name"]["chat"]["error_message"]
    assert (trace["question"], trace["answer"]) == (story.FAILED_QUESTION, None)
    assert (trace["session_id"], trace["user_id"]) == (None, None)


def check_tags_and_metadata(tellwhy: Tellwhy, expected: list[Json]) -> None:
    filters = ["tag=shop", "tag=beta", "attr.metadata.plan=pro", "attr.metadata.seats=3"]
    found = tellwhy("traces", *(f"--where={condition}" for condition in filters))["traces"]
    assert {trace["trace_id"] for trace in found} == {trace["trace_id"] for trace in expected}


def check_story(tellwhy: Tellwhy) -> list[Json]:
    rag, agent, failed = traces = story_traces(tellwhy)
    check_rag(rag)
    check_agent(agent)
    check_failed(failed)
    check_tags_and_metadata(tellwhy, [rag, agent])
    return traces


def scores(trace: Json) -> dict[str, Json]:
    """The imported scores by name, of which each must be there once."""
    given = [score for score in trace["scores"] if score["source"] != "signal"]
    assert len(given) == len({score["name"] for score in given}), given
    return {score["name"]: score for score in given}


def session_scores(tellwhy: Tellwhy) -> list[tuple[str, float]]:
    found = tellwhy.sql(f"SELECT name, number FROM scores WHERE scored_session = '{story.SESSION}' ORDER BY name")
    return [(score["name"], score["number"]) for score in found]


def check_inline_feedback(agent: Json) -> None:
    """The scores that the agent's spans carry as OpenInference attributes."""
    given = scores(agent)
    assert given.keys() == {"resolved", "concise", "style"}
    assert given["resolved"]["value"] == 1
    concise = given["concise"]
    assert (concise["value"], concise["reason"], concise["span_id"]) == (0.75, "One sentence.", "b200000000000004")
    assert (given["style"]["value"], given["style"]["label"]) == (None, "plain")


def check_span_annotations(rag: Json) -> None:
    given = scores(rag)
    correctness = given["correctness"]
    assert (correctness["value"], correctness["label"]) == (0.9, "correct")
    assert (correctness["reason"], correctness["span_id"]) == ("It cites the policy.", "1234567890123e45")
    assert (given["tone"]["value"], given["tone"]["label"]) == (None, "friendly")


def check_langfuse_rag_scores(rag: Json) -> None:
    given = scores(rag)
    assert given.keys() == {"correctness", "tone", "helpful"}
    correctness = given["correctness"]
    assert (correctness["value"], correctness["reason"]) == (0.9, "It cites the policy.")
    assert correctness["span_id"] == "1234567890123e45"
    # Langfuse stores 0 as the number of a category, which is no score.
    assert (given["tone"]["value"], given["tone"]["label"]) == (None, "friendly")
    assert given["helpful"]["value"] == 1
    assert all(is_at(score["time"], 600) for score in given.values())


def check_langfuse_story(tellwhy: Tellwhy) -> None:
    rag, agent, _ = traces = check_story(tellwhy)
    assert {(trace["release"], trace["environment"]) for trace in traces} == {("v12", "production")}
    assert (rag["template"], rag["template_version"]) == ("support", "1")
    assert round(rag["ttft_ms"]) == 500

    check_langfuse_rag_scores(rag)
    given = scores(agent)
    assert given.keys() == {"concise", "remark"}
    assert (given["concise"]["value"], given["concise"]["span_id"]) == (0.75, agent["by_name"]["plan"]["span_id"])
    assert (given["remark"]["value"], given["remark"]["reason"]) == (None, "Could name the carrier.")
    assert session_scores(tellwhy) == [("satisfaction", 0.8)]
