//! Forwarding, with a second tellwhy as the receiver.

use serde_json::json;

use crate::support::*;

fn asked(trace: u32) -> Span {
    chat(trace, 1, 9, 1).asks(&[("user", "Write to ada@example.com")])
}

fn count(tellwhy: &Tellwhy) -> u64 {
    tellwhy.sql("SELECT count(*) AS n FROM spans")[0]["n"].as_u64().unwrap()
}

#[test]
fn a_target_gets_it_all_redacted_also_after_it_was_down() {
    let (source, target) = (Tellwhy::new(), Tellwhy::new());
    let key = target.ok(&["keys", "create", "--role", "ingest"]);
    let receiver = target.serve();
    let (url, headers) = (receiver.url.clone(), format!("forward.copy.headers=Authorization=Bearer%20{}", key.trim()));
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
    assert_eq!(target.trace(3)["spans"][0]["input"][0]["text"], source.trace(3)["spans"][0]["input"][0]["text"]);
    assert!(!target.ok(&["trace", &trace_id(3)]).contains("Write"));

    // Its key must not follow the address elsewhere.
    let moved = source.json(&["settings", &format!("forward.copy.url={url}/v1/traces")]);
    assert_eq!(moved["forward"]["copy"]["headers"], "");
    server.send([asked(6)]);
    eventually(|| server.metric("records_not_forwarded_total") == 1.0);
    assert_says(&source.log(), "not forwarded to copy: it answered 401");
    assert_eq!(source.json(&["settings", "forward.copy="])["forward"], json!({}));
}

#[test]
fn a_loop_ends_and_a_queue_is_bounded() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    tellwhy.ok(&["settings", &format!("forward.self.url={}", server.url)]);
    server.send([asked(1)]);
    eventually(|| server.metric("records_forwarded_total") == 1.0);
    assert_eq!((server.metric("spans_accepted_total"), count(&tellwhy)), (2.0, 1));

    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    tellwhy.ok(&["settings", &format!("forward.self.url=http://{}", silent.local_addr().unwrap())]);
    (2..7).for_each(|trace| server.send([span(trace, 1, "large").with(json!({ "note": "x ".repeat(5 << 20) }))]));
    assert_eq!(server.metric("records_not_forwarded_total"), 2.0);
}

#[test]
fn bad_settings_are_named() {
    let tellwhy = Tellwhy::new();
    assert_says(&tellwhy.fails(&["settings", "forward.a.url=localhost"]), "forward.a.url is an address");
    assert_says(
        &tellwhy.fails(&["settings", "forward.a.url=http://localhost", "forward.a.headers=Bearer x"]),
        "NAME=VALUE",
    );
    assert_says(&tellwhy.fails(&["settings", "forward.a.url=http://localhost", "capture=hashes"]), "choose one");
}
