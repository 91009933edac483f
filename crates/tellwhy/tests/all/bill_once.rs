//! A provider call is billed exactly once, however many spans report it, and with one meaning for
//! its counts.

use serde_json::{Value as Json, json};

use crate::support::{Span, Tellwhy, assert_has, assert_says, chat, each, span, trace_id};

/// The totals must be the same when the spans come together, and when each is settled before the
/// next, in either order.
#[track_caller]
fn assert_billed(spans: &[Span], expected: Json) {
    let one_by_one = |spans: &[Span]| {
        spans
            .iter()
            .map(|span| vec![span.clone()])
            .collect::<Vec<_>>()
    };
    let backwards: Vec<_> = spans.iter().rev().cloned().collect();
    for requests in [
        vec![spans.to_vec()],
        one_by_one(spans),
        one_by_one(&backwards),
    ] {
        let tellwhy = Tellwhy::new();
        let server = tellwhy.serve();
        for request in requests {
            server.send(request);
            server.post("/api/v1/flush", &Json::Null);
        }
        assert_has(
            &server.get("/api/v1/bill").json()["total"],
            expected.clone(),
        );
    }
}

fn once() -> Json {
    json!({ "model_calls": 1, "input_tokens": 1000, "output_tokens": 100, "cost_usd": "0.00021" })
}

fn twice() -> Json {
    json!({ "model_calls": 2, "input_tokens": 2000, "output_tokens": 200, "cost_usd": "0.00042" })
}

fn call(trace: u32, id: u64, scope: &str) -> Span {
    chat(trace, id, 1000, 100)
        .scope(scope)
        .at(1000 + id, 2000 - id)
        .asks(&[("user", "Why?")])
}

fn with_id(span: Span, id: &str) -> Span {
    span.with(json!({ "gen_ai.response.id": id }))
}

fn agent(input_tokens: u64, output_tokens: u64) -> Span {
    chat(1, 1, input_tokens, output_tokens).with(json!({ "gen_ai.operation.name": "invoke_agent" }))
}

#[test]
fn a_framework_span_and_the_client_span_below_it() {
    assert_billed(
        &[
            call(1, 1, "framework"),
            span(1, 2, "step"),
            call(1, 3, "client").under(2),
        ],
        once(),
    );
    assert_billed(
        &[
            call(1, 1, "framework"),
            call(1, 2, "client").without_counts(),
        ],
        once(),
    );
}

#[test]
fn an_agent_that_sums_its_children() {
    assert_billed(
        &[
            agent(2000, 200),
            chat(1, 2, 1000, 100),
            chat(1, 3, 1000, 100),
        ],
        twice(),
    );
    assert_billed(
        &[
            agent(2000, 200),
            chat(1, 2, 1000, 100),
            chat(1, 3, 0, 0).without_counts(),
        ],
        twice(),
    );
    assert_billed(
        &[
            agent(2000, 200),
            chat(1, 2, 0, 0).without_counts(),
            chat(1, 3, 0, 0).without_counts(),
        ],
        twice(),
    );
}

#[test]
fn a_parent_that_repeats_only_its_last_child() {
    let spans = [
        with_id(chat(1, 1, 1500, 150), "b"),
        with_id(chat(1, 2, 500, 50), "a"),
        with_id(chat(1, 3, 1500, 150), "b"),
    ];
    assert_billed(&spans, twice());
}

#[test]
fn two_instrumentors_as_siblings() {
    assert_billed(
        &[
            span(1, 1, "app"),
            with_id(call(1, 2, "one"), "r"),
            with_id(call(1, 3, "other"), "r"),
        ],
        once(),
    );
    assert_billed(
        &[
            span(1, 1, "app"),
            with_id(call(1, 2, "one"), "r"),
            call(1, 3, "other"),
        ],
        once(),
    );
}

#[test]
fn two_instrumentors_in_two_traces() {
    assert_billed(
        &[
            with_id(call(1, 1, "one"), "r"),
            with_id(call(2, 1, "other"), "r"),
        ],
        once(),
    );
    assert_billed(&[call(1, 1, "one"), call(2, 1, "other")], once());
}

