//! `import`, with files as other tools write them and as people save them.

use prost::Message;
use serde_json::json;

use crate::otlp::{gzip, protobuf};
use crate::support::{Tellwhy, assert_has, assert_says, chat, each, request, span};

#[test]
fn every_form_gives_the_same_rows() {
    let spans = |trace| [span(trace, 1, "résumé"), chat(trace, 2, 100, 10)];
    let text = |trace| request(spans(trace)).to_string();
    let binary = |trace| protobuf(spans(trace)).encode_to_vec();
    let framed = |trace| {
        [
            &(binary(trace).len() as u32).to_be_bytes()[..],
            &binary(trace),
        ]
        .concat()
    };
    let utf_16 = |text: String| {
        [0xfeff]
            .into_iter()
            .chain(text.encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let as_tempo = |trace| {
        text(trace)
            .replace("resourceSpans", "batches")
            .replace("scopeSpans", "instrumentationLibrarySpans")
    };
    let files: [Vec<u8>; 10] = [
        binary(1),
        gzip(&binary(2)),
        [framed(3), framed(4)].concat(),
        serde_json::to_string_pretty(&request(spans(5)))
            .unwrap()
            .replace('\n', "\r\n")
            .into(),
        format!("\u{feff}{}\r\n\r\n{}", text(6), text(7)).into(),
        format!("[{},\n{}]\n", text(8), text(9)).into(),
        gzip(format!("{}\n{}\n", text(10), text(11)).as_bytes()),
        utf_16(text(12)),
        as_tempo(13).into(),
        format!("{{\"trace\": {}}}", text(14)).into(),
    ];
    let tellwhy = Tellwhy::new();
    let paths: Vec<_> = files
        .iter()
        .enumerate()
        .map(|(number, bytes)| tellwhy.file(&number.to_string(), bytes))
        .collect();
    let arguments: Vec<_> = ["import"]
        .into_iter()
        .chain(paths.iter().map(String::as_str))
        .collect();
    for _ in 0..2 {
        assert_eq!(tellwhy.json(&arguments)["spans"], 28);
        let rows = tellwhy
            .sql("SELECT name, span_count, cost_usd, count(*) AS n FROM traces GROUP BY 1, 2, 3");
        assert_eq!(
            rows,
            json!([{ "name": "résumé", "span_count": 2, "cost_usd": "0.000021", "n": 14 }])
        );
    }
}

#[test]
fn ids_in_base64_and_enums_by_name_are_read() {
    let fields = [
        ("traceId", "AAECAwQFBgcICQoLDA0ODw=="),
        ("spanId", "AQIDBAUGBwg="),
        ("kind", "SPAN_KIND_CLIENT"),
    ];
    let exported = fields
        .into_iter()
        .fold(span(1, 1, "a"), |span, (name, value)| {
            span.field(name, value.into())
        });
    let tellwhy = Tellwhy::with([exported.field("status", json!({ "code": "STATUS_CODE_ERROR" }))]);
    let span = &tellwhy.json(&["trace", "000102030405060708090A0B0C0D0E0F"])["spans"][0];
    assert_has(
        span,
        json!({ "span_id": "0102030405060708", "otlp_kind": 3, "error": true }),
    );
}

#[test]
fn a_bad_line_is_named_and_the_others_are_kept() {
    let tellwhy = Tellwhy::new();
    let lines = [
        request([span(1, 1, "before")]).to_string(),
        "{\"resourceSpans\": [{\"scope".into(),
        request([span(2, 1, "after")]).to_string(),
    ];
    assert_says(
        &tellwhy.fails(&["import", &tellwhy.file("cut.jsonl", lines.join("\n"))]),
        "cut.jsonl: line 2",
    );
    assert_eq!(
        each(
            &tellwhy.sql("SELECT name FROM spans ORDER BY start_time"),
            "name"
        ),
        json!(["before", "after"])
    );
}

#[test]
fn a_bad_span_is_a_warning() {
    let tellwhy = Tellwhy::new();
    let file = tellwhy.file(
        "spans.json",
        request([
            span(1, 1, "good"),
            span(1, 2, "bad").field("spanId", "".into()),
        ])
        .to_string(),
    );
    let ran = tellwhy.run(&["import", &file]);
    assert_eq!((ran.code, ran.stdout.as_str()), (0, "Imported 1 span.\n"));
    assert_says(&ran.stderr, "left out 1 span: a span id must be 8 bytes");
}

#[test]
fn what_is_not_otlp_is_named() {
    let tellwhy = Tellwhy::new();
    assert_says(
        &tellwhy.fails(&["import", "no-such-file"]),
        "cannot read no-such-file",
    );
    assert_says(
        &tellwhy.fails(&["import", &tellwhy.file("other.json", "{\"data\": []}")]),
        "not an OTLP request",
    );
    assert_says(
        &tellwhy.fails(&[
            "import",
            &tellwhy.file("picture.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"),
        ]),
        "picture.png",
    );
    let zipped = gzip(
        request((1..200).map(|trace| span(trace, 1, "a")))
            .to_string()
            .as_bytes(),
    );
    assert_says(
        &tellwhy.fails(&[
            "import",
            &tellwhy.file("cut.gz", &zipped[..zipped.len() / 2]),
        ]),
        "cut.gz",
    );
}

#[test]
fn a_file_larger_than_a_request_reaches_a_server_in_parts() {
    let tellwhy = Tellwhy::new();
    let elsewhere = Tellwhy::new();
    let server = tellwhy.serve_with(&["--max-request-mib", "1"]);
    let spans =
        (1..=30).map(|trace| span(trace, 1, "a").with(json!({ "note": "x".repeat(100_000) })));
    assert_eq!(
        elsewhere.json(&[
            "--url",
            &server.url,
            "import",
            &elsewhere.file("large.json", request(spans).to_string())
        ])["spans"],
        30
    );
    assert_eq!(
        server.get("/api/v1/traces?wait=false").json()["traces"]
            .as_array()
            .unwrap()
            .len(),
        30
    );
}
