//! Each is refused clearly or kept as it came, and costs nothing around it.

use prost::Message;
use serde_json::{Value as Json, json};

use crate::otlp::protobuf;
use crate::support::{Tellwhy, assert_has, assert_says, chat, each, request, span, trace_id};

#[test]
fn impossible_times_and_counts_are_kept_and_not_added_up() {
    let tellwhy = Tellwhy::with([
        span(1, 1, "backwards").at(5000, 1000),
        chat(1, 2, 0, 10).with(json!({ "gen_ai.usage.input_tokens": -5 })),
        chat(1, 3, 0, 10).with(json!({ "gen_ai.usage.input_tokens": "NaN", "attempt_cost": -1.0 })),
        chat(1, 4, 0, 10).with(json!({ "gen_ai.usage.input_tokens": 1e300 })),
        span(1, 5, "far").field("endTimeUnixNano", u64::MAX.to_string().into()),
    ]);
    assert_has(
        &tellwhy.sql("SELECT * FROM traces")[0],
        json!({ "input_tokens": 0, "output_tokens": 30, "cost_usd": "0.000018" }),
    );
    let spans = tellwhy.trace(1)["spans"].take();
    assert_has(
        &spans[0],
        json!({ "duration_ms": 0.0, "problems": ["it ends before it starts"] }),
    );
    assert_eq!(spans[1]["attributes"]["gen_ai.usage.input_tokens"], -5);
    assert_says(
        &tellwhy.ok(&["trace", &trace_id(1)]),
        "`gen_ai.usage.input_tokens` is not a count of tokens",
    );
}

#[test]
fn parent_cycles_and_deep_chains_are_shown_whole() {
    let chain = (2..3000).map(|id| span(2, id, "link").under(id - 1));
    let tellwhy = Tellwhy::with(
        [
            chat(1, 2, 10, 1).under(3),
            span(1, 3, "b").under(2),
            span(1, 4, "self").under(4),
        ]
        .into_iter()
        .chain(chain),
    );
    assert_has(
        &tellwhy.trace(1),
        json!({ "span_count": 3, "input_tokens": 10, "complete": false }),
    );
    assert_says(
        &tellwhy.ok(&["trace", &trace_id(1)]),
        "its parents form a cycle",
    );
    assert_eq!(
        tellwhy
            .ok(&["trace", &trace_id(2)])
            .matches("link  other")
            .count(),
        2998
    );
}

#[test]
fn cut_json_and_huge_indexes_give_what_they_have() {
    let cut = r#"[{"role":"user","parts":[{"type":"text","content":"Where is my ord"#;
    let tellwhy = Tellwhy::with([
        chat(1, 1, 10, 1).with(json!({ "gen_ai.input.messages": cut })),
        chat(2, 1, 10, 1)
            .with(json!({ "gen_ai.prompt.99999999999999999999.content": "last", "gen_ai.prompt.2.content": "first" })),
    ]);
    let span = &tellwhy.trace(1)["spans"][0];
    assert_eq!(
        (
            &span["input"][0]["text"],
            &span["attributes"]["gen_ai.input.messages"]
        ),
        (&json!("Where is my ord"), &json!(cut))
    );
    assert_eq!(
        each(&tellwhy.trace(2)["spans"][0]["input"], "text"),
        json!(["first", "last"])
    );
}

#[test]
fn nul_and_invalid_utf_8_cost_only_their_own_bytes() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let spans =
        |trace| [span(trace, 1, "a\0b").with(json!({ "note": "café ¤ ok", "tenant_id": "t\0" }))];
    let spoil = |mut bytes: Vec<u8>| {
        let at = bytes
            .windows(2)
            .position(|pair| pair == "¤".as_bytes())
            .unwrap();
        bytes[at..at + 2].copy_from_slice(b"\xff!");
        bytes
    };
    server.call(
        "POST",
        "/v1/traces",
        &[("content-type", "application/x-protobuf")],
        spoil(protobuf(spans(1)).encode_to_vec()),
    );
    server.call(
        "POST",
        "/v1/traces",
        &[("content-type", "application/json")],
        spoil(request(spans(2)).to_string().into()),
    );
    for trace in [1, 2] {
        assert_has(
            &tellwhy.trace(trace)["spans"][0],
            json!({ "name": "a\0b", "attributes": { "note": "café \u{fffd}! ok", "tenant_id": "t\0" } }),
        );
    }
}

