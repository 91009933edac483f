//! Scores from outside: the API, the command line, spans, events and log records.

use serde_json::{Value as Json, json};

use crate::support::*;

const OURS: &str =
    "SELECT name, value, label, source FROM scores WHERE source != 'signal' ORDER BY name, time";

#[test]
fn a_score_may_come_before_its_trace_and_is_never_overwritten() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let feedback = |value, id| json!({ "trace_id": trace_id(1).to_uppercase(), "name": "helpful", "value": value, "source": "user", "comment": "PRIVATE to ada@example.com", "id": id });
    assert_eq!(
        server.post("/api/v1/scores", &feedback(true, "a")).json(),
        json!({ "scores": 1 })
    );
    assert_eq!(tellwhy.json(&["traces"])["traces"], json!([]));
    server.send([chat(1, 1, 1000, 100).with(json!({ "tenant_id": "acme" }))]);
    server.post(
        "/api/v1/scores",
        &json!({ "scores": [feedback(true, "a"), feedback(false, "b")] }),
    );

    assert_eq!(each(&server.sql(OURS), "value"), json!([1.0, 0.0]));
    assert_has(
        &tellwhy.trace(1),
        json!({ "span_count": 1, "duration_ms": 59000.0, "cost_usd": "0.00021" }),
    );
    assert_says(&tellwhy.ok(&["trace", &trace_id(1)]), "PRIVATE to [EMAIL]");
    assert_eq!(
        tellwhy.json(&["traces", "--where", "score.helpful<0.5"])["traces"][0]["scores"],
        json!({ "helpful": 0.0 })
    );
    assert_eq!(found_in(&tellwhy.data(), "PRIVATE"), [""; 0]);

    // Its reason is the tenant's text, and a trace with no text can still be scored.
    tellwhy.ok(&["erase", "--tenant", "acme", "--yes"]);
    tellwhy.ok(&["score", &trace_id(1)[..8], "tone", "polite"]);
    assert!(!tellwhy.trace(1).to_string().contains("PRIVATE"));
    assert_eq!(
        each(&server.sql(OURS), "source"),
        json!(["user", "user", "human"])
    );
}

#[test]
fn spans_events_and_log_records_carry_scores() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let score = |name: &str| json!({ "gen_ai.evaluation.name": name, "gen_ai.evaluation.score.value": 0.5, "gen_ai.evaluation.score.label": "fair" });
    let failed = json!({ "gen_ai.evaluation.name": "d", "error.type": "timeout" });
    let events = [score("b"), failed].map(
        |about| json!({ "name": "gen_ai.evaluation.result", "attributes": attributes(about) }),
    );
    server.send([
        span(1, 2, "quality.judge").with(score("a")),
        span(1, 1, "ask").field("events", json!(events)),
    ]);
    let log = json!({ "traceId": trace_id(1), "spanId": "0000000000000001", "eventName": "gen_ai.evaluation.result", "attributes": attributes(score("c")) });
    for _ in 0..2 {
        server.post(
            "/v1/logs",
            &json!({ "resourceLogs": [{ "scopeLogs": [{ "logRecords": [log] }] }] }),
        );
    }
    assert_eq!(
        server.sql(OURS),
        json!(
            ["a", "b", "c"].map(
                |name| json!({ "name": name, "value": 0.5, "label": "fair", "source": "span" })
            )
        )
    );
}

#[test]
fn a_bad_score_is_named_and_none_is_added() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let good = json!({ "trace_id": trace_id(1), "name": "x", "value": 1 });
    for (change, cause) in [
        (json!({ "trace_id": "12" }), "not a trace id"),
        (json!({ "name": " " }), "`name`"),
        (json!({ "value": null }), "needs a `value`"),
        (json!({ "value": "NaN" }), "finite"),
        (json!({ "value": [1] }), "not a number"),
        (json!({ "source": "signal" }), "tellwhy's own"),
    ] {
        let mut bad = good.clone();
        json_patch::merge(&mut bad, &change);
        let reply = server.post("/api/v1/scores", &json!([good, bad]));
        assert_eq!(reply.status, 400);
        assert!(
            reply.text().contains("score 2") && reply.text().contains(cause),
            "{}",
            reply.text()
        );
    }
    assert_eq!(server.sql(OURS), json!([]));
}

