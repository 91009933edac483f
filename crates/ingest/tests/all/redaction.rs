//! Secrets go, what only looks like one stays, and JSON stays JSON.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};
use tellwhy_ingest::Redactor;
use tellwhy_model::{Attributes, ProjectHasher, Records, SpanRecord, Value};

/// Keys are put together here, so that no scanner takes this file for a leak.
fn secrets() -> Vec<(String, &'static str)> {
    let key = |prefix: &str, kind| (format!("{prefix}{}", &"A1b2C3d4".repeat(5)[..36]), kind);
    let plain = [
        ("jane.o'neil+shop@mail.example.co.uk", "[EMAIL]"),
        ("josé@müller.example", "[EMAIL]"),
        ("jane%40example.com", "[EMAIL]"),
        ("+1 (415) 555-0132", "[PHONE]"),
        ("+14155550132", "[PHONE]"),
        ("+44 20 7946 0958", "[PHONE]"),
        ("+49 (0)30 901820", "[PHONE]"),
        ("(415) 555-0132", "[PHONE]"),
        ("415-555-0132", "[PHONE]"),
        ("415.555.0132", "[PHONE]"),
        ("020 7946 0958", "[PHONE]"),
        ("06 12 34 56 78", "[PHONE]"),
        ("phone: 4155550132", "phone: [PHONE]"),
        ("call me at 415 555 0132", "call me at [PHONE]"),
        ("4111111111111111", "[CARD]"),
        ("4111 1111 1111 1111 123", "[CARD] 123"),
        ("2024 5555-5555-5555-4444", "2024 [CARD]"),
        ("3782 822463 10005", "[CARD]"),
        ("DE89 3704 0044 0532 0130 00 then", "[IBAN] then"),
        ("gb82west12345698765432", "[IBAN]"),
        ("078-05-1120", "[SSN]"),
        ("SSN is 078051120", "SSN is [SSN]"),
        ("203.0.113.7:8080", "[IP]:8080"),
        ("http://10.0.0.12/a", "http://[IP]/a"),
        ("2001:db8::8a2e:370:7334", "[IP]"),
        ("fe80::1", "[IP]"),
        (
            "postgres://app:p@ss-word@db.example.com/shop",
            "postgres://app:[PASSWORD]@db.example.com/shop",
        ),
        (
            "my password is Hunter2!x, and my password is wrong.",
            "my password is [PASSWORD], and my password is wrong.",
        ),
        (
            "redis://:hunter2@cache:6379",
            "redis://:[PASSWORD]@cache:6379",
        ),
        (
            "?user=a&password=hunter2&b=1",
            "?user=a&password=[PASSWORD]&b=1",
        ),
        (
            "https://maps.example/a?key=q8Zr2LmN5xT1&b=1",
            "https://maps.example/a?key=[TOKEN]&b=1",
        ),
        (
            "https://files.example/a?token=q8Zr2LmN5xT1",
            "https://files.example/a?token=[TOKEN]",
        ),
        (
            "/a.pdf?sv=2024&sig=q8Zr%2BLmN5xT1%3D&sp=r",
            "/a.pdf?sv=2024&sig=[TOKEN]&sp=r",
        ),
        (
            "/a.pdf?X-Amz-Signature=9f86d081884c7d65&b=1",
            "/a.pdf?X-Amz-Signature=[TOKEN]&b=1",
        ),
        (
            "mysql --password 'two w0rds' shop",
            "mysql --password '[PASSWORD]' shop",
        ),
        (
            "mysql -u app -phunter2 shop",
            "mysql -u app -p[PASSWORD] shop",
        ),
        (
            "Ocp-Apim-Subscription-Key: q8Zr2LmN5xT1",
            "Ocp-Apim-Subscription-Key: [API_KEY]",
        ),
        (
            "mysql --password hunter2 shop",
            "mysql --password [PASSWORD] shop",
        ),
        (
            "AZURE_OPENAI_KEY=9f86d081884c7d659a2feaa0c55ad015",
            "AZURE_OPENAI_KEY=[API_KEY]",
        ),
        (
            "Authorization: Basic dXNlcjpwYXNz",
            "Authorization: Basic [TOKEN]",
        ),
        ("eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln", "[JWT]"),
    ];
    let pem = ["BEGIN", "END"]
        .map(|edge| format!("-----{edge} RSA PRIVATE KEY-----"))
        .join("\nMIIB+abc/123=\nxyz\n");
    let keys = [
        "sk-",
        "sk-ant-api03-",
        "sk_live_",
        "ghp_",
        "xoxb-",
        "AIza",
        "hf_",
    ]
    .map(|prefix| key(prefix, "[API_KEY]"));
    let others = [
        key("Bearer ", "Bearer [TOKEN]"),
        key("api_key=", "api_key=[API_KEY]"),
        (format!("AKIA{}", "AB12".repeat(4)), "[API_KEY]"),
        (pem, "[PRIVATE_KEY]"),
    ];
    plain
        .map(|(secret, placeholder)| (secret.to_owned(), placeholder))
        .into_iter()
        .chain(keys)
        .chain(others)
        .collect()
}