#[test]
fn nesting_past_the_limit_costs_only_its_span() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let nested = |levels| (0..levels).fold(json!(1), |inner: Json, _| json!([inner]));
    let deep_text = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let spans = [
        span(1, 1, "fits").with(json!({ "value": nested(60), "gen_ai.input.messages": deep_text })),
        span(1, 2, "deep").with(json!({ "value": nested(70) })),
    ];
    assert_says(
        &server.post("/v1/traces", &request(spans)).text(),
        "limit of 64 levels",
    );
    let spans = tellwhy.trace(1)["spans"].take();
    assert_eq!(
        (each(&spans, "name"), &spans[0]["attributes"]["value"]),
        (json!(["fits"]), &nested(60))
    );
    assert_says(&tellwhy.ok(&["trace", &trace_id(1)]), "fits");
    assert_eq!(
        server
            .call(
                "POST",
                "/v1/traces",
                &[("content-type", "application/json")],
                "[".repeat(1_000_000)
            )
            .status,
        400
    );
}

#[test]
fn text_stays_text_in_a_terminal_and_a_spreadsheet() {
    let trick = "=1+1\x1b]0;title\x07\u{9b}31m\u{202e}";
    let dimensions = json!({ "feature": trick, "session.id": trick, "note": trick, "gen_ai.request.model": trick });
    let tellwhy = Tellwhy::with([
        chat(1, 1, 9, 9)
            .field("name", trick.into())
            .asks(&[("user", trick)])
            .with(dimensions),
        chat(2, 1, 9, 9).asks(&[("user", "b")]),
    ]);
    let first = trace_id(1);
    let second = trace_id(2);
    let commands: [&[&str]; 10] = [
        &["traces"],
        &["traces", "--json"],
        &["trace", &first, "--full"],
        &["sessions"],
        &["diff", &second, &first],
        &["bill", "--by", "feature"],
        &["bill", "--by", "feature", "--csv"],
        &["cache"],
        &["doctor"],
        &["sql", "SELECT name FROM spans"],
    ];
    for command in commands {
        let shown = crate::support::run(tellwhy.command(command).env("CLICOLOR_FORCE", "1")).stdout;
        assert_says(&shown, "]0;title");
        assert!(
            !shown.contains("\x1b]") && !shown.contains(['\x07', '\u{9b}', '\u{202e}']),
            "{command:?}: {shown:?}"
        );
    }
    assert_says(
        &tellwhy.ok(&["bill", "--by", "feature", "--csv"]),
        "\n'=1+1",
    );
    assert_eq!(
        tellwhy.ok(&[
            "sql",
            "--csv",
            "SELECT -1.5 AS n, '-x' AS a, '@b' AS \"+c\""
        ]),
        "n,a,'+c\n-1.5,'-x,'@b\n"
    );
}

#[test]
fn no_parser_speaks_to_a_user() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let send = |method: &str, route: &str, body: &str| {
        let headers = [("content-type", "application/json")];
        let reply = server.call(method, &format!("/api/v1/{route}"), &headers, body);
        assert_eq!(reply.status, 400, "{}", reply.text());
        reply.json()["error"].as_str().unwrap().to_owned()
    };
    let file = |text: &str| tellwhy.file("some.toml", text);
    let cases = [
        (
            send("POST", "keys", "{name"),
            "the request is not JSON at line 1",
        ),
        (
            send("POST", "keys", r#"{"name": "a"}"#),
            "`role` is missing",
        ),
        (
            send("POST", "keys", r#"{"name": 5, "role": "text"}"#),
            "name: it needs text in quotation marks, not `5`",
        ),
        (
            send("POST", "scores", r#"{"name": "a", "weight": "x"}"#),
            "it needs a number, not \"x\"",
        ),
        (
            send("PATCH", "settings", r#"{"judge": {"daily_calls": -1}}"#),
            "judge.daily_calls: it needs a whole number from 0 up",
        ),
        (
            send("PATCH", "settings", r#"{"judge": {"modle": "a"}}"#),
            "did you mean `model`?",
        ),
        (
            send("PATCH", "settings", r#"{"judge": {"api": "opnai"}}"#),
            "did you mean `openai`?",
        ),
        (
            tellwhy.fails(&["prices", "set", &file("[[model]]\nname = own\n")]),
            "line 2: write it as",
        ),
        (
            tellwhy.fails(&[
                "prices",
                "set",
                &file("[[model]]\nname = \"a\"\ninput = 0,5\n"),
            ]),
            "line 3: write it as",
        ),
        (
            tellwhy.fails(&["rubrics", "add", &file("name = 5")]),
            "line 1: it needs text",
        ),
        (
            tellwhy.fails(&["sql", "SELECT * FROM"]),
            "the query cannot be read: it needs",
        ),
        (
            tellwhy.fails(&["sql", "SELECT 'a"]),
            "the query cannot be read",
        ),
        (
            tellwhy.fails(&["sql", "SELECT relase FROM traces"]),
            "did you mean `release`?",
        ),
    ];
    for (error, expected) in cases {
        assert_says(&error, expected);
        let raw = [
            "deserialize",
            "invalid type",
            "ParserError",
            "TokenizerError",
            "parse error",
            "u64",
            "Schema error",
        ];
        assert!(!raw.iter().any(|words| error.contains(words)), "{error}");
    }
}
