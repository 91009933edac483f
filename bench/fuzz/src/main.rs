//! An input that begins with `#` is text, for each parser of text. Any other is a file of OTLP, and
//! goes the whole way.
//!
//! Nothing may panic, settling must give back what it took, and redacted JSON must still be JSON.

#![no_main]

use std::sync::LazyLock;

use serde_json::{Value as Json, json};
use tellwhy_billing::Prices;
use tellwhy_ingest::Redactor;
use tellwhy_model::canonical::canonical;
use tellwhy_model::{Attributes, Condition, ProjectHasher, Records, SpanRecord, Time};
use tellwhy_quality::Signals;
use tellwhy_settle::{Rules, settle};

static REDACTOR: LazyLock<Redactor> = LazyLock::new(|| {
    Redactor::new(&[].into(), ProjectHasher::new(b"key")).expect("it has no patterns")
});
static PRICES: LazyLock<Prices> =
    LazyLock::new(|| Prices::new(None, None).expect("the built-in list is valid"));
static RULES: LazyLock<Rules> = LazyLock::new(|| Rules {
    hasher: ProjectHasher::new(b"key"),
    metadata_keys: [].into(),
    mapped: Vec::new(),
    signals: Signals::new(Default::default()).expect("the defaults are valid"),
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| match input.strip_prefix(b"#") {
    Some(rest) => text(&String::from_utf8_lossy(rest)),
    None => tellwhy_ingest::file::requests(input)
        .into_iter()
        .flatten()
        .flatten()
        .for_each(|batch| store(batch.records)),
});

fn store(mut records: Records) {
    REDACTOR.redact(&mut records);
    let settled = records.by_trace().into_iter().map(|(id, mut records)| {
        records.normalize();
        let settled = settle(
            id,
            records.clone(),
            &RULES,
            tellwhy_model::Clock {
                arrived: tellwhy_model::Time::now(),
            },
        );
        assert_eq!(
            settled
                .skeleton
                .restore(settled.text.map(|text| text.pieces.to_vec()))
                .0,
            records
        );
        settled.trace
    });
    tellwhy_billing::bill(
        &mut settled.collect::<Vec<_>>().iter_mut().collect::<Vec<_>>(),
        &PRICES,
        &Default::default(),
    );
}

fn text(text: &str) {
    if let Ok(filter) = text.parse::<Condition>() {
        _ = (
            filter.number(),
            filter.boolean(),
            filter.time(Time(1 << 60), &Default::default()),
        );
    }
    _ = (canonical(text), Prices::new(None, Some(text)));
    for written in [text.to_owned(), json!({ "text": text }).to_string()] {
        let mut redacted = written.clone();
        REDACTOR.text(&mut redacted);
        let is_structure = |text: &str| {
            serde_json::from_str(text).is_ok_and(|json: Json| json.is_object() || json.is_array())
        };
        assert!(
            is_structure(&redacted) || !is_structure(&written),
            "{written} became {redacted}"
        );
    }

    // Each line is a document, and the text is both the prompt that quotes them and the answer.
    let documents: Json = text
        .lines()
        .enumerate()
        .map(|(id, line)| json!({ "id": id, "content": line }))
        .collect();
    let said = |role| json!([{ "role": role, "content": text }]).to_string();
    let retrieval = vec![("gen_ai.retrieval.documents", documents.to_string())];
    let call = vec![
        ("gen_ai.operation.name", "chat".to_owned()),
        ("gen_ai.input.messages", said("user")),
        ("gen_ai.output.messages", said("assistant")),
    ];
    let spans = (1..)
        .zip([retrieval, call, vec![("input.value", text.to_owned())]])
        .map(|(id, attributes)| SpanRecord {
            span_id: tellwhy_model::SpanId([id; 8]),
            attributes: Attributes::new(
                attributes
                    .into_iter()
                    .map(|(key, text)| (key.to_owned(), text.as_str().into()))
                    .collect(),
            ),
            ..SpanRecord::default()
        });
    store(Records {
        spans: spans.collect(),
        logs: Vec::new(),
    });
}
