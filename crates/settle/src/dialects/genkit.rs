//! Genkit: `genkit:*`. An action's input and output are JSON, and a model's have its request and its response.

use serde_json::Value as Json;
use tellwhy_model::{Dimension, SpanKind};

use super::reading::fill;
use super::{Reading, Sent};
use crate::content::{self, Count, Document, Message, Part, field, items, named};

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    if !sent.has_prefix("genkit:") {
        return;
    }
    reading.dimension(Dimension::SessionId, sent.name(&["genkit:metadata:agent:sessionId", "genkit:sessionId"]));
    reading.error |= sent.name(&["genkit:state"]).is_some_and(|state| state == "error");
    let name = sent.name(&["genkit:name"]).unwrap_or_else(|| content::short(sent.record.name.clone()));
    let [input, output] = ["genkit:input", "genkit:output"].map(|key| unquoted(sent.json(&[key]).unwrap_or_default()));
    let kind = match sent.name(&["genkit:metadata:subtype"]).unwrap_or_default().as_str() {
        "model" | "background-model" => SpanKind::Llm,
        "embedder" => SpanKind::Embedding,
        "tool" | "tool.v2" => SpanKind::Tool,
        other => SpanKind::named(other).unwrap_or(SpanKind::Chain),
    };
    reading.kind = Some(kind);
    if kind.is_model_call() {
        let (plugin, model) =
            name.split_once('/').map_or((None, name.as_str()), |(plugin, model)| (Some(plugin), model));
        reading.call.provider = plugin.map(str::to_owned);
        reading.call.request_model = Some(model.to_owned());
    }
    let text = |value: &Json| (!value.is_null()).then(|| content::text(value));
    match kind {
        SpanKind::Llm => model(&input, &output, reading),
        SpanKind::Embedding => reading.input = Message::list(&input["input"], "user"),
        SpanKind::Retriever | SpanKind::Reranker => {
            reading.input_text = Document::read(&input["query"]).and_then(|query| query.content);
            reading.documents = Document::list(&output["documents"]);
            reading.setting("top_k", field(&input["options"], &["k", "limit"]).unwrap_or(&Json::Null));
        }
        _ => {
            reading.actor = matches!(kind, SpanKind::Tool | SpanKind::Agent).then_some(name);
            reading.input_text = text(&input);
            reading.output_text = text(&output);
        }
    }
}

/// A plain string is in JSON too.
fn unquoted(value: Json) -> Json {
    value.as_str().and_then(|text| serde_json::from_str::<String>(text).ok()).map_or(value, Json::String)
}

fn model(request: &Json, response: &Json, reading: &mut Reading) {
    reading.input = Message::list(&request["messages"], "user");
    reading.tools = Part::tool_schemas(&request["tools"]);
    reading.documents = Document::list(&request["docs"]);
    reading.parameters_in(&request["config"]);
    let answers = field(response, &["candidates"]).map_or(std::slice::from_ref(response), items);
    reading.output = answers
        .iter()
        .filter(|answer| answer["message"].is_object())
        .map(|answer| Message::read(answer, "assistant"))
        .collect();
    fill(&mut reading.call.finish_reason, || named(response, &["finishReason"]));

    // Each plugin passes its provider's counts on as they are, and some leave the finer ones in the provider's response.
    reading.counts.offer_usage_object(&response["usage"]);
    reading.counts.cache_outside |= reading.provider_is(&["anthropic", "bedrock"]);
    reading.counts.reasoning_outside |=
        reading.provider_is(&["google", "vertex"]) && reading.counts.get(Count::Total).is_none();
    for raw in [&response["raw"], &response["custom"]] {
        reading.response(raw);
    }
}
