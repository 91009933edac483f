//! From what the dialects read to a span that holds no text.

use tellwhy_model::{Call, Hit, Setting, Span, SpanKind, SpanRecord, Time, json};

use crate::blocks::{self, Side};
use crate::content::{Counts, Message};
use crate::dialects::Reading;
use crate::text::Shelf;

/// Also gives the counts as they were sent, since a missing count is not a count of zero.
pub(crate) fn build(record: &SpanRecord, mut reading: Reading, shelf: &mut Shelf) -> (Span, Counts) {
    let kind = reading.kind();
    reading.problems.extend(crate::problems::of(record));
    reading.problems.sort();
    reading.problems.dedup();
    let usage = reading.counts.usage();
    let (usage, estimate) = if reading.counts.are_estimates { (None, usage) } else { (usage, None) };
    let call = Call { usage, estimate, ..std::mem::take(&mut reading.call) };
    let is_call =
        kind.is_model_call() || call.usage.is_some() || call.reported_cost.is_some() || kind == SpanKind::Reranker;

    let (input, output) = messages(kind, &mut reading);
    let (input, prompt_hash) = blocks::of(Side::Input(kind), &reading.tools, &input, shelf);
    let (output, _) = blocks::of(Side::Output(kind), &[], &output, shelf);
    let hits = reading.documents.into_iter().map(|document| Hit {
        doc_id: document.id,
        chunk_index: document.chunk_index,
        score: document.score,
        content: document.content.map(|content| shelf.searchable(content.trim())),
    });
    let hits = hits.collect();
    let settings = reading.settings.into_iter().map(|(name, value)| {
        let setting = match name.as_str() {
            // Whitespace is what a stop sequence is made of.
            "stop" => Setting::Text(shelf.exact(&value)),
            _ if crate::dialects::is_plain(&name, &value) => Setting::Plain(crate::content::short(value)),
            _ => Setting::Text(shelf.text(&value)),
        };
        (name, setting)
    });

    let span = Span {
        id: record.span_id,
        parent: record.parent_span_id,
        name: record.name.clone(),
        kind,
        start: Time::from_otlp(record.start),
        end: Time::from_otlp(record.end),
        scope: record.origin.scope_name.clone(),
        settings: settings.collect(),
        error: reading.error,
        error_message: reading.error_message.map(|message| shelf.searchable(&message)),
        dimensions: reading.dimensions,
        flags: reading.flags,
        outcome: reading.outcome,
        capture: reading.capture,
        retention_days: reading.retention_days,
        actor: reading.actor,
        input,
        output,
        prompt_hash: prompt_hash.filter(|_| kind.is_model_call()),
        assembled_prompt_hash: reading.assembled_prompt_hash,
        hits,
        context: reading.context,
        truncation: reading.truncation,
        scores: crate::scores::of_span(record, shelf),
        call: is_call.then_some(call),
        from_log: crate::logged_calls::is_from_log(record),
        problems: reading.problems,
        ..Span::default()
    };
    (span, reading.counts)
}

/// A span's messages, or else its plain input and output as one message each.
fn messages(kind: SpanKind, reading: &mut Reading) -> (Vec<Message>, Vec<Message>) {
    let failed = reading.error;
    let side = |messages: &mut Vec<Message>, plain: &mut Option<String>, role: &str| {
        if messages.is_empty()
            && let Some(text) = plain.take()
        {
            *messages = match kind {
                // What a failed call has in place of an answer is the error.
                SpanKind::Llm if failed && role == "assistant" => {
                    Message::in_payload(&json::parse(&text).unwrap_or_default(), role)
                }
                SpanKind::Llm => Message::from_payload(&text, role),
                _ => vec![Message::text(role, text)],
            };
        }
        std::mem::take(messages)
    };
    let input = side(&mut reading.input, &mut reading.input_text, "user");
    // The output of these is their hits or their vectors.
    let shown_otherwise = kind == SpanKind::Embedding || !reading.documents.is_empty();
    let output = if shown_otherwise && kind != SpanKind::Llm {
        Vec::new()
    } else {
        side(&mut reading.output, &mut reading.output_text, "assistant")
    };
    (input, output)
}
