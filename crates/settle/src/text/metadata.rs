//! Which attribute values are metadata, kept in the clear. Every other string is text.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use tellwhy_model::{
    Attributes, BOUND_TENANT, EXPERIMENT_ID, Fragment, IMPORTED_FROM, SpanRecord, StringPairs,
    Value,
};

use crate::Rules;
use crate::content::MAX_NAME_BYTES;

#[rustfmt::skip]
const METADATA_KEYS: &[&str] = &[
    // Where it ran
    "service.name", "service.version", "service.namespace", "deployment.environment.name", "deployment.environment",
    "cloud.provider", "cloud.region", "telemetry.sdk.language", "telemetry.sdk.name", "telemetry.sdk.version",
    // For whom, and for what
    BOUND_TENANT, "tenant_id", "tenant.id", "user.id", "user_id", "enduser.id", "session.id", "session_id", "gen_ai.conversation.id",
    "user_intent_class", "feature", "feature_flags", "outcome", EXPERIMENT_ID, IMPORTED_FROM,
    // The versions and names of the trace contract
    "model_id", "embedding_model", "retriever_version_id", "ranking_model", "prompt_template_id",
    "prompt_template_version", "prompt_label", "assembled_prompt_hash", "stop_reason", "provider_request_id", "sample_group",
    "api_version", "schema_id", "safety_filter", "normalizer_version", "rubric_id", "rubric_time", "judge_model_id", "capture", "score_source", "score_author", "score_session_id", "judge_status",
    // Kinds, models and providers
    "gen_ai.operation.name", "gen_ai.provider.name", "gen_ai.system", "gen_ai.request.model", "gen_ai.response.model",
    "gen_ai.response.id", "gen_ai.response.finish_reasons", "gen_ai.tool.name", "gen_ai.agent.name", "gen_ai.evaluation.name",
    "gen_ai.evaluation.score.label",
    "openinference.span.kind", "llm.model_name", "llm.provider", "llm.system", "llm.request.type", "llm.finish_reason",
    "embedding.model_name", "reranker.model_name", "tool.name", "traceloop.span.kind", "ai.model.id", "ai.model.provider",
    "ai.operationId", "langfuse.observation.type", "langfuse.observation.model.name", "langfuse.observation.level",
    "langfuse.release", "langfuse.environment", "langfuse.observation.prompt.name", "langfuse.observation.prompt.version",
    Fragment::NAME, Fragment::PARENT,
    // Ordinary spans
    "http.request.method", "http.method", "http.route", "db.system", "db.system.name", "db.operation.name", "rpc.system",
    "rpc.service", "rpc.method", "error.type", "exception.type", SpanRecord::MALFORMED_PARENT,
];

/// The last words of the keys that hold what was said or returned. A number there is text, as it
/// would be in a string.
const CONTENT_WORDS: &[&str] = &[
    "result",
    "output",
    "input",
    "arguments",
    "args",
    "content",
    "text",
    "tool_response",
];

static KEY_SET: LazyLock<foldhash::HashSet<&str>> =
    LazyLock::new(|| METADATA_KEYS.iter().copied().collect());

/// What is too long to be a name is text, whatever its key.
pub(super) fn is_metadata(key: &str, value: &str, own_keys: &BTreeSet<String>) -> bool {
    value.len() <= MAX_NAME_BYTES
        && (KEY_SET.contains(key) || (!key.is_empty() && own_keys.contains(key)))
}

impl Rules {
    /// Whether a short value of this attribute is kept in the clear.
    pub fn is_metadata(&self, key: &str) -> bool {
        is_metadata(key, "", &self.metadata_keys)
    }
}

/// A list or a map is text whole, with its keys and numbers, as its JSON would be. A log record's
/// body has no key.
pub(super) fn is_text(key: &str, value: &Value, own_keys: &BTreeSet<String>) -> bool {
    match value {
        Value::Null | Value::Bool(_) => false,
        Value::Int(_) | Value::Float(_) => {
            let is_count = ["usage", "token", "cost"]
                .iter()
                .any(|word| key.contains(word));
            let is_content = key
                .rsplit('.')
                .next()
                .is_some_and(|word| CONTENT_WORDS.contains(&word))
                && !is_count;
            (is_content || matches!(key, "" | "input.value" | "output.value"))
                && !own_keys.contains(key)
        }
        _ if !KEY_SET.contains(key) && !own_keys.contains(key) => true,
        _ => !is_metadata(key, &value.to_text(), own_keys),
    }
}

/// A span's attributes as SQL shows them: metadata as it is, and for text a stand-in that can be
/// matched.
#[derive(Clone, Debug, Default)]
pub struct AttributeMaps {
    pub span: StringPairs,
    pub resource: Arc<StringPairs>,
}

impl AttributeMaps {
    /// Format 1 showed a list or a map as it was, if it had no string.
    pub(crate) fn hide_text(&mut self, record: &SpanRecord, rules: &Rules) {
        let hidden = |shown: &StringPairs, attributes: &Attributes| -> StringPairs {
            let each = shown.iter().map(|(key, text)| match attributes.get(key) {
                Some(value)
                    if !text.starts_with("text:")
                        && value.as_str().is_none()
                        && is_text(key, value, &rules.metadata_keys) =>
                {
                    (key, rules.hasher.stand_in(text))
                }
                _ => (key, text.to_owned()),
            });
            each.collect()
        };
        self.span = hidden(&self.span, &record.attributes);
        self.resource = Arc::new(hidden(&self.resource, &record.origin.resource));
    }

    pub fn of(spans: &[SpanRecord], rules: &Rules) -> Vec<Self> {
        let mut stand_ins = foldhash::HashMap::default();
        let mut maps = Vec::with_capacity(spans.len());
        for group in spans.chunk_by(|a, b| a.origin == b.origin) {
            let resource = Arc::new(map(&group[0].origin.resource, rules, &mut stand_ins));
            maps.extend(group.iter().map(|span| Self {
                span: map(&span.attributes, rules, &mut stand_ins),
                resource: resource.clone(),
            }));
        }
        maps
    }
}

fn map<'a>(
    attributes: &'a Attributes,
    rules: &Rules,
    stand_ins: &mut foldhash::HashMap<&'a Value, String>,
) -> StringPairs {
    let shown = attributes.iter().map(|(key, value)| {
        let text = value.to_text();
        match is_text(key, value, &rules.metadata_keys) {
            false => (key, text),
            true => (
                key,
                stand_ins
                    .entry(value)
                    .or_insert_with(|| rules.hasher.stand_in(&text))
                    .clone()
                    .into(),
            ),
        }
    });
    shown.collect()
}
