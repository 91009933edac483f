//! Spans, as OTLP JSON.

use serde_json::{Map, Value as Json, json};

/// 2026-03-02 12:00 UTC, in milliseconds.
const NOON: u64 = 1_772_452_800_000;

#[derive(Clone, Debug)]
pub struct Span {
    fields: Json,
    attributes: Map<String, Json>,
    resource: Map<String, Json>,
    scope: String,
}

pub fn trace_id(number: u32) -> String {
    format!("{:08x}{number:024x}", number.wrapping_mul(0x9e37_79b9))
}

/// Span 1 is a root and lasts a minute. Each other is its child, and has second number `id` to
/// itself.
pub fn span(trace: u32, id: u64, name: &str) -> Span {
    let fields =
        json!({ "traceId": trace_id(trace), "spanId": format!("{id:016x}"), "name": name });
    let span = Span {
        fields,
        attributes: Map::new(),
        resource: Map::new(),
        scope: "app".into(),
    };
    let start = u64::from(trace) * 60_000;
    let span = if id == 1 {
        span.at(start, start + 59_000)
    } else {
        span.under(1).at(start + id * 1000, start + id * 1000 + 900)
    };
    span.resource(json!({ "service.name": "shop" }))
}

/// A call to gpt-4o-mini, which costs $0.15 for a million tokens in and $0.60 for a million out.
pub fn chat(trace: u32, id: u64, input_tokens: u64, output_tokens: u64) -> Span {
    span(trace, id, "chat").with(json!({
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": "gpt-4o-mini",
        "gen_ai.usage.input_tokens": input_tokens,
        "gen_ai.usage.output_tokens": output_tokens,
    }))
}

pub fn request(spans: impl IntoIterator<Item = Span>) -> Json {
    let resources = spans.into_iter().map(|Span { mut fields, attributes: own, resource, scope }| {
        fields["attributes"] = attributes(own.into());
        json!({ "resource": { "attributes": attributes(resource.into()) }, "scopeSpans": [{ "scope": { "name": scope }, "spans": [fields] }] })
    });
    json!({ "resourceSpans": resources.collect::<Json>() })
}

/// A null leaves its key out.
pub fn attributes(object: Json) -> Json {
    let entries = object
        .as_object()
        .unwrap()
        .iter()
        .filter(|(_, value)| !value.is_null());
    entries
        .map(|(key, value)| json!({ "key": key, "value": any_value(value) }))
        .collect()
}

pub fn any_value(value: &Json) -> Json {
    match value {
        Json::Null => json!({}),
        Json::Bool(flag) => json!({ "boolValue": flag }),
        Json::Number(number) if number.is_f64() => json!({ "doubleValue": number }),
        Json::Number(number) => json!({ "intValue": number.to_string() }),
        Json::String(text) => json!({ "stringValue": text }),
        Json::Array(items) => {
            json!({ "arrayValue": { "values": items.iter().map(any_value).collect::<Json>() } })
        }
        Json::Object(_) => json!({ "kvlistValue": { "values": attributes(value.clone()) } }),
    }
}

impl Span {
    pub fn field(mut self, name: &str, value: Json) -> Self {
        self.fields[name] = value;
        self
    }

    pub fn under(self, parent: u64) -> Self {
        self.field("parentSpanId", format!("{parent:016x}").into())
    }

    /// In milliseconds after noon.
    pub fn at(self, start: u64, end: u64) -> Self {
        let nanoseconds =
            |milliseconds: u64| Json::from(((NOON + milliseconds) * 1_000_000).to_string());
        self.field("startTimeUnixNano", nanoseconds(start))
            .field("endTimeUnixNano", nanoseconds(end))
    }

    /// It began that many seconds before now, and took no time.
    pub fn ago(self, seconds: u64) -> Self {
        let start =
            std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64 - NOON - seconds * 1000;
        self.at(start, start)
    }

    pub fn with(mut self, attributes: Json) -> Self {
        self.attributes
            .extend(attributes.as_object().unwrap().clone());
        self
    }

    pub fn resource(mut self, attributes: Json) -> Self {
        self.resource
            .extend(attributes.as_object().unwrap().clone());
        self
    }

    pub fn release(self, release: &str) -> Self {
        self.resource(json!({ "service.version": release }))
    }

    pub fn scope(self, name: &str) -> Self {
        Self {
            scope: name.to_owned(),
            ..self
        }
    }

    pub fn failed(self, message: &str) -> Self {
        self.field("status", json!({ "code": 2, "message": message }))
    }

    /// The prompt, as pairs of a role and its text.
    pub fn asks(self, messages: &[(&str, &str)]) -> Self {
        self.with(json!({ "gen_ai.input.messages": written(messages) }))
    }

    pub fn answers(self, text: &str) -> Self {
        self.with(json!({ "gen_ai.output.messages": written(&[("assistant", text)]) }))
    }

    pub fn without_counts(self) -> Self {
        self.with(json!({ "gen_ai.usage.input_tokens": null, "gen_ai.usage.output_tokens": null }))
    }
}

fn written(messages: &[(&str, &str)]) -> String {
    let each = messages.iter().map(
        |(role, text)| json!({ "role": role, "parts": [{ "type": "text", "content": text }] }),
    );
    each.collect::<Json>().to_string()
}