#[test]
fn a_file_gives_the_same_however_it_was_saved() {
    let one = trace_id(1);
    let two = trace_id(2);
    for file in [
        format!("trace_id,name,value\n{one},ok,0.5\n{two},ok,true\n"),
        format!("Labels, March\n\ntrace_id,name,value\n{one},ok,0.5\n{two},ok,true\nTotal,,1.5\n"),
        format!(
            "sep=;\r\nLabels;;\r\ntrace_id;name;value\r\n{one};ok;0,5\r\n{two};ok;1\r\n;;1,5\r\n"
        ),
        format!(
            "Labels\ntrace_id\tname\tvalue\n{one}\tok\t0.5\n{two}\tok\t1\nGrand Total\t2\t1.5\n"
        ),
        format!("\u{feff}Trace ID;Name;Value\r\n\r\n{one};ok;0,5\r\n {two} ; ok ;TRUE\r\n;;\r\n"),
        format!(
            "{}\n\n{}",
            json!({ "trace_id": one, "name": "ok", "value": 0.5 }),
            json!({ "traceId": two, "name": "ok", "value": 1 })
        ),
    ] {
        let tellwhy = Tellwhy::new();
        for _ in 0..2 {
            assert_eq!(
                tellwhy.ok(&["score", "--file", &tellwhy.file("labels", &file)]),
                "Added 2 scores.\n"
            );
        }
        assert_eq!(
            each(&tellwhy.sql(OURS), "value"),
            json!([0.5, 1.0]),
            "{file}"
        );
    }
    let tellwhy = Tellwhy::new();
    assert_says(
        &tellwhy.fails(&[
            "score",
            "--file",
            &tellwhy.file(
                "labels",
                format!("trace_id,name,value\n{one},ok,1\n{two},ok,0,5"),
            ),
        ]),
        "line 3",
    );
}

#[test]
fn a_mean_is_weighted_and_mixes_no_versions() {
    let scored = |trace, rubric: &str, value: f64, weight: f64| {
        span(trace, 1, "ask").with(json!({ "gen_ai.evaluation.name": "ok", "gen_ai.evaluation.score.value": value, "rubric_id": rubric, "score_weight": weight }))
    };
    let tellwhy = Tellwhy::with([
        scored(1, "ok@1", 1.0, 9.0),
        scored(2, "ok@1", 0.0, 1.0),
        scored(3, "ok@2", 0.25, 1.0),
    ]);
    let rows = tellwhy.json(&["scores"])["scores"].take();
    assert_has(
        &rows[0],
        json!({ "version": "ok@1", "mean": 0.9, "traces": 2, "histogram": [1, 0, 0, 0, 0, 0, 0, 0, 0, 1] }),
    );
    assert_has(&rows[1], json!({ "version": "ok@2", "mean": 0.25 }));
    assert_eq!(
        each(
            &tellwhy.json(&["traces", "--sort", "score.ok"])["traces"],
            "trace_id"
        ),
        json!([2, 3, 1].map(trace_id))
    );
}

#[test]
fn a_mistyped_number_does_not_become_a_label() {
    let tellwhy = Tellwhy::new();
    for cell in ["#DIV/0!", "about 0.5", "０.５", "1,250"] {
        let file = tellwhy.file(
            "labels",
            format!("trace_id;name;value\n{:032x};ok;{cell}", 1),
        );
        let refusal = tellwhy.fails(&["score", "--file", &file]);
        assert!(
            refusal.contains("line 2") && refusal.contains(cell),
            "{refusal}"
        );
    }
}

#[test]
fn no_group_is_left_out() {
    let scored = |trace: u32| {
        span(trace, 1, "ask").with(
            json!({ "gen_ai.evaluation.name": "ok", "gen_ai.evaluation.score.value": 1, "user.id": format!("u{trace}") }),
        )
    };
    let rows =
        Tellwhy::with((1..=10_001).map(scored)).json(&["scores", "--by", "user_id"])["scores"]
            .take();
    assert_eq!(rows.as_array().unwrap().len(), 10_001);
}

