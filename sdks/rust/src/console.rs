//! Prints each trace as a tree on standard error, for debugging with no server.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Mutex;

use opentelemetry::trace::Status;
use opentelemetry::{SpanId, TraceId};
use opentelemetry_sdk::trace::SpanData;

const MAX_SPANS: usize = 10_000;
const SHOWN: [(&str, &str); 9] = [
    ("gen_ai.request.model", "model"),
    ("retry_count", "retry"),
    ("gen_ai.usage.input_tokens", "tokens_in"),
    ("gen_ai.usage.output_tokens", "tokens_out"),
    ("retriever_version_id", "retriever"),
    ("prompt_template_id", "template"),
    ("gen_ai.retrieval.query.text", "query"),
    ("input.value", "input"),
    ("output.value", "output"),
];

/// For each trace, the spans that have ended before its root.
#[derive(Default)]
pub(crate) struct Console(Mutex<HashMap<TraceId, Vec<Line>>>);

struct Line {
    id: SpanId,
    parent: SpanId,
    start: std::time::SystemTime,
    text: String,
}

impl Console {
    pub(crate) fn add(&self, span: &SpanData) {
        let Ok(mut traces) = self.0.lock() else {
            return;
        };
        let trace = span.span_context.trace_id();
        traces.entry(trace).or_default().push(Line::of(span));
        let is_root = span.parent_span_id == SpanId::INVALID || span.parent_span_is_remote;
        let is_full = traces.values().map(Vec::len).sum::<usize>() > MAX_SPANS;
        traces
            .extract_if(|id, _| is_full || (is_root && *id == trace))
            .for_each(|(id, lines)| print(id, lines));
    }

    pub(crate) fn print_rest(&self) {
        self.0
            .lock()
            .into_iter()
            .for_each(|mut traces| traces.drain().for_each(|(id, lines)| print(id, lines)));
    }
}

impl Line {
    fn of(span: &SpanData) -> Self {
        // Debug escapes what a terminal would obey.
        let brief = |text: &str| format!("{:?}", text.chars().take(60).collect::<String>());
        let took = span
            .end_time
            .duration_since(span.start_time)
            .unwrap_or_default();
        let mut text = format!("{}  {} ms", span.name.escape_debug(), took.as_millis());
        for (key, label) in SHOWN {
            let found = span
                .attributes
                .iter()
                .rfind(|attribute| attribute.key.as_str() == key);
            text.extend(
                found.map(|attribute| format!("  {label}={}", brief(&attribute.value.as_str()))),
            );
        }
        if let Status::Error { description } = &span.status {
            text += &format!("  error={}", brief(description));
        }
        Self {
            id: span.span_context.span_id(),
            parent: span.parent_span_id,
            start: span.start_time,
            text,
        }
    }
}

fn print(trace: TraceId, mut lines: Vec<Line>) {
    lines.sort_by_key(|line| std::cmp::Reverse(line.start));
    let mut children: HashMap<SpanId, Vec<&Line>> =
        lines.iter().map(|line| (line.id, Vec::new())).collect();
    let mut rest = Vec::new();
    for line in &lines {
        match children.get_mut(&line.parent) {
            Some(siblings) => siblings.push(line),
            None => rest.push((1, line)),
        }
    }
    let mut tree = format!("trace {trace}\n");
    while let Some((depth, line)) = rest.pop() {
        tree += &format!("{}{}\n", "  ".repeat(depth), line.text);
        rest.extend(
            children
                .remove(&line.id)
                .into_iter()
                .flatten()
                .map(|child| (depth + 1, child)),
        );
    }
    _ = std::io::stderr().write_all(tree.as_bytes());
}
