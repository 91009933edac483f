//! A new answer as a trace of its own, which is never stored. It is settled as any other, so the same signals and the
//! same judge's sections come of it.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use tellwhy_model::{
    Attributes, Clock, Dimension, Pieces, Records, Span, SpanId, SpanKind, SpanRecord, Time, Trace,
    TraceId, Value,
};
use tellwhy_providers::{Format, Message, Part, Reply, Request};
use tellwhy_settle::Rules;
use tellwhy_templates::Prompts;

use crate::{Document, Recorded};

/// The signals that are read from one answer and its request. The others need the application.
#[rustfmt::skip]
pub const ANSWER_SIGNALS: &[&str] = &[
    "json_valid", "schema_valid", "required_fields", "cut_off", "empty_answer", "tool_call_valid", "refusal", "non_answer",
    "hedging", "refusal_correct", "citation_coverage", "citation_valid", "context_overlap", "stated_confidence",
];
/// What the signals and the templates read from a call's span, beside its messages.
#[rustfmt::skip]
const KEPT_ATTRIBUTES: &[&str] = &[
    "schema_id", "refusal_expected", "prompt_variables", "llm.prompt_template.variables", "context_blocks",
];
/// Of the spans before the call, the latest.
const MAX_SURROUNDING: usize = 12;

pub fn is_answer_signal(name: &str) -> bool {
    ANSWER_SIGNALS.contains(&name)
}

/// What a trace says that bears on an answer's score: the question, the documents, the intent.
pub(crate) struct Surroundings {
    spans: Vec<SpanRecord>,
    /// The call's own record, without what it says of the call.
    call: SpanRecord,
}

/// A settled trace with its text.
pub struct Answered {
    pub trace: Trace,
    pieces: Pieces,
    records: Records,
}

impl Surroundings {
    pub(crate) fn of(trace: &Trace, records: &Records, call: &Span) -> Self {
        let record = |span: &Span| {
            records
                .spans
                .iter()
                .find(|record| record.span_id == span.id)
        };
        let is_context = |span: &&Span| {
            let names_schema = span.settings.contains_key("schema_id");
            let has_documents = !span.hits.is_empty() || !span.context.is_empty();
            span.parent.is_some() && (names_schema || (has_documents && span.start <= call.start))
        };
        let context = trace
            .spans
            .iter()
            .filter(is_context)
            .rev()
            .take(MAX_SURROUNDING);
        let others = context
            .chain(trace.root())
            .filter(|span| span.kind != SpanKind::Llm);

        let own = record(call).cloned().unwrap_or_default();
        let of_trace = trace.dimensions();
        let dimensions = [
            ("prompt_template_id", Dimension::Template),
            ("feature", Dimension::Feature),
            ("user_intent_class", Dimension::Intent),
        ];
        let dimensions = dimensions.into_iter().filter_map(|(key, name)| {
            Some((
                key.to_owned(),
                Value::from(call.dimension(name, &of_trace)?.as_str()),
            ))
        });
        let kept = KEPT_ATTRIBUTES.iter().filter_map(|key| {
            let mut holders = [&own].into_iter().chain(&records.spans);
            Some((
                (*key).to_owned(),
                holders.find_map(|span| span.attributes.get(key))?.clone(),
            ))
        });
        Self {
            spans: others.filter_map(record).cloned().collect(),
            call: SpanRecord {
                attributes: Attributes::new(dimensions.chain(kept).collect()),
                name: "replay".into(),
                status_code: 0,
                events: Vec::new(),
                origin: std::sync::Arc::new(tellwhy_model::Origin {
                    resource: own.origin.resource.clone(),
                    ..Default::default()
                }),
                ..own
            },
        }
    }
}

impl Recorded {
    /// `borrowed` are documents in the request that this trace's retriever did not find.
    pub fn answered(
        &self,
        request: &Request,
        reply: &Reply,
        borrowed: &[Document],
        rules: &Rules,
    ) -> Answered {
        let clock = Clock {
            arrived: self.span.end,
        };
        let records = self.surroundings.around(request, reply, borrowed);
        Answered::settle(self.trace_id, records, rules, clock)
    }
}

