//! Forwarding, with a second tellwhy as the receiver.

use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTracePartialSuccess, ExportTraceServiceResponse,
};
use prost::Message;
use serde_json::json;

use crate::support::*;

fn asked(trace: u32) -> Span {
    chat(trace, 1, 9, 1).asks(&[("user", "Write to ada@example.com")])
}

fn count(tellwhy: &Tellwhy) -> u64 {
    tellwhy.sql("SELECT count(*) AS n FROM spans")[0]["n"]
        .as_u64()
        .unwrap()
}

#[test]
fn a_target_gets_it_all_redacted_also_after_it_was_down() {
    let source = Tellwhy::new();
    let target = Tellwhy::new();
    let key = target.ok(&["keys", "create", "--role", "ingest"]);
    let receiver = target.serve();
    let url = receiver.url.clone();
    let headers = format!("forward.copy.headers=Authorization=Bearer%20{}", key.trim());
    source.ok(&[
        "settings",
        &format!("forward.copy.url={url}"),
        &headers,
        "forward.copy.logs=true",
        "patterns.verb=Write",
    ]);
    assert!(!source.ok(&["settings"]).contains(key.trim()));
    receiver.stop();

    let server = source.serve();
    (1..=5).for_each(|trace| server.send([asked(trace)]));
    assert_eq!(count(&source), 5, "a dead target holds nothing up");
    let _receiver = target.serve_with(&["--listen", url.trim_start_matches("http://")]);
    eventually(|| server.metric("records_forwarded_total") == 5.0);
    assert_eq!(
        target.trace(3)["spans"][0]["input"][0]["text"],
        source.trace(3)["spans"][0]["input"][0]["text"]
    );
    assert!(!target.ok(&["trace", &trace_id(3)]).contains("Write"));

    // Its key must not follow the address elsewhere.
    let moved = source.json(&["settings", &format!("forward.copy.url={url}/v1/traces")]);
    assert_eq!(moved["forward"]["copy"]["headers"], "");
    server.send([asked(6)]);
    eventually(|| server.metric("records_not_forwarded_total") == 1.0);
    assert_says(&source.log(), "not forwarded to copy: it answered 401");
    assert_eq!(
        source.json(&["settings", "forward.copy="])["forward"],
        json!({})
    );
}

#[test]
fn a_loop_ends_and_a_queue_is_bounded() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    tellwhy.ok(&["settings", &format!("forward.self.url={}", server.url)]);
    server.send([asked(1)]);
    eventually(|| server.metric("records_forwarded_total") == 1.0);
    assert_eq!(
        (server.metric("spans_accepted_total"), count(&tellwhy)),
        (2.0, 1)
    );

    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    tellwhy.ok(&[
        "settings",
        &format!("forward.self.url=http://{}", silent.local_addr().unwrap()),
    ]);
    (2..10).for_each(|trace| {
        server.send([span(trace, 1, "large").with(json!({ "note": "x ".repeat(5 << 20) }))])
    });
    eventually(|| server.metric("records_not_forwarded_total") >= 1.0);
}

#[test]
fn bad_settings_are_named() {
    let tellwhy = Tellwhy::new();
    assert_says(
        &tellwhy.fails(&["settings", "forward.a.url=localhost"]),
        "forward.a.url is an address",
    );
    assert_says(
        &tellwhy.fails(&[
            "settings",
            "forward.a.url=http://localhost",
            "forward.a.headers=Bearer x",
        ]),
        "NAME=VALUE",
    );
    assert_says(
        &tellwhy.fails(&[
            "settings",
            "forward.a.url=http://localhost",
            "capture=hashes",
        ]),
        "choose one",
    );
}

fn forwarding_to(url: &str) -> (Tellwhy, Server) {
    let tellwhy = Tellwhy::new();
    tellwhy.ok(&["settings", &format!("forward.copy.url={url}")]);
    let server = tellwhy.serve();
    (tellwhy, server)
}

#[test]
fn only_what_otlp_allows_is_retried() {
    for (status, requests) in [(500, 1), (400, 1), (429, 2), (502, 2), (503, 2), (504, 2)] {
        let mock = Mock::start(move |number, _| {
            if number == 0 {
                Answer::Status(status)
            } else {
                Answer::Text("")
            }
        });
        let (_tellwhy, server) = forwarding_to(&mock.url);
        server.send([asked(1)]);
        eventually(|| {
            server.metric("records_forwarded_total") + server.metric("records_not_forwarded_total")
                == 1.0
        });
        assert_eq!(mock.heard().len(), requests, "{status}");
    }
}

#[test]
fn spans_that_the_target_rejects_are_not_counted_as_sent() {
    let partial_success = Some(ExportTracePartialSuccess {
        rejected_spans: 2,
        error_message: "too old".into(),
    });
    let reply = ExportTraceServiceResponse { partial_success }.encode_to_vec();
    let mock = Mock::start(move |_, _| Answer::Bytes(reply.clone()));
    let (tellwhy, server) = forwarding_to(&mock.url);
    server.send((1..=5).map(asked));
    eventually(|| server.metric("records_forwarded_total") == 3.0);
    eventually(|| {
        server.metric("records_not_forwarded_total") == 2.0
            && tellwhy.log().contains("it rejected some")
    });
}

#[test]
fn no_body_is_past_a_collectors_limit() {
    let mock = Mock::start(|_, _| Answer::Text(""));
    let (_tellwhy, server) = forwarding_to(&mock.url);
    server.send(
        (1..=22).map(|trace| span(trace, 1, "large").with(json!({ "note": "x ".repeat(1 << 19) }))),
    );
    eventually(|| server.metric("records_forwarded_total") == 22.0);
    assert!(
        mock.heard()
            .iter()
            .all(|heard| heard.bytes.len() <= 4 << 20)
    );
}

#[test]
fn a_trace_that_asks_for_hashes_is_forwarded_without_its_text() {
    let target = Tellwhy::new();
    let receiver = target.serve();
    let (_source, server) = forwarding_to(&receiver.url);
    let child = |trace, id| {
        chat(trace, id, 9, 1)
            .asks(&[("user", "private words")])
            .answers("private reply")
    };
    server.send([
        child(1, 2).field("parentSpanId", trace_id(1).into()),
        child(2, 2),
    ]);
    std::thread::sleep(std::time::Duration::from_millis(600));
    server.send([
        span(1, 1, "ask").with(json!({ "capture": "hashes" })),
        span(2, 1, "ask"),
    ]);
    eventually(|| server.metric("records_forwarded_total") == 4.0);
    server.send([child(1, 3)]);
    eventually(|| server.metric("records_forwarded_total") == 5.0);

    assert_eq!(
        each(
            &target.json(&["traces", "--search", "private"])["traces"],
            "trace_id"
        ),
        json!([trace_id(2)])
    );
    assert_eq!(target.trace(1)["input_tokens"], 18);
}

#[test]
fn an_erased_users_trace_is_not_forwarded() {
    let mock = Mock::start(|_, _| Answer::Text(""));
    let (tellwhy, server) = forwarding_to(&mock.url);
    server.send([chat(1, 2, 9, 1)
        .asks(&[("user", "private words")])
        .with(json!({ "user.id": "u1" }))]);
    tellwhy.ok(&["erase", "--user", "u1", "--yes"]);
    server.send([span(1, 1, "ask"), span(2, 1, "ask")]);
    eventually(|| server.metric("records_forwarded_total") == 1.0);
    assert!(!String::from_utf8_lossy(&mock.heard()[0].bytes).contains("private"));
}
