//! What may leave the process: text is redacted, capped, or replaced by its hash.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use opentelemetry::trace::Status;
use opentelemetry::{Array, KeyValue, Value};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SpanData;
use serde_json::{Value as Json, json};

use crate::messages::{sha256_hex, text};
use crate::parameters::is_among;

/// Versions, models and kinds. They are sent as they are: a pattern for digits must not spoil a model's name or a hash.
const NAMES: &str = "service.name service.version deployment.environment.name cloud.region feature user_intent_class outcome
    capture model_id embedding_model retriever_version_id ranking_model prompt_template_id prompt_template_version
    assembled_prompt_hash stop_reason provider_request_id api_version logprobs schema_id safety_filter normalizer_version
    rubric_id rubric_time judge_model_id score_source error.type exception.type gen_ai.operation.name gen_ai.provider.name
    gen_ai.system gen_ai.request.model gen_ai.response.model gen_ai.response.id gen_ai.response.finish_reasons
    gen_ai.response.service_tier gen_ai.tool.name gen_ai.agent.name gen_ai.evaluation.name openinference.span.kind
    llm.model_name llm.provider llm.system llm.request.type llm.finish_reason embedding.model_name reranker.model_name
    tool.name traceloop.span.kind ai.model.id ai.model.provider ai.operationId http.request.method http.route db.system.name
    gen_ai.usage.raw service.namespace deployment.environment cloud.provider telemetry.sdk.language telemetry.sdk.name
    telemetry.sdk.version";
/// These are no text either, but could name a person, so they are redacted.
const IDS: &str = "tenant_id user.id session.id gen_ai.conversation.id feature_flags sample_group context_blocks
    truncation_plan gen_ai.evaluation.score.label server.address tenant.id user_id enduser.id session_id
    score_session_id";
/// A request parameter whose name ends in one of these words chooses among a provider's options, and holds no text.
const CHOICES: &str =
    "effort type level mode tier speed geo verbosity summary display choice truncation size resolution
    quality retention ttl format modalities";
const CUT: &str = "…[cut]";

pub(crate) type Redact = Arc<dyn Fn(&str) -> String + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Privacy {
    pub hashes_only: bool,
    pub redact: Option<Redact>,
    pub max_bytes: usize,
}

impl Privacy {
    /// `None` if the application's hook panicked.
    pub(crate) fn span(&self, mut span: SpanData) -> Option<SpanData> {
        catch_unwind(AssertUnwindSafe(|| {
            let names = span.events.events.iter_mut().map(|event| &mut event.name);
            names
                .chain([&mut span.name])
                .for_each(|name| *name = self.text(name).into());
            let events = span
                .events
                .events
                .iter_mut()
                .map(|event| &mut event.attributes);
            let links = span.links.links.iter_mut().map(|link| &mut link.attributes);
            events
                .chain(links)
                .chain([&mut span.attributes])
                .for_each(|attributes| self.edit(attributes));
            if let Status::Error { description } = &mut span.status {
                *description = if self.hashes_only {
                    "".into()
                } else {
                    self.text(description).into()
                };
            }
            span
        }))
        .ok()
    }

    pub(crate) fn attributes(&self, mut attributes: Vec<KeyValue>) -> Option<Vec<KeyValue>> {
        catch_unwind(AssertUnwindSafe(|| self.edit(&mut attributes)))
            .ok()
            .map(|()| attributes)
    }

    /// A detector can put the command line here, passwords and all. It is left empty if the hook panicked.
    pub(crate) fn resource(&self, resource: &Resource) -> Resource {
        let attributes = resource
            .iter()
            .map(|(key, value)| KeyValue::new(key.clone(), value.clone()));
        let private = self.attributes(attributes.collect()).unwrap_or_default();
        match resource.schema_url() {
            Some(url) => Resource::builder_empty()
                .with_schema_url(private, url.to_owned())
                .build(),
            None => Resource::builder_empty().with_attributes(private).build(),
        }
    }

    fn edit(&self, attributes: &mut Vec<KeyValue>) {
        for mut attribute in std::mem::take(attributes) {
            let key = attribute.key.as_str();
            let Some(whole) = text_of(&attribute.value).filter(|_| !is_among(NAMES, key)) else {
                attributes.push(attribute);
                continue;
            };
            if self.hashes_only && !is_among(IDS, key) && !is_choice(key, &whole) {
                attributes.extend(self.hashed(key, &whole));
                continue;
            }
            let sent = self.text(&whole);
            let list = if matches!(attribute.value, Value::Array(_)) {
                parsed(&sent)
            } else {
                None
            };
            attribute.value = match list {
                Some(Json::Array(items)) => Value::Array(Array::String(
                    items.iter().map(|item| text(item).into()).collect(),
                )),
                _ => sent.into(),
            };
            attributes.push(attribute);
        }
    }

