//! The stages of the trace contract, but for `assemble` and `inference`, which have files of their
//! own.

use opentelemetry::Context;
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::scores::evaluation;
use crate::step::setters;
use crate::{Chunk, Kind, Step};

fn stage<K: Kind>(name: &'static str, kind: K) -> Step<K> {
    Step::start(name, kind, &Context::current())
}

pub struct Request;
impl Kind for Request {}

/// One request, for whom and for what.
pub fn request() -> Step<Request> {
    stage("request.lifecycle", Request)
}

/// Continues the trace that the incoming headers name.
pub fn request_from<N: AsRef<str>, V: AsRef<[u8]>>(
    headers: impl IntoIterator<Item = (N, V)>,
) -> Step<Request> {
    Step::start(
        "request.lifecycle",
        Request,
        &crate::context::continued(headers),
    )
}

impl Step<Request> {
    setters! {
        tenant: &str => "tenant_id",
        user: &str => "user.id",
        session: &str => "session.id",
        feature: &str => "feature",
        intent: &str => "user_intent_class",
        /// A map or a struct.
        flags: impl Serialize => "feature_flags",
    }

    /// Whether the user got what they came for. The bill divides by it.
    pub fn outcome(&self, success: bool) {
        self.set("outcome", success);
    }
}

pub struct Route;
impl Kind for Route {}

/// Which model and settings were chosen.
pub fn route(model: &str) -> Step<Route> {
    stage("router.select_model", Route).with("model_id", model)
}

impl Step<Route> {
    setters! {
        temperature: f64 => "temperature",
        top_p: f64 => "top_p",
        max_tokens: u64 => "max_tokens",
        stop: &[&str] => "stop",
    }
}

pub struct Retrieval;
impl Kind for Retrieval {}

pub fn retrieve(query: &str) -> Step<Retrieval> {
    stage("retrieval.query", Retrieval).with("gen_ai.retrieval.query.text", query)
}

/// A second ordering of the hits.
pub fn rerank(model: &str) -> Step<Retrieval> {
    stage("retrieval.rank", Retrieval).with("ranking_model", model)
}

impl Step<Retrieval> {
    setters! {
        /// Names the retriever and its index.
        version: &str => "retriever_version_id",
        embedding_model: &str => "embedding_model",
        top_k: u64 => "top_k",
        filters: impl Serialize => "filters",
        rewrite: &str => "query_rewrite",
    }

    /// Records the hits, best first, and gives them back.
    pub fn found(&self, hits: Vec<Chunk>) -> Vec<Chunk> {
        let each = hits
            .iter()
            .map(|hit| json!({ "id": hit.id, "chunk_index": hit.index, "score": hit.score, "content": hit.text }));
        self.set("gen_ai.retrieval.documents", each.collect::<Json>());
        hits
    }
}

pub struct Validation(Option<bool>);

impl Kind for Validation {
    fn fail(&mut self) {
        self.0 = Some(false);
    }

    fn finish(&mut self) -> Vec<(&'static str, Json)> {
        vec![("valid", self.0.into())]
    }
}

/// A check of the answer. An error makes it invalid.
pub fn validate() -> Step<Validation> {
    stage("postprocess.validate", Validation(None))
}

impl Step<Validation> {
    setters! {
        schema: &str => "schema_id",
        safety_filter: &str => "safety_filter",
        normalizer_version: &str => "normalizer_version",
        blocked: bool => "blocked",
    }

    pub fn result(&self, valid: bool, error: Option<&str>) {
        self.edit(|validation| validation.0 = Some(valid));
        self.set("error", error);
    }
}

pub struct Judgement(String);
impl Kind for Judgement {}

/// A judge's work on one score, such as faithfulness.
pub fn judge(name: &str) -> Step<Judgement> {
    stage("quality.judge", Judgement(name.to_owned()))
}

impl Step<Judgement> {
    setters! {
        model: &str => "judge_model_id",
        rubric: &str => "rubric_id",
        rubric_time: &str => "rubric_time",
        threshold: f64 => "threshold",
        reason: &str => "gen_ai.evaluation.explanation",
    }

    /// A number, a boolean or a label. A judge that fails before this gives no score.
    pub fn score(&self, value: impl Into<Json>) {
        self.edit(|Judgement(name)| evaluation(name, value.into()))
            .into_iter()
            .for_each(|(key, value)| self.set(key, value));
    }
}

/// Tells the server whether to keep this trace's text, and for how many days.
pub fn audit(keep_text: bool, retention_days: Option<f64>) {
    let step = stage("audit.persist", crate::Plain::default())
        .with("capture", if keep_text { "full" } else { "hashes" });
    step.set("retention_days", retention_days);
}
