//! From what the dialects read to a span that holds no text.

use tellwhy_model::{Call, Hit, Setting, Span, SpanKind, SpanRecord, Time, json};

use crate::blocks::{self, Side};
use crate::content::{Counts, Message};
use crate::dialects::ParsedSpan;
use crate::text::PieceInterner;

/// Also gives the counts as they were sent, since a missing count is not a count of zero.
pub(crate) fn build(
    record: &SpanRecord,
    mut parsed: ParsedSpan,
    interner: &mut PieceInterner,
) -> (Span, Counts) {
    let kind = parsed.kind();
    parsed.problems.extend(crate::problems::of(record));
    parsed.problems.sort();
    parsed.problems.dedup();
    let usage = parsed.counts.usage();
    let (usage, estimate) = if parsed.counts.are_estimates {
        (None, usage)
    } else {
        (usage, None)
    };
    let call = Call {
        usage,
        estimate,
        ..std::mem::take(&mut parsed.call)
    };
    let is_call = kind.is_model_call()
        || call.usage.is_some()
        || call.reported_cost.is_some()
        || kind == SpanKind::Reranker;

    let (input, output) = messages(kind, &mut parsed);
    let (input, prompt_hash) = blocks::of(Side::Input(kind), &parsed.tools, &input, interner);
    let (output, _) = blocks::of(Side::Output(kind), &[], &output, interner);
    let hits = parsed.documents.into_iter().map(|document| Hit {
        doc_id: document.id,
        chunk_index: document.chunk_index,
        score: document.score,
        content: document
            .content
            .map(|content| interner.searchable(content.trim())),
    });
    let hits = hits.collect();
    let settings = parsed.settings.into_iter().map(|(name, value)| {
        let setting = match name.as_str() {
            // Whitespace is what a stop sequence is made of.
            "stop" => Setting::Text(interner.exact(&value)),
            _ if crate::dialects::is_plain(&name, &value) => {
                Setting::Plain(crate::content::short(value))
            }
            _ => Setting::Text(interner.text(&value)),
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
        error: parsed.error,
        error_message: parsed
            .error_message
            .map(|message| interner.searchable(&message)),
        dimensions: parsed.dimensions,
        flags: parsed.flags,
        outcome: parsed.outcome,
        capture: parsed.capture,
        retention_days: parsed.retention_days,
        actor: parsed.actor,
        input,
        output,
        prompt_hash: prompt_hash.filter(|_| kind.is_model_call()),
        assembled_prompt_hash: parsed.assembled_prompt_hash,
        hits,
        context: parsed.context,
        truncation: parsed.truncation,
        scores: crate::scores::of_span(record, interner),
        call: is_call.then_some(call),
        from_log: crate::logged_calls::is_from_log(record),
        problems: parsed.problems,
        ..Span::default()
    };
    (span, parsed.counts)
}

/// A span's messages, or else its plain input and output as one message each.
pub(crate) fn messages(kind: SpanKind, parsed: &mut ParsedSpan) -> (Vec<Message>, Vec<Message>) {
    let failed = parsed.error;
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
    let input = side(&mut parsed.input, &mut parsed.input_text, "user");
    // The output of these is their hits or their vectors.
    let shown_otherwise = kind == SpanKind::Embedding || !parsed.documents.is_empty();
    let output = if shown_otherwise && kind != SpanKind::Llm {
        Vec::new()
    } else {
        side(&mut parsed.output, &mut parsed.output_text, "assistant")
    };
    (input, output)
}
