//! `doctor`

use serde_json::{Value as Json, json};

use crate::support::{
    Span, Tellwhy, assert_has, assert_says, attributes, chat, each, span, trace_id,
};

fn of(service: &str, span: Span) -> Span {
    span.resource(json!({ "service.name": service }))
}

#[test]
fn each_service_gets_its_level_and_what_to_add() {
    let planned = |trace| {
        chat(trace, 1, 9, 1)
            .asks(&[("user", "Why?")])
            .with(json!({ "truncation_plan": { "budget_tokens": 9 } }))
    };
    let judged =
        json!({ "gen_ai.evaluation.name": "faithfulness", "gen_ai.evaluation.score.value": 1 });
    let tellwhy = Tellwhy::with([
        of("a", span(1, 1, "GET /")),
        of("b", chat(2, 1, 9, 1)),
        of("c", planned(3)),
        of("d", planned(4).release("v1")),
        of("d", span(4, 2, "quality.judge").with(judged)),
    ]);
    let record = json!({ "traceId": trace_id(5), "body": { "stringValue": "took 9 ms" } });
    let logs = json!({ "resourceLogs": [{ "resource": { "attributes": attributes(json!({ "service.name": "e" })) }, "scopeLogs": [{ "logRecords": [record] }] }] });
    tellwhy.ok(&["import", &tellwhy.file("logs.json", logs.to_string())]);

    let services = tellwhy.json(&["doctor"])["services"].take();
    assert_eq!(each(&services, "service"), json!(["a", "b", "c", "d", "e"]));
    assert_eq!(each(&services, "level"), json!([0, 1, 2, 3, 0]));
    let next: Json = services
        .as_array()
        .unwrap()
        .iter()
        .map(|service| service["missing"][0]["name"].clone())
        .collect();
    assert_eq!(
        next,
        json!([
            "model calls",
            "prompt hashes",
            "scores",
            "user",
            "model calls"
        ])
    );
    assert_says(
        &tellwhy.ok(&["doctor"]),
        "add `gen_ai.input.messages`, or `assembled_prompt_hash`, for diffs",
    );
}

#[test]
fn cut_attributes_orphans_and_unpriced_calls_are_reported() {
    let tellwhy = Tellwhy::with([
        span(1, 1, "a")
            .with(json!({ "input.value": "{\"messages\": [{\"role\": \"us" }))
            .field("droppedAttributesCount", 3.into()),
        span(1, 2, "b")
            .with(json!({ "question": "q".repeat(256), "answer": "a".repeat(256), "note": "{\"a\": 1} and so on" })),
        chat(1, 3, 9, 1).under(99).with(json!({ "gen_ai.request.model": "our-own" })),
    ]);
    let service = tellwhy.json(&["doctor"])["services"][0].take();
    assert_has(&service, json!({ "orphan_spans": 1, "unpriced_calls": 1 }));
    assert_eq!(
        service["problems"].as_array().unwrap().len(),
        4,
        "{service:#}"
    );
    let shown = tellwhy.ok(&["doctor"]);
    for text in [
        "`input.value` was cut short",
        "`question` was cut short",
        "dropped 3 attributes",
        "1 orphan span",
        "name = \"our-own\"",
    ] {
        assert_says(&shown, text);
    }
}