#[test]
fn the_fullest_and_most_direct_counts_win() {
    let cached =
        call(1, 1, "framework").with(json!({ "gen_ai.usage.cache_read.input_tokens": 800 }));
    assert_billed(
        &[cached, call(1, 2, "client")],
        json!({ "model_calls": 1, "cache_read_tokens": 800, "cost_usd": "0.00015" }),
    );
    let one_too_many =
        with_id(call(1, 1, "instrumentor"), "r").with(json!({ "gen_ai.usage.output_tokens": 101 }));
    assert_billed(
        &[
            one_too_many,
            with_id(call(2, 1, "com.anthropic.sdk.python"), "r"),
        ],
        once(),
    );
}

#[test]
fn the_charge_stays_with_the_applications_trace() {
    let spans = [
        span(1, 1, "app").with(json!({ "feature": "chat" })),
        with_id(call(1, 2, "one"), "r"),
        with_id(call(2, 1, "com.anthropic.sdk.python"), "r"),
    ];
    assert_eq!(
        each(
            &Tellwhy::with(spans).json(&["bill", "--by", "feature"])["rows"],
            "feature"
        ),
        json!(["chat"])
    );
}

#[test]
fn two_real_calls_with_the_same_prompt_are_two() {
    assert_billed(
        &[span(1, 1, "app"), call(1, 2, "one"), call(1, 3, "one")],
        twice(),
    );
    assert_billed(
        &[
            with_id(call(1, 1, "one"), "a"),
            with_id(call(2, 1, "other"), "b"),
        ],
        twice(),
    );
    assert_billed(
        &[
            with_id(call(1, 1, "one"), "a"),
            with_id(call(2, 1, "one"), "a").at(9000, 9900),
        ],
        twice(),
    );
    assert_billed(
        &[
            span(1, 1, "app"),
            call(1, 2, "one"),
            call(1, 3, "one"),
            call(1, 4, "other"),
            call(1, 5, "other"),
        ],
        twice(),
    );
}

#[test]
fn a_call_inside_a_tool_is_another_call() {
    let tool = span(1, 2, "search").with(json!({ "gen_ai.operation.name": "execute_tool" }));
    assert_billed(
        &[chat(1, 1, 1500, 150), tool, chat(1, 3, 500, 50).under(2)],
        twice(),
    );
}

#[test]
fn cached_and_reasoning_tokens_end_up_inside_their_totals() {
    let counted = |trace, attributes: Json| {
        span(trace, 1, "call")
            .with(json!({ "gen_ai.request.model": "o4-mini", "gen_ai.system": "openai" }))
            .with(attributes)
    };
    let usage = |object: Json| json!({ "langfuse.observation.type": "generation", "langfuse.observation.usage_details": object.to_string() });
    let response = |usage: Json| json!({ "openinference.span.kind": "LLM", "llm.model_name": "o4-mini", "output.value": json!({ "usage": usage }).to_string() });
    let gen_ai = |input: u64, output: u64, total: Option<u64>| {
        json!({
            "gen_ai.usage.input_tokens": input, "gen_ai.usage.output_tokens": output, "gen_ai.usage.total_tokens": total,
            "gen_ai.usage.cache_read.input_tokens": 300, "gen_ai.usage.reasoning.output_tokens": 40,
        })
    };
    let tellwhy = Tellwhy::with([
        counted(1, gen_ai(1000, 100, None)),
        counted(2, gen_ai(700, 60, Some(1100))),
        counted(3, gen_ai(700, 100, None))
            .with(json!({ "gen_ai.system": "anthropic" }))
            .scope("openlit.instrumentation.anthropic"),
        counted(
            4,
            usage(
                json!({ "input": 700, "input_cache_read": 300, "output": 60, "output_reasoning": 40 }),
            ),
        ),
        counted(
            5,
            usage(
                json!({ "input": 1000, "input_cached_tokens": 300, "output": 100, "output_reasoning_tokens": 40, "total": 1100 }),
            ),
        ),
        counted(
            6,
            response(
                json!({ "input_tokens": 700, "cache_read_input_tokens": 300, "output_tokens": 100, "output_tokens_details": { "thinking_tokens": 40 } }),
            ),
        ),
        counted(
            7,
            response(
                json!({ "promptTokenCount": 1000, "cachedContentTokenCount": 300, "candidatesTokenCount": 60, "thoughtsTokenCount": 40 }),
            ),
        ),
    ]);
    let rows = tellwhy.sql("SELECT input_tokens, cache_read_tokens, output_tokens, reasoning_tokens, count(*) AS n FROM traces GROUP BY 1, 2, 3, 4");
    assert_eq!(
        rows,
        json!([{ "input_tokens": 1000, "cache_read_tokens": 300, "output_tokens": 100, "reasoning_tokens": 40, "n": 7 }])
    );
}

