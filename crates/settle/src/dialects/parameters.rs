//! The parameters of a request. Any one may change the answer, so each is a setting, known to us or
//! not.

use serde_json::Value as Json;
use tellwhy_model::words_of;

use super::parsed::fill;
use super::{ParsedSpan, RawSpan};
use crate::content::{self, field, named};

/// Our name for a sampling setting, and its names in providers' requests.
const SAMPLING: &[(&str, &[&str])] = &[
    ("temperature", &["temperature"]),
    ("top_p", &["top_p", "topP"]),
    ("sampling_top_k", &["top_k", "topK"]),
    (
        "max_tokens",
        &[
            "max_tokens",
            "max_completion_tokens",
            "max_output_tokens",
            "maxTokens",
            "maxOutputTokens",
        ],
    ),
    (
        "frequency_penalty",
        &["frequency_penalty", "frequencyPenalty"],
    ),
    ("presence_penalty", &["presence_penalty", "presencePenalty"]),
    ("seed", &["seed"]),
    ("stop", &["stop", "stop_sequences", "stopSequences"]),
    ("reasoning_effort", &["reasoning_effort", "reasoningEffort"]),
    ("response_format", &["response_format"]),
    ("tool_choice", &["tool_choice"]),
];

/// The prompt, which is compared as blocks; the model and the caller, which have places of their
/// own; and what only carries the request.
#[rustfmt::skip]
const NOT_PARAMETERS: &[&str] = &[
    "messages", "contents", "input", "prompt", "system", "instructions", "system_instruction", "tools", "functions", "documents",
    "docs", "query", "model", "model_name", "type", "user", "metadata", "labels", "tags", "context", "runtime_context", "headers",
    "extra_headers", "http_options", "callbacks", "client", "conversation", "safety_identifier", "timestamp", "config",
    "generation_config",
];

/// Nested parameters are named by their path, down to this depth.
const MAX_DEPTH: usize = 3;
const MAX_SETTINGS: usize = 64;
const MAX_NAME_BYTES: usize = 48;

/// The values that can say nothing of a user, and so are kept in the clear under any name.
#[rustfmt::skip]
const PLAIN_WORDS: &[&str] = &[
    "true", "false", "on", "off", "none", "auto", "default", "standard", "minimal", "low", "medium", "high", "xhigh", "max", "enabled",
    "disabled", "adaptive", "concise", "detailed", "required", "text", "json", "json_object", "json_schema", "audio", "image", "float",
    "base64", "flex", "priority", "batch", "fast", "normal", "in_memory", "24h", "1h", "5m",
];

#[rustfmt::skip]
const PLAIN_SETTINGS: &[&str] = &[
    "model_id", "embedding_model", "ranking_model", "api_version", "schema_id", "safety_filter", "normalizer_version", "reasoning_effort",
    "retrieval.data_source",
];

/// Whether a setting's value is metadata. Any other may hold what a user wrote.
pub(crate) fn is_plain(name: &str, value: &str) -> bool {
    match name {
        "stop" => false,
        "filters" | "query_rewrite" | "response_format" | "tool_choice" => {
            matches!(value, "true" | "false")
        }
        _ => {
            let is_amount = value.len() <= 8
                || SAMPLING.iter().any(|(known, _)| *known == name)
                || value.contains('.');
            (is_amount && value.parse::<f64>().is_ok())
                || PLAIN_SETTINGS.contains(&name)
                || PLAIN_WORDS.contains(&value.to_lowercase().as_str())
        }
    }
}

impl ParsedSpan {
    pub(super) fn setting(&mut self, name: &str, value: &Json) {
        let written = match (value, content::number(value)) {
            (Json::Null, _) => return,
            // What Langfuse writes for "no limit", and Pipecat for "not set".
            (Json::String(text), _) if text == "Infinity" || text == "NOT_GIVEN" => return,
            (Json::Array(items), _) if items.is_empty() => return,
            (Json::String(_), _) if name == "stop" => Json::from(vec![value.clone()]).to_string(),
            (Json::Number(whole), _) if !whole.is_f64() => whole.to_string(),
            // One library's 0.2 is another's 0.20000000298.
            (_, Some(number))
                if value.is_number() || SAMPLING.iter().any(|(known, _)| *known == name) =>
            {
                if number.fract() == 0.0 {
                    number.to_string()
                } else {
                    (number as f32).to_string()
                }
            }
            _ => content::text(value),
        };
        if self.settings.len() < MAX_SETTINGS || self.settings.contains_key(name) {
            self.settings.entry(name.to_owned()).or_insert(written);
        } else {
            *self.settings.entry("other_parameters".into()).or_default() +=
                &format!("{name}={written}\n");
        }
    }

