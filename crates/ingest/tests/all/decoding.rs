//! Properties of decoding.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tellwhy_ingest::{Encoding, Signal, decode, encode};
use tellwhy_model::{Attributes, Event, Float, SpanId, SpanRecord, TraceId, Value};

fn attributes() -> impl Strategy<Value = Attributes> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::Bool),
        any::<i64>().prop_map(Value::Int),
        any::<f64>().prop_map(|number| Value::Float(Float::new(number))),
        ".{0,12}".prop_map(Value::String),
    ];
    let value = scalar.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::Array),
            prop::collection::vec(("[a-z]{1,3}", inner), 0..3).prop_map(Value::Map),
        ]
    });
    prop::collection::vec(("[a-z.]{1,6}", value), 0..4).prop_map(Attributes::new)
}

fn spans() -> impl Strategy<Value = Vec<SpanRecord>> {
    let span = (
        1..=255_u8,
        any::<[u64; 2]>(),
        ".{0,8}",
        attributes(),
        attributes(),
    )
        .prop_map(
            |(id, [start, end], name, attributes, of_event)| SpanRecord {
                trace_id: TraceId([id; 16]),
                span_id: SpanId([id; 8]),
                events: vec![Event {
                    time: start,
                    name: name.clone(),
                    attributes: of_event,
                    dropped_attributes: 1,
                }],
                start,
                end,
                name,
                attributes,
                ..SpanRecord::default()
            },
        );
    prop::collection::vec(span, 1..4)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_is_encoded_decodes_the_same_as_a_request_and_as_a_file(spans in spans()) {
        let request = encode::spans(&spans);
        prop_assert_eq!(&decode(Signal::Traces, Encoding::Protobuf, &request).unwrap().records.spans, &spans);
        prop_assert_eq!(tellwhy_ingest::file::requests(&request[..]).unwrap().next().unwrap().unwrap().records.spans, spans);
    }

    #[test]
    fn a_damaged_request_gives_an_error_or_no_more_spans_than_it_had(spans in spans(), at: prop::sample::Index, byte: u8) {
        let mut request = encode::spans(&spans);
        *at.get_mut(&mut request) = byte;
        for body in [&request[..], &request[..at.index(request.len())]] {
            let decoded = decode(Signal::Traces, Encoding::Protobuf, body).map_or(0, |batch| batch.records.spans.len());
            prop_assert!(decoded <= spans.len());
        }
    }
}
