//! Settling loses nothing, whatever the attributes hold.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};
use tellwhy_model::{Attributes, ProjectHasher, Records, SpanId, SpanRecord, TraceId, Value};
use tellwhy_settle::{Rules, settle};

const DOCUMENT: &str =
    "Refunds take five working days, or ten when the bank is abroad — “usually”.";
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.retrieval.documents", "gen_ai.tool.definitions",
    "gen_ai.prompt.0.content", "llm.input_messages.1.message.content", "input.value", "output.value", "ai.prompt",
    "ai.response.providerMetadata", "langfuse.observation.input", "langfuse.observation.usage_details", "llm.openai.usage",
    "metadata.usage_object", "gcp.vertex.agent.llm_request", "context_blocks", "truncation_plan", "feature_flags", "anything",
];
const FIELDS: &[&str] = &[
    "role",
    "content",
    "parts",
    "type",
    "text",
    "message",
    "tool_calls",
    "function",
    "usage",
    "input",
    "id",
];

fn prose() -> impl Strategy<Value = String> {
    let bit = prop_oneof![
        Just(DOCUMENT.to_owned()),
        "[ \r\n\t]{1,3}",
        "\\PC{0,60}",
        "user|text|image|tool_call|data:a;base64,|['\"\\\\{]"
    ];
    prop::collection::vec(bit, 0..5).prop_map(|bits| bits.concat())
}

fn attribute() -> impl Strategy<Value = (String, Value)> {
    let json = prop_oneof![
        prose().prop_map(Json::from),
        any::<i32>().prop_map(Json::from)
    ]
    .prop_recursive(4, 20, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Json::from),
            prop::collection::vec((prop::sample::select(FIELDS), inner.clone()), 0..4)
                .prop_map(Json::from_iter),
            inner.prop_map(|value| value.to_string().into()),
        ]
    });
    let text = prop_oneof![
        prose(),
        json.clone().prop_map(|value| format!("{value:#}")),
        (json, 0..400_usize).prop_map(|(value, cut)| value.to_string().chars().take(cut).collect())
    ];
    (
        prop::sample::select(KEYS).prop_map(str::to_owned),
        text.prop_map(Value::String),
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_attribute_comes_back_exactly(spans in prop::collection::vec(prop::collection::vec(attribute(), 1..5), 1..4)) {
        let retrieved = vec![("gen_ai.retrieval.documents".to_owned(), Value::String(json!([{ "id": "d", "content": DOCUMENT }]).to_string()))];
        let spans = (1..).zip(spans.into_iter().chain([retrieved])).map(|(id, attributes)| SpanRecord {
            trace_id: TraceId([1; 16]),
            span_id: SpanId([id; 8]),
            name: ["llm.inference", "raw_gen_ai_request", "retrieval.query"][usize::from(id) % 3].into(),
            attributes: Attributes::new(attributes),
            ..SpanRecord::default()
        });
        let records = Records { spans: spans.collect(), logs: Vec::new() };
        let rules = Rules { hasher: ProjectHasher::new(b"key"), metadata_keys: [].into(), mapped: Vec::new(), signals: tellwhy_quality::Signals::new(Default::default()).unwrap() };
        let settled = settle(TraceId([1; 16]), records.clone(), &rules, tellwhy_model::Clock { arrived: tellwhy_model::Time(0) });
        prop_assert_eq!(settled.skeleton.restore(settled.text.map(|text| text.pieces.to_vec())).0, records);
    }
}

/// The SDKs are held to the same file.
#[test]
fn prompt_hashes_are_those_of_the_test_vectors() {
    use tellwhy_model::{Attributes, SpanRecord};
    let file: serde_json::Value =
        serde_json::from_str(include_str!("../../../../sdks/prompt-hashes.json")).unwrap();
    let rules = Rules {
        hasher: ProjectHasher::new(b"key"),
        metadata_keys: [].into(),
        mapped: Vec::new(),
        signals: tellwhy_quality::Signals::new(Default::default()).unwrap(),
    };
    for vector in file["vectors"].as_array().unwrap() {
        let attributes = [
            ("gen_ai.operation.name", "chat"),
            ("gen_ai.input.messages", &vector["messages"].to_string()),
        ]
        .map(|(key, text)| (key.to_owned(), text.into()));
        let spans = vec![SpanRecord {
            attributes: Attributes::new(attributes.into()),
            ..SpanRecord::default()
        }];
        let settled = settle(
            Default::default(),
            Records {
                spans,
                logs: Vec::new(),
            },
            &rules,
            tellwhy_model::Clock {
                arrived: tellwhy_model::Time(0),
            },
        );
        let digest = std::array::from_fn(|at| {
            u8::from_str_radix(&vector["hash"].as_str().unwrap()[2 * at..][..2], 16).unwrap()
        });
        assert_eq!(
            settled.trace.spans[0].prompt_hash,
            Some(rules.hasher.of_digest(&digest)),
            "{}",
            vector["name"]
        );
    }
}
