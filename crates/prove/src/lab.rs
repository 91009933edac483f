//! What an experiment needs of the world: stored calls, a model and a score.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tellwhy_model::TraceId;
use tellwhy_providers::Request;
use tellwhy_replay::{Document, Recorded, Unreplayable};

use crate::Proof;

/// A trace's call that can be sent again.
pub struct Subject {
    pub recorded: Recorded,
    /// The metric, as it was recorded.
    pub value: Option<f64>,
    pub tenant: Option<String>,
}

/// One answer to get and to score.
pub struct Trial {
    /// The same for the same request, trace and repeat, so that a result can be remembered by it.
    pub id: String,
    pub subject: Arc<Subject>,
    /// With none, the recorded answer is scored again.
    pub request: Option<Request>,
    /// Documents in the request that are from another trace.
    pub borrowed: Vec<Document>,
    /// The trace whose whole context it has.
    pub donor: Option<TraceId>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Measured {
    /// `None` if the answer has no score. That is never a bad score.
    pub value: Option<f64>,
    pub dollars: Option<f64>,
    pub latency_ms: Option<f64>,
    /// Why a call failed, in words that hold no text.
    pub failure: Option<String>,
    /// The model asked for a tool call that the trace has no result of.
    pub has_diverged: bool,
}

pub trait Lab: Sync {
    type Error: Send;

    /// In the order of the ids. It is asked again before each round, so that erased text is not sent.
    fn load(
        &self,
        ids: Vec<TraceId>,
    ) -> impl Future<Output = Result<Vec<Result<Arc<Subject>, Unreplayable>>, Self::Error>> + Send;

    /// In the order of the trials. `None` for one that the budget does not allow.
    fn measure(
        &self,
        trials: Vec<Trial>,
    ) -> impl Future<Output = Result<Vec<Option<Measured>>, Self::Error>> + Send;

    /// Is given the proof as it stands, after each round. An error stops the experiment.
    fn show(&self, proof: Proof) -> impl Future<Output = Result<(), Self::Error>> + Send;
}