impl Surroundings {
    fn around(&self, request: &Request, reply: &Reply, borrowed: &[Document]) -> Records {
        let Self { spans, call } = self;
        let mut records = Records {
            spans: spans.clone(),
            ..Records::default()
        };
        if !borrowed.is_empty() {
            let documents = borrowed
                .iter()
                .map(|document| json!({ "id": document.id, "content": document.text }));
            let search = SpanRecord {
                span_id: SpanId(call.span_id.0.map(|byte| !byte)),
                parent_span_id: call.parent_span_id.or(Some(call.span_id)),
                start: call.start.saturating_sub(1),
                ..call.clone()
            };
            let about = json!({ "gen_ai.operation.name": "retrieval", "gen_ai.retrieval.documents": documents.collect::<Json>() });
            records.spans.push(with(search, &about));
        }
        let tools = request.tools.iter().map(|tool| {
            json!({ "type": "function", "name": tool.name, "description": tool.description, "parameters": tool.parameters })
        });
        let usage = reply.usage.unwrap_or_default();
        records.spans.push(with(call.clone(), &json!({
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": request.model,
            "gen_ai.request.max_tokens": request.parameters.get("max_tokens"),
            "gen_ai.input.messages": request.messages.iter().map(conventional).collect::<Json>(),
            "gen_ai.output.messages": [conventional(&reply.to_message())],
            "gen_ai.tool.definitions": tools.collect::<Json>(),
            "gen_ai.response.finish_reasons": reply.finish_reason.as_ref().map(|reason| [reason]),
            "gen_ai.usage.input_tokens": usage.input.max(1),
            "gen_ai.usage.output_tokens": usage.output.max(1),
            "response_format": request.format.as_ref().map(|format| match format {
                Format::Json => json!({ "type": "json_object" }),
                Format::Schema { schema, .. } => json!({ "type": "json_schema", "schema": schema }),
            }),
        })));
        records
    }
}

impl Answered {
    /// Of a call that no trace surrounds. `documents` are those that the answer is to rest on.
    pub fn alone(
        request: &Request,
        reply: &Reply,
        documents: &[Document],
        rules: &Rules,
        now: Time,
    ) -> Self {
        let id = TraceId([1; 16]);
        let call = SpanRecord {
            trace_id: id,
            span_id: SpanId([1; 8]),
            name: "experiment".into(),
            start: now.0.max(1) as u64,
            end: now.0.max(1) as u64,
            ..SpanRecord::default()
        };
        let records = Surroundings {
            spans: Vec::new(),
            call,
        }
        .around(request, reply, documents);
        Self::settle(id, records, rules, Clock { arrived: now })
    }

    pub fn settle(id: TraceId, records: Records, rules: &Rules, clock: Clock) -> Self {
        let settled = tellwhy_settle::settle(id, records, rules, clock);
        let text = settled
            .text
            .map(|text| text.pieces.iter().map(str::to_owned).collect());
        let (records, pieces) = settled.skeleton.restore(text);
        Self {
            trace: settled.trace,
            pieces,
            records,
        }
    }

    pub fn signals(&self) -> BTreeMap<String, f64> {
        let scores = self.trace.spans.iter().flat_map(|span| &span.scores);
        scores
            .filter(|score| score.is_signal() && is_answer_signal(&score.name))
            .filter_map(|score| Some((score.name.clone(), score.value?)))
            .collect()
    }

    pub fn prompts(&self) -> Prompts<'_> {
        Prompts {
            trace: &self.trace,
            pieces: &self.pieces,
            records: &self.records,
        }
    }
}

fn with(mut record: SpanRecord, more: &Json) -> SpanRecord {
    let fields = more
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| !value.is_null());
    let added = fields.map(|(key, value)| {
        let value = match value.as_i64() {
            Some(number) => Value::Int(number),
            None => Value::String(tellwhy_model::json::into_text(value.clone())),
        };
        (key.clone(), value)
    });
    record.attributes.edit(|entries| entries.extend(added));
    record
}

/// As OpenTelemetry's conventions write a message. No score looks at media.
fn conventional(message: &Message) -> Json {
    let parts = message.parts.iter().filter_map(|part| match part {
        Part::Text(text) => Some(json!({ "type": "text", "content": text })),
        Part::ToolCall(call) => {
            Some(json!({ "type": "tool_call", "id": call.id, "name": call.name, "arguments": call.arguments }))
        }
        Part::ToolResult { id, content } => Some(json!({ "type": "tool_call_response", "id": id, "response": content })),
        Part::Media(_) => None,
    });
    json!({ "role": message.role, "parts": parts.collect::<Json>() })
}