#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "2026-03-02", "02/03/2026", "02.03.2026", "2026-03-02T12:01:00.123456+01:00", "2026-03-02 12:01:00", "12:30:45", "call on 2026-03-02",
    "v1.2.3", "1.2.3.4.5", "version 10.2.0.1", "v2.10.0.4", "Chrome/120.0.0.0", "torch==2.1.0.1", "1.0.0+20260302", "react@18.2.0", "logo@2x.png",
    "gpt-4o-2024-08-06", "claude-sonnet-4-5@20250929", "$1,234,567.89", "1 234 567,89", "+12.3456789", "0.4111111111111111",
    "order 4111111111111112", "order #1234567890", "ORD-2026-000123", "112-1234567-1234567", "order 415-555-0132", "1Z999AA10123456784",
    "550e8400-e29b-41d4-a716-446655440000", "12345678-4111-1111-1111-111111111111", "4bf92f3577b34da6a3ce929d0e0e4736", "1772452800000", "1772452800000000006",
    "prompt_tokens=1234567", "512 256 1024 tokens", "\"token\": \"Lisbon\"", "bearer instruments", "Basic questions", "task-management-system-overview",
    "sk-learn-compatible-estimators", "items[1::2]", "std::vector", "00:1A:2B:3C:4D:5E", "http://127.0.0.1:4318/a@b", "https://example.com:8080/a?b=c",
    "the key is in the door", "MAX_TOKENS=4096", "--token-limit 5", "sort_key=name",
];

fn redactor(own: &[(&str, &str)]) -> Result<Redactor, String> {
    let patterns: BTreeMap<_, _> = own
        .iter()
        .map(|(name, pattern)| (name.to_string(), pattern.to_string()))
        .collect();
    Redactor::new(&patterns, ProjectHasher::new(b"key"))
}

fn attribute(redactor: &Redactor, key: &str, value: Value) -> String {
    let span = SpanRecord {
        attributes: Attributes::new(vec![(key.into(), value)]),
        ..SpanRecord::default()
    };
    let mut records = Records {
        spans: vec![span],
        logs: Vec::new(),
    };
    redactor.redact(&mut records);
    records.spans[0]
        .attributes
        .get(key)
        .unwrap()
        .to_text()
        .into_owned()
}

fn redact(text: &str) -> String {
    attribute(&redactor(&[]).unwrap(), "note", text.into())
}

