import pytest
import tellwhy
from tellwhy import Chunk, Template


def test_the_server_reads_all_nine_stages(server):
    chunks = [Chunk("refunds", "Refunds take five days.", 0.9, 2), Chunk("terms", "Terms. " * 99, 0.4, 0)]
    messages = [{"role": "system", "content": "Use:\n\n{context}"}, {"role": "user", "content": "{q}"}]
    who = {"tenant": "acme", "user": "u1", "session": "s1", "feature": "help", "intent": "refund"}
    with tellwhy.request(**who, flags={"rerank": True}) as request:
        tellwhy.route("gpt-4o-mini", temperature=0.2, stop=["\n"])
        with tellwhy.retrieve("refund", version="index-3", embedding_model="e5", top_k=2, filters={"a": 1}) as search:
            search.found(chunks[::-1])
        with tellwhy.rerank("minilm") as ranking:
            ranking.found(chunks)
        prompt = tellwhy.assemble(Template("faq", messages, "7"), chunks, budget=50, variables={"q": "How long?"})
        with tellwhy.inference("gpt-4o-mini", prompt.messages) as call:
            call.usage(input=20, output=3)
        with pytest.raises(ValueError), tellwhy.validate(schema="answer-1"):
            raise ValueError("not JSON")
        with tellwhy.judge("faithfulness", model="gpt-4o", rubric="r2", threshold=0.5) as judgement:
            judgement.score(0.75, reason="Mostly.")
        tellwhy.audit(capture="full", retention_days=7)
        request.outcome(True)

    columns = "service, tenant, user_id, session_id, feature, intent, template, template_version, retriever_version"
    [row] = server.sql(f"SELECT {columns}, outcome FROM traces WHERE trace_id = '{request.trace_id}'")
    assert list(row.values()) == ["tests", *who.values(), "faq", "7", "index-3", True]
    spans = server.named(request.trace_id)
    kinds = ["chain", "chain", "retriever", "reranker", "chain", "llm", "guardrail", "evaluator", "chain"]
    assert [span["kind"] for span in spans.values()] == kinds
    assert spans["router.select_model"]["settings"] == {
        "model_id": "gpt-4o-mini",
        "temperature": "0.2",
        "stop": '["\\n"]',
    }
    assert [(hit["doc_id"], hit["score"]) for hit in spans["retrieval.rank"]["hits"]] == [
        ("refunds", 0.9),
        ("terms", 0.4),
    ]
    assembly = spans["context.assemble"]
    assert assembly["assembled_prompt_hash"] == prompt.hash
    assert assembly["context_blocks"] == [{"doc_id": "refunds", "chunk_index": 2, "token_count": 9}]
    dropped = [{"doc_id": "terms", "chunk_index": 0, "token_count": 176}]
    assert assembly["truncation"] == {
        "budget_tokens": 50,
        "dropped_blocks": 1,
        "dropped_tokens": 176,
        "dropped": dropped,
    }
    quoted = spans["llm.inference"]["input"][0]["blocks"][-1]
    assert (quoted["source"], quoted["doc_id"], quoted["chunk_index"]) == ("retrieved", "refunds", 2)
    assert spans["postprocess.validate"]["attributes"]["valid"] is False
    [score] = server.sql(
        f"SELECT value, rubric_id, judge_model_id FROM scores WHERE span_id = '{spans['quality.judge']['span_id']}'"
    )
    assert list(score.values()) == [0.75, "r2", "gpt-4o"]
    assert [span["problems"] for span in spans.values()] == [[]] * 9


def test_scores_and_late_feedback(server):
    with tellwhy.request() as request:
        tellwhy.score("tone", "polite", rubric="r1")
    where = f"WHERE trace_id = '{request.trace_id}'"
    before = server.sql(f"SELECT duration_ms, span_count FROM traces {where}")
    tellwhy.feedback(request.trace_id, False, reason="Wrong order.")
    tellwhy.score("accuracy", 0.5, trace_id=request.trace_id, source="human")
    rows = server.sql(f"SELECT name, value, label, source FROM scores {where} ORDER BY name")
    assert [tuple(row.values()) for row in rows] == [
        ("accuracy", 0.5, None, "human"),
        ("feedback", 0, None, "user"),
        ("tone", None, "polite", "evaluator"),
    ]
    assert server.sql(f"SELECT duration_ms, span_count FROM traces {where}") == before


@pytest.mark.parametrize("capture", ["full", "hashes"])
def test_a_score_of_a_session(server, capture):
    tellwhy.init(url=server.url, capture=capture)
    session = f"chat-{capture}"
    with tellwhy.request(session=session) as request:
        tellwhy.score("resolved", 0.25, session_id=session)
    assert tellwhy.flush(60)
    tellwhy.score("resolved", 0.75, session_id=session)
    tellwhy.score("tone", 1, trace_id=request.trace_id, session_id=session)
    assert server.sql(f"SELECT name FROM scores WHERE trace_id = '{request.trace_id}'") == [{"name": "tone"}]
    [listed] = server.command("sessions", "--where", f"session_id={session}")["sessions"]
    assert (listed["traces"], listed["scores"]) == (1, {"resolved": 0.75})


def test_a_bad_score_is_left_out_and_named(server, caplog):
    tellwhy.feedback("not an id", True)
    tellwhy.score("accuracy", None, trace_id="1" * 32)
    tellwhy.score("resolved", 1, session_id=" ")
    tellwhy.score("resolved", 1, session_id="chat", span_id="1" * 16)
    assert tellwhy.flush() and tellwhy.stats() == tellwhy.Stats()
    assert "a session's score needs an id" in caplog.text
    assert "32 hex digits" in caplog.text and "score recorded nothing" in caplog.text
