//! Genkit: `genkit:*`. An action's input and output are JSON, and a model's have its request and
//! its response.

use serde_json::Value as Json;
use tellwhy_model::{Dimension, SpanKind};

use super::parsed::fill;
use super::{ParsedSpan, RawSpan};
use crate::content::{self, Count, Document, Message, Part, field, items, named};

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if !raw.has_prefix("genkit:") {
        return;
    }
    parsed.dimension(
        Dimension::SessionId,
        raw.name(&["genkit:metadata:agent:sessionId", "genkit:sessionId"]),
    );
    parsed.error |= raw
        .name(&["genkit:state"])
        .is_some_and(|state| state == "error");
    let name = raw
        .name(&["genkit:name"])
        .unwrap_or_else(|| content::short(raw.record.name.clone()));
    let [input, output] =
        ["genkit:input", "genkit:output"].map(|key| unquoted(raw.json(&[key]).unwrap_or_default()));
    let kind = match raw
        .name(&["genkit:metadata:subtype"])
        .unwrap_or_default()
        .as_str()
    {
        "model" | "background-model" => SpanKind::Llm,
        "embedder" => SpanKind::Embedding,
        "tool" | "tool.v2" => SpanKind::Tool,
        other => SpanKind::named(other).unwrap_or(SpanKind::Chain),
    };
    parsed.kind = Some(kind);
    if kind.is_model_call() {
        let (plugin, model) = name
            .split_once('/')
            .map_or((None, name.as_str()), |(plugin, model)| {
                (Some(plugin), model)
            });
        parsed.call.provider = plugin.map(str::to_owned);
        parsed.call.request_model = Some(model.to_owned());
    }
    let text = |value: &Json| (!value.is_null()).then(|| content::text(value));
    match kind {
        SpanKind::Llm => model(&input, &output, parsed),
        SpanKind::Embedding => parsed.input = Message::list(&input["input"], "user"),
        SpanKind::Retriever | SpanKind::Reranker => {
            parsed.input_text = Document::read(&input["query"]).and_then(|query| query.content);
            parsed.documents = Document::list(&output["documents"]);
            parsed.setting(
                "top_k",
                field(&input["options"], &["k", "limit"]).unwrap_or(&Json::Null),
            );
        }
        _ => {
            parsed.actor = matches!(kind, SpanKind::Tool | SpanKind::Agent).then_some(name);
            parsed.input_text = text(&input);
            parsed.output_text = text(&output);
        }
    }
}

/// A plain string is in JSON too.
fn unquoted(value: Json) -> Json {
    value
        .as_str()
        .and_then(|text| serde_json::from_str::<String>(text).ok())
        .map_or(value, Json::String)
}

fn model(request: &Json, response: &Json, parsed: &mut ParsedSpan) {
    parsed.input = Message::list(&request["messages"], "user");
    parsed.tools = Part::tool_schemas(&request["tools"]);
    parsed.documents = Document::list(&request["docs"]);
    parsed.parameters_in(&request["config"]);
    let answers = field(response, &["candidates"]).map_or(std::slice::from_ref(response), items);
    parsed.output = answers
        .iter()
        .filter(|answer| answer["message"].is_object())
        .map(|answer| Message::read(answer, "assistant"))
        .collect();
    fill(&mut parsed.call.finish_reason, || {
        named(response, &["finishReason"])
    });

    // Each plugin passes its provider's counts on as they are, and some leave the finer ones in the
    // provider's response.
    parsed.counts.offer_usage_object(&response["usage"]);
    parsed.counts.cache_outside |= parsed.provider_is(&["anthropic", "bedrock"]);
    parsed.counts.reasoning_outside |=
        parsed.provider_is(&["google", "vertex"]) && parsed.counts.get(Count::Total).is_none();
    for raw in [&response["raw"], &response["custom"]] {
        parsed.response(raw);
    }
}
