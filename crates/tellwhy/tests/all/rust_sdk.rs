//! The Rust SDK's example, and its way out of the process, against the server.

use std::path::Path;
use std::process::Command;

use serde_json::json;
use tellwhy_sdk::{Settings, stats};

use crate::support::*;

/// `cargo test` builds it.
fn example(environment: &[(&str, &str)]) -> Ran {
    let program = Path::new(env!("CARGO_BIN_EXE_tellwhy"))
        .with_file_name("examples")
        .join("support");
    assert!(program.exists(), "build it with `cargo build --examples`");
    let ran = run(Command::new(program)
        .env_clear()
        .envs(environment.iter().copied()));
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    ran
}

#[test]
fn the_example_records_every_stage() {
    let tellwhy = Tellwhy::new();
    let key = tellwhy.ok(&["keys", "create", "--role", "ingest"]);
    let server = tellwhy.serve();
    example(&[
        ("OTEL_EXPORTER_OTLP_ENDPOINT", &server.url),
        ("TELLWHY_KEY", key.trim()),
    ]);
    let expected = json!({
        "span_count": 11, "model_calls": 2, "input_tokens": 40, "output_tokens": 4, "release": "v13", "tenant": "acme",
        "template": "support", "retriever_version": "index-7", "outcome": true, "answer": "In five days.",
    });
    assert_has(&tellwhy.json(&["traces"])["traces"][0], expected);
    let attempts =
        tellwhy.sql("SELECT retry_count, error, ttft_ms IS NOT NULL AS timed FROM spans WHERE kind = 'llm' ORDER BY 1");
    assert_eq!(
        attempts,
        json!([{ "retry_count": 0, "error": true, "timed": false }, { "retry_count": 1, "error": false, "timed": true }])
    );
    assert_eq!(
        each(
            &tellwhy.sql("SELECT name FROM scores WHERE source != 'signal' ORDER BY 1"),
            "name"
        ),
        json!(["feedback", "grounded"])
    );
}

#[test]
fn the_key_does_not_go_to_an_endpoint_that_has_headers_of_its_own() {
    let tellwhy = Tellwhy::new();
    let key = tellwhy.ok(&["keys", "create", "--role", "ingest"]);
    let server = tellwhy.serve();
    for name in [
        "OTEL_EXPORTER_OTLP_HEADERS",
        "OTEL_EXPORTER_OTLP_TRACES_HEADERS",
    ] {
        example(&[
            ("OTEL_EXPORTER_OTLP_ENDPOINT", &server.url),
            ("TELLWHY_KEY", key.trim()),
            (name, "vendor=key"),
        ]);
    }
    assert_eq!(tellwhy.json(&["traces"])["traces"], json!([]));
}

#[test]
fn with_no_server_it_prints_a_tree_or_carries_on() {
    assert_says(
        &example(&[("OTEL_TRACES_EXPORTER", "console")]).stderr,
        "\n      llm.inference",
    );
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    assert_says(
        &example(&[("TELLWHY_URL", &silent.local_addr().unwrap().to_string())]).stdout,
        "In five days.",
    );
}

/// One test, since the provider and the counts are the process's.
#[test]
fn text_is_redacted_capped_or_hashed_and_losses_are_counted() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let shown = |settings: Settings| {
        opentelemetry::global::set_tracer_provider(
            opentelemetry::trace::noop::NoopTracerProvider::new(),
        );
        let guard = settings.url(&server.url).init();
        let call = tellwhy_sdk::inference(
            "gpt-4o-mini",
            [
                json!({ "role": "user", "content": "x".repeat(5000) }),
                json!("I am EMP-7"),
            ],
        );
        call.fail("EMP-7 is unknown");
        let id = call.trace_id();
        drop(tellwhy_sdk::span("look up EMP-7"));
        drop((call, guard));
        tellwhy.run(&["trace", "--full", &id]).stdout
    };
    let redacted = shown(
        Settings::default()
            .redact(|text| text.replace("EMP-7", "[STAFF]"))
            .max_bytes(1000),
    );
    assert!(
        redacted.contains("I am [STAFF]")
            && redacted.contains("[cut]")
            && !redacted.contains("EMP"),
        "{redacted}"
    );
    assert_says(&tellwhy.ok(&["traces"]), "look up [STAFF]");
    let hashed = shown(Settings::default().hashes_only());
    assert!(
        hashed.contains("sha256.gen_ai.input.messages") && !hashed.contains("EMP"),
        "{hashed}"
    );
    assert_eq!(
        shown(Settings::default().redact(|_| panic!("a broken hook"))),
        ""
    );
    tellwhy.ok(&["keys", "create", "--role", "ingest"]);
    assert_eq!(shown(Settings::default().key("wrong")), "");
    assert_eq!(
        stats(),
        tellwhy_sdk::Stats {
            sent: 4,
            dropped: 4,
            waiting: 0
        }
    );
}
