//! Each model call of a trace, exactly as its library recorded it. Blocks lack the whitespace at a message's ends, and
//! settings are shortened, so a replay reads the records again.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value as Json;
use tellwhy_model::{Records, SpanId, SpanKind};

use crate::content::{Message, Part};
use crate::dialects::{self, RawSpan};

pub struct RecordedCall {
    pub input: Vec<Message>,
    pub output: Vec<Message>,
    pub tools: Vec<Part>,
    pub settings: BTreeMap<String, String>,
    /// The response format, in any provider's shape.
    pub format: Option<Json>,
}

pub fn recorded_calls(records: &Records) -> HashMap<SpanId, RecordedCall> {
    let parsed_spans = dialects::read_all(&RawSpan::all(records));
    let formats: HashMap<_, _> = records
        .spans
        .iter()
        .zip(&parsed_spans)
        .filter_map(|(record, parsed)| Some((record.span_id, parsed.hints.format.clone()?)))
        .collect();
    let each = records.spans.iter().zip(parsed_spans);
    each.filter(|(_, parsed)| parsed.kind() == SpanKind::Llm)
        .map(|(record, mut parsed)| {
            let (input, output) = crate::span::messages(SpanKind::Llm, &mut parsed);
            // Some libraries name the format on the span that wraps the call.
            let format = formats
                .get(&record.span_id)
                .or_else(|| formats.get(&record.parent_span_id?));
            let call = RecordedCall {
                input,
                output,
                tools: parsed.tools,
                settings: parsed.settings.into_iter().collect(),
                format: format.cloned(),
            };
            (record.span_id, call)
        })
        .collect()
}