#[test]
fn a_stream_with_no_usage_is_an_estimate_wherever_it_shows() {
    let stream = chat(1, 1, 0, 0)
        .without_counts()
        .asks(&[("user", "one two three")])
        .answers("four five")
        .with(json!({ "session.id": "s" }));
    let tellwhy = Tellwhy::with([stream]);
    // Three words, four tokens around the message and three before the reply.
    assert_has(
        &tellwhy.sql("SELECT * FROM spans")[0],
        json!({ "input_tokens": 10, "output_tokens": 2, "estimated": true }),
    );
    for command in [
        &["traces"][..],
        &["trace", &trace_id(1)],
        &["bill"],
        &["sessions"],
    ] {
        assert_says(&tellwhy.ok(command), "~$0.000002");
    }
    assert_eq!(tellwhy.json(&["bill"])["rows"][0]["estimated_calls"], 1);
}

#[test]
fn a_refused_request_and_an_answer_from_a_gateways_cache_cost_nothing() {
    let refused = chat(1, 2, 0, 0)
        .without_counts()
        .asks(&[("user", "Why?")])
        .with(json!({ "output.value": "429 Too Many Requests" }))
        .failed("429");
    let cached = chat(1, 4, 1000, 100)
        .scope("litellm")
        .with(json!({ "litellm.cache_hit": true }));
    assert_billed(
        &[span(1, 1, "app"), refused, chat(1, 3, 1000, 100), cached],
        json!({ "model_calls": 2, "unpriced_calls": 0, "cost_usd": "0.00021" }),
    );
}

#[test]
fn a_reported_cost_wins_but_not_a_zero() {
    let costing = |id, cost: f64| chat(1, id, 1000, 100).with(json!({ "gen_ai.usage.cost": cost }));
    assert_billed(&[costing(1, 0.5)], json!({ "cost_usd": "0.5" }));
    assert_billed(
        &[costing(1, 0.5), chat(1, 2, 1000, 100)],
        json!({ "model_calls": 1, "cost_usd": "0.5" }),
    );
    assert_billed(&[costing(1, 0.0)], once());
    assert_billed(
        &[costing(1, 0.0).with(json!({ "gen_ai.request.model": "our-own" }))],
        json!({ "unpriced_calls": 1, "cost_usd": null }),
    );
}

#[test]
fn a_chain_of_calls_from_a_leaked_context_is_as_many_calls() {
    let link = |id: u64| {
        let call = chat(1, id, 1000 + id, 100)
            .at(id * 1000, id * 1000 + 900)
            .asks(&[("user", &format!("Step {id}?"))]);
        if id == 1 { call } else { call.under(id - 1) }
    };
    assert_billed(
        &(1..=10).map(link).collect::<Vec<_>>(),
        json!({ "model_calls": 10, "input_tokens": 10_055 }),
    );
}

#[test]
fn an_agents_sum_is_not_one_long_context() {
    let gemini =
        json!({ "gen_ai.provider.name": "gcp.gemini", "gen_ai.request.model": "gemini-2.5-pro" });
    assert_billed(
        &[agent(400_000, 0).with(gemini.clone())],
        json!({ "cost_usd": "0.5" }),
    );
    assert_billed(
        &[chat(1, 1, 400_000, 0).with(gemini)],
        json!({ "cost_usd": "1" }),
    );
}
