//! What the dialects have read of one span. Each setter keeps what is there already.

use std::collections::BTreeMap;
use tellwhy_quality::Hints;

use serde_json::Value as Json;
use tellwhy_model::{
    Call, Capture, ContextBlock, Dimension, Dimensions, Meter, Money, SpanKind, Truncation,
};

use super::RawSpan;
use super::parameters::tier_in;
use crate::content::{self, Count, Counts, Document, Message, Part, field, named};

#[derive(Debug, Default)]
pub(crate) struct ParsedSpan {
    pub kind: Option<SpanKind>,
    pub dimensions: Dimensions,
    pub flags: BTreeMap<String, String>,
    pub outcome: Option<bool>,
    pub capture: Capture,
    pub retention_days: Option<f64>,
    pub settings: BTreeMap<String, String>,
    pub actor: Option<String>,
    pub call: Call,
    pub counts: Counts,
    /// It counts only if the response does not say which tier was given.
    pub(super) requested_tier: Option<String>,
    /// No provider was called, whatever the span names: a gateway answered from its cache, or
    /// another span is the call.
    pub(super) is_no_call: bool,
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

impl ParsedSpan {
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
            (
                SessionId,
                &["session_id", "sessionId", "conversation_id", "thread_id"],
            ),
            (Feature, &["feature"]),
            (Intent, &["user_intent_class", "intent"]),
        ];
        for (dimension, names) in names {
            self.dimension(dimension, named(metadata, names));
        }
    }

    /// What a provider's own request holds beside its messages.
    pub(super) fn request(&mut self, request: &Json) {
        self.parameters_in(request);
        if let Some(config) = field(
            request,
            &["config", "generation_config", "generationConfig"],
        ) {
            self.parameters_in(config);
            fill_list(&mut self.tools, || {
                field(config, &["tools"]).map(Part::tool_schemas)
            });
        }
        fill(&mut self.call.request_model, || {
            named(request, &["model", "model_name"])
        });
        fill_list(&mut self.tools, || {
            field(request, &["tools"]).map(Part::tool_schemas)
        });
    }

    /// What a provider's own response holds beside its messages.
    pub(super) fn response(&mut self, response: &Json) {
        fill(&mut self.call.response_id, || {
            named(response, &["id", "response_id", "responseId"])
        });
        fill(&mut self.call.response_model, || {
            named(
                response,
                &["model", "model_name", "model_version", "modelVersion"],
            )
        });
        fill(&mut self.call.finish_reason, || {
            named(response, &["stop_reason", "finish_reason"])
                .or_else(|| content::name(response.pointer("/choices/0/finish_reason")?))
        });
        let usage = field(
            response,
            &["usage", "usage_metadata", "usageMetadata", "token_usage"],
        );
        fill(&mut self.call.tier, || {
            usage.and_then(tier_in).or_else(|| tier_in(response))
        });
        if response["system_fingerprint"] == "fp_ollama" {
            self.call.provider = Some("ollama".into());
        }
        fill(&mut self.hints.mean_logprob, || {
            super::hints::mean_logprob(response.pointer("/choices/0/logprobs")?)
        });
        if let Some(usage) = usage {
            self.counts.offer_usage_object(usage);
            self.searches_in(response);
        }
    }

    /// OpenAI and Google charge for each search, and leave them out of the usage.
    fn searches_in(&mut self, response: &Json) {
        let items = |kind: &str| {
            content::items(&response["output"])
                .iter()
                .filter(|item| item["type"] == kind)
                .count()
        };
        let grounding = field(
            response.pointer("/candidates/0").unwrap_or(response),
            &["grounding_metadata", "groundingMetadata"],
        );
        let queries = grounding
            .and_then(|grounding| field(grounding, &["web_search_queries", "webSearchQueries"]));
        let queries = queries.map_or(0, |queries| content::items(queries).len());
        // Before Gemini 3, a prompt is charged once however often it searched.
        let is_by_prompt = self
            .call
            .model()
            .is_some_and(|model| model.contains("gemini-1") || model.contains("gemini-2"));
        let web_searches = items("web_search_call")
            + if is_by_prompt {
                queries.min(1)
            } else {
                queries
            };
        self.counts
            .offer(Count::Meter(Meter::WebSearches), &web_searches.into());
        self.counts.offer(
            Count::Meter(Meter::FileSearches),
            &items("file_search_call").into(),
        );
    }

    /// Every attribute under the prefix is a count, and its name says of what.
    pub(super) fn counts_under(&mut self, raw: &RawSpan, prefix: &str) {
        let named = raw
            .under(prefix)
            .map(|(name, value)| (name, value.to_json()))
            .collect();
        for name in self.counts.offer_named(named) {
            self.not_a_count(&format!("{prefix}{name}"));
        }
    }

    /// For counts whose names have no prefix of their own.
    pub(super) fn counts(&mut self, raw: &RawSpan, keys: &[(Count, &str)]) {
        for (count, key) in keys {
            if raw
                .get(key)
                .is_some_and(|value| !self.counts.offer(*count, &value.to_json()))
            {
                self.not_a_count(key);
            }
        }
    }

    fn not_a_count(&mut self, key: &str) {
        self.problems.push(format!(
            "`{key}` is not a count of tokens, and was left out"
        ));
    }

    pub(super) fn provider_is(&self, names: &[&str]) -> bool {
        let provider = self
            .call
            .provider
            .as_deref()
            .unwrap_or_default()
            .to_lowercase();
        names.iter().any(|name| provider.contains(name))
    }

    pub(super) fn is_claude(&self) -> bool {
        self.call
            .model()
            .is_some_and(|model| model.to_lowercase().contains("claude"))
    }

    /// A cost that a library took from its own price list.
    pub(super) fn guessed_cost(&mut self, raw: &RawSpan, key: &str) {
        let before = self.call.reported_cost;
        self.cost(raw, &[key]);
        self.call.cost_is_guessed |= self.call.reported_cost != before;
    }

    pub(super) fn cost(&mut self, raw: &RawSpan, keys: &[&str]) {
        let Some(key) = keys.iter().find(|key| raw.get(key).is_some()) else {
            return;
        };
        match raw.number(&[key]).and_then(Money::from_dollars) {
            Some(cost) => {
                self.call.reported_cost = self
                    .call
                    .reported_cost
                    .filter(|cost| *cost > Money::ZERO)
                    .or(Some(cost))
            }
            None => self.problems.push(format!(
                "`{key}` is not an amount of dollars, and was left out"
            )),
        }
    }

    pub(super) fn finish(mut self, raw: &RawSpan) -> Self {
        if self.is_no_call {
            self.kind = self
                .kind
                .filter(|kind| !kind.is_model_call())
                .or(Some(SpanKind::Chain));
            self.call = Call::default();
            self.counts = Counts::default();
        }
        self.counts.excess_is_input = self.is_claude()
            || self.kind() == SpanKind::Embedding
            || self.provider_is(&["bedrock"]);
        if self.counts.has_unknown {
            self.call.incomplete = true;
            self.problems.push(
                "its usage has a count that tellwhy does not know, so its cost is incomplete"
                    .into(),
            );
        }
        // What Spring AI and others write where there is none.
        for name in [&mut self.call.request_model, &mut self.call.response_model] {
            name.take_if(|name| name == "none" || name == "unknown");
        }
        if self.kind() == SpanKind::Retriever
            && let Some(top_k) = self.settings.remove("sampling_top_k")
        {
            self.settings.entry("top_k".into()).or_insert(top_k);
        }
        // LangChain's and the OpenAI Agents SDK's stand-ins.
        let is_stand_in = |id: &str| {
            ["run-", "lc_run", "__fake_id__"]
                .iter()
                .any(|beginning| id.starts_with(beginning))
        };
        self.call
            .response_id
            .take_if(|id| self.has_invented_id || is_stand_in(id));
        let looks_like_a_call = !self.counts.is_empty()
            || (self.call.model().is_some()
                && (!self.input.is_empty() || self.call.provider.is_some()));
        fill(&mut self.kind, || {
            looks_like_a_call.then_some(SpanKind::Llm)
        });
        fill(&mut self.kind, || {
            (!self.documents.is_empty()).then_some(SpanKind::Retriever)
        });
        if matches!(self.kind(), SpanKind::Retriever | SpanKind::Reranker) {
            fill_list(&mut self.documents, || {
                let found = tellwhy_model::json::parse(self.output_text.as_ref()?)?;
                let list = field(&found, &["documents", "results", "matches", "outputs"])
                    .unwrap_or(&found);
                list.is_array().then(|| Document::list(list))
            });
        }
        fill(&mut self.call.finish_reason, || {
            self.output
                .iter()
                .find_map(|message| message.finish_reason.clone())
        });
        self.call.provider = self.call.provider.map(|provider| provider.to_lowercase());
        let tier = self
            .call
            .tier
            .or(self.requested_tier.take())
            .map(|tier| tier.to_lowercase());
        self.call.tier = tier.filter(|tier| {
            !["default", "standard", "auto", "on_demand", "standard_only"].contains(&tier.as_str())
        });
        self.call.ttft_ms = self
            .call
            .ttft_ms
            .filter(|milliseconds| (0.0..1e10).contains(milliseconds));
        self.problems.extend(
            raw.cut_short
                .take()
                .iter()
                .map(|key| crate::problems::cut_short(key)),
        );
        self
    }
}
