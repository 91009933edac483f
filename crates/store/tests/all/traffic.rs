//! A few traces with much in common: twins, sums, late roots, two versions of a span, messages in
//! logs.

use std::sync::Arc;

use proptest::prelude::*;
use tellwhy_model::{Attributes, LogRecord, Origin, Records, SpanId, SpanRecord, TraceId, Value};

pub const TRACE: TraceId = TraceId([7; 16]);

/// A span of [`TRACE`]. Its times are in milliseconds, and a parent of 0 is none.
pub fn timed(id: u64, parent: u64, [start, end]: [u64; 2], entries: &[(&str, &str)]) -> SpanRecord {
    let at = |milliseconds: u64| 1_772_452_800_000_000_000 + milliseconds * 1_000_000;
    SpanRecord {
        trace_id: TRACE,
        span_id: SpanId(id.to_be_bytes()),
        parent_span_id: SpanId::from_bytes(&parent.to_be_bytes()),
        name: format!("step {id}"),
        start: at(start),
        end: at(end),
        attributes: attributes(entries),
        origin: Arc::new(Origin {
            resource: attributes(&[("service.name", "shop")]),
            ..Origin::default()
        }),
        ..SpanRecord::default()
    }
}

/// A call that begins at second `id`, asks `Question {id}?` and costs $0.00021.
pub fn call(id: u64, parent: u64, more: &[(&str, &str)]) -> SpanRecord {
    let question = format!("Question {id}?");
    let own = [
        ("gen_ai.operation.name", "chat"),
        ("gen_ai.request.model", "gpt-4o-mini"),
        ("gen_ai.prompt.0.role", "user"),
        ("gen_ai.prompt.0.content", &question),
        ("gen_ai.usage.input_tokens", "1000"),
        ("gen_ai.usage.output_tokens", "100"),
    ];
    timed(
        id,
        parent,
        [id * 1000, id * 1000 + 500],
        &[&own, more].concat(),
    )
}

pub fn of_spans(spans: impl IntoIterator<Item = SpanRecord>) -> Records {
    Records {
        spans: spans.into_iter().collect(),
        logs: Vec::new(),
    }
}

/// A score of [`TRACE`], given at `time`.
pub fn score(time: u64, entries: &[(&str, &str)]) -> Records {
    let log = LogRecord {
        trace_id: TRACE,
        time,
        attributes: attributes(entries),
        ..LogRecord::default()
    };
    Records {
        spans: Vec::new(),
        logs: vec![log],
    }
}

fn attributes(entries: &[(&str, &str)]) -> Attributes {
    Attributes::new(
        entries
            .iter()
            .map(|(key, value)| (key.to_string(), (*value).into()))
            .collect(),
    )
}

/// `variety` picks what the span is, from few enough choices that spans are often alike.
pub fn span(trace: u8, id: u8, parent: u8, variety: [u8; 4]) -> Records {
    let [role, counts, scope, late] = variety.map(|choice| usize::from(choice % 4));
    let tenant = format!("tenant-{late}");
    let prompt =
        format!("A prompt that is long enough to be shared between spans.\n\nQuestion {counts}");
    let call = [
        ("gen_ai.request.model", "gpt-4o-mini"),
        ("gen_ai.prompt.0.content", &prompt),
        (
            "gen_ai.usage.input_tokens",
            ["100", "100", "200", "7"][counts],
        ),
    ];
    let own: &[(&str, &str)] = match role {
        0 => &[
            ("tenant_id", &tenant),
            ("gen_ai.operation.name", "invoke_agent"),
            ("gen_ai.usage.input_tokens", "200"),
        ],
        1 => &[
            ("gen_ai.evaluation.name", "faithfulness"),
            ("gen_ai.evaluation.score.value", "0.5"),
        ],
        2 => &[
            call[0],
            call[1],
            call[2],
            ("gen_ai.response.id", ["a", "b"][counts % 2]),
        ],
        _ => &call,
    };
    let origin = Arc::new(Origin {
        scope_name: format!("library-{}", scope % 3),
        resource: attributes(&[("service.name", "shop")]),
        ..Origin::default()
    });
    let start = 1_772_452_800_000_000_000 + u64::from(id) * 1_000_000;
    let span = SpanRecord {
        trace_id: TraceId([trace; 16]),
        span_id: SpanId([id; 8]),
        parent_span_id: SpanId::from_bytes(&[parent; 8]),
        start,
        end: start + 1_000_000_000 + late as u64,
        attributes: attributes(own),
        origin,
        ..SpanRecord::default()
    };
    Records {
        spans: vec![span],
        logs: Vec::new(),
    }
}

fn log(trace: u8, span: u8) -> Records {
    let body = Value::Map(vec![("content".into(), "An answer".into())]);
    let log = LogRecord {
        trace_id: TraceId([trace; 16]),
        span_id: Some(SpanId([span; 8])),
        event_name: "gen_ai.choice".into(),
        body,
        ..LogRecord::default()
    };
    Records {
        spans: Vec::new(),
        logs: vec![log],
    }
}

/// Each is one record.
pub fn records() -> impl Strategy<Value = Vec<Records>> {
    let spans = (1..5_u8, 1..5_u8, 0..4_u8, any::<[u8; 4]>())
        .prop_map(|(trace, id, parent, variety)| span(trace, id, parent, variety));
    let logs = (1..5_u8, 1..5_u8).prop_map(|(trace, span)| log(trace, span));
    prop::collection::vec(prop_oneof![6 => spans, 1 => logs], 4..16)
}