#[test]
fn each_kind_gets_its_placeholder_wherever_it_stands() {
    let mut wrong = Vec::new();
    for (secret, placeholder) in secrets() {
        for frame in [
            "{}",
            "See {}, please.",
            "It was {}.",
            "a\n{}\nb",
            "（{}）です",
            "'{}'",
        ] {
            let got = redact(&frame.replace("{}", &secret));
            let expected = frame.replace("{}", placeholder);
            wrong.extend((got != expected || redact(&got) != got).then_some(got));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn what_only_looks_like_a_secret_survives() {
    let texts = HARMLESS.iter().flat_map(|text| {
        [
            text.to_string(),
            format!("It is {text}."),
            json!({ "value": text }).to_string(),
        ]
    });
    assert_eq!(
        texts
            .filter(|text| redact(text) != *text)
            .map(|text| redact(&text))
            .collect::<Vec<_>>(),
        [""; 0]
    );
    let image = format!(
        "data:image/png;base64,{0}/4111111111111111/+14155550132/{0}",
        "QUJD".repeat(100)
    );
    assert_eq!(redact(&image), image);
}

#[test]
fn escapes_hide_nothing_and_numbers_get_quotation_marks() {
    assert_eq!(
        redact(r#"{"to":"a\njos\u00e9\u0040example.com","url":"ftp:\/\/a:b1@c"}"#),
        r#"{"to":"a\n[EMAIL]","url":"ftp:\/\/a:[PASSWORD]@c"}"#
    );
    let nested = |card: Json| {
        json!({ "arguments": json!({ "card": card, "cards": [1, card] }).to_string(), "card": card }).to_string()
    };
    assert_eq!(
        redact(&nested(4_111_111_111_111_111_u64.into())),
        nested("[CARD]".into())
    );
    assert_eq!(
        redact(r#"[{"content": "write to jane@example.com and"#),
        r#"[{"content": "write to [EMAIL] and"#
    );
}

#[test]
fn a_key_says_what_its_value_is() {
    let redactor = redactor(&[]).unwrap();
    let of = |key, value: &str| attribute(&redactor, key, value.into());
    assert_eq!(
        [
            of("service.version", "10.2.0.1"),
            of("client.address", "10.2.0.1")
        ],
        ["10.2.0.1", "[IP]"]
    );
    assert_eq!(
        [
            of("http.request.header.x-api-key", "plain"),
            of("db.password", "plain")
        ],
        ["[API_KEY]", "[PASSWORD]"]
    );
    assert_eq!(
        attribute(&redactor, "card", Value::Int(4_111_111_111_111_111)),
        "[CARD]"
    );

    let jane = redactor.identifier("jane@example.com");
    assert!(jane.starts_with("anon-") && jane != redactor.identifier("joan@example.com"));
    assert_eq!(
        [
            of("user.id", "jane@example.com"),
            of("ai.telemetry.metadata.userId", "jane@example.com"),
            of("user.id", "u7")
        ],
        [&jane, &jane, "u7"]
    );
    assert_eq!(
        of(
            "metadata",
            r#"{"user_id": "jane@example.com", "to": "jane@example.com"}"#
        ),
        format!(r#"{{"user_id": "{jane}", "to": "[EMAIL]"}}"#)
    );
}

#[test]
fn a_projects_own_patterns_apply_and_keep_json_valid() {
    let own = redactor(&[
        ("staff", r"EMP-\d+"),
        ("pin", r"\b\d{6}\b"),
        ("rest", "diagnosis.*"),
    ])
    .unwrap();
    assert_eq!(
        attribute(&own, "note", "Ask EMP-42 for 123456".into()),
        "Ask [STAFF] for [PIN]"
    );
    let redacted = attribute(
        &own,
        "note",
        r#"{"pin": 123456, "note": "a diagnosis of flu", "n": 1, "m": ["x"]}"#.into(),
    );
    assert!(
        serde_json::from_str::<Json>(&redacted).is_ok()
            && !redacted.contains("flu")
            && !redacted.contains("123456"),
        "{redacted}"
    );
    for (name, pattern, cause) in [
        ("a", "(", "cannot be used"),
        ("a", "x*", "matches empty text"),
        ("a\"b", "x", "cannot name"),
    ] {
        assert!(redactor(&[(name, pattern)]).err().unwrap().contains(cause));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn json_at_any_depth_is_redacted_as_its_text_would_be(
        (secret, _) in prop::sample::select(secrets()),
        before in "[a-z\"\\\\é:{]{0,6}[\n\t \"]",
        after in "[\n\"][a-z\"é}]{0,6}\\\\?",
        layers in 1..4,
    ) {
        let wrapped = |text: String| (0..layers).fold(text, |inner, _| json!({ "a": [inner], "n": 1 }).to_string());
        let text = format!("{before}{secret}{after}");
        prop_assert!(!redact(&text).contains(&secret));
        prop_assert_eq!(redact(&wrapped(text.clone())), wrapped(redact(&text)));
    }
}

#[test]
fn a_query_string_and_a_cookie_are_redacted_on_their_own() {
    assert_eq!(
        attribute(
            &redactor(&[]).unwrap(),
            "url.query",
            "key=q8Zr2LmN5xT1&b=1".into()
        ),
        "key=[TOKEN]&b=1"
    );
    assert_eq!(
        redact("Cookie: id=q8Zr2LmN5xT1; theme=dark\nHost: a"),
        "Cookie: id=[TOKEN]\nHost: a"
    );
}
