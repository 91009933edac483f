//! Recorded settings, as the parameters of a request.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use tellwhy_providers::{Format, PARAMETERS};

/// Settings that hold one of our parameters under another name.
#[rustfmt::skip]
const SPELLINGS: &[(&str, &str)] = &[
    ("sampling_top_k", "top_k"), ("reasoning.summary", "reasoning_summary"), ("reasoning.effort", "reasoning_effort"),
    ("output_config.effort", "reasoning_effort"), ("effort", "reasoning_effort"), ("reasoning.level", "reasoning_effort"),
    ("thinking_config.thinking_level", "reasoning_effort"), ("thinking.type", "thinking"),
    ("thinking.budget_tokens", "thinking_budget"), ("thinking_config.thinking_budget", "thinking_budget"),
    ("thinking_config.include_thoughts", "include_thoughts"), ("text.verbosity", "verbosity"),
    ("max_completion_tokens", "max_tokens"), ("max_output_tokens", "max_tokens"), ("num_predict", "max_tokens"),
    ("stop_sequences", "stop"),
];
/// What clients put around a provider's own parameters.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "extra_body.", "model_kwargs.", "options.", "provider_options.", "openai.", "anthropic.", "google.", "anthropic_", "openai_",
];
/// These say how a request travels or is billed, or are read as the response format. They leave the answer as it is.
#[rustfmt::skip]
const OF_NO_EFFECT: &[&str] = &[
    "stream", "streaming", "is_stream", "stream_options", "store", "service_tier", "timeout", "max_retries", "include", "logprobs",
    "top_logprobs", "prompt_cache_retention", "response_format", "output_type", "output_format", "output_config", "text",
    "response_schema", "response_json_schema", "response_mime_type", "schema_id", "model_id", "api_version", "region", "n",
    "choice", "structured_output_schema",
];

/// What some libraries record for a parameter that was not set. Sent, OpenLIT's `top_k` would end all sampling.
#[rustfmt::skip]
const STAND_INS: &[(&str, &[(&str, &str)])] = &[
    ("langfuse", &[("top_p", "1"), ("frequency_penalty", "0"), ("presence_penalty", "0")]),
    ("openlit", &[("top_p", "1"), ("frequency_penalty", "0"), ("presence_penalty", "0"), ("sampling_top_k", "1"), ("seed", "0"), ("max_tokens", "-1")]),
];

/// Without the values that the library of this scope makes up.
pub(crate) fn as_sent(
    scope: &str,
    settings: &BTreeMap<String, String>,
) -> BTreeMap<String, String> {
    let own = STAND_INS
        .iter()
        .find(|(library, _)| scope.starts_with(library));
    let mut settings = settings.clone();
    settings
        .retain(|name, value| own.is_none_or(|(_, stand_ins)| !stand_ins.contains(&(name, value))));
    settings
}

/// Also gives the names of the settings that no provider's request has a place for.
pub(crate) fn parameters(
    settings: &BTreeMap<String, String>,
) -> (BTreeMap<String, Json>, Vec<String>) {
    let mut known = BTreeMap::new();
    let mut unknown = Vec::new();
    for (name, written) in settings {
        let is_inert = OF_NO_EFFECT.contains(&name.split('.').next().unwrap_or_default());
        match parameter(name, written) {
            Some((ours, value)) => _ = known.entry(ours.to_owned()).or_insert(value),
            None if is_inert => {}
            None => unknown.push(name.clone()),
        }
    }
    (known, unknown)
}

/// Our name for a setting, and its value.
pub fn parameter(name: &str, written: &str) -> Option<(&'static str, Json)> {
    let name = WRAPPERS
        .iter()
        .fold(name, |name, wrapper| name.trim_start_matches(wrapper));
    let respelt = SPELLINGS.iter().find(|(theirs, _)| *theirs == name);
    let name = respelt.map_or(name, |(_, ours)| ours);
    let ours = PARAMETERS.iter().find(|ours| **ours == name)?;
    let value = serde_json::from_str(written).unwrap_or_else(|_| Json::from(written));
    let value = match *ours {
        "tool_choice" => tool_choice(&value)?,
        "stop" if !value.is_array() => json!([written]),
        _ => value,
    };
    Some((ours, value))
}

fn tool_choice(choice: &Json) -> Option<Json> {
    let named = ["/function/name", "/name", "/toolName"]
        .iter()
        .find_map(|path| choice.pointer(path));
    if let Some(name) = named {
        return Some(json!({ "name": name }));
    }
    Some(match choice.as_str().or(choice["type"].as_str())? {
        "any" | "required" => "required".into(),
        mode @ ("auto" | "none") => mode.into(),
        name => json!({ "name": name }),
    })
}

/// `None` for plain text.
pub(crate) fn format(recorded: &Json) -> Option<Format> {
    let holder = recorded.get("json_schema").unwrap_or(recorded);
    let is_schema = ["properties", "items", "anyOf", "$ref"]
        .iter()
        .any(|keyword| holder.get(keyword).is_some());
    let schema = if is_schema {
        Some(holder)
    } else {
        holder.get("schema").filter(|schema| schema.is_object())
    };
    let Some(mut schema) = schema.cloned() else {
        let kind = recorded["type"].as_str().or(recorded.as_str())?;
        return kind.contains("json").then_some(Format::Json);
    };
    super::tools::lower_types(&mut schema);
    Some(Format::Schema {
        name: holder["name"].as_str().unwrap_or("reply").to_owned(),
        schema,
        strict: holder["strict"].as_bool(),
    })
}