    /// The cut comes second, since half a secret matches no pattern.
    fn text(&self, text: &str) -> String {
        let text = self
            .redact
            .as_ref()
            .map_or_else(|| text.to_owned(), |redact| redacted(text, redact));
        if text.len() <= self.max_bytes {
            text
        } else {
            capped(&text, self.max_bytes)
        }
    }

    fn hashed(&self, key: &str, text: &str) -> Vec<KeyValue> {
        let beside = match (key, parsed(text)) {
            ("gen_ai.input.messages", Some(messages)) => Some(KeyValue::new(
                "assembled_prompt_hash",
                crate::prompt_hash(messages),
            )),
            ("gen_ai.retrieval.documents", Some(Json::Array(hits))) => {
                let known = hits
                    .iter()
                    .map(|hit| json!({ "id": hit["id"], "chunk_index": hit["chunk_index"], "score": hit["score"] }));
                Some(KeyValue::new(
                    key.to_owned(),
                    self.text(&known.collect::<Json>().to_string()),
                ))
            }
            _ => None,
        };
        beside
            .into_iter()
            .chain([KeyValue::new(
                format!("sha256.{key}"),
                sha256_hex(text.as_bytes()),
            )])
            .collect()
    }
}

/// A list of strings is hashed, redacted and capped as its JSON is.
fn text_of(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text) => Some(text.as_str().into()),
        Value::Array(Array::String(texts)) => Some(
            texts
                .iter()
                .map(|text| text.as_str())
                .collect::<Json>()
                .to_string()
                .into(),
        ),
        _ => None,
    }
}

fn is_choice(key: &str, value: &str) -> bool {
    let is_option = |option: &str| {
        (1..=32).contains(&option.len())
            && option
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_./-".contains(&byte))
    };
    if !key.starts_with("gen_ai.request.")
        || !is_among(CHOICES, key.rsplit(['.', '_']).next().unwrap_or(key))
    {
        return false;
    }
    match parsed(value) {
        Some(Json::Array(options)) => {
            options.len() <= 8
                && options
                    .iter()
                    .all(|each| each.as_str().is_some_and(is_option))
        }
        _ => is_option(value),
    }
}

fn parsed(text: &str) -> Option<Json> {
    text.trim_start()
        .starts_with(['{', '['])
        .then(|| serde_json::from_str(text).ok())?
}

fn map_strings(value: &Json, change: &impl Fn(&str) -> String) -> Json {
    match value {
        Json::String(text) => change(text).into(),
        Json::Array(items) => items.iter().map(|item| map_strings(item, change)).collect(),
        Json::Object(fields) => fields
            .iter()
            .map(|(key, item)| (change(key), map_strings(item, change)))
            .collect(),
        other => other.clone(),
    }
}

/// JSON is redacted string by string, so that it stays valid, and an escape hides nothing from a pattern.
fn redacted(text: &str, redact: &Redact) -> String {
    let Some(structure) = parsed(text) else {
        return redact(text);
    };
    let changed = map_strings(&structure, &|string| redacted(string, redact));
    if changed == structure {
        text.to_owned()
    } else {
        changed.to_string()
    }
}

/// Shortens the longest strings of JSON, so that one large image does not cost the question that follows it.
fn capped(text: &str, limit: usize) -> String {
    let halves = std::iter::successors(Some(limit / 2), |each| Some(each / 2))
        .take_while(|each| *each >= 64);
    let shortened = parsed(text).and_then(|structure| {
        halves
            .map(|each| map_strings(&structure, &|string| cut(string, each)).to_string())
            .find(|shorter| shorter.len() <= limit)
    });
    shortened.unwrap_or_else(|| cut(text, limit))
}

fn cut(text: &str, limit: usize) -> String {
    let end = (0..=limit.saturating_sub(CUT.len()))
        .rfind(|end| text.is_char_boundary(*end))
        .unwrap_or(0);
    if text.len() <= limit {
        text.to_owned()
    } else {
        format!("{}{CUT}", &text[..end])
    }
}