#[test]
fn a_traces_score_has_one_definition() {
    let tellwhy = Tellwhy::with([chat(1, 1, 9, 1).with(json!({ "user.id": "u1" }))]);
    let _server = tellwhy.serve();
    let id = trace_id(1);
    let label = |more: &[&str]| tellwhy.ok(&[&["score", &id, "quality"], more].concat());
    let assert_score = |expected: Json| {
        let by_user = tellwhy.json(&["scores", "--by", "user_id"]);
        let mean = by_user["scores"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["name"] == "quality");
        let in_sql = tellwhy.sql("SELECT avg(number) AS mean FROM scores WHERE name = 'quality'");
        let everywhere = [
            &tellwhy.json(&["traces"])["traces"][0]["scores"]["quality"],
            &tellwhy.trace(1)["score_values"]["quality"],
            mean.map_or(&Json::Null, |row| &row["mean"]),
            &in_sql[0]["mean"],
        ];
        assert_eq!(everywhere, [&expected; 4]);
        assert_eq!(
            tellwhy.json(&["traces", "--where", "score.quality<0.3"])["traces"],
            json!([])
        );
    };
    label(&["0.25"]);
    label(&["0.75"]);
    assert_score(json!(0.75));
    label(&["0.25", "--author", "second@example.com"]);
    assert_score(json!(0.5));
    label(&["--withdraw", "--author", "second@example.com"]);
    assert_score(json!(0.75));
    label(&["--withdraw"]);
    assert_score(Json::Null);

    let history = tellwhy.sql("SELECT status FROM scores WHERE name = 'quality' ORDER BY time");
    assert_eq!(
        each(&history, "status"),
        json!(["superseded", "withdrawn", "withdrawn"])
    );
    assert_eq!(found_in(&tellwhy.data(), "second@example.com"), [""; 0]);
}

#[test]
fn a_score_or_late_span_leaves_what_was_stored_under_earlier_settings() {
    let tellwhy = Tellwhy::with([chat(1, 1, 1000, 100).asks(&[("user", "earlier words")])]);
    tellwhy.ok(&["settings", "capture=hashes"]);
    tellwhy.ok(&[
        "prices",
        "set",
        &tellwhy.file(
            "prices.toml",
            "[[discount]]\nprovider = 'openai'\npercent = 50",
        ),
    ]);
    tellwhy.ok(&[
        "score",
        &trace_id(1),
        "quality",
        "1",
        "--reason",
        "later reason",
    ]);
    assert_has(
        &tellwhy.trace(1),
        json!({ "text": "kept", "cost_usd": "0.00021" }),
    );

    let late = chat(1, 2, 1000, 100)
        .at(200_000, 201_000)
        .asks(&[("user", "later words")]);
    for _ in 0..2 {
        tellwhy.import([late.clone()]);
    }
    let trace = tellwhy.trace(1);
    assert_has(&trace, json!({ "span_count": 2, "cost_usd": "0.000315" }));
    assert!(trace["spans"][1]["prompt_hash"].is_string());
    let shown = trace.to_string();
    assert!(
        shown.contains("earlier words")
            && !shown.contains("later words")
            && !shown.contains("later reason"),
        "{shown}"
    );
    assert_eq!(
        tellwhy.json(&["traces", "--search", "later"])["traces"],
        json!([])
    );
}

#[test]
fn a_key_is_the_author_of_its_scores() {
    let tellwhy = Tellwhy::with([chat(1, 1, 9, 1)]);
    let key = tellwhy.ok(&[
        "keys",
        "create",
        "--role",
        "text",
        "--name",
        "ada@example.com",
    ]);
    let server = tellwhy.serve();
    tellwhy.ok(&["--key", key.trim(), "score", &trace_id(1), "quality", "1"]);
    let bearer = format!("Bearer {}", key.trim());
    let identity = server
        .call("GET", "/api/v1/whoami", &[("authorization", &bearer)], [])
        .json();
    let stored = tellwhy.sql("SELECT author FROM scores WHERE name = 'quality'");
    assert!(identity["author"].is_string());
    assert_eq!(stored[0]["author"], identity["author"]);
}
