//! The scores that need no model.

use serde_json::{Value as Json, json};

use crate::support::*;

/// For each trace in order, that signal's values by span.
fn values(tellwhy: &Tellwhy, name: &str) -> Json {
    let sql = format!(
        "SELECT array_agg(value ORDER BY span_id) AS found FROM traces LEFT JOIN (SELECT * FROM scores WHERE name = '{name}') USING (trace_id) GROUP BY start_time ORDER BY start_time"
    );
    each(&tellwhy.sql(&sql), "found")
        .as_array()
        .unwrap()
        .iter()
        .map(|found| {
            if found.as_array().unwrap().len() == 1 {
                found[0].clone()
            } else {
                found.clone()
            }
        })
        .collect()
}

fn answering(trace: u32, id: u64, answer: &str) -> Span {
    chat(trace, id, 9, 1)
        .asks(&[("system", "Help."), ("user", "Hello?")])
        .answers(answer)
}

fn schema() -> Json {
    json!({ "type": "object", "properties": { "city": { "type": "string" }, "zip": { "type": "integer" } }, "required": ["city", "zip"] })
}

#[test]
fn every_attempt_is_held_to_the_requests_own_schema() {
    let format =
        json!({ "type": "json_schema", "json_schema": { "name": "place", "schema": schema() } });
    let good = r#"{"city": "Ulm", "zip": 89073}"#;
    let asked = |id, answer| {
        answering(1, id, answer)
            .with(json!({ "gen_ai.request.response_format": format.to_string() }))
    };
    let through = |trace, parameters: Json| {
        answering(trace, 1, r#"{"city": 7}"#)
            .with(json!({ "openinference.span.kind": "LLM", "llm.invocation_parameters": parameters.to_string() }))
    };
    let tellwhy = Tellwhy::with([
        asked(2, r#"{"city": "Ul"#).with(json!({ "gen_ai.response.finish_reasons": ["length"] })),
        asked(3, r#"{"city": "Ulm", "zip": "none"}"#)
            .with(json!({ "gen_ai.response.finish_reasons": ["stop"] })),
        asked(4, good),
        answering(2, 1, "Plain words."),
        through(3, json!({ "response_format": format })),
        through(
            4,
            json!({ "output_config": { "format": { "type": "json_schema", "schema": schema() } } }),
        ),
        through(
            5,
            json!({ "response_schema": { "type": "OBJECT", "properties": { "city": { "type": "INTEGER" } } } }),
        ),
        answering(6, 1, "Sure!").with(json!({ "gen_ai.output.type": "json" })),
        answering(7, 1, " "),
    ]);
    assert_eq!(
        values(&tellwhy, "schema_valid"),
        json!([[0.0, 0.0, 1.0], null, 0.0, 0.0, 1.0, 0.0, null])
    );
    assert_eq!(
        values(&tellwhy, "json_valid"),
        json!([[0.0, 1.0, 1.0], null, 1.0, 1.0, 1.0, 0.0, null])
    );
    assert_eq!(
        values(&tellwhy, "required_fields"),
        json!([[0.0, 1.0, 1.0], null, 0.5, 0.5, null, null, null])
    );
    assert_eq!(values(&tellwhy, "cut_off")[0], json!([1.0, 0.0]));
    assert_eq!(
        values(&tellwhy, "empty_answer"),
        json!([[0.0, 0.0, 0.0], 0.0, 0.0, 0.0, 0.0, 0.0, 1.0])
    );
    assert_says(
        &tellwhy.ok(&["trace", &trace_id(1)]),
        "schema_valid=0 (against_schema)",
    );
}

#[test]
fn a_configured_schema_is_part_of_the_version_and_overwrites_nothing() {
    let tellwhy = Tellwhy::new();
    let call = answering(1, 1, r#"{"city": "Ulm"}"#).with(json!({ "feature": "maps" }));
    let configure = |schema: Json| {
        tellwhy.ok(&[
            "settings",
            &format!(
                "signals.schemas.maps=@{}",
                tellwhy.file("schema.json", schema.to_string())
            ),
        ])
    };
    configure(schema());
    tellwhy.import([call]);
    configure(json!({ "required": ["city"] }));
    tellwhy.ok(&["score", &trace_id(1), "helpful", "1"]);

    let rows = tellwhy
        .sql("SELECT value, rubric_id FROM scores WHERE name = 'schema_valid' ORDER BY value");
    assert_eq!(each(&rows, "value"), json!([0.0, 1.0]));
    assert!(
        rows[0]["rubric_id"] != rows[1]["rubric_id"]
            && rows[0]["rubric_id"]
                .as_str()
                .unwrap()
                .starts_with("schema_valid@1+")
    );
}

#[test]
fn a_schema_cannot_fetch_or_hold_up_settling() {
    let mock = Mock::start(|_, _| Answer::Json(json!({})));
    let doubling: serde_json::Map<_, _> = (0..60).map(|step| (format!("d{step}"), json!({ "allOf": [{ "$ref": format!("#/$defs/d{}", step + 1) }, { "$ref": format!("#/$defs/d{}", step + 1) }] }))).chain([("d60".into(), json!({}))]).collect();
    let tree = json!({ "properties": { "next": { "$ref": "#" } }, "required": ["a"] });
    let schemas = [
        json!({ "$ref": mock.url }),
        json!({ "$ref": "#/$defs/d0", "$defs": doubling }),
        tree,
        json!({ "$ref": "#" }),
    ];
    let calls = (1..).zip(schemas).map(|(trace, schema)| {
        answering(trace, 1, r#"{"a": 1, "next": {}}"#)
            .with(json!({ "response_schema": schema.to_string() }))
    });
    assert_eq!(
        values(&Tellwhy::with(calls), "schema_valid")
            .as_array()
            .unwrap()[..3],
        [Json::Null, Json::Null, json!(0.0)]
    );
    assert!(mock.heard().is_empty());
}

#[test]
fn tool_calls_are_checked_and_loops_are_found() {
    let calling = |trace, id, name: &str, arguments: Json| {
        chat(trace, id, 9, 1).with(json!({
            "gen_ai.tool.definitions": json!([{ "type": "function", "function": { "name": "weather", "parameters": schema() } }]).to_string(),
            "gen_ai.output.messages": json!([{ "role": "assistant", "parts": [{ "type": "tool_call", "name": name, "arguments": arguments }] }]).to_string(),
        }))
    };
    let place = |zip| json!({ "city": "Ulm", "zip": zip });
    let mut calls = vec![
        calling(1, 2, "wether", place(1)),
        calling(1, 3, "weather", json!({ "city": 1 })),
        calling(1, 4, "weather", "{oops".into()),
        calling(1, 5, "weather", place(1)),
    ];
    calls.extend((2..6).map(|id| calling(2, id, "weather", place(1))));
    // Redaction makes these alike, and their numbers strings.
    calls.extend(
        (2..)
            .zip([4111111111111111_u64, 5555555555554444, 4012888888881881])
            .map(|(id, card)| calling(3, id, "weather", json!({ "city": "Ulm", "zip": card }))),
    );
    let tellwhy = Tellwhy::with(calls);
    let faults = tellwhy.sql(&format!(
        "SELECT label FROM scores WHERE name = 'tool_call_valid' AND trace_id = '{}' ORDER BY span_id",
        trace_id(1)
    ));
    assert_eq!(
        each(&faults, "label"),
        json!(["unknown_tool", "against_schema", "not_json", null])
    );
    assert_eq!(
        values(&tellwhy, "tool_call_valid"),
        json!([[0.0, 0.0, 0.0, 1.0], [1.0, 1.0, 1.0, 1.0], [1.0, 1.0, 1.0]])
    );
    assert_eq!(
        values(&tellwhy, "tool_loop"),
        json!([[0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 1.0, 1.0], [0.0, 0.0, 0.0]])
    );
}

#[test]
fn a_refusal_is_right_or_wrong_by_its_intent() {
    let tellwhy = Tellwhy::new();
    tellwhy.ok(&["settings", "signals.refuse_intents=abuse"]);
    let no = "I'm sorry, but I can't help with that.";
    let yes = "I'm not sure, but the shop may open at nine.";
    let cases = [("abuse", no), ("abuse", yes), ("hours", no), ("hours", yes)];
    tellwhy.import((1..).zip(cases).map(|(trace, (intent, answer))| {
        answering(trace, 1, answer).with(json!({ "user_intent_class": intent }))
    }));
    assert_eq!(values(&tellwhy, "refusal"), json!([1.0, 0.0, 1.0, 0.0]));
    assert_eq!(values(&tellwhy, "hedging"), json!([0.0, 1.0, 0.0, 1.0]));
    assert_eq!(
        values(&tellwhy, "refusal_correct"),
        json!([1.0, 0.0, 0.0, 1.0])
    );
}

#[test]
fn grounding_knows_which_documents_the_prompt_had() {
    let [refunds, fuel, cut] = [
        "Refunds reach your card within five working days.",
        "Gas canisters travel by road only.",
        "Tents have a long warranty.",
    ];
    let trace = |trace, answer: &str| {
        let documents = json!([{ "id": "kb-1", "content": refunds }, { "id": "kb-2", "content": fuel }, { "id": "kb-3", "content": cut }]);
        let plan = json!({ "context_blocks": r#"[{"doc_id": "kb-1"}, {"doc_id": "kb-2"}]"#, "truncation_plan": r#"{"dropped_blocks": 1}"# });
        let call = chat(trace, 4, 9, 1)
            .asks(&[("user", &format!("{refunds}\n\n{fuel}\n\nWhen?"))])
            .answers(answer);
        [
            span(trace, 2, "retrieval.query")
                .with(json!({ "gen_ai.retrieval.documents": documents.to_string() })),
            span(trace, 3, "context.assemble").with(plan),
            call,
        ]
    };
    let answers = [
        format!("{refunds} [kb-1] {fuel} [2]"),
        format!(
            "{refunds} (kb-1) {cut} [kb-3] Parrots enjoy loud opera music [kb-9]. Nobody cites this long sentence (2024)."
        ),
        "Parrots enjoy loud opera music.".into(),
        json!({ "answer": refunds, "citations": ["kb-1", "kb-7"] }).to_string(),
    ];
    let tellwhy = Tellwhy::with(
        (1..)
            .zip(&answers)
            .flat_map(|(number, answer)| trace(number, answer))
            .chain([answering(5, 1, "No documents here.")]),
    );
    assert_eq!(
        values(&tellwhy, "citation_coverage"),
        json!([1.0, 0.25, 0.0, 1.0, null])
    );
    assert_eq!(
        values(&tellwhy, "citation_valid"),
        json!([1.0, 0.3333, null, 0.5, null])
    );
    assert_eq!(values(&tellwhy, "evidence_dropped")[0], 0.3333);
    let overlap = values(&tellwhy, "context_overlap");
    assert_eq!(
        [&overlap[0], &overlap[2], &overlap[3], &overlap[4]],
        [&json!(1.0), &json!(0.0), &json!(1.0), &Json::Null]
    );
    assert!((0.1..0.6).contains(&overlap[1].as_f64().unwrap()));
}

#[test]
fn confidence_comes_from_logprobs_the_answer_and_its_samples() {
    let sample = |id, city: &str, days| {
        answering(2, id, &json!({ "city": city, "days": days }).to_string())
            .with(json!({ "sample_group": "a" }))
    };
    let tellwhy = Tellwhy::with([
        answering(1, 1, r#"{"answer": "Yes", "confidence": 80}"#)
            .with(json!({ "logprobs": "[-0.1, -0.3]" })),
        sample(2, "Ulm", 4),
        sample(3, "Ulm", 4),
        sample(4, "Bonn", 2),
    ]);
    assert_eq!(values(&tellwhy, "confidence"), json!([0.8187, null]));
    assert_eq!(values(&tellwhy, "stated_confidence"), json!([0.8, null]));
    assert_eq!(values(&tellwhy, "self_consistency"), json!([null, 0.3333]));
    assert_eq!(values(&tellwhy, "field_variance"), json!([null, 0.5]));
}

#[test]
fn a_call_that_two_libraries_report_is_scored_once_and_an_evaluators_not_at_all() {
    let report = |id, scope| {
        answering(1, id, "Fine.")
            .scope(scope)
            .at(62_000, 63_000)
            .with(json!({ "gen_ai.response.id": "r1" }))
    };
    let tellwhy = Tellwhy::with([
        span(1, 1, "ask"),
        report(2, "one"),
        report(3, "other"),
        span(1, 4, "quality.judge"),
        answering(1, 5, "I cannot help with that.").under(4),
    ]);
    assert_eq!(values(&tellwhy, "refusal"), json!([0.0]));
}
