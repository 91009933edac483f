//! No text reaches the disk or a log in the clear, and no secret is kept at all.

use serde_json::{Value as Json, json};

use crate::support::*;

const ADDRESS: &str = "ada.secret@example.com";

/// Every place that can carry text, each with a marker of its own and a secret.
fn planted() -> (Json, Json, Vec<String>) {
    let mut markers = Vec::new();
    let mut text = || {
        markers.push(format!("MARKER{:02}x", markers.len()));
        format!("{} for {ADDRESS}", markers.last().unwrap())
    };
    let messages = json!([
        { "role": "system", "parts": [{ "type": "text", "content": text() }] },
        { "role": "assistant", "parts": [
            { "type": "reasoning", "content": text() },
            { "type": "tool_call", "id": text(), "name": "mail", "arguments": json!({ "to": text() }).to_string() },
        ] },
        { "role": "tool", "parts": [{ "type": "tool_call_response", "response": { "said": text() } }] },
        { "role": "user", "parts": [{ "type": "text", "content": text() }, { "type": "uri", "modality": "image", "uri": text() }] },
    ]);
    let call = chat(1, 2, 100, 10)
        .answers(&text())
        .failed(&text())
        .resource(json!({ "host.note": text() }))
        .with(json!({
            "gen_ai.input.messages": messages.to_string(),
            "gen_ai.system_instructions": text(),
            "gen_ai.tool.definitions": json!([{ "name": "mail", "description": text() }]).to_string(),
            "gen_ai.request.stop_sequences": [text()],
            "unknown": text(), "list": [text(), [text()]], "map": { "inner": { "deep": text() } },
            "escaped": format!(r#"{{"to": "{}"}}"#, text().replace('@', r"\u0040")),
        }))
        .field("traceState", text().into())
        .field("events", json!([
            { "name": text(), "attributes": attributes(json!({ "note": text() })) },
            { "name": "exception", "attributes": attributes(json!({ "exception.message": text(), "exception.stacktrace": text() })) },
        ]))
        .field("links", json!([{ "traceId": trace_id(9), "spanId": "0000000000000009", "traceState": text(), "attributes": attributes(json!({ "why": text() })) }]));
    let mut traces = request([
        call,
        span(1, 1, &format!("answer {ADDRESS}")).with(json!({ "tenant_id": "acme", "feature": "CLEARTEXT", "input.value": text(), "output.value": text(), ADDRESS: 1 })),
        span(1, 3, "retrieval.query").with(json!({
            "gen_ai.retrieval.query.text": text(), "query_rewrite": text(), "filters": json!({ "owner": text() }).to_string(),
            "gen_ai.retrieval.documents": json!([{ "id": "d1", "content": text(), "metadata": { "title": text() } }]).to_string(),
        })),
        span(1, 4, "context.assemble").with(json!({ "prompt_variables": json!({ "name": text() }).to_string() })),
        span(1, 5, "postprocess.validate").with(json!({ "valid": false, "error": text() })),
        span(1, 6, "quality.judge").with(json!({ "gen_ai.evaluation.name": "tone", "gen_ai.evaluation.score.value": 1, "gen_ai.evaluation.explanation": text() })),
        span(1, 7, "tool").with(json!({ "gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.arguments": text(), "gen_ai.tool.call.result": text(), "gen_ai.usage.input_tokens": text() })),
    ]);
    traces["resourceSpans"][0]["scopeSpans"][0]["scope"]["attributes"] =
        attributes(json!({ "note": text() }));
    let log = json!({
        "traceId": trace_id(1), "spanId": "0000000000000002", "eventName": text(), "severityText": text(),
        "body": any_value(&json!({ "content": text() })), "attributes": attributes(json!({ "note": text() })),
    });
    let resource = json!({ "attributes": attributes(json!({ "note": text() })) });
    (
        traces,
        json!({ "resourceLogs": [{ "resource": resource, "scopeLogs": [{ "logRecords": [log] }] }] }),
        markers,
    )
}

#[test]
fn no_marker_is_in_any_byte_of_the_folder_or_the_log() {
    let tellwhy = Tellwhy::new();
    let (traces, logs, markers) = planted();
    let server = tellwhy.serve();
    let assert_clean = || {
        assert_eq!(found_in(&tellwhy.data(), r"MARKER\w*|ada\.secret"), [""; 0]);
        assert!(!tellwhy.log().contains("MARKER") && !tellwhy.log().contains(ADDRESS));
    };

    // With no root, the records wait in the inbox.
    assert_eq!(server.post("/v1/logs", &logs).status, 200);
    assert!(!files_in(&tellwhy.data().join("inbox")).is_empty());
    assert_clean();

    assert_eq!(server.post("/v1/traces", &traces).status, 200);
    let shown = server
        .get(&format!("/api/v1/traces/{}", trace_id(1)))
        .text();
    markers
        .iter()
        .for_each(|marker| assert_says(&shown, &format!("{marker} for [EMAIL]")));
    assert!(!shown.contains("ada.secret"));

    server.post("/v1/traces", &json!({ "resourceSpans": "MARKERbad" }));
    server.post("/api/v1/sql", &json!({ "sql": "SELECT MARKERsql" }));
    assert_eq!(
        each(
            &server.get("/api/v1/traces?search=MARKER00x").json()["traces"],
            "trace_id"
        ),
        json!([trace_id(1)])
    );
    assert_clean();
    server.stop();
    assert_clean();
    // The search does see through compression.
    assert!(
        found_in(&tellwhy.data(), "CLEARTEXT")
            .iter()
            .any(|found| found.ends_with("parquet"))
    );
}

#[test]
fn an_id_that_holds_a_secret_is_a_pseudonym_that_filters_find() {
    let of = |trace, user: &str| {
        span(trace, 1, "ask")
            .with(json!({ "user.id": user, "tenant_id": user, "session.id": "s-1" }))
    };
    let tellwhy = Tellwhy::with([of(1, ADDRESS), of(2, "bob@example.com"), of(3, ADDRESS)]);
    let users = each(
        &tellwhy.sql("SELECT user_id FROM traces ORDER BY start_time"),
        "user_id",
    );
    assert!(
        users[0].as_str().unwrap().starts_with("anon-")
            && users[0] == users[2]
            && users[0] != users[1]
    );
    for field in ["user_id", "tenant", "attr.user.id"] {
        let found = tellwhy.json(&["traces", "--where", &format!("{field}={ADDRESS}")]);
        assert_eq!(
            each(&found["traces"], "trace_id"),
            json!([trace_id(3), trace_id(1)]),
            "{field}"
        );
    }
    assert_eq!(found_in(&tellwhy.data(), "@example"), [""; 0]);
}

#[test]
fn a_project_adds_its_own_patterns_and_metadata() {
    let tellwhy = Tellwhy::new();
    tellwhy.ok(&[
        "settings",
        r"patterns.staff=EMP-\d+|Bluebird",
        "metadata_keys=plan",
    ]);
    tellwhy.import([chat(1, 1, 9, 1)
        .asks(&[("user", "Is EMP-4711 on Bluebird?")])
        .with(json!({ "plan": "gold" }))]);
    assert_eq!(
        tellwhy.trace(1)["spans"][0]["input"][0]["text"],
        "Is [STAFF] on [STAFF]?"
    );
    assert_eq!(
        tellwhy.sql("SELECT attributes['plan'] AS plan FROM spans")[0]["plan"],
        "gold"
    );
    assert_eq!(found_in(&tellwhy.data(), "Bluebird"), [""; 0]);
    assert_says(
        &tellwhy.fails(&["settings", "patterns.bad=("]),
        "cannot be used",
    );
}

#[test]
fn prompts_that_differ_only_in_a_secret_have_one_hash() {
    let of = |trace, card: &str| {
        chat(trace, 1, 9, 1).asks(&[("user", &format!("Charge {card} for order 1234567"))])
    };
    let tellwhy = Tellwhy::with([of(1, "4111 1111 1111 1111"), of(2, "5555555555554444")]);
    assert_eq!(
        tellwhy.sql("SELECT count(DISTINCT prompt_hash) AS n FROM spans")[0]["n"],
        1
    );
    assert_eq!(
        tellwhy.trace(1)["spans"][0]["input"][0]["text"],
        "Charge [CARD] for order 1234567"
    );
}

#[test]
fn a_signed_url_as_a_documents_id_keeps_no_signature_and_stays_one_document() {
    let retrieval = |trace, signature: &str| {
        let id = format!(
            "https://files.example/terms.pdf?X-Amz-Date=2026030{trace}&X-Amz-Signature={signature}"
        );
        span(trace, 1, "retrieval.query")
            .with(json!({ "gen_ai.retrieval.documents": [{ "id": id }] }))
    };
    let tellwhy = Tellwhy::with([
        retrieval(1, "9f86d081884c7d65"),
        retrieval(2, "60303ae22b998861"),
    ]);
    assert!(!tellwhy.trace(1).to_string().contains("9f86d081"));
    assert_eq!(found_in(&tellwhy.data(), "9f86d081"), [""; 0]);
    assert_eq!(
        tellwhy.json(&["diff", &trace_id(1), &trace_id(2)])["changes"],
        json!([])
    );
}
