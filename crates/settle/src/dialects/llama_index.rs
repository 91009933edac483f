//! LlamaIndex through OpenInference, which calls every method of a model's class a model call.

use tellwhy_model::SpanKind;

use super::{Reading, Sent};
use crate::content::field;

const CALLS: &[&str] = &["chat", "complete", "stream_chat", "stream_complete"];

/// Runs after `open_inference`, and corrects it.
pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    if !sent.scope().ends_with("llama_index") || reading.kind() != SpanKind::Llm {
        return;
    }
    // The span is `OpenAI.chat`, or `OpenAI.achat` if it was awaited.
    let method = sent.record.name.rsplit_once('.').map(|(_, method)| method.trim_start_matches('a'));
    if method.is_some_and(|method| !CALLS.contains(&method)) && reading.counts.is_empty() {
        reading.kind = Some(SpanKind::Chain);
    }
    let parameters = sent.json(&["llm.invocation_parameters"]).unwrap_or_default();
    if let Some(limit) = field(&parameters, &["num_output"]).filter(|limit| limit.as_u64().is_some()) {
        reading.setting("max_tokens", limit);
    }
}
