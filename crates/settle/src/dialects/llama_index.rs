//! LlamaIndex through OpenInference, which calls every method of a model's class a model call.

use tellwhy_model::SpanKind;

use super::{ParsedSpan, RawSpan};
use crate::content::field;

const CALLS: &[&str] = &["chat", "complete", "stream_chat", "stream_complete"];

/// Runs after `open_inference`, and corrects it.
pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if !raw.scope().ends_with("llama_index") || parsed.kind() != SpanKind::Llm {
        return;
    }
    // The span is `OpenAI.chat`, or `OpenAI.achat` if it was awaited.
    let method = raw
        .record
        .name
        .rsplit_once('.')
        .map(|(_, method)| method.trim_start_matches('a'));
    if method.is_some_and(|method| !CALLS.contains(&method)) && parsed.counts.is_empty() {
        parsed.kind = Some(SpanKind::Chain);
    }
    let parameters = raw.json(&["llm.invocation_parameters"]).unwrap_or_default();
    if let Some(limit) =
        field(&parameters, &["num_output"]).filter(|limit| limit.as_u64().is_some())
    {
        parsed.setting("max_tokens", limit);
    }
}
