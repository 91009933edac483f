//! What the dialects have read of one span. Each setter keeps what is there already.

use std::collections::BTreeMap;
use tellwhy_quality::Hints;

use serde_json::Value as Json;
use tellwhy_model::{Call, Capture, ContextBlock, Dimension, Dimensions, Money, SpanKind, Truncation};

use super::Sent;
use crate::content::{self, Count, Counts, Document, Message, Part, field, named};

/// Our name for a sampling setting, and its names in providers' requests.
const SAMPLING: &[(&str, &[&str])] = &[
    ("temperature", &["temperature"]),
    ("top_p", &["top_p", "topP"]),
    ("sampling_top_k", &["top_k", "topK"]),
    ("max_tokens", &["max_tokens", "max_completion_tokens", "max_output_tokens", "maxTokens", "maxOutputTokens"]),
    ("frequency_penalty", &["frequency_penalty", "frequencyPenalty"]),
    ("presence_penalty", &["presence_penalty", "presencePenalty"]),
    ("seed", &["seed"]),
    ("stop", &["stop", "stop_sequences", "stopSequences"]),
    ("reasoning_effort", &["reasoning_effort", "reasoningEffort"]),
    ("response_format", &["response_format"]),
    ("tool_choice", &["tool_choice"]),
];

#[derive(Debug, Default)]
pub(crate) struct Reading {
    pub kind: Option<SpanKind>,
    pub dimensions: Dimensions,
    pub flags: BTreeMap<String, String>,
    pub outcome: Option<bool>,
    pub capture: Capture,
    pub retention_days: Option<f64>,
    pub settings: BTreeMap<&'static str, String>,
    pub actor: Option<String>,
    pub call: Call,
    pub counts: Counts,
    /// A gateway answered from its own cache, so no provider was called.
    pub(super) served_from_cache: bool,
    /// The response id is a library's own, and would keep the call from its twin.
    pub(super) has_invented_id: bool,
    pub tools: Vec<Part>,
    pub input: Vec<Message>,
    pub output: Vec<Message>,
    /// For a span that has no messages.
    pub input_text: Option<String>,
    pub output_text: Option<String>,
    pub documents: Vec<Document>,
    pub assembled_prompt_hash: Option<String>,
    pub context: Vec<ContextBlock>,
    pub truncation: Option<Truncation>,
    pub hints: Hints,
    pub error: bool,
    pub error_message: Option<String>,
    pub problems: Vec<String>,
}

/// Sets what is not set yet, and does the work only then.
pub(super) fn fill<T>(slot: &mut Option<T>, read: impl FnOnce() -> Option<T>) {
    if slot.is_none() {
        *slot = read();
    }
}

pub(super) fn fill_list<T>(slot: &mut Vec<T>, read: impl FnOnce() -> Option<Vec<T>>) {
    if slot.is_empty() {
        *slot = read().unwrap_or_default();
    }
}

impl Reading {
    pub(crate) fn kind(&self) -> SpanKind {
        self.kind.unwrap_or_default()
    }

    pub(super) fn dimension(&mut self, dimension: Dimension, value: Option<String>) {
        if let Some(value) = value {
            self.dimensions.entry(dimension).or_insert(value);
        }
    }

    /// Dimensions in a library's free-form metadata, under our names or the trace contract's.
    pub(super) fn dimensions_in(&mut self, metadata: &Json) {
        use Dimension::*;
        let names: [(Dimension, &[&str]); 5] = [
            (Tenant, &["tenant_id", "tenantId", "tenant"]),
            (UserId, &["user_id", "userId"]),
            (SessionId, &["session_id", "sessionId", "conversation_id", "thread_id"]),
            (Feature, &["feature"]),
            (Intent, &["user_intent_class", "intent"]),
        ];
        for (dimension, names) in names {
            self.dimension(dimension, named(metadata, names));
        }
    }

    pub(super) fn setting(&mut self, name: &'static str, value: &Json) {
        let written = match (value, content::number(value)) {
            (Json::Null, _) => return,
            // What Langfuse writes for "no limit".
            (Json::String(text), _) if text == "Infinity" => return,
            (Json::Array(items), _) if items.is_empty() => return,
            (Json::String(_), _) if name == "stop" => Json::from(vec![value.clone()]).to_string(),
            (Json::Number(whole), _) if !whole.is_f64() => whole.to_string(),
            // One library's 0.2 is another's 0.20000000298.
            (_, Some(number)) if value.is_number() || SAMPLING.iter().any(|(known, _)| *known == name) => {
                if number.fract() == 0.0 { number.to_string() } else { (number as f32).to_string() }
            }
            _ => content::text(value),
        };
        self.settings.entry(name).or_insert(written);
    }

    /// Sampling settings that are attributes, `prefix` and then a provider's name for the setting.
    pub(super) fn sampling_under(&mut self, sent: &Sent, prefix: &str) {
        if let Some(parameters) = sent.tree(prefix) {
            self.sampling_in(&parameters);
        }
    }

