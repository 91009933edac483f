//! Log records that name no trace. Coding agents report their calls so, and any library does with
//! tracing off.
//!
//! Such a record is given a trace id that is made from its own ids, so that sending it again adds
//! nothing twice.

use tellwhy_model::{LogRecord, TraceId, Value, sha256};

pub(crate) const LEFT_OUT: &str =
    "a log record with no valid trace id is kept only if it is about a call to a model";

/// Codex logs every event of a stream too, and those say nothing that these do not.
const CODEX_EVENTS: [&str; 3] = [
    "codex.user_prompt",
    "codex.tool_result",
    "codex.agent_response",
];

pub(crate) fn trace_of(log: &LogRecord) -> Option<TraceId> {
    // Each of OpenLIT's records repeats a span.
    if log.origin.scope_name.starts_with("openlit") {
        return None;
    }
    // The pipeline puts its session's own id in the place of this one.
    if log.scored_session().is_some() {
        return TraceId::from_bytes(&[1; 16]);
    }
    let name = log.name();
    let is_call = log.is_model_call();
    let shared_key = match name.split('.').next() {
        Some("claude_code") => "prompt.id",
        Some("codex") if is_call || CODEX_EVENTS.contains(&&*name) => "conversation.id",
        _ if is_call || name.starts_with("gen_ai.") => "gen_ai.response.id",
        _ => return None,
    };
    let identity = match log
        .attributes
        .get(shared_key)
        .map(Value::to_text)
        .filter(|id| !id.is_empty())
    {
        // Some gateways give many responses one id.
        Some(_) if is_call && shared_key == "gen_ai.response.id" => own_identity(log),
        Some(id) if shared_key != "gen_ai.response.id" => format!("{shared_key}={id}"),
        _ if is_call => own_identity(log),
        _ => return None,
    };
    TraceId::from_bytes(&sha256(identity.as_bytes())[..16])
}

/// It leaves text out, since a trace id is in the clear and must not confirm a guess.
fn own_identity(log: &LogRecord) -> String {
    let tells_apart = |(key, value): &(&str, &Value)| {
        matches!(value, Value::Int(_) | Value::Float(_))
            || ["id", "timestamp", "model"]
                .iter()
                .any(|end| key.ends_with(end))
    };
    let attributes = log
        .attributes
        .iter()
        .chain(log.origin.resource.iter())
        .filter(tells_apart);
    let attributes: String = attributes
        .map(|(key, value)| format!(" {key}={}", value.to_text()))
        .collect();
    format!(
        "{} {} {}{attributes}",
        log.name(),
        log.time,
        log.observed_time
    )
}