    /// Parameters that are attributes, `prefix` and then a provider's name for each.
    pub(super) fn parameters_under(&mut self, raw: &RawSpan, prefix: &str) {
        if let Some(parameters) = raw.tree(prefix) {
            self.parameters_in(&parameters);
        }
    }

    /// For an object that has nothing but a request's fields.
    pub(super) fn parameters_in(&mut self, parameters: &Json) {
        self.sampling_in(parameters);
        for (name, value) in parameters.as_object().into_iter().flatten() {
            if SAMPLING
                .iter()
                .all(|(_, spellings)| !spellings.contains(&name.as_str()))
            {
                self.parameter("", name, value, MAX_DEPTH);
            }
        }
    }

    /// Only the parameters that we know, for an object that may have other fields too.
    pub(super) fn sampling_in(&mut self, parameters: &Json) {
        for (name, spellings) in SAMPLING {
            if let Some(value) = field(parameters, spellings) {
                self.setting(name, &content::opened(value));
            }
        }
        fill(&mut self.hints.format, || {
            super::hints::format_in(parameters)
        });
        if let Some(effort) = parameters.pointer("/reasoning/effort") {
            self.setting("reasoning_effort", effort);
        }
        fill(&mut self.requested_tier, || tier_in(parameters));
        let search_type = named(parameters, &["search_type"]).or_else(|| {
            content::items(&parameters["tools"])
                .iter()
                .find_map(|tool| named(tool, &["search_type"]))
        });
        let route = ["/provider/only/0", "/extra_body/provider/only/0"]
            .iter()
            .find_map(|path| content::name(parameters.pointer(path)?));
        for (name, value) in [("search_type", search_type), ("route", route)] {
            self.call
                .price_context
                .extend(value.map(|value| (name.to_owned(), value)));
        }
    }

    /// `within` is the path of the parameter that holds this one, with a dot after it.
    pub(super) fn parameter(&mut self, within: &str, name: &str, value: &Json, depth: usize) {
        let own_name = words_of(name).join("_");
        let path = format!("{within}{own_name}");
        let is_per_request = ["id", "key"]
            .iter()
            .any(|word| own_name.rsplit('_').next() == Some(word));
        let is_outermost = depth == MAX_DEPTH;
        if is_per_request
            || path == "reasoning.effort"
            || (is_outermost && NOT_PARAMETERS.contains(&own_name.as_str()))
        {
            return;
        }
        // A setting's name is in the clear, and the keys of a map may be what a user wrote.
        let is_identifier = |name: &String| {
            name.len() <= MAX_NAME_BYTES
                && name.starts_with(|first: char| first.is_ascii_lowercase())
                && name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let value = content::opened(value);
        match value.as_object() {
            Some(fields)
                if depth > 1
                    && fields.keys().all(is_identifier)
                    && !own_name.contains("schema") =>
            {
                fields.iter().for_each(|(name, value)| {
                    self.parameter(&format!("{path}."), name, value, depth - 1)
                });
            }
            _ if own_name.len() > MAX_NAME_BYTES => self.setting("other_parameters", &value),
            _ => self.setting(&path, &value),
        }
    }

    /// A retriever's parameters, which are attributes under `prefix`.
    pub(super) fn retrieval_parameters_under(&mut self, raw: &RawSpan, prefix: &str) {
        for (name, value) in raw.under(prefix) {
            match name {
                "top_k" | "k" => self.setting("top_k", &value.to_json()),
                "filter" | "filters" => self.setting("filters", &value.to_json()),
                _ if ["documents", "query", "content", "response", "result"]
                    .iter()
                    .any(|content| name.starts_with(content)) => {}
                _ => self.parameter("retrieval.", name, &value.to_json(), MAX_DEPTH),
            }
        }
    }
}

/// In a request or a response, as OpenAI, Anthropic, Bedrock and Vertex AI write it.
pub(super) fn tier_in(object: &Json) -> Option<String> {
    if named(object, &["speed"]).is_some_and(|speed| speed == "fast") {
        return Some("fast".into());
    }
    let tier = field(
        object,
        &["service_tier", "serviceTier", "traffic_type", "trafficType"],
    )?;
    let name = content::name(tier.get("type").unwrap_or(tier))?.to_lowercase();
    Some(
        name.trim_start_matches("service_tier_")
            .trim_start_matches("on_demand_")
            .to_owned(),
    )
}