    pub(super) fn sampling_in(&mut self, parameters: &Json) {
        for (name, spellings) in SAMPLING {
            if let Some(value) = field(parameters, spellings) {
                self.setting(name, &content::opened(value));
            }
        }
        fill(&mut self.hints.format, || super::hints::format_in(parameters));
        if let Some(effort) = parameters.pointer("/reasoning/effort") {
            self.setting("reasoning_effort", effort);
        }
    }

    /// What a provider's own request holds beside its messages.
    pub(super) fn request(&mut self, request: &Json) {
        self.sampling_in(request);
        if let Some(config) = field(request, &["config", "generation_config", "generationConfig"]) {
            self.sampling_in(config);
            fill_list(&mut self.tools, || field(config, &["tools"]).map(Part::tool_schemas));
        }
        fill(&mut self.call.request_model, || named(request, &["model", "model_name"]));
        fill_list(&mut self.tools, || field(request, &["tools"]).map(Part::tool_schemas));
    }

    /// What a provider's own response holds beside its messages.
    pub(super) fn response(&mut self, response: &Json) {
        fill(&mut self.call.response_id, || named(response, &["id", "response_id", "responseId"]));
        fill(&mut self.call.response_model, || {
            named(response, &["model", "model_name", "model_version", "modelVersion"])
        });
        fill(&mut self.call.finish_reason, || {
            named(response, &["stop_reason", "finish_reason"])
                .or_else(|| content::name(response.pointer("/choices/0/finish_reason")?))
        });
        fill(&mut self.call.tier, || {
            named(response, &["service_tier", "serviceTier"])
                .or_else(|| content::name(response.pointer("/usage/service_tier")?))
        });
        fill(&mut self.hints.mean_logprob, || super::hints::mean_logprob(response.pointer("/choices/0/logprobs")?));
        if let Some(usage) = field(response, &["usage", "usage_metadata", "usageMetadata", "token_usage"]) {
            self.counts.offer_usage_object(usage);
        }
    }

    pub(super) fn counts(&mut self, sent: &Sent, prefix: &str, keys: &[(Count, &[&str])]) {
        let mut key = String::from(prefix);
        for (count, names) in keys.iter().filter(|_| sent.has_prefix(prefix)) {
            for name in *names {
                key.replace_range(prefix.len().., name);
                if sent.get(&key).is_some_and(|value| !self.counts.offer(*count, &value.to_json())) {
                    self.problems.push(format!("`{key}` is not a count of tokens, and was left out"));
                }
            }
        }
    }

    pub(super) fn cost(&mut self, sent: &Sent, keys: &[&str]) {
        let Some(key) = keys.iter().find(|key| sent.get(key).is_some()) else { return };
        match sent.number(&[key]).and_then(Money::from_dollars) {
            Some(cost) => {
                self.call.reported_cost = self.call.reported_cost.filter(|cost| *cost > Money::ZERO).or(Some(cost))
            }
            None => self.problems.push(format!("`{key}` is not an amount of dollars, and was left out")),
        }
    }

    pub(super) fn finish(mut self, sent: &Sent) -> Self {
        if self.served_from_cache {
            (self.kind, self.call, self.counts) = (Some(SpanKind::Chain), Call::default(), Counts::default());
        }
        // LangChain's and the OpenAI Agents SDK's stand-ins.
        let is_stand_in =
            |id: &str| ["run-", "lc_run", "__fake_id__"].iter().any(|beginning| id.starts_with(beginning));
        self.call.response_id.take_if(|id| self.has_invented_id || is_stand_in(id));
        let looks_like_a_call = !self.counts.is_empty()
            || (self.call.model().is_some() && (!self.input.is_empty() || self.call.provider.is_some()));
        fill(&mut self.kind, || looks_like_a_call.then_some(SpanKind::Llm));
        fill(&mut self.kind, || (!self.documents.is_empty()).then_some(SpanKind::Retriever));
        if matches!(self.kind(), SpanKind::Retriever | SpanKind::Reranker) {
            fill_list(&mut self.documents, || {
                let found = tellwhy_model::json::parse(self.output_text.as_ref()?)?;
                let list = field(&found, &["documents", "results", "matches", "outputs"]).unwrap_or(&found);
                list.is_array().then(|| Document::list(list))
            });
        }
        fill(&mut self.call.finish_reason, || self.output.iter().find_map(|message| message.finish_reason.clone()));
        self.call.provider = self.call.provider.map(|provider| provider.to_lowercase());
        self.call.tier = self
            .call
            .tier
            .map(|tier| tier.to_lowercase())
            .filter(|tier| !["default", "standard", "auto"].contains(&tier.as_str()));
        self.call.ttft_ms = self.call.ttft_ms.filter(|milliseconds| (0.0..1e10).contains(milliseconds));
        self.problems.extend(sent.cut_short.take().iter().map(|key| crate::problems::cut_short(key)));
        self
    }
}
