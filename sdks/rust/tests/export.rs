//! What leaves the process, to a collector on loopback. It is a program of its own, since it sets
//! the global provider.
#![allow(clippy::unwrap_used, clippy::panic)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use opentelemetry::trace::noop::NoopTracerProvider;
use opentelemetry::{Array, KeyValue, Value, global};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use serde_json::json;
use sha2::{Digest, Sha256};
use tellwhy_sdk::{self as tellwhy, Settings};

const OK: (u16, &[u8]) = (200, b"");
/// In protobuf: `partial_success { rejected: 2, error_message: "too old" }`.
const TWO_REJECTED: (u16, &[u8]) = (200, b"\x0a\x0b\x08\x02\x12\x07too old");

/// The provider and the counts are the process's.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

struct Exported {
    /// When each request came, and its body.
    requests: Vec<(Instant, String)>,
    sent: u64,
    dropped: u64,
}

fn read_body(stream: &TcpStream) -> String {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader
        .by_ref()
        .lines()
        .map(Result::unwrap)
        .take_while(|line| !line.is_empty())
        .collect();
    let length = head
        .iter()
        .find_map(|line| line.strip_prefix("content-length: "))
        .unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    String::from_utf8_lossy(&body).into_owned()
}

/// Gives the replies in turn, each with `Retry-After: 1`, and after them takes everything.
fn collector(replies: Vec<(u16, &'static [u8])>) -> (String, Receiver<(Instant, String)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (requests, received) = channel();
    std::thread::spawn(move || {
        for (status, reply) in replies.into_iter().chain(std::iter::repeat(OK)) {
            let (mut stream, _) = listener.accept().unwrap();
            let body = read_body(&stream);
            _ = requests.send((Instant::now(), body));
            let headers = format!(
                "retry-after: 1\r\nconnection: close\r\ncontent-length: {}",
                reply.len()
            );
            stream
                .write_all(
                    &[
                        format!("HTTP/1.1 {status} \r\n{headers}\r\n\r\n").as_bytes(),
                        reply,
                    ]
                    .concat(),
                )
                .unwrap();
        }
    });
    (url, received)
}

/// `work` gets the settings, and starts tracing with them.
fn exported(replies: Vec<(u16, &'static [u8])>, work: impl FnOnce(Settings)) -> Exported {
    let _turn = ONE_AT_A_TIME
        .lock()
        .unwrap_or_else(|poisoned| poisoned.into_inner());
    global::set_tracer_provider(NoopTracerProvider::new());
    let (url, received) = collector(replies);
    let before = tellwhy::stats();
    work(Settings::default().url(&url));
    let after = tellwhy::stats();
    Exported {
        requests: received.try_iter().collect(),
        sent: after.sent - before.sent,
        dropped: after.dropped - before.dropped,
    }
}

fn one_span(settings: Settings) {
    let guard = settings.init();
    drop(tellwhy::span("step"));
    while tellwhy::stats().waiting > 0 {
        guard.flush();
    }
}

#[test]
fn a_passing_refusal_is_retried_no_sooner_than_the_server_asks() {
    let exported = exported(
        [429, 502, 503, 504].map(|status| (status, OK.1)).into(),
        one_span,
    );
    assert_eq!(
        (exported.requests.len(), exported.sent, exported.dropped),
        (5, 1, 0)
    );
    assert!(
        exported
            .requests
            .windows(2)
            .all(|pair| pair[1].0 - pair[0].0 >= Duration::from_secs(1))
    );
}

#[test]
fn another_refusal_is_not_retried() {
    for status in [400, 500] {
        let exported = exported(vec![(status, b"")], one_span);
        assert_eq!(
            (exported.requests.len(), exported.sent, exported.dropped),
            (1, 0, 1)
        );
    }
}

#[test]
fn what_the_server_rejects_is_counted_and_not_retried() {
    let spans = || drop(tellwhy::span("step"));
    let scores = || drop(tellwhy::feedback(&"1".repeat(32), true));
    for make in [spans as fn(), scores] {
        let exported = exported(vec![TWO_REJECTED], |settings| {
            let _guard = settings.init();
            (0..5).for_each(|_| make());
        });
        assert_eq!(
            (exported.requests.len(), exported.sent, exported.dropped),
            (1, 3, 2)
        );
    }
}

#[test]
fn a_sessions_score_goes_by_itself_and_needs_an_id() {
    let exported = exported(Vec::new(), |settings| {
        let _guard = settings.init();
        drop(tellwhy::score("resolved", true).of_session("chat-7"));
        drop(tellwhy::score("resolved", true).of_session(" "));
    });
    assert_eq!((exported.sent, exported.dropped), (1, 0));
    let body = &exported.requests[0].1;
    assert!(body.contains("score_session_id") && body.contains("chat-7"));
}

#[test]
fn a_span_keeps_more_than_128_attributes_and_events() {
    let exported = exported(Vec::new(), |settings| {
        let _guard = settings.init();
        let call = tellwhy::inference("m", "Why?");
        for number in 0..300 {
            call.span()
                .set_attribute(KeyValue::new(format!("message.{number}"), number));
            call.span().add_event("an-event", Vec::new());
        }
        call.answer("Because.");
    });
    let body = &exported.requests[0].1;
    assert!(body.contains("message.299") && body.contains("Because."));
    assert_eq!(body.matches("an-event").count(), 300);
}

#[test]
fn hashes_alone_keep_what_is_priced_and_the_choices() {
    let exported = exported(Vec::new(), |settings| {
        let _guard = settings.hashes_only().init();
        let asked = json!({ "reasoning_effort": "xhigh", "stop": "Smith" });
        let call = tellwhy::inference("m", "Smith")
            .base_url("http://gpu-7:8000")
            .parameters(asked);
        call.response(json!({ "service_tier": "flex", "usage": { "total_tokens": 915 } }));
        call.span().set_attribute(KeyValue::new(
            "list",
            Value::Array(Array::String(vec!["a \"Smith\"".into()])),
        ));
    });
    let body = &exported.requests[0].1;
    let of_the_list: String = Sha256::digest(r#"["a \"Smith\""]"#)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    for kept in [
        "xhigh",
        "gpu-7",
        "flex",
        r#"{"total_tokens":915}"#,
        "sha256.gen_ai.request.stop",
        &of_the_list,
    ] {
        assert!(body.contains(kept), "{kept}");
    }
    assert!(!body.contains("Smith"));
}

#[test]
fn the_resource_is_redacted() {
    let exported = exported(Vec::new(), |settings| {
        let words = Array::String(vec!["--password".into(), "ZEBRA".into()]);
        let command = KeyValue::new("process.command_args", Value::Array(words));
        let provider = SdkTracerProvider::builder()
            .with_resource(Resource::builder_empty().with_attribute(command).build())
            .with_span_processor(
                settings
                    .redact(|text| text.replace("ZEBRA", "[ID]"))
                    .processor(),
            )
            .build();
        global::set_tracer_provider(provider.clone());
        drop(tellwhy::span("step"));
        provider.shutdown().unwrap();
    });
    let body = &exported.requests[0].1;
    assert!(body.contains("[ID]") && !body.contains("ZEBRA"));
}
