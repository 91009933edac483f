//! tellwhy's trace contract: what no instrumentation library can know. `docs/trace-contract.md` lists it.

use serde_json::Value as Json;
use tellwhy_model::{BOUND_TENANT, Capture, ContextBlock, Dimension, SpanKind, Truncation};

use super::reading::{fill, fill_list};
use super::{Reading, Sent};
use crate::content::{self, Count, field, items, named, whole};

const DIMENSIONS: &[(Dimension, &[&str])] = &[
    (Dimension::Tenant, &["tenant_id", "tenant.id"]),
    (Dimension::UserId, &["user.id", "user_id", "enduser.id", "gen_ai.user.id"]),
    (Dimension::SessionId, &["session.id", "gen_ai.conversation.id", "session_id"]),
    (Dimension::Feature, &["feature"]),
    (Dimension::Intent, &["user_intent_class"]),
    (Dimension::Template, &["prompt_template_id"]),
    (Dimension::TemplateVersion, &["prompt_template_version"]),
    (Dimension::RetrieverVersion, &["retriever_version_id"]),
];

const SETTINGS: &[&str] = &[
    "temperature",
    "top_p",
    "max_tokens",
    "stop",
    "embedding_model",
    "query_rewrite",
    "filters",
    "ranking_model",
    "api_version",
    "schema_id",
    "safety_filter",
    "normalizer_version",
];

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    privacy(sent, reading);
    fill(&mut reading.kind, || kind_of_stage(&sent.record.name));
    for (dimension, keys) in DIMENSIONS {
        // The contract is the application's own word, so it comes before a library's guess.
        reading.dimensions.extend(sent.name_anywhere(keys).map(|value| (*dimension, value)));
    }
    // And the key that the span came with comes before that.
    reading.dimensions.extend(
        sent.record
            .origin
            .resource
            .get(BOUND_TENANT)
            .map(|tenant| (Dimension::Tenant, content::short(tenant.to_text().into_owned()))),
    );
    if let Some(flags) = sent
        .anywhere("feature_flags")
        .map(|flags| sent.json_of("feature_flags", flags))
        .or_else(|| sent.tree("feature_flags."))
    {
        let each = flags.as_object().into_iter().flatten();
        reading
            .flags
            .extend(each.map(|(name, value)| (content::short(name.clone()), content::short(content::text(value)))));
    }
    fill(&mut reading.outcome, || boolean(&sent.anywhere("outcome")?.to_text()));
    for name in SETTINGS {
        if let Some(value) = sent.anywhere(name) {
            reading.setting(name, &sent.json_of(name, value));
        }
    }
    inference(sent, reading);
    assembly(sent, reading);
}

fn privacy(sent: &Sent, reading: &mut Reading) {
    if sent.record.asks_for_hashes() {
        reading.capture = Capture::Hashes;
    }
    if let Some(days) = sent.anywhere("retention_days") {
        reading.retention_days = content::number(&days.to_json()).filter(|days| *days >= 0.0);
        reading.problems.extend(
            reading
                .retention_days
                .is_none()
                .then(|| "`retention_days` is not a number of days, and was left out".to_owned()),
        );
    }
}

fn kind_of_stage(name: &str) -> Option<SpanKind> {
    Some(match name {
        "request.lifecycle" | "router.select_model" | "context.assemble" | "audit.persist" => SpanKind::Chain,
        "retrieval.query" => SpanKind::Retriever,
        "retrieval.rank" => SpanKind::Reranker,
        "llm.inference" => SpanKind::Llm,
        "postprocess.validate" => SpanKind::Guardrail,
        "quality.judge" => SpanKind::Evaluator,
        _ => return None,
    })
}

pub(super) fn boolean(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "1" | "success" | "yes" => Some(true),
        "false" | "0" | "failure" | "no" => Some(false),
        _ => None,
    }
}

fn inference(sent: &Sent, reading: &mut Reading) {
    reading.counts(
        sent,
        &[(Count::Input, "prompt_tokens"), (Count::Output, "completion_tokens"), (Count::Total, "total_tokens")],
    );
    reading.cost(sent, &["attempt_cost"]);
    fill(&mut reading.call.finish_reason, || sent.name(&["stop_reason"]));
    fill(&mut reading.call.response_id, || sent.name(&["provider_request_id"]));
    fill(&mut reading.call.retry_count, || {
        sent.number(&["retry_count"]).filter(|count| *count >= 0.0).map(|count| count as u64)
    });

    let is_call = reading.kind().is_model_call() || !reading.counts.is_empty() || reading.call.reported_cost.is_some();
    if is_call {
        let own_model: &[&str] = match reading.kind() {
            SpanKind::Evaluator => &["judge_model_id", "model_id"],
            SpanKind::Retriever | SpanKind::Embedding => &["model_id", "embedding_model"],
            SpanKind::Reranker => &["model_id", "ranking_model"],
            _ => &["model_id"],
        };
        fill(&mut reading.call.request_model, || sent.name(own_model));
        if reading.kind.is_none() && sent.get("attempt_cost").is_some() {
            reading.kind = Some(SpanKind::Llm);
        }
    } else if let Some(model) = sent.name_anywhere(&["model_id"]) {
        reading.setting("model_id", &model.into());
    }
    if let Some(top_k) = sent.anywhere("top_k") {
        reading.setting(if reading.kind() == SpanKind::Llm { "sampling_top_k" } else { "top_k" }, &top_k.to_json());
    }
}

fn assembly(sent: &Sent, reading: &mut Reading) {
    fill(&mut reading.assembled_prompt_hash, || sent.name(&["assembled_prompt_hash"]));
    fill(&mut reading.input_text, || sent.text(&["prompt_variables"]));
    fill_list(&mut reading.context, || {
        let blocks = sent.json(&["context_blocks"])?;
        let mut ordered: Vec<&Json> = blocks.as_array()?.iter().collect();
        ordered.sort_by_key(|block| whole(block, &["order"]));
        Some(ordered.into_iter().filter_map(chunk).collect())
    });
    fill(&mut reading.truncation, || {
        let plan = sent.json(&["truncation_plan"]).filter(Json::is_object)?;
        // `dropped_blocks` is a count, or the blocks themselves.
        let listed = field(&plan, &["dropped_blocks", "dropped"]).filter(|blocks| blocks.is_array()).map(items);
        Some(Truncation {
            budget_tokens: whole(&plan, &["budget_tokens"]),
            dropped_blocks: whole(&plan, &["dropped_blocks"]).or(listed.map(|blocks| blocks.len() as u64)),
            dropped_tokens: whole(&plan, &["dropped_tokens"]),
            dropped: listed.unwrap_or_default().iter().filter_map(chunk).collect(),
        })
    });
}

fn chunk(block: &Json) -> Option<ContextBlock> {
    Some(ContextBlock {
        doc_id: named(block, &["doc_id", "id"]).or_else(|| content::name(block))?,
        chunk_index: whole(block, &["chunk_index"]),
        token_count: whole(block, &["token_count"]),
    })
}
